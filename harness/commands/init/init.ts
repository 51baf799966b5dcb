import fs from 'node:fs';
import path from 'node:path';
import { quote } from '../../../fakes/shim/scripts.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { JsonObject } from '../../../fakes/values/json.ts';
import { counted } from '../../../fakes/values/text.ts';
import { readProject } from '../../case/project.ts';
import { Tree } from '../../edits/shell/syntax.ts';
import { maskOf } from '../../state/secrets/secret-mask.ts';
import { shownPath } from '../../system/read-file.ts';
import { writeFile } from '../../system/write-file.ts';
import { type FirstRun, firstRun, PLACEHOLDER } from './first-run.ts';
import { findImage } from './image.ts';
import { filesUnder, findMigrations, shellText } from './migrations.ts';
import { outsideCommands, withSourced } from './outside-commands.ts';
import { mountSettings, scriptSettings, shellSetting } from './settings.ts';
import { stampOfText } from './stamp.ts';
import { caseText, lastWords, projectText, relativeTo, type Setting, troubleOf } from './texts.ts';

export interface InitOptions {
  /** A folder of migrations, or one script. */
  given?: string;
  /** Whether `rehearse` can run a folder's migrations. */
  isChain: (folder: string) => boolean;
  say: (text: string) => void;
}

/** Writes seatrial.yaml and a first case in the working folder, unless they are there. Resolves to the new case, if there is one. */
export async function init({
  given,
  isChain,
  say,
}: InitOptions): Promise<{ file: string; isRunnable: boolean; drafted: number } | undefined> {
  const root = process.cwd();
  const project = readProject();
  const hasProject = Object.keys(project).length > 0 || ['seatrial.yaml', 'seatrial.yml'].some(isTaken);
  const files = filesUnder(root);
  const { folder, scripts: numbered, chosen, rivals } = findMigrations(files, given ?? project.migrations);
  say(`Found ${counted(numbered.length, 'migration')} in ${shownPath(folder)}.`);
  for (const rival of rivals) say(`There are more in ${shownPath(rival)}: seatrial init ${quote(shownPath(rival))}`);
  const caseFile = path.join('cases', `${path.basename(chosen).replace(/\.(ba)?sh$/, '')}.case.yaml`);
  if (hasProject && isTaken(caseFile))
    return void say(`seatrial.yaml and ${caseFile} are there already, so nothing is written.`);

  const image = findImage(files, chosen);
  const scripts = withSourced([chosen, ...numbered], image?.copies ?? {});
  const surroundings = (base: string) =>
    [
      {
        key: 'controllers',
        value: 'all',
        comment: 'The cluster answers back: it collects garbage, starts pods and so on.',
      },
      shellSetting(scripts, image),
      ...mountSettings(scripts, image, base),
    ].filter(({ key }) => !(key in project && project[key as keyof typeof project] !== undefined));

  say(`Running ${shownPath(chosen)} against a fake cluster, with stubs for other programs.`);
  const nearby = files.filter(
    (file) => [folder, path.dirname(folder)].includes(path.dirname(file)) && !numbered.includes(file),
  );
  const trees = [...scripts.map(({ tree }) => tree), ...nearby.map((file) => new Tree(shellText(file) ?? ''))];
  const stamp = project.stamp === undefined ? stampOfText(trees) : { reference: project.stamp };
  const sources = withSourced([chosen], image?.copies ?? {});
  const programs = outsideCommands(sources).flatMap(({ name }) => (name.includes('/') ? [] : [name]));
  const keys = keysOf([...scriptSettings(chosen, root), ...surroundings(root)]);
  const subject = { file: chosen, keys, project, programs };
  const text = sources.map(({ fileText }) => fileText).join('\n');
  const run = await firstRun(subject, { stamp, stubbed: [], variables: [] }, text);

  const learnt: Setting[] = [...(project.stamp === undefined ? [stampSetting(run)] : []), ...envSettings(run)];
  const parsed = outsideCommands(scripts);
  const met = run.stubbed
    .filter((name) => !parsed.some((each) => each.name === name))
    .map((name) => ({ name, place: shownPath(chosen) }));
  const [stubbable, byPath] = [false, true].map((isPath) =>
    [...parsed, ...met].filter(({ name }) => name.includes('/') === isPath),
  );
  const chain = { key: 'migrations', value: relativeTo(root, folder), comment: 'What seatrial rehearse runs.' };
  const isRehearsable = numbered.length > 0 && isChain(folder);
  const cases = path.resolve('cases');
  const own = [
    ...scriptSettings(chosen, cases),
    ...(hasProject ? [...learnt, ...surroundings(cases)].filter(({ isOff }) => !isOff) : []),
  ];
  const outputs: [string, boolean, string][] = [
    [
      'seatrial.yaml',
      hasProject,
      projectText([...(isRehearsable ? [chain] : []), ...learnt, ...surroundings(root)], stubbable!),
    ],
    [caseFile, isTaken(caseFile), caseText(own, run)],
  ];
  const isCaseNew = !isTaken(caseFile);
  for (const [file, isThere, content] of outputs) {
    if (!isThere) writeFile(file, content);
    say(isThere ? `Left ${file} as it is.` : `Wrote ${file}.`);
  }

  const notes = [
    run.stamp
      ? `The stamp is ${run.stamp.reference}.`
      : 'Found no ConfigMap whose data.version says which migration runs next.',
    !hasProject &&
      stubbable!.length > 0 &&
      `These have stubs to fill in: ${stubbable!.map(({ name }) => name).join(', ')}.`,
    ...byPath!.map(
      ({ name, place }) =>
        `${place} runs ${name} by its full path. No stub can stand in for that, so the real one would run.`,
    ),
    run.variables.length > 0 && `The script needs ${run.variables.join(', ')}: replace "${PLACEHOLDER}" under env.`,
    !isRehearsable &&
      'seatrial rehearse needs a folder of scripts named 1, 2, 3 or 1-labels.sh, so `migrations` is not set.',
    endingOf(run),
  ];
  for (const note of notes) if (note) say(note);
  return isCaseNew
    ? { file: caseFile, isRunnable: troubleOf(run) === undefined, drafted: run.drafted?.objects.length ?? 0 }
    : undefined;
}

/** A link that leads nowhere is the user's too. */
function isTaken(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

function keysOf(settings: Setting[]): JsonObject {
  return Object.fromEntries(settings.filter(({ isOff }) => !isOff).map(({ key, value }) => [key, value]));
}

function stampSetting({ stamp }: FirstRun): Setting {
  const comment = 'The ConfigMap whose data.version says which migration runs next.';
  return { key: 'stamp', value: stamp?.reference ?? 'configmap/NAMESPACE/NAME', comment, isOff: !stamp };
}

function envSettings({ variables }: FirstRun): Setting[] {
  const value = Object.fromEntries(variables.map((name) => [name, PLACEHOLDER]));
  return variables.length > 0
    ? [{ key: 'env', value, comment: 'The script stops without these. Give them the values that your Job does.' }]
    : [];
}

function endingOf(run: FirstRun): string | undefined {
  const { attempt } = run;
  if (attempt instanceof InputError) return `The case does not pass yet: ${attempt.message}`;
  const { text } = maskOf([], {}).addCalls(attempt.calls);
  if (troubleOf(run)) return text(`The case does not pass yet: ${troubleOf(run)}`);
  if (attempt.exit === 0) return undefined;
  return text(`On an empty cluster the script fails, and the case expects that: ${lastWords(attempt)}`);
}
