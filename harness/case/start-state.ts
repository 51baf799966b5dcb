import { readState, type State } from '../state/read.ts';
import { attemptKeysOf, controlOf, type Surroundings } from './surroundings.ts';

/** The cluster that a single script starts from: the state, with the fleet installed on it if there is one. */
export async function startState(keys: Surroundings): Promise<State> {
  const state = readState(keys);
  if (!keys.fleet) return state;
  const [{ planFleet }, { fleetState }] = await Promise.all([
    import('../upgrade/plan.ts'),
    import('../upgrade/upgrade.ts'),
  ]);
  return fleetState(
    state,
    await planFleet(keys, () => state.objects),
    controlOf(keys, state, 'all'),
    attemptKeysOf(keys),
  );
}
