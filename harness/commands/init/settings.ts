import path from 'node:path';
import { whyNoSandbox } from '../../attempt/process/sandbox.ts';
import type { ShellScript } from '../../edits/shell/shell-script.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import { findProgram } from '../../system/programs.ts';
import { shownPath } from '../../system/read-file.ts';
import type { Image } from './image.ts';
import { shellText } from './migrations.ts';
import { relativeTo, type Setting } from './texts.ts';

/** How a case in `folder` names a script. One that lacks a run bit or a shebang is given to its shell, as its runner must. */
export function scriptSettings(file: string, folder: string): Setting[] {
  const shebang = /^#!.*?\b(\w*sh)\b/.exec(shellText(file) ?? '')?.[1];
  if (shebang && findProgram(file)) return [{ key: 'script', value: relativeTo(folder, file) }];
  const comment = `It has no ${shebang ? 'run bit' : 'shebang'}, so it is given to the shell.`;
  return [
    { key: 'script', value: { command: [shebang ?? 'bash', `./${path.basename(file)}`] }, comment },
    { key: 'cwd', value: relativeTo(folder, path.dirname(file)) },
  ];
}

/** What sh is in production: as the image says, or else as the scripts need it to be. */
export function shellSetting(scripts: ShellScript[], image: Image | undefined): Setting {
  const underSh = scripts.filter(({ fileText }) => /^#!.*[/ ]sh\b/.test(fileText));
  const isGuess = image?.shell === undefined;
  const needsPipefail = underSh.some(({ fileText }) => /-\w*o pipefail/.test(fileText));
  const value = image?.shell ?? 'busybox';
  const off = [
    underSh.length === 0 && 'No migration starts with #!/bin/sh, so it is not needed yet.',
    isGuess && !needsPipefail && "Until it is set, sh is this machine's.",
    !findProgram(value) && `Install ${value} to use it.`,
  ].find(Boolean);
  const source = isGuess ? ': busybox on Alpine, and dash on Debian' : `, going by ${shownPath(image.file)}`;
  const guess = isGuess && !off && 'This is a guess, since the scripts need pipefail.';
  return {
    key: 'shell',
    value,
    isOff: Boolean(off),
    comment: [`What sh is in the image${source}.`, off, guess].filter(Boolean).join('\n'),
  };
}

/** The image's files that the scripts name by their path there. */
export function mountSettings(scripts: ShellScript[], image: Image | undefined, folder: string): Setting[] {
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
