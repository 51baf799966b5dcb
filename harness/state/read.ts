import type { ServerFacts } from '../../fakes/cluster/api.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { withValue } from '../../fakes/values/paths.ts';
import { byIdentity, impliedNamespace } from '../objects/reference.ts';
import { findStamp, type Stamp, stampOf } from '../objects/stamp.ts';
import { cached } from '../system/cached.ts';
import { warn } from '../system/warn.ts';
import { readStateFiles } from './files.ts';
import { type StateDocument, stateDocument } from './items.ts';
import { checkKinds } from './kinds.ts';
import { serverOf } from './server.ts';
import type { SnapshotHeader } from './snapshot.ts';

/** One entry of `state`: the path of a file or folder, an object, a list or a short form. */
export interface StateSource {
  entry: string | JsonObject;
  /** `file:line`, unless a flag gave it. */
  where?: string;
}

/** A cluster to start from, and what its files say about how much of the real one they hold. */
export interface State {
  objects: KubeObject[];
  headers: SnapshotHeader[];
  /** The objects that came with no header. Only their presence says which types were taken. */
  dumped: KubeObject[];
  /** It is the whole cluster: a type that it lacks has no objects. */
  complete: boolean;
  server?: ServerFacts;
}

interface StateKeys {
  state?: StateSource[];
  stamp?: string;
  complete?: boolean;
  isCompleteByDefault?: boolean;
  /** A fleet is installed on a complete cluster. */
  fleet?: unknown;
  kubernetesVersion?: string;
}

/** Lets several states read each file once. */
export type StateCache = Map<string, StateDocument[]>;

export function readState(keys: StateKeys, cache: StateCache = new Map()): State {
  const documents = (keys.state ?? []).flatMap((source) => documentsOf(source, cache));
  const stamp = stampOf(keys);
  const objects: KubeObject[] = [];
  const dumped: KubeObject[] = [];
  for (const { header, items } of documents) {
    for (const item of items) {
      if (!item.metadata && !stamp)
        throw new InputError(`${item.where}: a stamp in the state needs \`stamp: configmap/NAMESPACE/NAME\``);
      const object = item.metadata ? item : stampAt(objects, stamp!, item.version);
      objects.push(object);
      if (!header) dumped.push(object);
    }
  }
  // Without its namespace the stamp could never be written, and `stamp: none` would hold whatever the script did.
  if (stamp && !objects.some((object) => impliedNamespace(object) === stamp.namespace))
    objects.push({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: stamp.namespace } });
  const headers = documents.flatMap(({ header }) => header ?? []);
  const contexts = new Set(headers.flatMap(({ context }) => context || []));
  if (contexts.size > 1) warn(`snapshots of ${[...contexts].join(' and ')} are read as one cluster`);
  checkKinds(objects);
  // A snapshot says which types it holds, and the real cluster has the others whatever the user says.
  const isPartial = headers.some(({ takenAt, complete }) => takenAt !== '' && !complete);
  if (isPartial && keys.complete) warn('`complete: true` has no effect, since a snapshot says itself what it holds');
  const complete =
    !isPartial &&
    (keys.complete ?? (keys.isCompleteByDefault || Boolean(keys.fleet) || headers.some((each) => each.complete)));
  const server = serverOf(headers, objects, keys.kubernetesVersion);
  return { objects: mergeState(objects), headers, dumped, complete, server };
}

/** Of several copies of an object, the last counts, so that a case can override its fixture. */
export function mergeState(objects: KubeObject[]): KubeObject[] {
  return [...byIdentity(objects).values()];
}

/** The stamp at a version. If the objects hold the stamp already, it keeps its other fields. */
export function stampAt(objects: KubeObject[], stamp: Stamp, version: string): KubeObject {
  const blank = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...stamp } };
  return withValue(findStamp(objects, stamp) ?? blank, 'data.version', version);
}

function documentsOf({ entry, where }: StateSource, cache: StateCache): StateDocument[] {
  if (typeof entry !== 'string') return [stateDocument(entry, where ?? 'state')];
  try {
    return cached(cache, entry, () => readStateFiles(entry));
  } catch (error) {
    throw where && error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}
