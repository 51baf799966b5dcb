import { InputError } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { objectName } from '../../objects/reference.ts';
import { parseStamp } from '../../objects/stamp.ts';
import { withTrial } from '../../attempt/trial.ts';
import type { SnapshotHeader } from '../../state/snapshot.ts';
import { startOf } from './chain.ts';
import { changeName, findChanges, groupChanges } from './changes.ts';
import { findCulprits } from './culprits/culprits.ts';
import type { ClusterReport, Observation } from './document.ts';
import { KnownTypes } from '../../state/known-types.ts';
import { Journal } from './journal.ts';
import type { RehearsalPlan } from './plan.ts';
import { isHelmRelease } from '../../objects/releases.ts';
import { checkRenders } from './render/check.ts';
import { SecretMask } from '../../state/secrets/secret-mask.ts';
import { SecretValues } from '../../state/secrets/values.ts';
import { readState, type State } from '../../state/read.ts';
import { maskedChange, maskedMigration, maskedObservation } from './masking.ts';
import type { ClusterFiles } from './source.ts';
import { untriedMigrations, unusedAttention } from './untried.ts';
import { upgrade } from './upgrade.ts';
import { judge } from './judge.ts';

export interface Rehearsal {
  report: ClusterReport;
  /** The cluster afterwards, and which of its types are whole. */
  after: KubeObject[];
  header: SnapshotHeader;
}

/** Rehearses the upgrade of one cluster. */
export async function rehearse(source: ClusterFiles, plan: RehearsalPlan): Promise<Rehearsal> {
  const state = readState({ ...plan, state: source.state });
  const { from, to, reached, abort, before, after, knownTypes, journal, secrets } = await runChain(state, plan);
  const mask = new SecretMask(plan.showSecrets ? undefined : secrets, before);
  const search = { cluster: source.name, plan, secrets, mask };
  const culprits = abort && plan.bisect ? await findCulprits(abort, search) : [];
  const rendered =
    plan.render && reached >= to ? await checkRenders(before, after, knownTypes, plan.render, plan) : undefined;
  const diff = findChanges(before, after, journal);

  const observations = [...journal.observations(after), ...culprits, ...(rendered?.observations ?? []), ...diff.losses];
  const { verdict, findings } = judge(
    observations.map((each) => maskedObservation(each, mask)),
    plan.gates,
  );
  const changes = diff.changes.map((change) => maskedChange(change, mask));
  const changed = new Set(diff.changes.map(changeName));
  const releases = before.filter(isHelmRelease).map(objectName);
  const { header } = knownTypes;
  const report: ClusterReport = {
    name: source.name,
    verdict,
    takenAt: header.takenAt || undefined,
    ...('command' in plan.chain ? { command: mask.text(plan.chain.command.join(' ')) } : { from, to, reached }),
    releases: releases.length,
    migrations: journal.migrations.map((migration) => maskedMigration(migration, mask)),
    findings,
    groups: groupChanges(changes),
    changes,
    unchanged: releases.filter((name) => !changed.has(name)),
    render: rendered?.counts,
  };
  return { report, after, header };
}

/** One cluster that cannot be rehearsed does not cost the others their verdicts. */
export function unrehearsed({ name }: ClusterFiles, error: unknown): ClusterReport {
  if (!(error instanceof InputError)) throw error;
  const observation: Observation = { type: 'input', message: error.message, objects: [] };
  return { name, ...judge([observation], []), releases: 0, migrations: [], groups: [], changes: [], unchanged: [] };
}

function runChain(state: State, plan: RehearsalPlan) {
  const { stamp, chain } = plan;
  const isChain = !('command' in chain);
  const { from, seed } = startOf(state.objects, isChain || plan.from !== undefined ? stamp : undefined, plan.from);
  const to = isChain ? (plan.to ?? chain.end) : from + 1;
  plan.progress.grow(Math.max(to - from, 0));
  return withTrial(plan.backend, { state: seed }, async (trial) => {
    const knownTypes = new KnownTypes(state, trial.cluster.types);
    if (stamp !== undefined) knownTypes.wrote({ type: 'configmaps', ...parseStamp(stamp) });
    const secrets = new SecretValues(seed);
    const journal = new Journal(plan, seed, knownTypes, secrets);
    const before = await trial.cluster.objects();
    const { reached, abort } = await upgrade(trial, from, to, plan, journal);

    if (isChain && stamp === undefined)
      journal.add('note', 'with no --stamp, nothing checks that each migration stamps');
    const after = await trial.cluster.objects();
    if (isChain) for (const doubt of untriedMigrations(chain, from, plan)) journal.add(...doubt);
    if (reached > from) for (const doubt of unusedAttention(before, after, plan)) journal.add(...doubt);
    if (plan.render && reached < to) journal.add('note', 'the charts were not rendered, since the upgrade stopped');
    return { from, to, reached, abort, before, after, knownTypes, journal, secrets };
  });
}
