import { isHelmRelease } from '../../../fakes/controllers/flux/helm-release.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { idleSteering, steer } from '../../attempt/control.ts';
import { withFormerTypes } from '../../attempt/record.ts';
import { watchSecrets } from '../../attempt/secret-watch.ts';
import { withTrial } from '../../attempt/trial.ts';
import { controlOf } from '../../case/surroundings.ts';
import { acceptancesOf, withAcceptances } from '../../checks/accept.ts';
import { type Finding, INCONCLUSIVE, NOTE, type Setting } from '../../checks/check.ts';
import { problemDoubts, problems } from '../../checks/doubts/problems.ts';
import { findingOf, findingsOf, prepareChecks } from '../../checks/findings.ts';
import { badInput } from '../../checks/migrations.ts';
import { typeOf } from '../../checks/table.ts';
import { objectName } from '../../objects/reference.ts';
import { stampOf } from '../../objects/stamp.ts';
import { KnownTypes } from '../../state/known-types.ts';
import { readState, type State } from '../../state/read.ts';
import { maskOf, type SecretMask } from '../../state/secrets/secret-mask.ts';
import type { SnapshotHeader } from '../../state/snapshot.ts';
import { warn } from '../../system/warn.ts';
import { Timeline } from '../../timeline/timeline.ts';
import { attemptUpgrade } from '../../upgrade/schedules.ts';
import { Upgrade } from '../../upgrade/upgrade.ts';
import { findCulprits } from './culprits/culprits.ts';
import type { ClusterFiles } from './input/cluster-files.ts';
import { rangeOf, runChain } from './migrations/run-chain.ts';
import { firstUnshipped, shippedOf } from './migrations/shipped.ts';
import { stepsBetween } from './migrations/step.ts';
import { mentionsIn } from './migrations/untried.ts';
import type { RehearsalPlan } from './plan.ts';
import { withRepros } from './repro/repros.ts';
import { changeName, groupChanges, reportedChanges } from './result/changes.ts';
import type { ClusterReport } from './result/document.ts';
import { acceptanceName, judge } from './result/findings.ts';
import { releaseLists } from './result/releases.ts';

export interface Rehearsal {
  report: ClusterReport;
  timeline: Timeline;
  /** Which of the cluster's types are whole. */
  header: SnapshotHeader;
}

/** Rehearses the upgrade of one cluster. */
export async function rehearse(source: ClusterFiles, plan: RehearsalPlan): Promise<Rehearsal> {
  const state = readState({ ...plan, state: source.state });
  const mask = maskOf(state.objects, plan);
  const rehearsal = await watchSecrets(mask, () => rehearseState(source, state, plan, mask));
  const report = mask.document(rehearsal.report);
  // Grouped once masked, so that changes which differ only in a secret are one group.
  return { ...rehearsal, report: { ...report, groups: groupChanges(report.changes) } };
}

async function rehearseState(
  source: ClusterFiles,
  state: State,
  plan: RehearsalPlan,
  mask: SecretMask,
): Promise<Rehearsal> {
  const control = controlOf(plan, state, 'all');
  const upgrade = plan.upgrade && new Upgrade(state, { ...plan, plan: plan.upgrade, control });
  const install = async (objects: KubeObject[]) =>
    (await upgrade?.installOldCharts({ state: objects, control }, plan.spec)) ?? { state: objects, control };
  // A fleet may hold the stamp itself.
  const fleet = plan.fleet ? await install(state.objects) : undefined;
  const asked = plan.from ?? (fleet && (await firstUnshipped(fleet.state, plan)));
  const range = rangeOf(fleet?.state ?? state.objects, { ...plan, from: asked });
  const { isChain, from, to, given } = range;
  const start = fleet ? Object.assign(fleet, { state: given }) : await install(given);
  const seed = start.state;
  for (const text of upgrade?.installFailures() ?? []) warn(mask.text(text));
  const { timeline, setting, migrated, upgraded, idle, types } = await withTrial(plan.backend, start, async (trial) => {
    const { cluster } = trial;
    const knownTypes = new KnownTypes(state, cluster.types);
    const setting: Setting = {
      ...plan,
      knownTypes,
      hasCharts: upgrade !== undefined,
      isGitOnly: fleet !== undefined && from >= to,
      stamp: stampOf(plan),
      scriptsMention: mentionsIn(plan),
      shipped: await shippedOf(plan, from),
    };
    const first = await cluster.objects();
    upgrade?.awaken(trial);
    const migrated = await runChain(trial, range, plan, setting);
    const upgraded =
      upgrade && migrated.reached >= to
        ? await attemptUpgrade(trial, upgrade, plan.spec, migrated.attempts).then(prepareChecks)
        : undefined;
    const timeline = new Timeline([...migrated.attempts, ...(upgraded ? [upgraded] : [])], [], first);
    // With no migration to run, the cluster has not yet been told of these entries.
    steer(trial, { stalled: plan.spec.stalled, failing: plan.spec.failing }, []);
    const idle = upgraded || !upgrade ? idleSteering(trial, [timeline]) : [];
    return {
      timeline,
      setting,
      migrated,
      upgraded,
      idle,
      types: withFormerTypes(timeline.attempts.at(-1)?.types ?? cluster.types, first),
    };
  });

  const { reached, abort } = migrated;
  const { header } = setting.knownTypes;
  const search = { cluster: source.name, plan, control, header, mask };
  const found = [
    ...findingsOf(timeline, setting),
    ...migrated.findings,
    ...(abort && plan.bisect ? await findCulprits(abort, search) : []),
    ...problemDoubts(idle).map((each) => findingOf(problems, each)),
  ];
  const { findings: judged, unused } = withAcceptances(found, acceptancesOf(plan), types);
  const all = reached >= to ? judged : [...judged, ...afterStop(judged, plan)];
  const replay = { ...search, given, seed, steps: stepsBetween(from, to, plan), upgrade };
  const { verdict, findings } = judge(plan.bisect ? await withRepros(all, replay) : all, plan.gates);

  const changes = reportedChanges(timeline);
  const changed = new Set(changes.map(changeName));
  const releases = timeline.before.filter(isHelmRelease);
  const seen = [...releases, ...(upgraded?.outcomes ?? []).map(({ release }) => release)];
  const report: ClusterReport = {
    name: source.name,
    verdict,
    takenAt: header.takenAt || undefined,
    ...('command' in plan.chain ? { command: plan.chain.command.join(' ') } : isChain && { from, to, reached }),
    controllers: control.groups,
    attention: plan.attention,
    releases: releases.length,
    migrations: migrated.reports,
    findings,
    groups: [],
    changes,
    unchanged: releases.map(objectName).filter((name) => !changed.has(name)),
    ...(upgrade && upgraded && releaseLists(upgraded, upgrade)),
    unusedAcceptances: acceptancesOf(plan).length > 0 && reached >= to ? unused.map(acceptanceName) : undefined,
    unusedFilters:
      upgraded && plan.filters[0] && plan.filters.flatMap(({ flag, matches }) => (seen.some(matches) ? [] : flag)),
  };
  return { report, timeline, header };
}

/** What comes after a migration that stops was not tried. To accept the reason for the stop does not change that. */
function afterStop(findings: Finding[], { upgrade }: RehearsalPlan): Finding[] {
  const isOpen = findings.some((each) => typeOf(each).severity !== 'notice' && each.accepted === undefined);
  const mend = 'mend the migration, or answer its call with a stub';
  return [
    ...(upgrade
      ? [findingOf(NOTE, { message: 'the charts were not rendered, since the upgrade stopped', objects: [] })]
      : []),
    ...(isOpen
      ? []
      : [findingOf(INCONCLUSIVE, { message: 'the upgrade stopped, so the rest was not tried', mend, objects: [] })]),
  ];
}

/** One cluster that cannot be rehearsed does not cost the others their verdicts. */
export function unrehearsed({ name }: ClusterFiles, error: unknown): ClusterReport {
  if (!(error instanceof InputError)) throw error;
  const finding = findingOf(badInput, { message: error.message, objects: [] });
  return { name, ...judge([finding], []), releases: 0, migrations: [], groups: [], changes: [], unchanged: [] };
}
