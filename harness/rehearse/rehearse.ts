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
import { readSnapshot, type Source } from './source.ts';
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
  const { from, seed } = startOf(snapshot.objects, plan.stamp, plan.from);
  const to = plan.to ?? plan.chain.end;
  const secrets = new SecretValues(seed);
  plan.progress.grow(Math.max(to - from, 0));

  const { holdings, journal, before, after, reached, abort } = await withTrial(
    plan.backend,
    { state: seed },
    async (trial) => {
      const holdings = new Holdings(snapshot, trial.cluster.types);
      if (plan.stamp !== undefined) holdings.wrote({ type: 'configmaps', ...parseStamp(plan.stamp) });
      const journal = new Journal(plan, seed, holdings, secrets);
      const before = await trial.cluster.objects();
      const ending = await upgrade(trial, from, to, plan, journal);
      return { holdings, journal, before, after: await trial.cluster.objects(), ...ending };
    },
  );
  if (plan.stamp === undefined) journal.add('note', 'with no --stamp, nothing checks that each migration stamps');
  if (from > plan.chain.end && plan.to === undefined)
    journal.add('inconclusive', `the stamp reads ${from}, past the last of these migrations, ${plan.chain.end - 1}`);
  if (plan.render && reached < to) journal.add('note', 'the charts were not rendered, since the upgrade stopped');

  const censor = plan.showSecrets ? undefined : new Censor(secrets, seed);
  const culprits =
    abort && plan.bisect ? await findCulprits(abort, { cluster: source.name, plan, secrets, censor }) : [];
  const rendered =
    plan.render && reached >= to ? await checkRenders(before, after, holdings, plan.render, plan) : undefined;
  const { changes, losses } = findChanges(before, after, journal);
  const changed = new Set(changes.map(changeName));
  const releases = before.filter(isRelease).map(objectName);
  const observations = [...journal.observations(after), ...culprits, ...(rendered?.observations ?? []), ...losses];
  const [takenAt] = snapshot.headers
    .map((header) => header.takenAt)
    .filter(Boolean)
    .sort();

  const shown = censor ? changes.map((change) => censor.change(change)) : changes;
  const { verdict, findings } = judge(
    censor ? observations.map((each) => censor.observation(each)) : observations,
    plan.gates,
  );
  const report: ClusterReport = {
    ...{ name: source.name, verdict, takenAt, from, to, reached, releases: releases.length, render: rendered?.counts },
    migrations: censor ? journal.migrations.map((migration) => censor.migration(migration)) : journal.migrations,
    findings,
    groups: groupChanges(shown),
    changes: shown,
    unchanged: releases.filter((name) => !changed.has(name)),
  };
  const context = snapshot.headers[0]?.context ?? '';
  return { report, after, header: { version: 1, context, takenAt: takenAt ?? '', types: [...holdings.types] } };
}

/** One cluster that cannot be rehearsed does not cost the others their verdicts. */
export function unrehearsed({ name }: Source, error: unknown): ClusterReport {
  if (!(error instanceof InputError)) throw error;
  const observation: Observation = { type: 'input', message: error.message, objects: [] };
  return { name, ...judge([observation], []), releases: 0, migrations: [], groups: [], changes: [], unchanged: [] };
}
