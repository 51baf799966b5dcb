import type { Finding, Observation } from './document.ts';
import { ERRORS, FINDING_TYPES, type FindingType, type Gate, type Verdict, worst } from './verdict.ts';

/** Gives each observation its severity, and the cluster its verdict. */
export function judge(observations: Observation[], gates: Gate[]): { verdict: Verdict; findings: Finding[] } {
  const failing = new Set<FindingType>([...ERRORS, ...gates]);
  const findings = observations
    .map(({ type, ...rest }): Finding => {
      const isError = failing.has(type) && rest.accepted === undefined;
      return { type, severity: isError ? 'error' : type === 'inconclusive' ? type : 'notice', ...rest };
    })
    .sort((a, b) => FINDING_TYPES.indexOf(a.type) - FINDING_TYPES.indexOf(b.type));
  const bySeverity = { error: 'fail', inconclusive: 'inconclusive', notice: 'pass' } as const;
  const verdicts = findings.map(({ type, severity }) => (type === 'input' ? 'error' : bySeverity[severity]));
  return { verdict: worst(verdicts), findings };
}
