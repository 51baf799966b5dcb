import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import type { JsonObject } from '../../../fakes/values/json.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { imageHas } from '../../attempt/process/image-tools.ts';
import { fakeBackend } from '../../backends/fake/backend.ts';
import { expandCase } from '../../case/expand.ts';
import { stepsOf } from '../../case/steps.ts';
import type { Surroundings } from '../../case/surroundings.ts';
import { runSteps } from '../../expect/run-steps.ts';
import { FILTERS } from './outside-commands.ts';
import { type FoundStamp, stampOfRun } from './stamp.ts';

const MAX_RUNS = 12;
const TIMEOUT = 20;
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
}

export interface Subject {
  /** The script's file. */
  file: string;
  /** The keys of a case that runs it, with absolute paths. */
  keys: JsonObject;
  /** An existing seatrial.yaml. */
  project: Surroundings;
}

/** The state of the first case. This is the one place that decides it. */
export function startingState({ file }: Subject, { stamp }: Needs): JsonObject[] {
  const number = /^\d+$/.test(stamp?.written ?? '')
    ? Number(stamp?.written) - 1
    : Number(/\d+/.exec(path.basename(file))?.[0] ?? 0);
  return stamp ? [{ stamp: String(Math.max(number, 0)) }] : [];
}

/** Runs a script, and again with whatever it turned out to need, until it needs nothing more that can be given. */
export async function firstRun(subject: Subject, known: Needs, text: string): Promise<FirstRun> {
  let needs = known;
  for (let runs = 1; ; runs++) {
    const state = startingState(subject, needs);
    const attempt = await runWith(subject, needs, state);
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

/** `tools` keeps every outside program off PATH, so that one which parsing missed is reported and not run. */
async function runWith(
  { keys, project }: Subject,
  { stamp, stubbed, variables }: Needs,
  state: JsonObject[],
): Promise<Attempt | InputError> {
  const own = (project.stubs ?? []).flatMap(({ call }) => call.command ?? []);
  const written = {
    ...keys,
    ...(stamp && { stamp: stamp.reference }),
    ...(variables.length > 0 && { env: Object.fromEntries(variables.map((name) => [name, PLACEHOLDER])) }),
    ...(stubbed.length > 0 && { stubs: stubbed.map((command) => ({ call: { command } })) }),
    ...{ name: 'init', state, tools: [...FILTERS, ...stubbed, ...own], timeout: TIMEOUT },
  };
  try {
    const [testCase] = expandCase(
      written,
      { folder: process.cwd(), locate: () => 'init', lineOf: () => undefined },
      { project },
    );
    const { attempts } = await runSteps(testCase!, await stepsOf(testCase!), { backend: fakeBackend });
    return attempts[0]!;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
