import path from 'node:path';
import type { Json } from '../../../fakes/values/json.ts';
import { whyNoSandbox } from '../../attempt/process/sandbox.ts';
import type { ShellScript } from '../../edits/shell/shell-script.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import { findProgram } from '../../system/programs.ts';
import { shownPath } from '../../system/read-file.ts';
import type { Fleet } from './fleets.ts';
import type { Image } from './image.ts';
import { shellText } from './migrations.ts';
import { type Needs, PLACEHOLDER } from './needs.ts';

/** A key that init writes, with the comment above it. */
export interface Setting {
  key: string;
  value: Json;
  comment?: string;
  /** The key is written as a comment, for the user to turn on. */
  isOff?: boolean;
}

/** How a case in `folder` starts a script. One that cannot start by itself is passed to a shell, as its runner must do. */
export function scriptSettings(file: string, folder: string): Setting[] {
  const shebang = /^#!.*?\b(\w*sh)\b/.exec(shellText(file) ?? '')?.[1];
  if (shebang && findProgram(file)) return [{ key: 'script', value: relativeTo(folder, file) }];
  const comment = `The script ${shebang ? 'is not executable' : 'has no shebang'}, so a shell starts it.`;
  return [
    { key: 'script', value: { command: [shebang ?? 'bash', `./${path.basename(file)}`] }, comment },
    { key: 'cwd', value: relativeTo(folder, path.dirname(file)) },
  ];
}

/** The folder of migrations, and the state that `rehearse` also needs but init cannot know. */
export function rehearsalSettings(migrations: string): Setting[] {
  const comment =
    'The cluster that seatrial rehearse starts from. To save yours: seatrial snapshot --save-state snapshot.json';
  return [
    { key: 'migrations', value: relativeTo('.', migrations), comment: 'The folder that seatrial rehearse runs.' },
    { key: 'state', value: 'snapshot.json', comment, isOff: true },
  ];
}

export function fleetSetting(fleet: Fleet): Setting {
  return { key: 'fleet', value: fleet, comment: 'The manifests that seatrial rehearse builds the cluster from.' };
}

export function stampSetting({ stamp }: Needs): Setting {
  const comment = 'The ConfigMap whose data.version says which migration runs next.';
  return { key: 'stamp', value: stamp?.reference ?? 'configmap/NAMESPACE/NAME', comment, isOff: !stamp };
}

export function envSettings({ variables }: Needs): Setting[] {
  if (variables.length === 0) return [];
  const value = Object.fromEntries(variables.map((name) => [name, PLACEHOLDER]));
  return [{ key: 'env', value, comment: 'The script stops without these. Give them the values that your Job does.' }];
}

/** The keys that make the scripts' surroundings like those in production, with paths relative to `folder`. */
export function productionSettings(scripts: ShellScript[], image: Image | undefined, folder: string): Setting[] {
  const comment = 'The fake cluster acts as a real one does: it deletes dependents, binds claims and starts pods.';
  const controllers = { key: 'controllers', value: 'all', comment };
  return [controllers, shellSetting(scripts, image), ...mountSettings(scripts, image, folder)];
}

/** What sh is in production. If the image does not say, scripts that need pipefail suggest busybox. */
function shellSetting(scripts: ShellScript[], image: Image | undefined): Setting {
  const underSh = scripts.filter(({ fileText }) => /^#!.*[/ ]sh\b/.test(fileText));
  const isGuess = image?.shell === undefined;
  const needsPipefail = underSh.some(({ fileText }) => /-\w*o pipefail/.test(fileText));
  const value = image?.shell ?? 'busybox';
  const whyOff = [
    underSh.length === 0 && 'No migration starts with #!/bin/sh, so it is not needed yet.',
    isGuess && !needsPipefail && "Until it is set, sh is this machine's.",
    !findProgram(value) && `Install ${value} to use it.`,
  ].find(Boolean);
  const source = isGuess ? ': busybox on Alpine, and dash on Debian' : `, going by ${shownPath(image.file)}`;
  const guess = isGuess && !whyOff && 'This is a guess, since the scripts need pipefail.';
  const comment = [`What sh is in the image${source}.`, whyOff, guess].filter(Boolean).join('\n');
  return { key: 'shell', value, isOff: Boolean(whyOff), comment };
}

/** Mounts for the files that the scripts name by their absolute path in the image. */
function mountSettings(scripts: ShellScript[], image: Image | undefined, folder: string): Setting[] {
  const code = scripts.map(({ tree }) => tree.text.replace(/^\s*#.*/gm, '')).join('\n');
  const named = Object.entries(image?.copies ?? {}).filter(
    ([target]) => target !== '/' && new RegExp(`(^|[\\s"'=]|:-)${escapeRegExp(target)}(?![\\w.-])`).test(code),
  );
  if (image === undefined || named.length === 0) return [];
  const why = whyNoSandbox();
  const comment = `Files that the scripts expect where ${shownPath(image.file)} puts them.${why ? ` This is off, since ${why}.` : ''}`;
  const value = Object.fromEntries(named.map(([target, source]) => [target, relativeTo(folder, source)]));
  return [{ key: 'mounts', value, comment, isOff: why !== null }];
}

/** A path, as it is written in a file in `folder`. */
function relativeTo(folder: string, file: string): string {
  return path.relative(folder, file) || '.';
}
