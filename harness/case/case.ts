import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../fakes/values/errors.ts';
import { at, isObject, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import type { Path } from '../../fakes/values/paths.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { parseStamp, type Stamp } from '../objects/stamp.ts';
import type { TrialSpec } from '../attempt/trial.ts';
import { isInPod, isInVolume, viewOf } from './case-paths.ts';
import { caseState } from './case-state.ts';
import type { Expectation } from './schema-expect.ts';
import { caseKeys, caseSchema, type ValidCase } from './schema.ts';
import type { RedProof } from './schema-red.ts';
import { type Embedded, resolveScript, type View } from './script-source.ts';
import { fillTable } from './table.ts';
import { validate } from '../system/validate.ts';

const PINS_KEYS = ['name', 'pins', 'red', 'each', 'tags', 'skip'];

/** One row of one case, with its file's defaults filled in. */
export interface Case extends Origin {
  name: string;
  /** With one shell and one jq. */
  spec: Omit<ValidCase, 'shell' | 'jq'> & Pick<AttemptSpec, 'shell' | 'jq'>;
  stamp?: Stamp;
  state: KubeObject[];
  /** The red proofs that this row answers for. */
  proofs?: Proof[];
  /** Present while the case runs on edited copies. Takes absolute paths. */
  view?: View;
}

/** A red proof holds when any of the rows that share it turns red. The first of them carries it. */
export interface Proof {
  spec: RedProof;
  index: number;
  rows: Case[];
}

export interface Origin {
  /** Absent for a case given to the API. */
  file?: string;
  /** What the case's paths are relative to. */
  folder: string;
  /** The line of a key of the case, or of the case itself. */
  lineOf: (path: Path) => number | undefined;
  /** `file:line` */
  locate: (path: Path) => string;
}

/** One attempt of a case, ready to run. */
export interface Step {
  spec: AttemptSpec;
  expect?: Expectation;
  embedded?: Embedded;
}

/** The cases that one written case stands for: one for each row of its table, each shell and each jq. */
export function expandCase(written: JsonObject, origin: Origin, fixtures = new Map<string, KubeObject[]>()): Case[] {
  const { each, ...template } = written;
  const stray = 'pins' in written && Object.keys(written).find((key) => !PINS_KEYS.includes(key));
  if (stray)
    throw new InputError(`${origin.locate([stray])}: a case with pins runs no script, so it takes no ${stray}`);
  const table = validate(caseKeys.pick({ each: true }), { each }, origin.locate).each;
  const rows = (table ? fillTable(template, table, origin.locate(['each'])) : [template])
    .map((row) => validate(caseSchema, row, origin.locate))
    .flatMap((spec) => across(spec, 'shell'))
    .flatMap((spec) => across(spec, 'jq'))
    .map((spec) => {
      const partial = { ...origin, name: spec.name, spec: spec as Case['spec'], stamp: stampOf(spec, origin) };
      return { ...partial, state: caseState(partial, fixtures) };
    });
  return withProofs(rows);
}

/** Whether a case runs a script, as opposed to comparing pins. */
export function isScriptCase({ spec }: Case): boolean {
  return spec.pins === undefined;
}

/** A key replaces its default, except that `env` and `expect` add to theirs. */
export function withDefaults<T extends object>(defaults: T, own: T): T {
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

export function trialOf({ spec, state }: Case): TrialSpec {
  const usesVolume = [spec, ...(spec.attempts ?? [])].some(
    ({ expect, script, args, env, cwd, stubs }) =>
      expect?.files ?? /\$\{?SEATRIAL_FILES\b/.test(JSON.stringify([script, args, env, cwd, stubs, spec.mounts])),
  );
  return {
    state,
    files: spec.files ?? (usesVolume ? {} : undefined),
    startAt: spec.clock ? Date.parse(spec.clock) : undefined,
  };
}

export async function stepsOf(testCase: Case): Promise<Step[]> {
  const { spec, state, locate } = testCase;
  const view = viewOf(testCase);
  const local = (file: string) => (isInPod(file, testCase) ? file : view.file(file));
  const program = (name?: string) => (name?.includes('/') ? local(name) : name);
  const steps = (spec.attempts ?? [{}]).map(async (own) => {
    const keys = withDefaults<Partial<Case['spec']>>(spec, own);
    const { faults, stubs, reactions, timeout, maxCalls, namespace, helmVersion, tools, mounts } = keys;
    if (keys.script === undefined) throw new InputError(`${locate([])}: script is missing`);
    const found = await resolveScript(keys.script, {
      view: { ...view, file: local },
      state,
      env: keys.env ?? {},
      namespace,
      helmVersion,
    });
    const attemptSpec: AttemptSpec = {
      ...{ faults, stubs, reactions, timeout, maxCalls, helmVersion, tools },
      namespace: namespace ?? found.namespace,
      script: found.script,
      args: keys.args ?? [],
      env: { ...found.env, ...keys.env },
      cwd: keys.cwd && local(keys.cwd),
      shell: program(keys.shell),
      jq: program(keys.jq),
      mounts:
        mounts &&
        Object.fromEntries(
          Object.entries(mounts).map(([target, source]) => [target, isInVolume(source) ? source : view.file(source)]),
        ),
    };
    return { spec: attemptSpec, expect: keys.expect, embedded: found.embedded };
  });
  return Promise.all(steps);
}

/** Gives each red proof to the first of the rows that share it. Call it again on rows that have been changed. */
export function withProofs(cases: Case[]): Case[] {
  const proofs: Proof[] = [];
  for (const row of cases.filter(({ spec }) => spec.skip === undefined)) {
    for (const [index, spec] of (row.spec.red ?? []).entries()) {
      // The rows of one written case share its origin.
      const shared = proofs.find(
        (proof) => proof.rows[0]?.locate === row.locate && isDeepStrictEqual(proof.spec, spec),
      );
      if (shared) shared.rows.push(row);
      else proofs.push({ spec, index, rows: [row] });
    }
  }
  return cases.map((row) => ({ ...row, proofs: proofs.filter((proof) => proof.rows[0] === row) }));
}

function across(spec: ValidCase, key: 'shell' | 'jq'): ValidCase[] {
  const choices = spec[key];
  if (!Array.isArray(choices)) return [spec];
  return choices.map((choice) => ({ ...spec, [key]: choice, name: `${spec.name} [${key} ${choice}]` }));
}

function stampOf(spec: ValidCase, { locate }: Origin): Stamp | undefined {
  for (const { expect } of [spec, ...(spec.attempts ?? [])]) {
    if ((expect?.stamp !== undefined || expect?.attention) && spec.stamp === undefined) {
      throw new InputError(`${locate(['expect'])}: say where the stamp is, with \`stamp: configmap/NAMESPACE/NAME\``);
    }
    if (expect?.attention && spec.attention === undefined) {
      throw new InputError(`${locate(['expect'])}: name the stamp's annotation, with \`attention: ANNOTATION\``);
    }
  }
  try {
    return spec.stamp === undefined ? undefined : parseStamp(spec.stamp);
  } catch (error) {
    throw new InputError(`${locate(['stamp'])}: ${(error as Error).message}`);
  }
}
