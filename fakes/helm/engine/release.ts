import { gunzipSync } from 'node:zlib';
import { stringifyJson } from '../../encoding/json.ts';
import { at, isObject, type Json, type JsonObject, type KubeObject } from '../../values/json.ts';
import { withValue } from '../../values/paths.ts';
import { TextMemo } from '../../values/text-memo.ts';
import { pack } from './pack.ts';

export type Hook = {
  name: string;
  kind: string;
  path: string;
  manifest: string;
  events?: string[];
  last_run: { started_at?: string; completed_at?: string; phase: string };
  weight?: number;
  delete_policies?: string[];
};

export type Chart = JsonObject & {
  metadata?: {
    name?: string;
    version?: string;
    appVersion?: string;
    annotations?: JsonObject;
    dependencies?: JsonObject[];
  };
  values?: JsonObject | null;
};

/** One revision of a release, under the keys that helm stores it with. */
export type Release = {
  name: string;
  info: {
    first_deployed?: string;
    last_deployed?: string;
    deleted?: string;
    description?: string;
    status: string;
    notes?: string;
  };
  chart?: Chart;
  config?: JsonObject;
  manifest?: string;
  hooks?: Hook[];
  version: number;
  namespace: string;
  apply_method?: string;
  /** The labels of its Secret, which are no part of the record. */
  labels: Record<string, string>;
};

export const RELEASE_SECRET_TYPE = 'helm.sh/release.v1';
const DECODED = new WeakMap<KubeObject, Release | undefined>();
/** By a Secret's data: the record that was just packed into it, which is soon read again. */
const PACKED = new TextMemo<JsonObject>();
/** Many Secrets hold the same manifest, of which one copy is enough. */
const MANIFESTS = new TextMemo<string>();

export const secretName = ({ name, version }: Pick<Release, 'name' | 'version'>) =>
  `sh.helm.release.v1.${name}.v${version}`;

export function toSecret({ labels, ...record }: Release, namespace = record.namespace): KubeObject {
  const own = { name: record.name, owner: 'helm', status: record.info.status, version: String(record.version) };
  const release = Buffer.from(pack(record).toString('base64'), 'latin1').toString('base64');
  PACKED.set(release, record);
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: secretName(record), namespace, labels: { ...labels, ...own } },
    type: RELEASE_SECRET_TYPE,
    data: { release },
  };
}

/** Undefined for a Secret that holds no release, which helm passes over. Helm reads every number as a float. */
export function fromSecret(secret: KubeObject): Release | undefined {
  if (!DECODED.has(secret)) DECODED.set(secret, decoded(secret));
  return DECODED.get(secret);
}

function decoded(secret: KubeObject): Release | undefined {
  try {
    const record = recordIn(at(secret, 'data', 'release') as string);
    return isObject(at(record, 'info')) ? { ...(record as Release), labels: secret.metadata.labels ?? {} } : undefined;
  } catch {
    return undefined;
  }
}

function recordIn(data: string): Json {
  const own = PACKED.find(data);
  if (own)
    return withValue(
      JSON.parse(stringifyJson({ ...own, manifest: own.manifest && '' })) as Json,
      'manifest',
      own.manifest,
    );
  const packed = Buffer.from(Buffer.from(data, 'base64').toString(), 'base64');
  const record = JSON.parse((packed[0] === 0x1f ? gunzipSync(packed) : packed).toString()) as Json;
  if (isObject(record) && typeof record.manifest === 'string') record.manifest = MANIFESTS.get(record.manifest, String);
  return record;
}

export function lastDeployed(revisions: Release[]): Release | undefined {
  return revisions.findLast(({ info }) => info.status === 'deployed');
}

export function withStatus(release: Release, status: string, description = release.info.description): Release {
  return { ...release, info: { ...release.info, status, description } };
}

export function chartName({ chart }: Release): string {
  return chart?.metadata ? `${chart.metadata.name ?? ''}-${chart.metadata.version ?? ''}` : 'MISSING';
}

export function appVersion({ chart }: Release): string {
  return chart?.metadata ? (chart.metadata.appVersion ?? '') : 'MISSING';
}
