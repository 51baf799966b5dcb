import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../../fakes/values/errors.ts';
import type { Surroundings } from '../../../case/surroundings.ts';
import type { StateSource } from '../../../state/read.ts';

/** One cluster to rehearse on. */
export interface ClusterFiles {
  name: string;
  state: StateSource[];
}

/** Each `[NAME=]FILE` is a cluster, which starts from the shared state. With none, that state is the one cluster. */
export function clusterFilesOf(
  clusters: string[],
  shared: StateSource[],
  fleet?: Surroundings['fleet'],
): ClusterFiles[] {
  const [first] = shared;
  if (clusters.length === 0) {
    if (fleet) return [{ name: typeof fleet === 'string' ? stem(fleet) : 'fleet', state: shared }];
    if (first === undefined)
      throw new InputError(
        'give the manifests of a cluster with --fleet PATH, a snapshot with --state FILE or in seatrial.yaml, or several with --cluster FILE... (`seatrial snapshot` takes one)',
      );
    return [{ name: typeof first.entry === 'string' ? stem(first.entry) : 'cluster', state: shared }];
  }
  const given = clusters.map((text) => {
    const [, name, file = text] = (!fs.existsSync(text) && /^([^=]+)=(.+)$/s.exec(text)) || [];
    // `--cluster` takes every word after it.
    if (isFolderOfMigrations(file))
      throw new InputError(`${file} holds migrations, not a snapshot: put it before --cluster`);
    return { name, file };
  });
  const stemsDiffer = new Set(given.map(({ name, file }) => name ?? stem(file))).size === given.length;
  const sources = new Map<string, ClusterFiles>();
  for (const { file, name = stemsDiffer ? stem(file) : file } of given) {
    if (sources.has(fileName(name))) throw new InputError(`two clusters are named ${name}: use --cluster NAME=FILE`);
    sources.set(fileName(name), { name, state: [...shared, { entry: file }] });
  }
  return [...sources.values()];
}

/** A cluster's name as part of a file's. */
export function fileName(name: string): string {
  return name.replace(/^\.|[^\p{L}\p{N}._-]/gu, '_');
}

function isFolderOfMigrations(file: string): boolean {
  const names = fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(file) : [];
  return names.some((name) => /^\d/.test(name)) && !names.some((name) => /\.(json|ya?ml)$/i.test(name));
}

function stem(file: string): string {
  return path.basename(path.resolve(file)).replace(/\.(json|ya?ml)$/i, '');
}
