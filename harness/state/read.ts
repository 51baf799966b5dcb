import fs from 'node:fs';
import path from 'node:path';
import { parseDocuments } from '../../fakes/encoding/documents.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { withValue } from '../../fakes/values/paths.ts';
import { identity } from '../objects/reference.ts';
import { findStamp, parseStamp, type Stamp } from '../objects/stamp.ts';
import { parseFile, shownPath } from '../system/read-file.ts';
import { type StateItem, stateItems } from './items.ts';
import { headerOf, type SnapshotHeader } from './snapshot.ts';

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
}

type StateDocument = { header?: SnapshotHeader; items: StateItem[] };

/** Lets several states read each file once. */
export type StateCache = Map<string, StateDocument[]>;

export function readState(
  keys: { state?: StateSource[]; stamp?: string; complete?: boolean },
  cache: StateCache = new Map(),
): State {
  const documents = (keys.state ?? []).flatMap((source) => documentsOf(source, cache));
  const stamp = keys.stamp === undefined ? undefined : parseStamp(keys.stamp);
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
  const namespaceOf = ({ kind, metadata }: KubeObject) => (kind === 'Namespace' ? metadata.name : metadata.namespace);
  if (stamp && !objects.some((object) => namespaceOf(object) === stamp.namespace))
    objects.push({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: stamp.namespace } });
  const headers = documents.flatMap(({ header }) => header ?? []);
  const complete = keys.complete ?? headers.some((header) => header.complete);
  return { objects: mergeState(objects), headers, dumped, complete };
}

/** Of several copies of an object, the last counts, so that a case can override its fixture. */
export function mergeState(objects: KubeObject[]): KubeObject[] {
  return [...new Map(objects.map((object) => [identity(object), object])).values()];
}

/** The stamp at a version, with all else that it has among some objects. */
export function stampAt(objects: KubeObject[], stamp: Stamp, version: string): KubeObject {
  const blank = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...stamp } };
  return withValue(findStamp(objects, stamp) ?? blank, 'data.version', version);
}

function documentsOf({ entry, where }: StateSource, cache: StateCache): StateDocument[] {
  if (typeof entry !== 'string')
    return [{ header: headerOf(entry, where ?? 'state'), items: stateItems(entry, where ?? 'state') }];
  try {
    const documents = cache.get(entry) ?? stateFiles(entry).flatMap(readStateFile);
    cache.set(entry, documents);
    return documents;
  } catch (error) {
    throw where && error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

function stateFiles(file: string): string[] {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) return [file];
  const names = fs
    .readdirSync(file, { recursive: true, encoding: 'utf8' })
    .filter((name) => /(^|\/)[^./][^/]*\.(json|ya?ml)$/i.test(name));
  if (names.length === 0) throw new InputError(`${shownPath(file)}: the folder has no .json, .yaml or .yml file`);
  return names.sort().map((name) => path.join(file, name));
}

function readStateFile(file: string): StateDocument[] {
  const documents = parseFile(file, parseDocuments);
  // A failed `kubectl get > file` leaves an empty file, and a migration of nothing always succeeds.
  if (documents.length === 0)
    throw new InputError(`${shownPath(file)}: the file is empty; an empty state is {"items": []}`);
  return documents.map((document, i) => ({
    header: headerOf(document, shownPath(file)),
    items: stateItems(document, `${shownPath(file)}: document ${i + 1}`),
  }));
}
