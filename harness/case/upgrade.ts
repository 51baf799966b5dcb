import fs from 'node:fs';
import path from 'node:path';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { Json, KubeObject } from '../../fakes/values/json.ts';
import type { TrialSpec } from '../attempt/trial.ts';
import { planUpgrade } from '../charts/plan.ts';
import { Renders } from '../charts/renders.ts';
import { cached } from '../system/cached.ts';
import { DEFAULT_JOBS } from '../system/jobs.ts';
import { planFleet } from '../upgrade/plan.ts';
import { fleetState, Upgrade } from '../upgrade/upgrade.ts';
import type { Case, PlannedCharts } from './case.ts';
import { attemptKeysOf } from './surroundings.ts';

/** A case's upgrade, and its trial with the old charts installed. */
export async function withOldCharts(testCase: Case, trial: TrialSpec): Promise<{ trial: TrialSpec; upgrade: Upgrade }> {
  const { read, control } = testCase;
  const upgrade = new Upgrade(read, { ...(await chartsOf(testCase)), control, jobs: DEFAULT_JOBS });
  return {
    trial: await upgrade.installOldCharts(trial, attemptKeysOf({ ...testCase.spec, state: undefined })),
    upgrade,
  };
}

/** The trial of a case that only starts from a fleet. Cases with the same fleet and state share its install. */
export async function withFleet(testCase: Case, trial: TrialSpec): Promise<TrialSpec> {
  const { read, control, spec } = testCase;
  const charts = await chartsOf(testCase);
  charts.installed ??= fleetState(read, charts.plan, control, attemptKeysOf({ ...spec, state: undefined }));
  return { ...trial, state: (await charts.installed).objects };
}

/** Equal for the cases that can share their charts. */
export function chartsKey({ charts, helmVersion = 4, fleet, offline }: Case['spec'], state: KubeObject[] = []): string {
  return stringifyJson([charts, helmVersion, fleet && [fleet, offline, state]] as Json);
}

async function chartsOf({ spec, plans, view, read }: Case): Promise<PlannedCharts> {
  const { charts = {}, helmVersion, fleet } = spec;
  if (charts.new === undefined && !fleet)
    throw new InputError('an upgrade needs charts: say where, with `charts: {old: DIR, new: DIR}`');
  const shared = await cached(plans, chartsKey(spec, read.objects), async () => {
    return { plan: await planFleet(spec, () => read.objects), renders: new Renders() };
  });
  const [next, old] = [[charts.new ?? []].flat(), [charts.old ?? []].flat()];
  const isEdited = (folder: string) =>
    view?.edited?.some((file) => file.startsWith(fs.realpathSync(folder) + path.sep));
  if (view === undefined || fleet || ![...next, ...old].some(isEdited)) return shared;

  // An edited copy is in no git repository, so the old charts of `base` come from the original.
  const copied = await planUpgrade({ new: next.map(view.file), old: old.map(view.file) }, helmVersion);
  const { plan, renders } = shared;
  const { new: edited, loader, schemas } = copied;
  return { plan: { ...plan, new: edited, old: old.length > 0 ? copied.old : plan.old, loader, schemas }, renders };
}
