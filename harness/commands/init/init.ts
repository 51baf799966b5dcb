import fs from 'node:fs';
import path from 'node:path';
import { quote } from '../../../fakes/shim/scripts.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { JsonObject } from '../../../fakes/values/json.ts';
import { lastLines } from '../../../fakes/values/lines.ts';
import { clip, counted, firstLines, section } from '../../../fakes/values/text.ts';
import { readProject } from '../../case/project.ts';
import type { Surroundings } from '../../case/surroundings.ts';
import type { ShellScript } from '../../edits/shell/shell-script.ts';
import { Tree } from '../../edits/shell/syntax.ts';
import { maskOf } from '../../state/secrets/secret-mask.ts';
import { filesUnder } from '../../system/files.ts';
import { shownPath } from '../../system/read-file.ts';
import { replaceFile } from '../../system/write-file.ts';
import { caseText, projectText } from './file-text.ts';
import { firstRun, problemOf } from './first-run.ts';
import { findFleets, type Fleet, folderOf } from './fleets.ts';
import { findImage } from './image.ts';
import { findMigrations, type Migrations, shellText, withSourced } from './migrations.ts';
import { type Needs, PLACEHOLDER, type Run } from './needs.ts';
import { type OutsideCommand, outsideCommands } from './outside-commands.ts';
import {
  envSettings,
  fleetSetting,
  productionSettings,
  rehearsalSettings,
  scriptSettings,
  type Setting,
  stampSetting,
} from './settings.ts';
import { stampOfText } from './stamp.ts';

interface InitOptions {
  /** A cluster's folder, a root chart, a folder of migrations, or one script. */
  given?: string;
  /** Whether `rehearse` can run a folder's migrations. */
  isChain: (folder: string) => boolean;
  say: (text: string) => void;
}

interface NewCase {
  file: string;
  /** False if the script could not be started, or its run proved nothing. */
  isRunnable: boolean;
  /** How many of its objects are drafted. */
  drafted: number;
}

/** Writes seatrial.yaml in the working folder, and a first case if there are migrations, unless they are there. */
export async function init({ given, isChain, say }: InitOptions): Promise<NewCase | 'fleet' | undefined> {
  const root = process.cwd();
  const project = readProject();
  const files = filesUnder(root, { skipped: ['vendor'] });
  const hasProject = Object.keys(project).length > 0 || ['seatrial.yaml', 'seatrial.yml'].some(exists);
  const fleets = findFleets(root, files);
  const named = fleets.find((fleet) => given !== undefined && path.resolve(given) === path.resolve(folderOf(fleet)));
  const migrations = named ? undefined : findMigrations(files, given ?? project.migrations);
  if (migrations === undefined) return initFleet(named ? [named] : fleets, hasProject, say);
  const { folder, chosen } = migrations;
  say(`Found ${counted(migrations.scripts.length, 'migration')} in ${shownPath(folder)}.`);
  for (const other of migrations.otherFolders.map(shownPath))
    say(`There are more in ${other}: seatrial init ${quote(other)}`);

  const caseFile = path.join('cases', `${path.basename(chosen).replace(/\.(ba)?sh$/, '')}.case.yaml`);
  const hasCase = exists(caseFile);
  if (hasProject && hasCase) return void say(`seatrial.yaml and ${caseFile} are there already, so nothing is written.`);

  const image = findImage(files, chosen);
  const scripts = withSourced([chosen, ...migrations.scripts], image?.copies ?? {});
  const isUnset = ({ key }: Setting) => project[key as keyof Surroundings] === undefined;
  const production = (base: string) => productionSettings(scripts, image, base).filter(isUnset);

  say(`Running ${shownPath(chosen)} against a fake cluster, with stubs for other programs.`);
  const sources = withSourced([chosen], image?.copies ?? {});
  const onPath = outsideCommands(sources).filter(isOnPath);
  const subject = {
    file: chosen,
    text: sources.map(({ fileText }) => fileText).join('\n'),
    keys: { ...keysOf([...scriptSettings(chosen, root), ...production(root)]), fleet: false },
    project,
    programs: onPath.map(({ name }) => name),
  };
  const stamp =
    project.stamp === undefined ? stampOfText(treesAround(migrations, scripts, files)) : { reference: project.stamp };
  const run = await firstRun(subject, { stamp, stubbed: [], variables: [] });

  const shared = (base: string) => [...[stampSetting(run)].filter(isUnset), ...envSettings(run), ...production(base)];
  const outside = withCalled(outsideCommands(scripts), run, chosen);
  const stubs = outside.filter(isOnPath);
  const isRehearsable = isChain(folder);
  const rehearsal = isRehearsable ? rehearsalSettings(folder) : [];
  // A platform has many charts of releases, so its root is only a guess.
  const offered = fleets.slice(0, 1).map((fleet) => ({ ...fleetSetting(fleet), isOff: typeof fleet !== 'string' }));
  if (!hasProject) replaceFile('seatrial.yaml', projectText([...rehearsal, ...offered, ...shared(root)], stubs));
  say(hasProject ? 'Left seatrial.yaml as it is.' : 'Wrote seatrial.yaml.');

  // What an existing seatrial.yaml lacks goes into the case.
  const cases = path.dirname(caseFile);
  const lacking = hasProject ? shared(cases).filter(({ isOff }) => !isOff) : [];
  if (hasProject ? project.fleet : typeof fleets[0] === 'string')
    lacking.push({ key: 'fleet', value: false, comment: 'This case starts from its own state, without the fleet.' });
  if (!hasCase) replaceFile(caseFile, caseText([...scriptSettings(chosen, cases), ...lacking], run));
  say(hasCase ? `Left ${caseFile} as it is.` : `Wrote ${caseFile}.`);

  const runByPath = outside.filter((command) => !isOnPath(command));
  for (const note of [...(hasProject ? [] : projectNotes(stubs, isRehearsable)), ...scriptNotes(run, runByPath)])
    say(note);
  if (hasCase) return undefined;
  return { file: caseFile, isRunnable: problemOf(run) === undefined, drafted: run.drafted?.objects.length ?? 0 };
}

function initFleet([fleet, ...others]: Fleet[], hasProject: boolean, say: InitOptions['say']): 'fleet' | undefined {
  if (fleet === undefined)
    throw new InputError(
      'found no Flux cluster, no chart of HelmReleases and no folder of numbered shell scripts that migrate a cluster: run it at the root of the repository, or name the migrations, as in `seatrial init hooks/upgrade.sh`',
    );
  say(`Found ${typeof fleet === 'string' ? 'a Flux cluster' : 'a chart of HelmReleases'}: ${folderOf(fleet)}`);
  if (others.length > 0)
    say(
      section(
        'There are others, for --fleet or for the key in seatrial.yaml',
        firstLines(others.map(folderOf), 12),
      ).join('\n'),
    );
  if (hasProject) return void say(`Left seatrial.yaml as it is. The key for this is fleet: ${JSON.stringify(fleet)}`);
  replaceFile('seatrial.yaml', projectText([fleetSetting(fleet)], []));
  say('Wrote seatrial.yaml.');
  return 'fleet';
}

/** A broken symbolic link counts too, since writing to it would create a file somewhere else. */
function exists(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

function keysOf(settings: Setting[]): JsonObject {
  return Object.fromEntries(settings.filter(({ isOff }) => !isOff).map(({ key, value }) => [key, value]));
}

/** The migrations, and the files in their folder and its parent, where their runner usually is. */
function treesAround({ folder, scripts: numbered }: Migrations, scripts: ShellScript[], files: string[]): Tree[] {
  const folders = [folder, path.dirname(folder)];
  const nearby = files.filter((file) => folders.includes(path.dirname(file)) && !numbered.includes(file));
  return [...scripts.map(({ tree }) => tree), ...nearby.map((file) => new Tree(shellText(file) ?? ''))];
}

/** Adds the programs that the script called but parsing missed, such as one whose name is in a variable. */
function withCalled(parsed: OutsideCommand[], { stubbed }: Needs, script: string): OutsideCommand[] {
  const missed = stubbed.filter((name) => !parsed.some((command) => command.name === name));
  return [...parsed, ...missed.map((name) => ({ name, place: shownPath(script) }))];
}

function isOnPath({ name }: OutsideCommand): boolean {
  return !name.includes('/');
}

/** What the user should know about the script: its stamp, what to fill in, and how its run ended. */
function scriptNotes(run: Run, runByPath: OutsideCommand[]): string[] {
  const { stamp, variables } = run;
  const notes = [
    stamp
      ? `The stamp is ${stamp.reference}.`
      : 'Found no ConfigMap whose data.version says which migration runs next.',
  ];
  for (const { name, place } of runByPath)
    notes.push(`${place} runs ${name} by its full path. No stub can stand in for that, so the real one would run.`);
  if (variables.length > 0) notes.push(`The script needs ${variables.join(', ')}: replace "${PLACEHOLDER}" under env.`);
  return [...notes, ...failureNotes(run)];
}

/** What is unfinished in a new seatrial.yaml. */
function projectNotes(stubs: OutsideCommand[], isRehearsable: boolean): string[] {
  const notes = stubs.length > 0 ? [`These have stubs to fill in: ${stubs.map(({ name }) => name).join(', ')}.`] : [];
  if (!isRehearsable)
    notes.push('seatrial rehearse needs a folder of scripts named 1, 2, 3 or 1-labels.sh, so `migrations` is not set.');
  return notes;
}

function failureNotes(run: Run): string[] {
  const { attempt } = run;
  if (attempt instanceof InputError) return [`The case does not pass yet: ${attempt.message}`];
  const mask = maskOf([], {}).learn(attempt.after, attempt.calls);
  const problem = problemOf(run);
  if (problem) return [mask.text(`The case does not pass yet: ${problem}`)];
  if (attempt.exit === 0) return [];
  const lastLine = lastLines(attempt.stderr, 1)[0] ?? lastLines(attempt.stdout, 1)[0] ?? 'it printed nothing';
  return [`On an empty cluster the script fails, and the case expects that: ${clip(mask.text(lastLine))}`];
}
