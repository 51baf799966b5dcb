import { manifestObjects } from '../../../../fakes/helm/engine/resources.ts';
import { firstLines } from '../../../../fakes/values/text.ts';
import { objectName } from '../../../objects/reference.ts';
import type { InSomeOrder, UpgradeOutcome } from '../../../upgrade/outcome.ts';
import type { ReleaseResult } from '../../../upgrade/flux/release-result.ts';
import type { Upgrade } from '../../../upgrade/upgrade.ts';
import type { ClusterReport, Observation } from '../result/document.ts';
import { mergeAlike } from '../result/merge-alike.ts';
import { compareVersions, versionsIn } from './versions.ts';

/** What became of the releases: the findings, and the report's `upgrade` and `render` keys. */
export function describeUpgrade({ run, troubled }: UpgradeOutcome, upgrade: Upgrade) {
  const { results, problems } = run;
  const rows = [
    ...troubled.map((result) => describeTrouble(result, upgrade)),
    ...results.flatMap((result) => describeResult(result, upgrade)),
  ];
  const general = [
    ...problems.map(({ message }) => ['inconclusive', message] as const),
    ...generalRemarks(results, upgrade),
  ].map(([type, message]): Observation => ({ type, message, objects: [] }));

  const named = (...statuses: ReleaseResult['status'][]) =>
    results.filter(({ status }) => statuses.includes(status)).map(({ release }) => objectName(release));
  // A release that the old chart does not render either was broken before, so the upgrade shows nothing of it.
  const broken = results.filter(
    ({ release, status }) => status === 'unrendered' && upgrade.baseline.installFailureOf(release),
  );
  const wasBroken = new Set(broken.map(({ release }) => objectName(release)));
  const summary: ClusterReport['upgrade'] = {
    installed: named('installed'),
    upgraded: named('upgraded'),
    unchanged: named('unchanged'),
    suspended: named('suspended'),
    failed: named('failed', 'unrendered').filter((name) => !wasBroken.has(name)),
    inconclusive: named('inconclusive'),
    unrehearsed: [...named('unrehearsed'), ...wasBroken],
  };
  const render = { releases: results.length - named('unrehearsed').length, renders: upgrade.renders.count };
  return { observations: [...mergeAlike(rows), ...general], summary, render };
}

function describeTrouble(
  { release, status, message = '', condition }: InSomeOrder<ReleaseResult>,
  { baseline }: Upgrade,
): Observation {
  const objects = [objectName(release)];
  const text = condition ? `${message} (${condition})` : message;
  if (status === 'inconclusive') return { type: 'inconclusive', message: `not rehearsed: ${text}`, objects };
  if (status === 'failed') return { type: 'upgrade-fails', message: text, objects };
  if (baseline.installFailureOf(release))
    return { type: 'note', message: `renders with neither chart: ${text}`, objects };
  return { type: 'render', message: text, objects };
}

function describeResult(
  { release, status, message, previous, current, hasStandIns }: ReleaseResult,
  { baseline }: Upgrade,
) {
  const said = (type: Observation['type'], text: string) => ({ type, message: text, objects: [objectName(release)] });
  if (status === 'unrehearsed') return [said('note', `not rehearsed: ${message}`)];
  if (status === 'suspended') return [said('note', 'it is suspended, so Flux does not upgrade it')];
  if (current === undefined) return [];
  const oldFailure = baseline.installFailureOf(release);
  const versions = ({ manifest, hooks = [] }: NonNullable<ReleaseResult['current']>) =>
    versionsIn([manifest, ...hooks.map((hook) => hook.manifest)].flatMap((text) => manifestObjects(text)));
  const moves =
    previous && previous.manifest !== current.manifest ? compareVersions(versions(previous), versions(current)) : [];
  return [
    ...moves.map((move) => said(move.isDowngrade ? 'downgrade' : 'image', move.message)),
    ...(oldFailure ? [said('note', `renders only with the new chart; the old one says: ${oldFailure.message}`)] : []),
    ...(hasStandIns ? [said('note', "it was rendered from stand-ins for the values of the snapshot's Secrets")] : []),
  ];
}

function generalRemarks(
  results: ReleaseResult[],
  { baseline, charts, implied }: Upgrade,
): [Observation['type'], string][] {
  const rehearsed = results.filter(({ status }) => status !== 'unrehearsed');
  const isNoneSelected = results.length > 0 && !results.some(({ release }) => charts.isSelected(release));
  const advice = isNoneSelected ? 'check --selector and --chart-name' : 'name the chart of each under `charts.use`';
  const remarks: [boolean, Observation['type'], string][] = [
    [
      // The migrations may have deleted every release, and that has been rehearsed.
      rehearsed.length === 0 && (results.length > 0 || baseline.releases.size === 0),
      'inconclusive',
      `the upgrade selects no release: ${advice}`,
    ],
    [
      rehearsed.length > 0 &&
        rehearsed.every(({ release }) => baseline.installFailureOf(release)?.status === 'unrendered'),
      'inconclusive',
      'the old chart renders none of the selected releases',
    ],
    [
      implied.names.size > 0,
      'note',
      `the state has no CRD for ${firstLines([...implied.names].sort(), 8).join(', ')}, so any such object is accepted`,
    ],
  ];
  return remarks.flatMap(([holds, type, message]) => (holds ? [[type, message]] : []));
}
