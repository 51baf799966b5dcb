import { isCrd } from '../../../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { DEFAULT_TIMEOUT } from '../../../attempt/attempt.ts';
import type { Change } from '../../../objects/compare.ts';
import { groupOf, identity, objectName } from '../../../objects/reference.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { pilotFleet } from '../experiments/cloning.ts';
import type { Fate } from '../experiments/compare-copies.ts';
import { type Experiment, HELD_BACK, type Probe, type Verdict } from '../experiments/experiment.ts';
import { fieldCheck, finished, type AllowedEnd, referenceTo, restored } from '../experiments/allowed-ends.ts';
import type { Role } from '../sample/roles.ts';
import { runOnce } from '../clean-run/run-script.ts';
import { copyOf, findObject } from '../../../state/edit.ts';

/** A run on the clones gets this many times the time limit. */
const PATIENCE = 5;

/** Clones an object of each kind that the script lists, until the byte limits are passed. */
export const scale: Probe = ({ roles }) => {
  const listed = [...roles.values()].filter(({ isListed, object }) => isListed && !isCrd(object));
  return groupBy(listed, ({ object }) => `${groupOf(object)}/${object.kind}`).flatMap((ofKind) => {
    // Changed objects load the calls, and reported ones the report.
    const models = new Set([ofKind[0], ofKind.find(({ isReported }) => isReported) ?? ofKind[0]]);
    return [...models].map((role) => cloning(role, 1));
  });
};

function cloning(role: Role, share: number): Experiment {
  const { object, isChanged, isReported } = role;
  return {
    key: `${groupOf(object)}/${object.kind} ${isChanged} ${isReported}`,
    what: objectName(object),
    how: 'is cloned into a fleet',
    needs: [object],
    run: (clean) => judge(clean, role, share),
    smaller: () => (share > 1 / 64 ? cloning(role, share / 2) : undefined),
  };
}

async function judge(clean: CleanRun, role: Role, share: number): Promise<Verdict | undefined> {
  const fleet = await pilotFleet(clean, role);
  const families = Array.from({ length: Math.ceil(share * fleet.size) }, (_, i) => fleet.family(i));
  const state = [...clean.state, ...families.flat()];
  const timeout = PATIENCE * (clean.subject.spec.timeout ?? DEFAULT_TIMEOUT);
  const attempt = await runOnce(clean, state, { timeout });
  const ends = new Map(attempt.after.map((each) => [identity(each), each]));
  const clones = families.flatMap((family) => family.slice(0, 1));
  const unlike = clones.flatMap((start) => fleet.unlikeness({ start, end: ends.get(identity(start)) }));
  const originals = clean
    .differenceOf(attempt.after)
    .filter(({ object }) => object.kind === role.object.kind && findObject(fleet.steady, object));
  if (clean.isFinished(attempt) && unlike.length + originals.length === 0) return undefined;

  const [last] = unlike.slice(-1);
  const work = last ? likeModel(clean, last, fleet.model, role.object) : restored(clean, originals);
  const repro = { state, attempts: [{ timeout, expect: { ...finished(clean), ...work } }] };
  const found = { attempt, difference: [...originals, ...unlike], repro };
  if (attempt.exit !== 0) return { ...found, severity: 'error', outcome: 'the script fails' };
  return clean.isStamped(attempt)
    ? { ...found, severity: 'error', outcome: 'some objects end unlike their original' }
    : { ...found, ...HELD_BACK };
}

/** That a clone ends as the model does, as far as that can be said without its name. */
function likeModel(clean: CleanRun, { change, object, fields }: Change, model: Fate, original: KubeObject): AllowedEnd {
  const name = referenceTo(object, clean);
  if (model.end === undefined || change !== 'changed') return { objects: { [name]: model.end ? 'present' : 'absent' } };
  // Under the original's name, it has the original's mask.
  const end = copyOf(model.end, { name: original.metadata.name, namespace: original.metadata.namespace });
  const { name: own, namespace = own } = model.start.metadata;
  const checks = fields
    .map((field) => fieldCheck(clean, end, field))
    .filter((check) => ![own, namespace].some((word) => stringifyJson(check).includes(word)));
  return checks.length > 0 ? { objects: { [name]: Object.fromEntries(checks) } } : { changed: [name] };
}
