import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { at, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { parseDocuments } from '../../../fakes/encoding/documents.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { parseFile, shownPath } from '../../system/read-file.ts';
import { mergeState, readState, stateFiles, stateObjects } from '../../state/read.ts';
import { HEADER_KEY, type SnapshotHeader } from '../../state/snapshot.ts';

/** One cluster to rehearse on. */
export interface ClusterFiles {
  name: string;
  files: string[];
}

export interface Snapshot {
  objects: KubeObject[];
  headers: SnapshotHeader[];
  /** The objects of plain dumps, whose presence is all that says which types were taken. */
  dumped: KubeObject[];
}

/** Each `[NAME=]FILE` is a cluster, which starts from the shared files. With none, those files are the one cluster. */
export function sourcesOf(clusters: string[], shared: string[]): ClusterFiles[] {
  const [first] = shared;
  if (clusters.length === 0) {
    if (first === undefined)
      throw new InputError('give a snapshot with --state FILE, or several with --cluster FILE...');
    return [{ name: stem(first), files: shared }];
  }
  const given = clusters.map((text) => {
    const [, name, file = text] = (!fs.existsSync(text) && /^([^=]+)=(.+)$/s.exec(text)) || [];
    return { name, file };
  });
  const stemsDiffer = new Set(given.map(({ name, file }) => name ?? stem(file))).size === given.length;
  const sources = new Map<string, ClusterFiles>();
  for (const { file, name = stemsDiffer ? stem(file) : file } of given) {
    if (sources.has(fileName(name))) throw new InputError(`two clusters are named ${name}: use --cluster NAME=FILE`);
    sources.set(fileName(name), { name, files: [...shared, file] });
  }
  return [...sources.values()];
}

/** A cluster's name as part of a file's. */
export function fileName(name: string): string {
  return name.replace(/^\.|[^\p{L}\p{N}._-]/gu, '_');
}

export function readSnapshot({ files }: ClusterFiles): Snapshot {
  const parts = files.flatMap(stateFiles).flatMap((file) => {
    const documents = parseFile(file, parseDocuments);
    if (documents.length === 0) return [{ header: undefined, objects: readState(file) }];
    return documents.map((document, i) => ({
      header: headerOf(document, file),
      objects: stateObjects(document, `${shownPath(file)}: document ${i + 1}`),
    }));
  });
  return {
    objects: mergeState(parts.flatMap(({ objects }) => objects)),
    headers: parts.flatMap(({ header }) => header ?? []),
    dumped: parts.flatMap(({ header, objects }) => (header ? [] : objects)),
  };
}

/** A state that says which types it holds: an object that a migration created is no sign that its type was taken. */
export function snapshotText(header: SnapshotHeader, items: KubeObject[]): string {
  return `${stringifyJson({ apiVersion: 'v1', kind: 'List', [HEADER_KEY]: header, items }, 2)}\n`;
}

function headerOf(document: Json, file: string): SnapshotHeader | undefined {
  const header = at(document, HEADER_KEY);
  if (header === undefined) return undefined;
  const types = at(header, 'types');
  if (at(header, 'version') !== 1 || !Array.isArray(types) || types.some((type) => typeof type !== 'string'))
    throw new InputError(`${shownPath(file)}: "${HEADER_KEY}" must have version 1 and a list of types`);
  const text = (key: string) => [at(header, key)].find((value) => typeof value === 'string') ?? '';
  const served = at(header, 'served');
  if (served !== undefined && !(isObject(served) && Object.values(served).every(Array.isArray)))
    throw new InputError(`${shownPath(file)}: "${HEADER_KEY}.served" must give a list of names for each type`);
  return {
    version: 1,
    context: text('context'),
    takenAt: text('takenAt'),
    types: types as string[],
    served: served as SnapshotHeader['served'],
  };
}

function stem(file: string): string {
  return path.basename(path.resolve(file)).replace(/\.(json|ya?ml)$/i, '');
}
