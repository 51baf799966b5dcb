import * as z from 'zod';

const position = z.object({ line: z.int(), column: z.int() });
const caseNote = z.object({ name: z.string(), file: z.string(), reason: z.string() });

const mutantResult = z.object({
  id: z.string(),
  file: z.string(),
  line: z.int(),
  mutator: z.string(),
  location: z.object({ start: position, end: position }),
  replacement: z.string(),
  diff: z.string(),
  status: z.enum(['killed', 'timeout', 'survived', 'uncovered', 'invalid', 'inconclusive']),
  /** The case that noticed it, or why it is invalid or inconclusive. */
  reason: z.string().optional(),
});

/** What a run found. Every report is made from this, so that shards merge into the same. */
export const resultSchema = z.object({
  shard: z.object({ index: z.int(), count: z.int() }).optional(),
  minScore: z.number().optional(),
  mutants: z.array(mutantResult),
  /** Cases that fail with no edit. If there are any, no mutant is tried. */
  failing: z.array(caseNote),
  /** Cases that pass, but not on a copy. */
  unused: z.array(caseNote),
  notes: z.array(z.string()),
  sources: z.array(z.object({ file: z.string(), text: z.string() })),
});

export type MutateResult = z.output<typeof resultSchema>;
export type MutantResult = z.output<typeof mutantResult>;
export type MutantStatus = MutantResult['status'];

export function countOf({ mutants }: MutateResult, ...statuses: MutantStatus[]): number {
  return mutants.filter(({ status }) => statuses.includes(status)).length;
}

/** The percentage of mutants that a case noticed, not counting invalid or inconclusive ones. Null if none count. */
export function scoreOf(result: MutateResult): number | null {
  const noticed = countOf(result, 'killed', 'timeout');
  const total = noticed + countOf(result, 'survived', 'uncovered');
  return total === 0 ? null : Math.floor((10_000 * noticed) / total) / 100;
}

/** A shard has only some of the mutants, so the minimum is checked by `seatrial merge` instead. */
export function isBelowMinimum(result: MutateResult): boolean {
  return result.shard === undefined && result.minScore !== undefined && (scoreOf(result) ?? 0) < result.minScore;
}

export function exitCodeOf(result: MutateResult): number {
  if (result.failing.length > 0 || isBelowMinimum(result)) return 1;
  // A shard may get no mutant, but a whole run with no score has shown nothing.
  const hasNoScore = result.shard === undefined && scoreOf(result) === null;
  return hasNoScore || result.unused.length + countOf(result, 'inconclusive') > 0 ? 3 : 0;
}
