import path from 'node:path';
import type * as z from 'zod';
import { InputError } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { releaseObjects } from '../../fakes/helm/seed.ts';
import { findStamp } from '../objects/stamp.ts';
import type { Case } from './case.ts';
import type { helmEntry, releaseEntry } from './schema.ts';
import { mergeState, readState, stateObjects } from '../state/read.ts';

type Entry = Exclude<Case['spec']['state'], string | undefined>[number];

/** The objects that a case starts from. Cases that share `fixtures` read each file once. */
export function caseState(
  { spec, folder, stamp, locate }: Omit<Case, 'state'>,
  fixtures: Map<string, KubeObject[]>,
): KubeObject[] {
  let objects: KubeObject[] = [];
  for (const [i, entry] of [spec.state ?? []].flat().entries()) objects = objects.concat(objectsOf(entry, i));
  // Without its namespace the stamp could never be written, and `stamp: none` would hold whatever the script did.
  const isHome = ({ kind, metadata }: KubeObject) =>
    (kind === 'Namespace' ? metadata.name : metadata.namespace) === stamp?.namespace;
  if (stamp && !objects.some(isHome))
    objects.push({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: stamp.namespace } });
  return mergeState(objects);

  function objectsOf(entry: Entry, i: number): KubeObject[] {
    const where = locate(['state', i]);
    if (typeof entry === 'string') return readFixture(path.resolve(folder, entry), fixtures, where);
    if ('metadata' in entry || 'items' in entry) return stateObjects(entry, where);
    if ('release' in entry) return stateObjects(fluxRelease(entry as z.output<typeof releaseEntry>), where);
    if ('helm' in entry) {
      const { helm, ...release } = entry as z.output<typeof helmEntry>;
      return releaseObjects({ ...place(helm), ...release });
    }
    if (stamp === undefined)
      throw new InputError(`${where}: a stamp in the state needs \`stamp: configmap/NAMESPACE/NAME\``);
    const seeded: KubeObject = findStamp(objects, stamp) ?? {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...stamp },
    };
    return [{ ...seeded, data: { ...(seeded.data as JsonObject), version: entry.stamp } }];
  }
}

function readFixture(file: string, fixtures: Map<string, KubeObject[]>, where: string): KubeObject[] {
  try {
    const objects = fixtures.get(file) ?? readState(file);
    fixtures.set(file, objects);
    return objects;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

function fluxRelease({
  release,
  values,
  chart,
  chartRef,
  spec,
  status,
  ...metadata
}: z.output<typeof releaseEntry>): JsonObject {
  return {
    metadata: { ...place(release), ...metadata },
    spec: {
      interval: '5m',
      ...(chart && { chart: { spec: { chart, sourceRef: { kind: 'HelmRepository', name: 'charts' } } } }),
      ...(chartRef && { chartRef: { kind: 'OCIRepository', name: chartRef } }),
      ...spec,
      ...(values !== undefined && { values }),
    },
    ...(status && { status }),
  };
}

function place(text: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = text.split('/');
  return { namespace, name };
}
