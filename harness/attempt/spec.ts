import * as z from 'zod';
import type { KubeObject } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { jsonObject, text, word } from '../system/schema-parts.ts';
import { callPattern, type fault, reaction, type requestPattern, stub } from './rules/schema.ts';

const roleOrBinding = jsonObject
  .refine(
    (entry) =>
      /^(Cluster)?Role(Binding)?$/.test(textAt(entry, 'kind')) &&
      textAt(entry, 'kind').startsWith('Cluster') === (textAt(entry, 'metadata.namespace') === ''),
    'is no ClusterRole or ClusterRoleBinding, nor a Role or RoleBinding with its namespace',
  )
  .transform((entry) => entry as KubeObject);

/** The keys that a user writes just as an attempt takes them. */
export const specKeys = z
  .object({
    env: z.record(z.string().regex(/^[^=\0]+$/), word),
    stdin: word.describe('what the script reads from stdin, such as the answer to its prompt'),
    namespace: text.describe('the namespace of calls that name none'),
    helmVersion: z.literal([3, 4]),
    tools: z.array(text).describe('the only programs on PATH, beside the fakes and stubs'),
    mounts: z
      .record(z.string().regex(/^\/./, 'must be an absolute path'), text)
      .describe('absolute path -> file or folder'),
    entrypoints: z
      .record(text, z.array(text).min(1))
      .describe('image -> what it starts for a hook that has no command; * stands for any text'),
    stubs: z.array(stub),
    reactions: z.array(reaction),
    stalled: z
      .array(z.union([text, z.strictObject({ object: text, from: callPattern, nth: z.int().min(1).optional() })]))
      .describe('objects that no controller acts on, so they never become ready'),
    failing: z.array(text).describe('Jobs and HelmReleases that fail, and workloads whose pods crash'),
    serviceAccount: text
      .regex(/^(none|[^/\s:]+\/[^/\s:]+)$/, 'is written NAMESPACE/NAME, or none for a cluster admin')
      .describe("NAMESPACE/NAME: the script has only the rights that the state's roles give it"),
    roles: z.array(roleOrBinding).describe("roles and bindings that count beside the state's"),
    kubeconfigs: z.array(text).describe('other kubeconfig paths that mean this cluster; * stands for any text'),
    contexts: z.array(text).describe('other context names that mean this cluster'),
    backoff: z.number().min(0).describe('seconds on the virtual clock that pass once the script has ended'),
    timeout: z.number().positive().describe('seconds of real time'),
    maxCalls: z.int().min(1),
  })
  .partial();

/** A script to run once, with its surroundings, faults, stubs and reactions. Paths are absolute. */
export interface AttemptSpec extends z.output<typeof specKeys> {
  script: Script;
  args?: string[];
  /** A fresh folder unless given. */
  cwd?: string;
  /** Only for a case that is saved from this attempt: the cluster has its version already. */
  kubernetesVersion?: string;
  /** What `sh` means: bash, dash, busybox or a path. */
  shell?: string;
  /** What `jq` means: a version or a path. */
  jq?: string;
  faults?: Fault[];
  /** The script is a stranger's. It sees only its mounts, and is stopped at the first thing that seatrial lacks. */
  confined?: {
    /** Like `mounts`, but not copied: what one container writes there, the next one finds. */
    shared: Record<string, string>;
    /** The time on the virtual clock at which it is stopped. */
    deadline: number;
  };
}

/** What reaches the hooks that run during an attempt or the upgrade. */
export type HookSpec = Pick<
  AttemptSpec,
  'stubs' | 'mounts' | 'entrypoints' | 'shell' | 'jq' | 'helmVersion' | 'timeout' | 'maxCalls'
>;

export type Script = { path: string } | { inline: string } | { command: string[] };

export type CallPattern = z.output<typeof callPattern>;
export type RequestPattern = z.output<typeof requestPattern>;
export type Fault = z.output<typeof fault>;
export type Stub = z.output<typeof stub>;
export type Reply = Stub['replies'][number];
export type Reaction = z.output<typeof reaction>;
