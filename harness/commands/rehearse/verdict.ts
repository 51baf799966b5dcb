import type { Finding, Observation } from './document.ts';

/** From best to worst. */
export const VERDICTS = ['pass', 'inconclusive', 'fail', 'error'] as const;
export type Verdict = (typeof VERDICTS)[number];
export const EXIT_CODES: Record<Verdict, number> = { pass: 0, inconclusive: 3, fail: 1, error: 2 };

/** The findings that fail a rehearsal only when `--fail-on` names them. */
export const GATES = ['attention', 'downgrade', 'delete', 'removed', 'warning', 'unmatched', 'image', 'retry'] as const;
export type Gate = (typeof GATES)[number];

const ERRORS = ['input', 'failure', 'culprit', 'render'] as const;

/** In the order that reports show them. */
export const FINDING_TYPES = [...ERRORS, 'inconclusive', ...GATES, 'note'] as const;
export type FindingType = (typeof FINDING_TYPES)[number];

export function judge(observations: Observation[], gates: Gate[]): { verdict: Verdict; findings: Finding[] } {
  const failing = new Set<FindingType>([...ERRORS, ...gates]);
  const findings = observations
    .map(({ type, ...rest }): Finding => {
      return { type, severity: failing.has(type) ? 'error' : type === 'inconclusive' ? type : 'notice', ...rest };
    })
    .sort((a, b) => FINDING_TYPES.indexOf(a.type) - FINDING_TYPES.indexOf(b.type));
  const bySeverity = { error: 'fail', inconclusive: 'inconclusive', notice: 'pass' } as const;
  const verdicts = findings.map(({ type, severity }) => (type === 'input' ? 'error' : bySeverity[severity]));
  return { verdict: worst(verdicts), findings };
}

export function worst(verdicts: Verdict[]): Verdict {
  return VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? 'pass';
}
