import path from 'node:path';
import * as z from 'zod';
import { CONTROLLER_GROUPS } from '../../fakes/controllers/controller.ts';
import { mapValues } from '../../fakes/values/groups.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { type Path, textAt } from '../../fakes/values/paths.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { StateSource } from '../state/read.ts';
import { SHORT_FORMS } from '../state/short-forms.ts';
import { jsonObject, regExp, text, word } from '../system/schema-parts.ts';
import { callPattern, reaction, stub } from './schema/calls.ts';

const oneOrMore = z.union([text, z.array(text).min(1)]);

const plainObject = jsonObject
  .refine(
    (entry) => ['metadata', 'items'].some((key) => key in Object(entry)),
    'is no Kubernetes object (it has no metadata), nor a `release`, `helm` or `stamp` entry',
  )
  .meta({ type: 'object', anyOf: [{ required: ['metadata'] }, { required: ['items'] }] });

const roleOrBinding = jsonObject
  .refine(
    (entry) =>
      /^(Cluster)?Role(Binding)?$/.test(textAt(entry, 'kind')) &&
      textAt(entry, 'kind').startsWith('Cluster') === (textAt(entry, 'metadata.namespace') === ''),
    'is no ClusterRole or ClusterRoleBinding, nor a Role or RoleBinding with its namespace',
  )
  .transform((entry) => entry as KubeObject);

const acceptedLoss = z.strictObject({
  object: text,
  reason: text,
  optional: z.boolean().optional().describe('it is no error if no such object is lost'),
});

/** The keys that describe where a script runs. A case, seatrial.yaml and `--with` all take them. */
export const surroundingsKeys = z
  .strictObject({
    state: z.union([text, z.array(z.union([text, ...Object.values(SHORT_FORMS), plainObject]))]),
    complete: z.boolean().describe('the state is the whole cluster: a type that it lacks has no objects'),
    stamp: text
      .refine((name) => /^(cm|configmaps?)\/[^/]+\/[^/]+$/i.test(name), 'is written configmap/NAMESPACE/NAME')
      .describe('configmap/NAMESPACE/NAME'),
    attention: text.describe("the stamp's needs-attention annotation"),
    warningPattern: regExp.describe('which lines of output are warnings'),
    stubs: z.array(stub),
    reactions: z.array(reaction),
    controllers: z
      .union([z.enum(['all', 'none']), z.array(z.enum(CONTROLLER_GROUPS))])
      .describe('which controllers run'),
    stalled: z
      .array(z.union([text, z.strictObject({ object: text, from: callPattern, nth: z.int().min(1).optional() })]))
      .describe('objects that no controller acts on, so they never become ready'),
    failing: z.array(text).describe('Jobs and HelmReleases that fail, and workloads whose pods crash'),
    charts: z
      .strictObject({
        new: oneOrMore.describe('the charts after the upgrade: charts, .tgz packages, or folders that hold them'),
        old: oneOrMore.describe('the charts before it'),
        base: text.describe('a git revision at which `new` held the old charts'),
        use: z.record(text, text).describe("hr/NAMESPACE/NAME, a chart or a chartRef -> a chart's name or folder"),
      })
      .partial(),
    acceptLoss: z.array(acceptedLoss).describe('losses of data that are meant'),
    env: z.record(z.string().regex(/^[^=\0]+$/), word),
    namespace: text.describe('the namespace of calls that name none'),
    serviceAccount: text
      .regex(/^(none|[^/\s:]+\/[^/\s:]+)$/, 'is written NAMESPACE/NAME, or none for a cluster admin')
      .describe("NAMESPACE/NAME: the script has only the rights that the state's roles give it"),
    roles: z.array(roleOrBinding).describe("roles and bindings that count beside the state's"),
    kubeconfigs: z.array(text).describe('other kubeconfig paths that mean this cluster; * stands for any text'),
    contexts: z.array(text).describe('other context names that mean this cluster'),
    helmVersion: z.literal([3, 4]),
    shell: oneOrMore.describe('what sh means: bash, dash, busybox or a path; a list is a matrix'),
    jq: oneOrMore.describe('what jq means: a version or a path; a list is a matrix'),
    tools: z.array(text).describe('the only programs on PATH, beside the fakes and stubs'),
    mounts: z
      .record(z.string().regex(/^\/./, 'must be an absolute path'), text)
      .describe('absolute path -> file or folder'),
    backoff: z.number().min(0).describe('seconds on the virtual clock that pass once the script has ended'),
    timeout: z.number().positive().describe('seconds of real time'),
    maxCalls: z.int().min(1),
    showSecrets: z.boolean().describe('leave the values of Secrets in reports and saved cases'),
  })
  .partial();

export const projectSchema = surroundingsKeys.extend({
  version: z.literal(1, 'is not 1, the only format that this seatrial reads').optional(),
  migrations: text.optional().describe('the folder that a bare seatrial rehearse runs'),
});

type Written = Omit<z.output<typeof projectSchema>, 'version'>;

/** The keys with their paths made absolute, so that those from several places can be combined. */
export type Surroundings = Omit<Written, 'state'> & { state?: StateSource[] };

/** Where some keys were written. */
export interface Place {
  /** What their paths are relative to. */
  folder: string;
  /** `file:line` */
  locate: (path: Path) => string;
}

export function isInVolume(file: string): boolean {
  return /^\$\{?SEATRIAL_FILES\b/.test(file);
}

export function withAbsolutePaths<T extends Written>(
  keys: T,
  { folder, locate }: Pick<Place, 'folder'> & Partial<Place>,
): Omit<T, 'state'> & Surroundings {
  const file = (name: string) => (isInVolume(name) ? name : path.resolve(folder, name));
  const program = (name: string) => (name.includes('/') ? file(name) : name);
  const programs = (names?: string | string[]) => (typeof names === 'string' ? program(names) : names?.map(program));
  const files = (names?: string | string[]) => names && [names].flat().map(file);
  const { state, mounts, migrations, charts } = keys;
  const entries: (string | JsonObject)[] | undefined = typeof state === 'string' ? [state] : state;
  return {
    ...keys,
    state: entries?.map((entry, i) => ({
      entry: typeof entry === 'string' ? file(entry) : entry,
      where: locate?.(['state', i]),
    })),
    shell: programs(keys.shell),
    jq: programs(keys.jq),
    mounts: mounts && mapValues(mounts, file),
    charts: charts && withoutUndefined({ ...charts, new: files(charts.new), old: files(charts.old) }),
    migrations: migrations && file(migrations),
  };
}

/** A later layer's key replaces an earlier one's. Six keys add to it instead, unless they are empty. */
export function layered<T extends Surroundings>(...layers: (T | Surroundings)[]): T {
  return layers.reduce((below, above) => {
    const { env = {}, mounts = {}, stubs = [], reactions = [], acceptLoss = [], charts = {} } = above;
    // The old charts come from one place.
    const kept = (charts.old ?? charts.base) ? { ...below.charts, old: undefined, base: undefined } : below.charts;
    return {
      ...below,
      ...withoutUndefined(above),
      ...(Object.keys(env).length > 0 && { env: { ...below.env, ...env } }),
      ...(Object.keys(mounts).length > 0 && { mounts: { ...below.mounts, ...mounts } }),
      ...(Object.keys(charts).length > 0 && { charts: { ...kept, ...charts } }),
      ...(acceptLoss.length > 0 && { acceptLoss: [...(below.acceptLoss ?? []), ...acceptLoss] }),
      // The first stub that matches answers, and the last reaction that acts has the last word.
      ...(stubs.length > 0 && { stubs: [...stubs, ...(below.stubs ?? [])] }),
      ...(reactions.length > 0 && { reactions: [...(below.reactions ?? []), ...reactions] }),
    };
  }, {}) as T;
}

/** The part of an attempt's spec that the surroundings give. A single run takes the first choice of a matrix. */
export function attemptKeysOf(surroundings: Surroundings): Omit<AttemptSpec, 'script'> {
  const { env, namespace, helmVersion, tools, mounts, stubs, reactions, timeout, maxCalls } = surroundings;
  const { backoff } = surroundings;
  const [shell, jq] = [surroundings.shell, surroundings.jq].map((choices) => [choices].flat()[0]);
  const keys = { env, namespace, helmVersion, shell, jq, tools, mounts, stubs, reactions, timeout, maxCalls };
  const { serviceAccount, roles, kubeconfigs, contexts } = surroundings;
  const access = { serviceAccount, roles, kubeconfigs, contexts };
  return withoutUndefined({
    ...keys,
    ...access,
    backoff,
    stalled: surroundings.stalled,
    failing: surroundings.failing,
  });
}

function withoutUndefined<T extends object>(keys: T): T {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as T;
}
