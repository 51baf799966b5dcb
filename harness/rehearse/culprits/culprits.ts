import path from 'node:path';
import type { KubeObject } from '../../../fakes/cluster/value.ts';
import { identity, objectName } from '../../attempt/reference.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { findStamp, parseStamp } from '../../attempt/stamp.ts';
import { shownPath } from '../../case/read-file.ts';
import { saveCase } from '../../case/save-case.ts';
import type { Observation } from '../document.ts';
import { counted, groupBy } from '../grouping.ts';
import { isRelease } from '../releases.ts';
import { fileName } from '../source.ts';
import type { Step } from '../step.ts';
import type { Upgrade } from '../upgrade.ts';
import { bisect } from './bisect.ts';
import { replay, type Search } from './replay.ts';
import { shrink } from './shrink.ts';

/** Shrinking takes many runs, and a message that quotes a value differs for every release. */
const MOST_CASES = 5;

interface Culprit {
  objects: KubeObject[];
  error: string;
}

/** Finds the objects that make a migration abort, among those that it listed, and writes a case for each error. */
export async function findCulprits(abort: NonNullable<Upgrade['abort']>, search: Search): Promise<Observation[]> {
  const { step, before, listed } = abort;
  const { stamp } = search.plan;
  const kept = [(stamp && findStamp(before, parseStamp(stamp))) || []].flat();
  const seen = new Set(listed.map(identity));
  // Objects cannot be there without their namespaces and CRDs, so a state implies those.
  const candidates = before.filter(
    (object) => seen.has(identity(object)) && !kept.includes(object) && object.kind !== 'CustomResourceDefinition',
  );
  const kinds = groupBy(candidates, ({ kind }) => kind).sort(
    (a, b) => Number(isRelease(b[0])) - Number(isRelease(a[0])),
  );
  const note = (message: string): Observation => ({ type: 'note', message, migration: step.name, objects: [] });

  for (const kind of kinds) {
    const { suspects, others, errorOf } = await isolate(step, before, kind, search);
    if (suspects.length === 0 || (await errorOf(suspects)) === undefined) continue;
    const found = await bisect(suspects, async (part) => (await errorOf(part)) !== undefined, search.plan.jobs);
    const culprits: Culprit[] = [];
    for (const objects of found.culprits)
      culprits.push({ objects, error: (await errorOf(objects)) ?? 'not repeatable' });
    culprits.sort((a, b) => (describe(a) < describe(b) ? -1 : 1));

    const observations: Observation[] = [];
    for (const [i, alike] of groupBy(culprits, errorKind).entries()) {
      const repro =
        i < MOST_CASES ? await writeCase(step, alike[0], { kept, others, number: i + 1 }, search) : undefined;
      for (const culprit of alike) {
        const objects = culprit.objects.map(objectName);
        observations.push({ type: 'culprit', message: describe(culprit), migration: step.name, objects, repro });
      }
    }
    const rest = suspects.length - found.culprits.flat().length;
    const outlook = found.restPasses ? 'does not abort' : 'still aborts';
    return rest > 0
      ? [...observations, note(`on the other ${counted(rest, kind[0].kind)}, ${step.title} ${outlook}`)]
      : observations;
  }
  return kinds.length > 0 ? [note(`${step.title} aborts in the same way without the objects that it lists`)] : [];
}

/** Parts the suspects from the rest of the cluster. One that the script asks for by name stays with the rest. */
async function isolate(step: Step, before: KubeObject[], suspects: KubeObject[], search: Search) {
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
  return { suspects, others, errorOf };
}

function describe({ objects, error }: Culprit): string {
  const names = objects.length > 4 ? counted(objects.length, 'object') : objects.map(objectName).join(' and ');
  return `${names}${objects.length > 1 ? ' together' : ''}: ${error}`;
}

/** The same error for another release differs only in that release's name. */
function errorKind({ objects, error }: Culprit): string {
  const names = objects.flatMap(({ metadata: { name, namespace = name } }) => [name, namespace]);
  return error.replace(/[a-z0-9.-]+/g, (word) => (names.includes(word) ? '' : word));
}

async function writeCase(
  step: Step,
  { objects, error }: Culprit,
  { kept, others, number }: { kept: KubeObject[]; others: KubeObject[]; number: number },
  search: Search,
): Promise<string> {
  const { plan, censor, cluster } = search;
  const stillFails = async (state: KubeObject[]) => (await replay(step, state, search)).error === error;
  const smallest = await shrink([...others.filter((object) => !kept.includes(object)), ...objects], kept, stillFails);
  const state = censor ? smallest.map((object) => censor.object(object)) : smallest;
  const isIntact = censor === undefined || (await replay(step, state, search)).error !== undefined;

  const hide = (text: string) => censor?.text(text) ?? text;
  const env = Object.fromEntries(Object.entries(step.spec.env ?? {}).map(([name, value]) => [name, hide(value)]));
  const spec: AttemptSpec = { ...step.spec, env };
  const file = path.join(plan.out, `${fileName(`${cluster}-${step.name}-${number}`)}.case.yaml`);
  const name = hide(`${step.title} gets past ${objects.slice(0, 4).map(objectName).join(' and ')}`);
  const expect = { exit: 0, ...(plan.stamp && { stamp: String(step.to) }) };
  const caveat = isIntact ? '' : '\nIt needs a Secret value that was left out: rehearse with --show-secrets.';
  saveCase(
    file,
    spec,
    { name, stamp: plan.stamp, expect, state },
    hide(`Fails until this is mended: ${error}`) + caveat,
  );
  return shownPath(file);
}
