import * as z from 'zod';
import { fault } from '../../attempt/rules/schema.ts';
import { jsonObject, phrases, text, word } from '../../system/schema-parts.ts';
import { expectation } from './expect.ts';
import { pins } from './pins.ts';
import { scriptSource } from './script.ts';
import { projectSchema, surroundingsKeys } from './surroundings.ts';

const editKeys = {
  file: text.optional().describe("relative to the case file; the script's, unless given"),
  replace: word.pipe(text).describe('text that occurs exactly once in the file'),
  with: word,
};

const proofKeys = {
  name: text,
  fails: phrases
    .optional()
    .describe('what the failures, or new lines on stderr, must say, so that the case is red for the right reason'),
};

const redProof = z.union([
  z.strictObject({ ...proofKeys, ...editKeys }),
  z.strictObject({ ...proofKeys, edits: z.array(z.strictObject(editKeys)).min(1) }),
]);

export type RedProof = z.output<typeof redProof>;

/** What may differ from one attempt to the next. */
const attemptKeys = surroundingsKeys
  .pick({
    env: true,
    stdin: true,
    stubs: true,
    reactions: true,
    stalled: true,
    failing: true,
    backoff: true,
    timeout: true,
    maxCalls: true,
  })
  .extend({
    script: scriptSource,
    upgrade: z.literal(true).describe('in place of a script, Flux upgrades the releases to the new charts'),
    args: z.array(word),
    cwd: text.describe('the working folder; a fresh one unless given'),
    faults: z.array(fault),
    expect: expectation,
  })
  .partial();

/** The keys of a case, which the top of a file may give as defaults. */
export const caseKeys = attemptKeys
  .extend({
    ...surroundingsKeys.shape,
    tags: z.array(z.string().regex(/^[-\w:]+$/, 'may hold letters, digits, _, - and :')),
    skip: text.describe('why this case is not run'),
    needs: z.array(text).describe('programs without which this case is skipped, unless CI is set'),
    each: z
      .array(jsonObject)
      .min(1, 'is a table with no rows, so nothing would run')
      .describe('rows whose <column> placeholders fill the case'),
    files: z
      .record(z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))./, 'must be a path inside the volume'), word)
      .describe('seeds $SEATRIAL_FILES, a folder that outlives attempts'),
    clock: z.iso.datetime({ offset: true }).describe('where the virtual clock starts'),
    attempts: z
      .array(attemptKeys)
      .min(1, 'is an empty list, so nothing would run')
      .describe('several runs on one cluster'),
    pins: pins.describe('values in files that must agree; such a case runs no script'),
    red: z.array(redProof).describe('edits under which the case must fail'),
  })
  .partial();

export const caseSchema = caseKeys.extend({ name: text });

export const caseFileSchema = caseKeys.extend({
  version: projectSchema.shape.version,
  standalone: z.literal(true).optional().describe('the cases carry all that they need, so no seatrial.yaml applies'),
  cases: z.array(caseSchema).min(1, 'is an empty list, so nothing would run'),
});

export type CaseSpec = z.input<typeof caseSchema>;
export type ValidCase = z.output<typeof caseSchema>;
