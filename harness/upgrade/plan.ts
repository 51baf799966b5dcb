import type { KubeObject } from '../../fakes/values/json.ts';
import { branchPoint } from '../charts/git.ts';
import type { Side } from '../charts/load.ts';
import { planUpgrade, type UpgradePlan } from '../charts/plan.ts';
import { pullAhead } from '../charts/pull-ahead.ts';
import { hasClientSideFlux } from '../fleet/flux-version.ts';
import { type Fleet, openFleet } from '../fleet/open.ts';
import { type FleetSpec, fleetStart } from '../fleet/revision.ts';
import { repositoryOf } from '../system/files.ts';
import { DEFAULT_JOBS } from '../system/jobs.ts';

/** The charts of an upgrade, and the fleet's manifests if the repository describes the cluster. */
export interface FleetPlan extends UpgradePlan {
  manifests?: Fleet;
  /** The revision of the old fleet. */
  base?: string;
  /** On which side the fleet's own Flux applies releases client-side, whichever helm renders them here. */
  isClientSide?: Record<Side, boolean>;
}

export interface PlanKeys {
  fleet?: FleetSpec | false;
  offline?: boolean;
  charts?: Parameters<typeof planUpgrade>[0];
  helmVersion?: 3 | 4;
}

/** Builds the manifests and gets the charts before anything runs, so that a mistake costs no time. */
export async function planFleet(keys: PlanKeys, state: () => KubeObject[], jobs = DEFAULT_JOBS): Promise<FleetPlan> {
  const { charts: given = {}, offline = false, helmVersion } = keys;
  if (!keys.fleet) return planUpgrade(given, helmVersion);
  const base = given.base && (await branchPoint(repositoryOf(fleetStart(keys.fleet)) ?? '.', given.base));
  const charts = { ...given, base };
  const fleet = await openFleet(keys.fleet, { base, offline, jobs, state: state() });
  const plan = await planUpgrade(charts, helmVersion, { repositories: fleet, offline });
  await pullAhead(plan, fleet.surveyed, jobs);
  const isOldFlux = (side: Side) => helmVersion === undefined && hasClientSideFlux(fleet.surveyed[side].objects);
  return { ...plan, manifests: fleet, base, isClientSide: { old: isOldFlux('old'), new: isOldFlux('new') } };
}
