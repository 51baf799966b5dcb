import { isCrd } from '../../../../fakes/cluster/types/seed.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Change } from '../../../objects/compare.ts';
import { isRevision } from '../../../objects/helm-releases.ts';
import { groupOf, identity, objectName } from '../../../objects/reference.ts';
import { fieldCheck } from '../../../repro/checks.ts';
import { copyOf, findObject } from '../../../state/edit.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { type AllowedEnd, asInCleanRun, finished } from '../experiments/allowed-ends.ts';
import { chooseClones, listingsOf } from '../experiments/cloning.ts';
import type { StartAndEnd } from '../experiments/copies.ts';
import { type Experiment, judgeEnd, type Probe, type Verdict } from '../experiments/experiment.ts';
import type { Usage } from '../sample/usage.ts';

/** Clones an object of each kind that the script lists, until the byte limits are passed. */
export const scale: Probe = ({ usages, clean }) => {
  const listed = [...usages.values()].filter(
    ({ isListed, object }) => isListed && !isCrd(object) && !isRevision(object),
  );
  return groupBy(listed, ({ object }) => `${groupOf(object)}/${object.kind}`).flatMap((ofKind) => {
    // Clones of a changed object make the calls large. Clones of a reported object make the report large.
    const models = new Set([ofKind[0], ofKind.find(({ isReported }) => isReported) ?? ofKind[0]]);
    // Each list that returns none of those, such as one of another namespace, needs a model too.
    const listings = ({ object }: Usage) => listingsOf(object, clean.attempt);
    const grown = new Set([...models].flatMap(listings));
    for (const usage of ofKind) {
      const more = listings(usage).filter((key) => !grown.has(key));
      if (more.length > 0) models.add(usage);
      for (const key of more) grown.add(key);
    }
    return [...models].map((usage) => cloning(usage, listings(usage), 1));
  });
};

function cloning(usage: Usage, listings: string[], share: number): Experiment {
  const { object, isChanged, isReported } = usage;
  return {
    key: `${groupOf(object)}/${object.kind} ${isChanged} ${isReported} ${[...new Set(listings)].join()}`,
    what: objectName(object),
    how: 'is cloned into a fleet',
    needs: [object],
    async run(clean) {
      const verdict = await judge(clean, usage, share);
      // If two clones are enough, the script picks a single object, and a real cluster may never have more.
      const isSingle = verdict && clean.subject.drafted && (await judge(clean, usage, 0));
      return isSingle
        ? { ...verdict, severity: 'warning', outcome: `${verdict.outcome}, even with two clones` }
        : verdict;
    },
    smaller: () => (share > 1 / 64 ? cloning(usage, listings, share / 2) : undefined),
  };
}

async function judge(clean: CleanRun, usage: Usage, share: number): Promise<Verdict | undefined> {
  const cloneSet = await chooseClones(clean, usage);
  const families = Array.from({ length: Math.max(2, Math.ceil(share * cloneSet.size)) }, (_, i) => cloneSet.family(i));
  const state = [...clean.state, ...families.flat()];
  const timeout = clean.longTimeout;
  const attempt = await clean.runOn(state, { timeout });
  const ends = new Map(attempt.after.map((each) => [identity(each), each]));
  const clones = families.flatMap((family) => family.slice(0, 1));
  const unlike = clones.flatMap((start) => cloneSet.differenceOf({ start, end: ends.get(identity(start)) }));
  const originals = clean
    .differenceOf(attempt.after)
    .filter(({ object }) => object.kind === usage.object.kind && findObject(cloneSet.unaffected, object));
  if (clean.isFinished(attempt) && unlike.length + originals.length === 0) return undefined;

  const [last] = unlike.slice(-1);
  const work = last ? likeModel(clean, last, cloneSet.model, usage.object) : asInCleanRun(clean, originals);
  const repro = [{ timeout, expect: { ...finished(clean), ...work } }];
  const end = judgeEnd(clean, attempt, 'some objects end unlike their original');
  return { ...end, attempt, difference: [...originals, ...unlike], state, repro };
}

/** Expects a clone to end like the model, except in fields that contain the model's name or namespace. */
function likeModel(clean: CleanRun, unlike: Change, model: StartAndEnd, original: KubeObject): AllowedEnd {
  const { change, object, fields } = unlike;
  const name = clean.nameOf(object);
  if (model.end === undefined || change !== 'changed') return { objects: { [name]: model.end ? 'present' : 'absent' } };
  // Varying fields are known by object name, so the copy takes the original's name.
  const end = copyOf(model.end, { name: original.metadata.name, namespace: original.metadata.namespace });
  const { name: own, namespace = own } = model.start.metadata;
  const checks = fields
    .map(({ path }) => fieldCheck(end, path, clean.varying))
    .filter((check) => ![own, namespace].some((word) => stringifyJson(check).includes(word)));
  return checks.length > 0 ? { objects: { [name]: Object.fromEntries(checks) } } : { changed: [name] };
}
