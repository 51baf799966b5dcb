import * as z from 'zod';
import { callPattern, fault, json, jsonObject, reaction, regExp, stub, text, word } from './schema-calls.ts';
import { expectation } from './schema-expect.ts';
import { pins } from './schema-pins.ts';
import { redProof } from './schema-red.ts';
import { scriptSource } from './script-source.ts';

const namespacedName = z.string().regex(/^[^/]+\/[^/]+$/, 'is written NAMESPACE/NAME');
const textMap = z.record(z.string(), z.string());
const oneOrMore = <T extends z.ZodType>(item: T) => z.union([item, z.array(item).min(1)]);

export const releaseEntry = z.strictObject({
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

export const helmEntry = z.strictObject({
  helm: namespacedName.describe('a release that helm installed'),
  chart: text.optional(),
  version: text.optional(),
  appVersion: text.optional(),
  status: text.optional(),
  revision: z.int().min(1).optional(),
  values: jsonObject.optional(),
  manifest: z.array(jsonObject).optional(),
});

export const stampEntry = z.strictObject({ stamp: word.describe('the stamp, at this version') });

const plainObject = jsonObject
  .refine(
    (entry) => ['metadata', 'items'].some((key) => key in Object(entry)),
    'is no Kubernetes object (it has no metadata), nor a `release`, `helm` or `stamp` entry',
  )
  .meta({ type: 'object', anyOf: [{ required: ['metadata'] }, { required: ['items'] }] });

/** What may differ from one attempt to the next. */
const attemptKeys = z
  .strictObject({
    script: scriptSource,
    args: z.array(word),
    env: z.record(z.string().regex(/^[^=\0]+$/), word),
    cwd: text.describe('the working folder; a fresh one unless given'),
    faults: z.array(fault),
    stubs: z.array(stub),
    reactions: z.array(reaction),
    timeout: z.number().positive().describe('seconds of real time'),
    maxCalls: z.int().min(1),
    expect: expectation,
  })
  .partial();

/** The keys of a case, which the top of a file may give as defaults. */
export const caseKeys = attemptKeys
  .extend({
    tags: z.array(z.string().regex(/^[-\w:]+$/, 'may hold letters, digits, _, - and :')),
    skip: text.describe('why this case is not run'),
    each: z
      .array(jsonObject)
      .min(1, 'is a table with no rows, so nothing would run')
      .describe('rows whose <column> placeholders fill the case'),
    state: z.union([text, z.array(z.union([text, releaseEntry, helmEntry, stampEntry, plainObject]))]),
    files: z
      .record(z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))./, 'must be a path inside the volume'), word)
      .describe('seeds $SEATRIAL_FILES, a folder that outlives attempts'),
    stamp: text.describe('configmap/NAMESPACE/NAME'),
    attention: text.describe("the stamp's needs-attention annotation"),
    warningPattern: regExp.describe('which lines of output are warnings'),
    clock: z.iso.datetime({ offset: true }).describe('where the virtual clock starts'),
    namespace: text.describe('the namespace of calls that name none'),
    helmVersion: z.literal([3, 4]),
    shell: oneOrMore(text).describe('what sh means: bash, dash, busybox or a path; a list is a matrix'),
    jq: oneOrMore(text).describe('what jq means: a version or a path; a list is a matrix'),
    tools: z.array(text).describe('the only programs on PATH, beside the fakes and stubs'),
    mounts: z
      .record(z.string().regex(/^\/./, 'must be an absolute path'), text)
      .describe('absolute path -> file or folder'),
    attempts: z
      .array(attemptKeys)
      .min(1, 'is an empty list, so nothing would run')
      .describe('several runs on one cluster'),
    pins: pins.describe('values in files that must agree; such a case runs no script'),
    red: z.array(redProof).describe('edits under which the case must fail'),
    accept: z
      .array(z.strictObject({ probe: text, call: callPattern.optional(), path: text.optional(), reason: text }))
      .describe('findings of seatrial probe that are deliberate'),
  })
  .partial();

export const caseSchema = caseKeys.extend({ name: text });

export const caseFileSchema = caseKeys.extend({
  version: z.literal(1, 'is not 1, the only format that this seatrial reads').optional(),
  standalone: z.literal(true).optional().describe('the cases carry all that they need, so no seatrial.yaml applies'),
  cases: z.array(caseSchema).min(1, 'is an empty list, so nothing would run'),
});

export type CaseSpec = z.input<typeof caseSchema>;
export type ValidCase = z.output<typeof caseSchema>;
