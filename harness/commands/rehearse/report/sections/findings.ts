import { quote } from '../../../../../fakes/shim/scripts.ts';
import { groupBy } from '../../../../../fakes/values/groups.ts';
import type { ClusterReport, Finding } from '../../result/document.ts';
import type { FindingType } from '../../result/verdict.ts';
import { UPGRADE } from '../../migrations/history.ts';
import { type Line, type Section, subjectOf } from './line.ts';
import { linesByReason } from './reasons.ts';

/** An accepted loss is shown apart from the others. */
export type Topic = FindingType | 'accepted';

const TITLES: Record<Topic, string> = {
  input: 'Bad input',
  'data-loss': 'Lost data',
  accepted: 'Accepted losses',
  'upgrade-fails': 'Fails to upgrade',
  stuck: 'Stuck',
  orphan: 'Orphans',
  restart: 'Restarts',
  failure: 'Failure',
  culprit: 'Culprits',
  render: 'No longer renders',
  inconclusive: 'Inconclusive',
  attention: 'Needs attention',
  downgrade: 'Downgrades',
  delete: 'Deleted',
  removed: 'Removed fields and labels',
  warning: 'Warnings',
  unmatched: 'Matched nothing',
  image: 'Changed images and versions',
  retry: 'Retries',
  note: 'Notes',
};
/** The notices that are not folded away at first. */
export const OPEN_TOPICS: Topic[] = ['accepted', 'attention', 'downgrade', 'stuck', 'orphan', 'delete'];
const SEVERITIES: Finding['severity'][] = ['error', 'inconclusive', 'notice'];
/** The title of these counts objects, not findings. */
const COUNTED: Topic[] = ['render', 'upgrade-fails', 'orphan', 'restart', 'downgrade'];
/** For these, one message covers all the objects, so the line adds their count and some examples. */
const GROUPED: Topic[] = [...COUNTED, 'inconclusive', 'removed', 'image', 'note'];
const WITH_CAUSE: Topic[] = ['delete', 'stuck', 'orphan'];
/** The script writes these messages, so they are grouped by reason, and counted with these nouns. */
const NOUNS: Partial<Record<Topic, [string, string]>> = { attention: ['entry', 'entries'], warning: ['line', 'lines'] };

/** The findings by topic, the most serious first. */
export function findingSections(cluster: ClusterReport): (Section & { topic: Topic })[] {
  return groupBy(shownFindings(cluster), topicOf)
    .map((alike) => {
      const [topic, { severity }] = [topicOf(alike[0]), alike[0]];
      const noun = NOUNS[topic];
      const lines = noun
        ? linesByReason(alike, noun)
        : groupBy(alike, ({ mend = '' }) => mend)
            .flat()
            .map(findingLine);
      const count = COUNTED.includes(topic) ? new Set(alike.flatMap(({ objects }) => objects)).size : 0;
      return { topic, title: TITLES[topic], severity, count: count || alike.length, lines };
    })
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** A lost object is not listed again as deleted, unless that alone fails the rehearsal. */
export function shownFindings({ findings }: ClusterReport): Finding[] {
  const losses = findings.filter(({ type }) => type === 'data-loss');
  const lost = new Map(losses.map(({ objects, severity }) => [objects[0], severity]));
  const isRepeat = ({ objects: [object], severity }: Finding) => [severity, 'error'].includes(lost.get(object) ?? '');
  return findings.filter((finding) => finding.type !== 'delete' || !isRepeat(finding));
}

export function topicOf({ type, accepted }: Finding): Topic {
  return accepted === undefined ? type : 'accepted';
}

export function findingLine(finding: Finding): Line {
  const { message, migration, objects, cause = [], mend, accepted, repro } = finding;
  const topic = topicOf(finding);
  const subject = GROUPED.includes(topic) && objects.length > 0 ? subjectOf(objects) : undefined;
  const isPlaced =
    migration !== undefined &&
    migration !== UPGRADE &&
    !subject &&
    ['inconclusive', 'unmatched', 'delete'].includes(topic);
  return {
    subject,
    text: [message, ...(WITH_CAUSE.includes(topic) ? cause : [])].join(' <- '),
    objects,
    aside: isPlaced ? `(in ${migration})` : undefined,
    hints: [
      accepted === undefined ? mend && `mend: ${mend}` : `accepted: ${accepted}`,
      repro && `reproduce it: seatrial run ${quote(repro)}`,
    ].filter((hint): hint is string => Boolean(hint)),
    search: message.slice(0, 200),
  };
}
