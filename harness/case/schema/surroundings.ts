import * as z from 'zod';
import { CONTROLLER_GROUPS } from '../../../fakes/controllers/controller.ts';
import { callPattern } from '../../attempt/rules/schema.ts';
import { specKeys } from '../../attempt/spec.ts';
import { FINDING_TYPES } from '../../checks/table.ts';
import { kubernetesVersion } from '../../state/server.ts';
import { SHORT_FORMS } from '../../state/short-forms.ts';
import { jsonObject, regExp, text } from '../../system/schema-parts.ts';

const oneOrMore = z.union([text, z.array(text).min(1)]);

const plainObject = jsonObject
  .refine(
    (entry) => ['metadata', 'items'].some((key) => key in Object(entry)),
    'is no Kubernetes object (it has no metadata), nor a `release`, `helm` or `stamp` entry',
  )
  .meta({ type: 'object', anyOf: [{ required: ['metadata'] }, { required: ['items'] }] });

const acceptedLoss = z.strictObject({
  object: text,
  reason: text,
  optional: z.boolean().optional().describe('it is no error if no such object is lost'),
});

export const findingPattern = z.strictObject({
  finding: z.enum([...FINDING_TYPES.keys()]),
  object: text.optional().describe('TYPE/NAMESPACE/NAME; * stands for any text'),
});

const acceptedFinding = findingPattern.extend({
  reason: text,
  optional: z.boolean().optional().describe('it is no error if there is no such finding'),
});

const acceptedProbe = z.strictObject({
  probe: text,
  call: callPattern.optional(),
  path: text.optional(),
  reason: text,
});

/** The keys that describe where a script runs. A case, seatrial.yaml and `--with` all take them. */
export const surroundingsKeys = z
  .strictObject({
    state: z.union([text, z.array(z.union([text, ...Object.values(SHORT_FORMS), plainObject]))]),
    fleet: z
      .union([
        text,
        z.literal(false),
        z.strictObject({
          chart: text,
          values: z.union([oneOrMore, jsonObject]).optional(),
          name: text.optional(),
          namespace: text.optional(),
        }),
        z.strictObject({ command: oneOrMore }),
      ])
      .describe(
        'the cluster as the repository describes it: a path of manifests, a root chart, or a command that prints manifests',
      ),
    offline: z.boolean().describe('pull no chart, and fetch no remote resource or schema'),
    complete: z.boolean().describe('the state is the whole cluster: a type that it lacks has no objects'),
    stamp: text
      .refine((name) => /^(cm|configmaps?)\/[^/]+\/[^/]+$/i.test(name), 'is written configmap/NAMESPACE/NAME')
      .describe('configmap/NAMESPACE/NAME'),
    attention: text.describe("the stamp's needs-attention annotation"),
    warningPattern: regExp.describe('which lines of output are warnings'),
    controllers: z
      .union([z.enum(['all', 'none']), z.array(z.enum(CONTROLLER_GROUPS))])
      .describe('which controllers run'),
    charts: z
      .strictObject({
        new: oneOrMore.describe('the charts after the upgrade: charts, .tgz packages, or folders that hold them'),
        old: oneOrMore.describe('the charts before it'),
        base: text.describe('a git revision at which `new` held the old charts'),
        use: z.record(text, text).describe("hr/NAMESPACE/NAME, a chart or a chartRef -> a chart's name or folder"),
        publishedFirst: z.boolean().describe('Flux has the new charts before the migrations run'),
        publishedBy: text
          .regex(/^[^/\s]+\/[^/\s]+$/, 'is written NAMESPACE/NAME')
          .describe('the HelmRelease whose upgrade gives Flux the other new charts'),
      })
      .partial(),
    accept: z.array(z.union([acceptedFinding, acceptedProbe])).describe('findings that are meant'),
    acceptLoss: z.array(acceptedLoss).describe('losses of data that are meant'),
    ...specKeys.shape,
    kubernetesVersion: kubernetesVersion.describe("the cluster's version, such as v1.31; a snapshot knows its own"),
    shell: oneOrMore.describe('what sh means: bash, dash, busybox or a path; a list is a matrix'),
    jq: oneOrMore.describe('what jq means: a version or a path; a list is a matrix'),
    showSecrets: z.boolean().describe('leave the values of Secrets in reports and saved cases'),
  })
  .partial();

export const projectSchema = surroundingsKeys.extend({
  version: z.literal(1, 'is not 1, the only format that this seatrial reads').optional(),
  migrations: text.optional().describe('the folder that a bare seatrial rehearse runs'),
});
