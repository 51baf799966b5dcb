import type { ResourceType } from '../../fakes/cluster/api.ts';
import { BUILT_IN_TYPES } from '../../fakes/cluster/types/built-in.ts';
import type { ServedType } from '../../fakes/cluster/types/served.ts';
import { resolveSpelling } from '../../fakes/cluster/types/spelling.ts';
import { InputError, NotModelled } from '../../fakes/values/errors.ts';
import { distinct } from '../../fakes/values/groups.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { type Attempt, withFormerTypes } from '../attempt/attempt.ts';
import { isClusterCommand } from '../attempt/calls/call.ts';
import { fakeClient } from '../attempt/calls/fake-clients.ts';
import type { Problem } from '../attempt/problem.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { TrialSpec } from '../attempt/trial.ts';
import { controlOf, isControlOfState } from '../case/control.ts';

/** The main process asks, and a worker answers. Only plain data passes between them. */
export type Request = { trial: number } & (
  | { kind: 'attempt'; start?: PlainTrial; spec: AttemptSpec; keepFolder?: boolean }
  | { kind: 'idle-steering'; states: KubeObject[][] }
  | { kind: 'close' }
);

export interface Answers {
  attempt: PlainAttempt;
  'idle-steering': Problem[];
  close: undefined;
}

export type Reply = { trial: number } & ({ answer: Answers[keyof Answers] } | { error: PlainError });

export type PlainTrial = Omit<TrialSpec, 'control'> & { control?: Parameters<typeof controlOf> };
type PlainAttempt = Omit<Attempt, 'types'> & { customTypes: ResourceType[]; volume?: string };
type PlainError = Pick<NodeJS.ErrnoException, 'name' | 'message' | 'stack' | 'code' | 'syscall'>;

/** The errors that callers tell from the rest. */
const ERRORS = { InputError, NotModelled };

/** Undefined for a trial that cannot be put as plain data. */
export function packTrial({ state, files, startAt, control }: TrialSpec): PlainTrial | undefined {
  if (!control?.groups.length) return { state, files, startAt };
  if (!isControlOfState(control)) return undefined;
  // A probe's trial has a few objects of a large state, and one object of each kind says which types are known.
  const dumped = distinct(control.state.dumped, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
  const keys = { controllers: control.groups, helmVersion: control.helmVersion };
  return { state, files, startAt, control: [keys, { ...control.state, objects: [], dumped }, 'none'] };
}

export function unpackTrial({ control, ...rest }: PlainTrial): TrialSpec {
  return { ...rest, control: control && controlOf(...control) };
}

export function packAttempt({ types, ...rest }: Attempt, served: ServedType[], volume?: string): PlainAttempt {
  const customTypes = served.slice(BUILT_IN_TYPES.length).map(({ schema, storage, seeded, ...type }) => type);
  return { ...rest, customTypes, volume };
}

export async function unpackAttempt({ customTypes, volume, ...rest }: PlainAttempt): Promise<Attempt> {
  // Checks read a call's flags with the fake's own tables, which this process may not have loaded yet.
  await Promise.all([...new Set(rest.calls.map(({ command }) => command))].filter(isClusterCommand).map(fakeClient));
  const served = [...BUILT_IN_TYPES, ...customTypes];
  return { ...rest, types: withFormerTypes({ resolve: (spelling) => resolveSpelling(served, spelling) }, rest.before) };
}

export function packError(thrown: unknown): PlainError {
  const error: NodeJS.ErrnoException = thrown instanceof Error ? thrown : new Error(String(thrown));
  const [name = error.name] = Object.entries(ERRORS).find(([, type]) => error instanceof type) ?? [];
  const { message, stack, code, syscall } = error;
  return { name, message, stack, ...(syscall && { code, syscall }) };
}

export function unpackError({ name, ...rest }: PlainError): Error {
  const [, Type = Error] = Object.entries(ERRORS).find(([known]) => known === name) ?? [];
  return Object.assign(new Type(rest.message), rest);
}
