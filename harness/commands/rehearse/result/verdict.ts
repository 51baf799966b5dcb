/** From best to worst. */
export const VERDICTS = ['pass', 'inconclusive', 'fail', 'error'] as const;
export type Verdict = (typeof VERDICTS)[number];
export const EXIT_CODES: Record<Verdict, number> = { pass: 0, inconclusive: 3, fail: 1, error: 2 };

/** The findings that fail a rehearsal only when `--fail-on` names them. */
export const GATES = [
  'attention',
  'downgrade',
  'stuck',
  'orphan',
  'delete',
  'restart',
  'removed',
  'warning',
  'unmatched',
  'image',
  'retry',
] as const;
export type Gate = (typeof GATES)[number];

export const ERRORS = ['input', 'data-loss', 'failure', 'culprit', 'upgrade-fails', 'render'] as const;

/** In the order that reports show them. */
export const FINDING_TYPES = [...ERRORS, 'inconclusive', ...GATES, 'note'] as const;
export type FindingType = (typeof FINDING_TYPES)[number];

export function worst(verdicts: Verdict[]): Verdict {
  return VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? 'pass';
}
