import { InputError } from '../../../fakes/values/errors.ts';
import { matchesCall } from '../../attempt/calls/match.ts';
import { matchesGlob, type TypeNames } from '../../objects/reference.ts';
import type { CallPattern } from '../../attempt/spec.ts';
import type { Case } from '../../case/case.ts';
import type { Experiment } from './experiments/experiment.ts';
import { isProbeName, PROBES, type ProbeName } from './probes/table.ts';

/** A case file's word that some findings are deliberate. */
export interface Acceptance {
  probe: ProbeName;
  call?: CallPattern;
  path?: string;
  reason: string;
  /** The same for all the cases that have it as their default. */
  id: string;
  /** `file:line` */
  where: string;
}

export function acceptancesOf({ spec, locate }: Case): Acceptance[] {
  return (spec.accept ?? []).map(({ probe, ...rest }, i) => {
    const where = locate(['accept', i]);
    if (!isProbeName(probe)) {
      throw new InputError(`${where}: there is no probe "${probe}"; the probes are ${Object.keys(PROBES).join(', ')}`);
    }
    return { ...rest, probe, where, id: `${where}#${i}` };
  });
}

/** A path stands for those under it too. */
export function accepts({ call, path }: Acceptance, experiment: Experiment, types: TypeNames): boolean {
  const { call: probed, path: changed = '' } = experiment;
  return (
    (call === undefined || (probed !== undefined && matchesCall(call, probed, types))) &&
    (path === undefined || ['', '.*', '[*'].some((rest) => matchesGlob(path.replace(/^\$\./, '') + rest, changed)))
  );
}
