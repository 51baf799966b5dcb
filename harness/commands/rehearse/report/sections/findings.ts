import { quote } from '../../../../../fakes/shim/scripts.ts';
import { groupBy } from '../../../../../fakes/values/groups.ts';
import { type FindingType, NOTE, SEVERITIES } from '../../../../checks/check.ts';
import { typeOf } from '../../../../checks/table.ts';
import { UPGRADE } from '../../../../timeline/timeline.ts';
import type { ClusterReport, ReportedFinding } from '../../result/document.ts';
import { type FindingLine, linesByHarm } from './harms.ts';
import { kindOf, type Section, subjectOf } from './line.ts';
import { linesByReason } from './reasons.ts';

/** Accepted findings are shown apart from the others, as if they were of this type. */
export const ACCEPTED: FindingType = {
  type: 'accepted',
  severity: 'notice',
  title: 'Accepted',
  summary: 'The user has said that it is meant.',
  isProminent: true,
};

/** The findings by topic, the most serious first. Those that wait for a failure to be mended come after it. */
export function findingSections(cluster: ClusterReport): Section[] {
  const isLater = ({ after = [], severity }: ReportedFinding) => after.length > 0 && severity !== 'notice';
  const rank = ([first]: [ReportedFinding, ...ReportedFinding[]]) =>
    SEVERITIES.indexOf(first.severity) + Number(isLater(first)) / 2;
  return groupBy(shownFindings(cluster), (each) => `${topicOf(each).type} ${isLater(each)}`)
    .sort((a, b) => rank(a) - rank(b))
    .map((alike) => {
      const [{ type, title, nouns, isGrouped, isProminent }, { severity }] = [topicOf(alike[0]), alike[0]];
      const objects = [...new Set(alike.flatMap(harmedBy))];
      const lines = nouns ? linesByReason(alike, nouns) : linesByHarm(alike.map(findingLine));
      const isAboutObjects =
        !nouns &&
        type !== NOTE.type &&
        alike.every((each) => each.objects.some((name) => !isGrouped || kindOf(name) !== 'HelmRelease'));
      return {
        ...{ type, severity, isProminent, lines, byKind: isAboutObjects ? objects : undefined },
        title: isLater(alike[0]) ? `${title}, once the above is mended` : title,
        // A line that stands for many objects counts as all of them.
        count: Math.max(isGrouped ? objects.length : 0, alike.length),
      };
    });
}

/** A finding whose message names its object lists that first. The others only take part. */
function harmedBy(finding: ReportedFinding): string[] {
  const { isGrouped, nouns } = typeOf(finding);
  return isGrouped || nouns ? finding.objects : finding.objects.slice(0, 1);
}

/** A lost object is not listed again as deleted, unless that alone fails the rehearsal. */
export function shownFindings({ findings }: ClusterReport): ReportedFinding[] {
  const losses = findings.filter(({ type }) => type === 'data-loss');
  const lost = new Map(losses.map(({ objects, severity }) => [objects[0], severity]));
  const isRepeat = ({ objects: [object], severity }: ReportedFinding) =>
    [severity, 'error'].includes(lost.get(object) ?? '');
  return findings.filter((finding) => finding.type !== 'delete' || !isRepeat(finding));
}

export function topicOf(finding: ReportedFinding): FindingType {
  return finding.accepted === undefined ? typeOf(finding) : ACCEPTED;
}

export function findingLine(finding: ReportedFinding): FindingLine {
  const { type, message, migration = UPGRADE, cause = [], mend, accepted, repro } = finding;
  const { isGrouped, showsCause } = typeOf(finding);
  const objects = harmedBy(finding);
  const subject = isGrouped && objects.length > 0 ? subjectOf(objects) : undefined;
  const isPlaced = migration !== UPGRADE && !subject && ['inconclusive', 'unmatched', 'delete'].includes(type);
  // The message of a loss has its whole chain in it, and may go on after that.
  const chain = cause.map((step) => ` <- ${step}`).join('');
  const start = chain ? message.indexOf(chain) : -1;
  const end = start < 0 ? '' : message.slice(start + chain.length);
  return {
    ...{ subject, objects, finding },
    text: start < 0 ? message : message.slice(0, start),
    steps: start >= 0 || showsCause ? cause.map((step, i) => (i === cause.length - 1 ? step + end : step)) : [],
    aside: isPlaced ? `(in ${migration})` : undefined,
    mends: mend && accepted === undefined ? [mend] : [],
    hints: [
      ...(accepted === undefined ? [] : [`accepted: ${accepted}`]),
      ...(repro ? [`reproduce it: seatrial run ${quote(repro)}`] : []),
    ],
  };
}
