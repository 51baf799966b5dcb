import * as z from 'zod';
import type { Json } from '../../../../fakes/values/json.ts';
import { SEVERITIES } from '../../../checks/check.ts';
import { FINDING_TYPES } from '../../../checks/table.ts';
import { reachSchema } from '../../../report/reach.ts';
import { VERDICTS } from './verdict.ts';

const value = z.custom<Json>().optional();
const texts = z.array(z.string());
const field = z.object({
  path: z.string(),
  before: value,
  after: value,
  /** Those that changed it, in order. Flux's upgrade is named `upgrade`. */
  migrations: texts.optional(),
});

const finding = z.object({
  type: z.enum([...FINDING_TYPES.keys()]),
  /** Which of the checks for that type found it. */
  check: z.string().optional(),
  /** An error fails the verdict; a notice is only shown. */
  severity: z.enum(SEVERITIES),
  message: z.string(),
  migration: z.string().optional(),
  /** As `HelmRelease/NAMESPACE/NAME`. */
  objects: texts,
  /** The steps from the object back to a call or a chart. */
  cause: texts.optional(),
  /** The HelmRelease for which Flux acted, if that is among the causes. */
  release: z.string().optional(),
  /** The releases whose failure must be mended before this can happen. */
  after: texts.optional(),
  /** One line that says how to avoid it. */
  mend: z.string().optional(),
  /** Why it is meant, if `accept` names it. It is then a notice. */
  accepted: z.string().optional(),
  /** The file of a case that reproduces it. */
  repro: z.string().optional(),
});

const migration = z.object({
  /** Its number, or the runner's file name. */
  name: z.string(),
  attempt: z.number(),
  status: z.enum(['passed', 'failed', 'inconclusive']),
  exit: z.number(),
  calls: z.number(),
  writes: z.number(),
  warnings: texts,
  stamp: z.string().optional(),
  /** The last lines of an attempt that did not succeed. */
  output: texts,
  durationMs: z.number(),
  /** Absent for a program that is no shell script. */
  reach: reachSchema.optional(),
});

const change = z.object({
  change: z.enum(['created', 'changed', 'deleted']),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  migrations: texts,
  /** The HelmRelease whose upgrade or uninstall did it. */
  release: z.string().optional(),
  fields: z.array(field),
});

const group = field.partial({ path: true }).extend({
  ...change.pick({ change: true, kind: true }).shape,
  count: z.number(),
  objects: texts,
});

/** What Flux did with the HelmReleases after the migrations. Each list holds their names. */
const upgrade = z.object({
  installed: texts,
  upgraded: texts,
  unchanged: texts,
  suspended: texts,
  failed: texts,
  inconclusive: texts,
  /** They are not selected, need no chart and have none here, or were never installed and render with neither chart. */
  unrehearsed: texts,
  /** Of a fleet: those of them that nothing touches, and that have no chart here. */
  chartless: texts.optional(),
  /** Of a fleet: the Kustomizations that applied other manifests than before. */
  applied: texts.optional(),
});

const cluster = z.object({
  name: z.string(),
  verdict: z.enum(VERDICTS),
  takenAt: z.string().optional(),
  /** What ran in place of numbered migrations. There is then no `from`, `to` or `reached`. */
  command: z.string().optional(),
  from: z.number().optional(),
  to: z.number().optional(),
  /** The migration that would run next. */
  reached: z.number().optional(),
  /** The groups of controllers that ran. */
  controllers: texts.optional(),
  /** The annotation that was read for needs-attention entries. Without one, none was looked for. */
  attention: z.string().optional(),
  releases: z.number(),
  migrations: z.array(migration),
  findings: z.array(finding),
  groups: z.array(group),
  changes: z.array(change),
  /** The releases whose HelmRelease nothing changed. */
  unchanged: texts,
  upgrade: upgrade.optional(),
  /** The entries of `accept` and `acceptLoss`, and the flags that select releases, that match nothing in this cluster. */
  unusedAcceptances: texts.optional(),
  unusedFilters: texts.optional(),
  render: z.object({ releases: z.number(), renders: z.number() }).optional(),
});

/** The part of `-F json` from which the rest, and every other format, is made. */
export const clustersSchema = z.object({ clusters: z.array(cluster) });

export type Field = z.output<typeof field>;
export type ReportedFinding = z.output<typeof finding>;
export type MigrationReport = z.output<typeof migration>;
export type ObjectChange = z.output<typeof change>;
export type Group = z.output<typeof group>;
export type ClusterReport = z.output<typeof cluster>;
