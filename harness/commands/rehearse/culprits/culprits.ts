import type { KubeObject } from '../../../../fakes/values/json.ts';
import { inParallel } from '../../../system/jobs.ts';
import { identity } from '../../../objects/reference.ts';
import { findStamp, parseStamp } from '../../../objects/stamp.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import { counted } from '../../../../fakes/values/text.ts';
import type { Observation } from '../document.ts';
import { isHelmRelease } from '../../../objects/releases.ts';
import type { MigrationStep } from '../step.ts';
import type { Upgrade } from '../upgrade.ts';
import { bisect } from './bisect.ts';
import { type Culprit, reportCulprits } from './cases.ts';
import { replay, type Search } from './replay.ts';

const SAMPLE = 24;
/** Up to this many suspects, each is named even if all of them fail. */
const SEARCHED_ANYWAY = 100;

/** Finds the objects that make a migration abort, among those that it listed, and writes a case for each error. */
export async function findCulprits(abort: NonNullable<Upgrade['abort']>, search: Search): Promise<Observation[]> {
  const { step, before, listed } = abort;
  const { stamp, jobs } = search.plan;
  const kept = [(stamp && findStamp(before, parseStamp(stamp))) || []].flat();
  const seen = new Set(listed.map(identity));
  // A CRD that is left out is implied by its objects, so its absence shows nothing.
  const candidates = before.filter(
    (object) => seen.has(identity(object)) && !kept.includes(object) && object.kind !== 'CustomResourceDefinition',
  );
  const kinds = groupBy(candidates, ({ kind }) => kind).sort(
    (a, b) => Number(isHelmRelease(b[0])) - Number(isHelmRelease(a[0])),
  );
  const note = (message: string): Observation => ({ type: 'note', message, migration: step.name, objects: [] });

  for (const kind of kinds) {
    const { suspects, others, abortsAnyway, errorOf } = await isolate(step, before, kind, search);
    const fails = async (part: KubeObject[]) => (await errorOf(part)) !== undefined;
    if (suspects.length === 0 || !(await fails(suspects))) continue;

    // A fault that strikes every object lies in none of them, and to show that one by one takes two runs for each.
    const sample = abortsAnyway || suspects.length > SEARCHED_ANYWAY ? sampleOf(suspects) : [];
    const isEverywhere = sample.length > 0 && (await inParallel(sample, jobs, fails)).every(Boolean);
    if (isEverywhere && abortsAnyway) continue;
    const found = isEverywhere ? { culprits: sample, restPasses: false } : await bisect(suspects, fails, jobs);
    const culprits: Culprit[] = [];
    for (const objects of found.culprits)
      culprits.push({ objects, error: (await errorOf(objects)) ?? 'not repeatable' });

    const observations = await reportCulprits(step, culprits, { kept, others }, search);
    const rest = suspects.length - found.culprits.flat().length;
    const outlook = isEverywhere
      ? `${step.title} aborts on each of the ${sample.length} that were tried, so the other ${counted(rest, kind[0].kind)} were not`
      : `on the other ${counted(rest, kind[0].kind)}, ${step.title} ${found.restPasses ? 'does not abort' : 'still aborts'}`;
    return rest > 0 ? [...observations, note(outlook)] : observations;
  }
  return kinds.length > 0 ? [note(`${step.title} also aborts without the objects that it lists`)] : [];
}

/** Parts the suspects from the rest of the cluster. One that the script asks for by name stays with the rest. */
async function isolate(step: MigrationStep, before: KubeObject[], suspects: KubeObject[], search: Search) {
  const suspected = new Set(suspects);
  const others = before.filter((object) => !suspected.has(object));
  const baseline = await replay(step, others, search);
  const missed = new Set(baseline.error === undefined ? [] : baseline.missed);
  const unnamed = suspects.filter(({ metadata: { namespace, name } }) => !missed.has(`${namespace}/${name}`));
  if (unnamed.length < suspects.length) return isolate(step, before, unnamed, search);

  const known = new WeakMap<KubeObject[], string | undefined>();
  async function errorOf(part: KubeObject[]): Promise<string | undefined> {
    if (!known.has(part)) known.set(part, (await replay(step, [...others, ...part], search)).error);
    return known.get(part) === baseline.error ? undefined : known.get(part);
  }
  return { suspects, others, abortsAnyway: baseline.error !== undefined, errorOf };
}

/** Single objects from all over the list. The golden ratio falls in step with no pattern in a fleet's names. */
function sampleOf(objects: KubeObject[]): KubeObject[][] {
  const places = Array.from({ length: SAMPLE }, (_, i) => Math.floor(((i * 0.618034) % 1) * objects.length));
  return [...new Set(places)].map((place) => objects.slice(place, place + 1));
}
