import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { isCore } from '../../fakes/controllers/controller.ts';
import { groupBy } from '../../fakes/values/groups.ts';
import { counted } from '../../fakes/values/text.ts';
import { objectName } from '../objects/reference.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { allOutcomes, hasFailed, isUpgrade, type Outcome, type UpgradeAttempt } from '../upgrade/outcome.ts';
import { type Check, type Doubt, doubtCheck, outcomesOf, type Reason } from './check.ts';
import { obstacleMend } from './harm/obstacle-mend.ts';

/**
 * The finding that each outcome of a release is. Only those that say here why they need none can pass, so a new way of
 * not trying a release has to be given a row.
 */
const FINDING_OF = {
  installed: 'tried to its end',
  upgraded: 'tried to its end',
  applied: 'tried to its end',
  uninstalled: 'tried to its end',
  'still-broken': 'tried to its end',
  unchanged: 'not touched',
  chartless: 'not touched',
  unselected: 'left out by the user',
  failed: 'upgrade-fails',
  unrendered: 'render',
  untried: 'inconclusive',
} as const satisfies Record<Outcome['status'], string>;

export const upgradeFails: Check = {
  type: 'upgrade-fails',
  severity: 'error',
  title: 'Fails to upgrade',
  summary:
    'The server refuses what helm or a Kustomization applies, a new pod cannot start or become ready, or the chart or a dependency is gone.',
  advice: 'Follow the mend. An object that cannot change must be made anew.',
  isGrouped: true,
  needsCharts: true,
  clause: countingKinds(['fails', 'fail'], 'to upgrade', 'to apply'),
  run: (timeline) => withFinding('upgrade-fails', timeline),
};

export const render: Check = {
  type: 'render',
  severity: 'error',
  title: 'No longer renders',
  summary: "The new chart does not render, or Flux cannot read the release's values.",
  advice: 'Give the release the values that the chart asks for.',
  isGrouped: true,
  needsCharts: true,
  clause: countingKinds(['no longer renders', 'no longer render']),
  run: (timeline) => withFinding('render', timeline),
};

const REASONS: Reason[] = [
  ['A Kustomization of another repository or cluster changes.', 'Check it by hand, and accept the doubt.'],
  ['A new health check names an object that nothing makes.', 'Correct the name, or give the object in `state`.'],
  ['The server refuses a HelmRelease or a Kustomization at both revisions.', 'Mend that error.'],
  ['A remote resource changes, and cannot be fetched.', 'Rehearse where it can be, without `--offline`.'],
  ['A Kustomization does not build at the base.', 'Give the last revision that Flux applied with `--base`.'],
  ['A touched release has no chart, or no release has one.', 'Give the chart, or name it under `charts.use`.'],
  ['The chart that a touched release pins cannot be had.', 'Give the chart, or let `helm pull` reach its source.'],
  ['Pins keep every release off a new chart.', 'Give `--old-charts` in place of `--base`.'],
  [
    'A release has neither a helm Secret nor an old chart.',
    'Give `--base` or `--old-charts`, or use `snapshot --upgrade`.',
  ],
  ["A release's old chart cannot be installed on this state.", 'Give the state the real values and objects.'],
  ['A chart holds or reads a type that the snapshot lacks.', 'Use `snapshot --upgrade`.'],
  ["A release's outcome depends on a redacted value.", 'Use `snapshot --show-secrets`.'],
  ["A release's outcome depends on an unknown value, or on the default class.", 'Give the real object in `state`.'],
  [
    'A release is in another cluster, or has `valuesFiles` outside its chart.',
    'Leave it out with `--selector`, or accept the doubt.',
  ],
  ['A release has post-renderers, and there is no kustomize.', 'Put `kustomize` or `kubectl` on PATH.'],
  ['A chart from git changes, but not its version.', 'Raise the version, or set `reconcileStrategy: Revision`.'],
  [
    "A release's values still change after 20 upgrades, or its chart adds 50 releases of itself.",
    'End the loop in the charts.',
  ],
];

export const untriedReleases = doubtCheck('untried-releases', REASONS, (timeline) => [
  ...withFinding('inconclusive', timeline).map((each) => ({ ...each, message: `not rehearsed: ${each.message}` })),
  ...timeline.attempts.filter(isUpgrade).flatMap(idleCharts),
]);

/** A clause each for the releases and the Kustomizations. */
function countingKinds([one, many]: [string, string], upgrade = '', apply = ''): Check['clause'] {
  return (objects) =>
    groupBy(new Set(objects.flat()), (name) => name.split('/')[0]!).map((names) => {
      const [noun, rest] = names[0].startsWith('Kustomization/') ? ['Kustomization', apply] : ['release', upgrade];
      return counted(names.length, `${noun} ${one} ${rest}`, `${noun}s ${many} ${rest}`).trim();
    });
}

function withFinding(type: (typeof FINDING_OF)[Outcome['status']], timeline: Timeline) {
  return outcomesOf(timeline, allOutcomes)
    .filter(({ status }) => FINDING_OF[status] === type)
    .map((outcome) => {
      const { release, attempt, message, isKnockOn } = outcome as typeof outcome & {
        message: string;
        isKnockOn?: boolean;
      };
      return { message, mend: mendFor(outcome)!, isKnockOn, objects: [release], attempt };
    });
}

function mendFor(outcome: Outcome): string | undefined {
  if (!hasFailed(outcome)) return 'mend' in outcome ? outcome.mend : undefined;
  const { cures = [], refusals = [], obstacle } = outcome;
  if (obstacle) return obstacleMend(obstacle);
  if (cures.length > 0) return cures.join(' && ');
  const held = refusals.find(({ live }) => live && isCore(live, 'PersistentVolumeClaim'))?.live;
  const place = isKustomization(outcome.release) ? 'edit the manifests' : "set the release's values";
  return held && `${place} so that ${objectName(held)} keeps its spec, since deleting it loses its data`;
}

/** Charts that no release has were given by mistake, or go by other names. */
function idleCharts(attempt: UpgradeAttempt): Doubt[] {
  const { outcomes, untriedCharts = [] } = attempt;
  if (untriedCharts.length > 0 && !attempt.prompt) {
    const message = `the upgrade does not try ${untriedCharts.join(', ')}: each release is pinned to another version`;
    return [{ message, mend: 'to override the pins, give --old-charts in place of --base', objects: [], attempt }];
  }
  // If the filters select nothing, that is an error already.
  const selected = outcomes.filter(({ status }) => status !== 'unselected');
  const isIdle =
    selected.every(({ status }) => status === 'chartless') && (selected.length > 0 || outcomes.length === 0);
  if (attempt.prompt || attempt.syncs || !isIdle) return [];
  const [why, mend] =
    outcomes.length === 0
      ? ['the cluster has no HelmRelease', 'add the releases to the state']
      : ['no release has a chart here', 'name the chart of each under `charts.use`'];
  return [{ message: `the upgrade proves nothing: ${why}`, mend, objects: [], attempt }];
}
