import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { imageHas } from '../../attempt/process/image-tools.ts';
import { fakeBackend } from '../../backends/fake/backend.ts';
import type { Case } from '../../case/case.ts';
import { expandCase } from '../../case/load/expand.ts';
import { isScriptStep, stepsOf } from '../../case/steps.ts';
import type { Surroundings } from '../../case/surroundings.ts';
import { draft } from '../../draft/draft.ts';
import { runSteps } from '../../expect/run-steps.ts';
import { compareClusters } from '../../objects/compare.ts';
import { identity } from '../../objects/reference.ts';
import { findStamp, parseStamp } from '../../objects/stamp.ts';
import { FILTERS } from './outside-commands.ts';
import { type FoundStamp, stampOfRun } from './stamp.ts';

const MAX_RUNS = 12;
const TIMEOUT = 20;
/** A quarter of what `seatrial draft` spends, so that init stays quick. */
const DRAFT_BUDGET = 20;
/** Unlike today in every part, so that a value made from the date differs. */
const OTHER_TIME = '2001-02-03T04:05:06Z';
/** How bash, dash and busybox stop at a variable that is not set. */
const UNSET = /: ([A-Z][A-Z0-9_]*): [^\n]*\n?$/;
export const PLACEHOLDER = 'example';

/** What is known of a script's needs. */
export interface Needs {
  stamp?: FoundStamp;
  /** The programs that are answered by a stub that succeeds and prints nothing. */
  stubbed: string[];
  /** The variables without which it stops. */
  variables: string[];
}

export interface FirstRun extends Needs {
  state: JsonObject[];
  /** Or why the script could not be started. */
  attempt: Attempt | InputError;
  /** Present if the state is drafted. `again` is a run at another time, which shows the values that vary. */
  drafted?: { objects: KubeObject[]; again: Attempt };
}

export interface Subject {
  /** The script's file. */
  file: string;
  /** The keys of a case that runs it, with absolute paths. */
  keys: JsonObject;
  /** An existing seatrial.yaml. */
  project: Surroundings;
  /** The outside programs that the script names. */
  programs: string[];
}

/** Runs a script on a drafted state. If no draft shows more than the stamp alone does, it is the run on that. */
export async function firstRun(subject: Subject, known: Needs, text: string): Promise<FirstRun> {
  const bare = await settledRun(subject, known, text, []);
  if (bare.attempt instanceof InputError || bare.attempt.problems.some(({ kind }) => kind === 'timeout')) return bare;
  const objects = await draftedObjects(subject, bare);
  if (objects.length === 0) return bare;
  const run = await settledRun(subject, bare, text, objects);
  if (!succeeded(run.attempt) || (succeeded(bare.attempt) && !changesMoreThanStamp(run.attempt, run))) return bare;
  const again = await runWith(
    { ...subject, keys: { ...subject.keys, complete: true, clock: OTHER_TIME } },
    run,
    run.state,
  );
  // A case cannot name an object whose name is new each time.
  const isRepeatable = succeeded(again) && namesIn(again) === namesIn(run.attempt);
  return isRepeatable ? { ...run, drafted: { objects, again } } : bare;
}

async function draftedObjects(subject: Subject, bare: FirstRun): Promise<KubeObject[]> {
  // The work that an empty cluster never reaches may call more programs.
  const stubbed = [...new Set([...bare.stubbed, ...subject.programs])];
  try {
    const testCase = caseOf(subject, { ...bare, stubbed }, bare.state);
    const [step] = (await stepsOf(testCase)).filter(isScriptStep);
    const { spec, read: given, stamp } = testCase;
    const drafting = { ...spec, spec: step!.spec, given, stamp, backend: fakeBackend };
    const { objects } = await draft(drafting, DRAFT_BUDGET);
    // The stamp and its namespace are in the case already.
    const taken = new Set(given.objects.map(identity));
    return objects.filter((object) => !taken.has(identity(object)));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function succeeded(attempt: Attempt | InputError): attempt is Attempt {
  return !(attempt instanceof InputError) && attempt.exit === 0 && attempt.problems.length === 0;
}

function changesMoreThanStamp({ before, after }: Attempt, { stamp }: Needs): boolean {
  return compareClusters(before, after).some(
    ({ object }) => !stamp || !findStamp([object], parseStamp(stamp.reference)),
  );
}

function namesIn({ after }: Attempt): string {
  return after.map(identity).sort().join('\n');
}

/** The stamp as the script finds it. */
function stampState({ file }: Subject, { stamp }: Needs): JsonObject[] {
  const number = /^\d+$/.test(stamp?.written ?? '')
    ? Number(stamp?.written) - 1
    : Number(/\d+/.exec(path.basename(file))?.[0] ?? 0);
  return stamp ? [{ stamp: String(Math.max(number, 0)) }] : [];
}

/** Runs a script, and again with whatever it turned out to need, until it needs nothing more that can be given. */
async function settledRun(subject: Subject, known: Needs, text: string, objects: KubeObject[]): Promise<FirstRun> {
  const keys = { ...subject.keys, ...(objects.length > 0 && { complete: true }) };
  let needs: Needs = { stamp: known.stamp, stubbed: known.stubbed, variables: known.variables };
  for (let runs = 1; ; runs++) {
    const state = [...objects, ...stampState(subject, needs)];
    const attempt = await runWith({ ...subject, keys }, needs, state);
    const next = attempt instanceof InputError ? needs : learnt(needs, attempt, subject, text);
    if (runs === MAX_RUNS || JSON.stringify(next) === JSON.stringify(needs)) return { ...needs, state, attempt };
    needs = next;
  }
}

function learnt(
  { stamp, stubbed, variables }: Needs,
  { calls, stderr, exit }: Attempt,
  { project }: Subject,
  text: string,
): Needs {
  // A stub is found on PATH, so it cannot stand in for a program that is run by its full path.
  const missing = calls
    .map(({ command }) => command)
    .filter((name) => !imageHas(FILTERS, name) && !text.includes(`bin/${name}`));
  const [, variable] = (exit !== 0 && UNSET.exec(stderr)) || [];
  const isRead = variable !== undefined && new RegExp(`\\$\\{?${variable}\\b`).test(text);
  const found = stampOfRun(calls);
  return {
    stamp:
      found && (project.stamp === undefined || project.stamp.endsWith(found.reference.replace(/^\w+/, '')))
        ? found
        : stamp,
    stubbed: [...new Set([...stubbed, ...missing.filter((name) => !name.startsWith('seatrial-'))])],
    variables: [...new Set([...variables, ...(isRead ? [variable] : [])])],
  };
}

async function runWith(subject: Subject, needs: Needs, state: JsonObject[]): Promise<Attempt | InputError> {
  try {
    const testCase = caseOf(subject, needs, state);
    const { attempts } = await runSteps(testCase, await stepsOf(testCase), { backend: fakeBackend });
    return attempts[0]!;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** `tools` keeps every outside program off PATH, so that one which parsing missed is reported and not run. */
function caseOf({ keys, project }: Subject, { stamp, stubbed, variables }: Needs, state: JsonObject[]): Case {
  const own = (project.stubs ?? []).flatMap(({ call }) => call.command ?? []);
  const written = {
    ...keys,
    ...(stamp && { stamp: stamp.reference }),
    ...(variables.length > 0 && { env: Object.fromEntries(variables.map((name) => [name, PLACEHOLDER])) }),
    ...(stubbed.length > 0 && { stubs: stubbed.map((command) => ({ call: { command } })) }),
    ...{ name: 'init', state, tools: [...FILTERS, ...stubbed, ...own], timeout: TIMEOUT },
  };
  const origin = { folder: process.cwd(), locate: () => 'init', lineOf: () => undefined };
  return expandCase(written, origin, { project })[0]!;
}
