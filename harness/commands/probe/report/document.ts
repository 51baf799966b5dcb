import * as z from 'zod';
import { groupBy } from '../../../../fakes/values/groups.ts';

const evidence = z.object({ exit: z.int(), difference: z.array(z.string()), stderr: z.array(z.string()) });

/** What was done. `order` is its place in the whole plan, which is the same in every shard. */
const trigger = z.object({ what: z.string(), how: z.string(), order: z.int() });

const finding = z.object({
  probe: z.string(),
  severity: z.enum(['error', 'warning']),
  message: z.string(),
  /** The reproducing case's file, with --out. */
  repro: z.string().nullable(),
  /** Stays the same while the bug does. */
  id: z.string(),
  script: z.string(),
  outcome: z.string(),
  triggers: z.array(trigger),
  /** Of the first trigger. */
  evidence: evidence.optional(),
});

const doubt = z.object({ probe: z.string().optional(), script: z.string(), message: z.string() });

const acceptance = z.object({
  id: z.string(),
  where: z.string(),
  probe: z.string(),
  script: z.string(),
  reason: z.string(),
  /** How many experiments it excused. */
  matched: z.int(),
  /** How many it might have, had they been tried to the end. */
  untried: z.int(),
});

/** What `-F json` prints. */
export const documentSchema = z.object({
  version: z.literal(1),
  command: z.literal('probe'),
  shard: z.object({ index: z.int(), count: z.int() }).optional(),
  findings: z.array(finding),
  inconclusive: z.array(doubt),
  acceptances: z.array(acceptance),
  /** The number of experiments, by probe. */
  tried: z.record(z.string(), z.int()),
  notes: z.array(z.string()),
});

export type ProbeDocument = z.output<typeof documentSchema>;
export type Finding = z.output<typeof finding>;
export type Evidence = z.output<typeof evidence>;
export type Doubt = z.output<typeof doubt>;
export type Trigger = z.output<typeof trigger>;

export function exitCodeOf({ findings, inconclusive }: ProbeDocument): number {
  return findings.some(({ severity }) => severity === 'error') ? 1 : inconclusive.length > 0 ? 3 : 0;
}

/** The findings, and an error for each acceptance that matches nothing. Only the whole of the work can tell. */
export function withStaleAcceptances(document: ProbeDocument): ProbeDocument {
  const stale = document.acceptances
    .filter(({ matched, untried }) => matched + untried === 0)
    .map(({ id, where, probe, script }): Finding => {
      const outcome = 'this acceptance matches no finding';
      return {
        probe,
        severity: 'error',
        message: `${where}: ${outcome}`,
        repro: null,
        id,
        script,
        outcome,
        triggers: [],
      };
    });
  return { ...document, findings: [...document.findings, ...stale] };
}

/** One sentence that names everything that was done, and what went wrong. */
export function messageOf({ triggers, outcome, evidence }: Pick<Finding, 'triggers' | 'outcome' | 'evidence'>): string {
  const said =
    evidence && evidence.exit !== 0
      ? [`exit ${evidence.exit}`, ...evidence.stderr.slice(-1)]
      : evidence?.difference.slice(0, 2);
  const detail = said?.map((line) => line.trim().replace(/^~ /, '')).join(': ');
  return `When ${clausesOf(triggers).join('; or ')}, ${outcome}${detail ? ` (${detail})` : ''}.`;
}

export function clausesOf(triggers: Pick<Trigger, 'what' | 'how'>[]): string[] {
  return groupBy(triggers, ({ what }) => what).map((group) => {
    const hows = [...new Set(group.map(({ how }) => how))];
    const shortened = hows.every((how) => how.startsWith('is '))
      ? hows.map((how, i) => (i > 0 ? how.slice(3) : how))
      : hows;
    return `${group[0].what} ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(shortened)}`;
  });
}
