import * as z from 'zod';
import { releaseObjects } from '../../fakes/helm/seed.ts';
import type { JsonObject } from '../../fakes/values/json.ts';
import { json, jsonObject, text, word } from '../system/schema-parts.ts';

const namespacedName = z.string().regex(/^[^/]+\/[^/]+$/, 'is written NAMESPACE/NAME');
const textMap = z.record(z.string(), z.string());

const releaseEntry = z.strictObject({
  release: namespacedName.describe('a Flux HelmRelease'),
  values: json.optional(),
  chart: text.optional(),
  chartRef: text.optional(),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  finalizers: z.array(text).optional(),
  spec: jsonObject.optional(),
  status: jsonObject.optional(),
});

const helmEntry = z.strictObject({
  helm: namespacedName.describe('a release that helm installed'),
  chart: text.optional(),
  version: text.optional(),
  appVersion: text.optional(),
  status: text.optional(),
  revision: z.int().min(1).optional(),
  values: jsonObject.optional(),
  manifest: z.array(jsonObject).optional(),
});

const stampEntry = z.strictObject({ stamp: word.describe('the stamp, at this version') });

export const SHORT_FORMS = { release: releaseEntry, helm: helmEntry, stamp: stampEntry };

/** The objects that a `release` or `helm` entry stands for. */
export function expandShortForm(entry: z.output<typeof releaseEntry | typeof helmEntry>): JsonObject[] {
  if ('release' in entry) return [fluxRelease(entry)];
  const { helm, ...release } = entry;
  return releaseObjects({ ...place(helm), ...release });
}

function fluxRelease(entry: z.output<typeof releaseEntry>): JsonObject {
  const { release, values, chart, chartRef, spec, status, ...metadata } = entry;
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
