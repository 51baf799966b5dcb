import { at, isObject, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import type { Path } from '../../fakes/values/paths.ts';
import type { ControlSpec } from '../attempt/backend.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { Renders } from '../charts/renders.ts';
import type { Stamp } from '../objects/stamp.ts';
import type { State } from '../state/read.ts';
import type { FleetPlan } from '../upgrade/plan.ts';
import type { RedProof, ValidCase } from './schema/case.ts';
import { SCRIPT_CHECKS } from './schema/expect.ts';
import type { View } from './schema/script.ts';
import type { Place, Surroundings } from './surroundings.ts';

export const PINS_KEYS = ['name', 'pins', 'red', 'each', 'tags', 'skip'];
/** The keys that mean nothing without a script. */
export const SCRIPT_KEYS = ['script', 'args', 'cwd', 'faults', 'reactions', 'backoff'];

type AttemptKeys = Pick<ValidCase, 'upgrade' | 'attempts'>;

/** One row of one case, with its file's defaults and its surroundings filled in. */
export interface Case extends Origin {
  name: string;
  /** With one shell and one jq. */
  spec: Omit<ValidCase, 'state' | 'fleet' | 'shell' | 'jq'> &
    Pick<AttemptSpec, 'shell' | 'jq'> &
    Pick<Surroundings, 'fleet'>;
  stamp?: Stamp;
  state: KubeObject[];
  /** The state as it was read, with what its files say about themselves. */
  read: State;
  control: ControlSpec;
  /** The charts found so far. The cases that are loaded together share this cache. */
  plans: PlanCache;
  /** The red proofs that are checked once this row has passed. */
  proofs?: Proof[];
  /** Present while the case runs on edited copies. Takes absolute paths. */
  view?: View;
}

/** Some charts, and what helm has made of them. */
export interface PlannedCharts {
  plan: FleetPlan;
  renders: Renders;
  /** The old fleet, for cases that have no upgrade. */
  installed?: Promise<State>;
}

export type PlanCache = Map<string, Promise<PlannedCharts>>;

/** A red proof holds when any of the rows that share it turns red. The first of them carries it. */
export interface Proof {
  spec: RedProof;
  index: number;
  rows: Case[];
}

export interface Origin extends Place {
  /** Absent for a case given to the API. */
  file?: string;
  /** The line of a key of the case, or of the case itself. */
  lineOf: (path: Path) => number | undefined;
}

/** Whether a case runs a script, as opposed to comparing pins or only upgrading. */
export function isScriptCase({ spec }: Case): boolean {
  return spec.pins === undefined && attemptsOf(spec).some(({ upgrade }) => !upgrade);
}

/** Whether a case has a script, and is not skipped. */
export function runsScript(testCase: Case): boolean {
  return isScriptCase(testCase) && testCase.spec.skip === undefined;
}

export function hasUpgrade(keys: AttemptKeys): boolean {
  return attemptsOf(keys).some(({ upgrade }) => upgrade);
}

/** The keys of each attempt, with the case's as defaults. */
export function attemptsOf<T extends AttemptKeys>(keys: T): T[] {
  return (keys.attempts ?? [{}]).map((own) => withDefaults(keys, own as T));
}

/** A key replaces its default, except that `env` and `expect` add to theirs. A script and the upgrade replace each other. */
export function withDefaults<T extends object>(given: T, own: T): T {
  const defaults = 'upgrade' in own ? forUpgrade(given) : 'script' in own ? without(given, ['upgrade']) : given;
  if ('pins' in own) {
    const shared = Object.entries(defaults).filter(([key]) => PINS_KEYS.includes(key));
    return { ...Object.fromEntries(shared), ...own };
  }
  const added = ['env', 'expect'].flatMap((key) => {
    const [base, extra] = [defaults, own].map((keys) => at(keys as JsonObject, key));
    return isObject(base) && isObject(extra) && Object.keys(extra).length > 0 ? [[key, { ...base, ...extra }]] : [];
  });
  return { ...defaults, ...own, ...(Object.fromEntries(added) as object) };
}

function forUpgrade<T extends { expect?: unknown }>(defaults: T): T {
  const expect = without(Object(defaults.expect) as object, SCRIPT_CHECKS);
  return { ...without(defaults, [...SCRIPT_KEYS, 'expect']), ...(Object.keys(expect).length > 0 && { expect }) };
}

function without<T extends object>(keys: T, names: string[]): T {
  return Object.fromEntries(Object.entries(keys).filter(([key]) => !names.includes(key))) as T;
}
