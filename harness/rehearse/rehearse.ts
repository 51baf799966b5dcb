import { InputError } from '../../fakes/cluster/errors.ts';
import type { KubeObject } from '../../fakes/cluster/value.ts';
import { objectName } from '../attempt/reference.ts';
import { parseStamp } from '../attempt/stamp.ts';
import { withTrial } from '../attempt/trial.ts';
import type { SnapshotHeader } from '../snapshot/format.ts';
import { startOf } from './chain.ts';
import { changeName, findChanges, groupChanges } from './changes.ts';
import { findCulprits } from './culprits/culprits.ts';
import type { ClusterReport, Observation } from './document.ts';
import { Holdings } from './holdings.ts';
import { Journal } from './journal.ts';
import type { Plan } from './plan.ts';
import { isRelease } from './releases.ts';
import { checkRenders } from './render/check.ts';
import { Censor } from './secrets/censor.ts';
import { SecretValues } from './secrets/values.ts';
import { readSnapshot, type Snapshot, type Source } from './source.ts';
import { upgrade } from './upgrade.ts';
import { judge } from './verdict.ts';

export interface Rehearsal {
  report: ClusterReport;
  /** The cluster afterwards, and which of its types are whole. */
  after: KubeObject[];
  header: SnapshotHeader;
}

/** Rehearses the upgrade of one cluster. */
export async function rehearse(source: Source, plan: Plan): Promise<Rehearsal> {
  const snapshot = readSnapshot(source);
  const { from, to, reached, abort, before, after, holdings, journal, secrets } = await runChain(snapshot, plan);
  const censor = new Censor(plan.showSecrets ? undefined : secrets, before);
  const search = { cluster: source.name, plan, secrets, censor };
  const culprits = abort && plan.bisect ? await findCulprits(abort, search) : [];
  const rendered =
    plan.render && reached >= to ? await checkRenders(before, after, holdings, plan.render, plan) : undefined;
  const diff = findChanges(before, after, journal);

  const observations = [...journal.observations(after), ...culprits, ...(rendered?.observations ?? []), ...diff.losses];
  const { verdict, findings } = judge(
    observations.map((each) => censor.observation(each)),
    plan.gates,
  );
  const changes = diff.changes.map((change) => censor.change(change));
  const changed = new Set(diff.changes.map(changeName));
  const releases = before.filter(isRelease).map(objectName);
  const { context = '', takenAt = '', served } = snapshot.headers[0] ?? {};
  const report: ClusterReport = {
    name: source.name,
    verdict,
    takenAt: takenAt || undefined,
    from,
    to,
    reached,
    releases: releases.length,
    migrations: journal.migrations.map((migration) => censor.migration(migration)),
    findings,
    groups: groupChanges(changes),
    changes,
    unchanged: releases.filter((name) => !changed.has(name)),
    render: rendered?.counts,
  };
  return { report, after, header: { version: 1, context, takenAt, types: [...holdings.types], served } };
}

/** One cluster that cannot be rehearsed does not cost the others their verdicts. */
export function unrehearsed({ name }: Source, error: unknown): ClusterReport {
  if (!(error instanceof InputError)) throw error;
  const observation: Observation = { type: 'input', message: error.message, objects: [] };
  return { name, ...judge([observation], []), releases: 0, migrations: [], groups: [], changes: [], unchanged: [] };
}

function runChain(snapshot: Snapshot, plan: Plan) {
  const { from, seed } = startOf(snapshot.objects, plan.stamp, plan.from);
  const { stamp, chain, to = chain.end } = plan;
  plan.progress.grow(Math.max(to - from, 0));
  return withTrial(plan.backend, { state: seed }, async (trial) => {
    const holdings = new Holdings(snapshot, trial.cluster.types);
    if (stamp !== undefined) holdings.wrote({ type: 'configmaps', ...parseStamp(stamp) });
    const secrets = new SecretValues(seed);
    const journal = new Journal(plan, seed, holdings, secrets);
    const before = await trial.cluster.objects();
    const { reached, abort } = await upgrade(trial, from, to, plan, journal);

    if (stamp === undefined) journal.add('note', 'with no --stamp, nothing checks that each migration stamps');
    if (from > chain.end && plan.to === undefined)
      journal.add('inconclusive', `the stamp reads ${from}, past the last of these migrations, ${chain.end - 1}`);
    if (plan.render && reached < to) journal.add('note', 'the charts were not rendered, since the upgrade stopped');
    return { from, to, reached, abort, before, after: await trial.cluster.objects(), holdings, journal, secrets };
  });
}
