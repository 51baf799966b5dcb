import { isCore } from '../../../fakes/controllers/controller.ts';
import { placeOf, wantedTarget } from '../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { dottedPath, listAt, objectAt, valueAt } from '../../../fakes/values/paths.ts';
import { firstLines, listed } from '../../../fakes/values/text.ts';
import { type Mount, mountsIn } from '../../objects/mounts.ts';
import { identity, objectName } from '../../objects/reference.ts';
import type { KnownTypes } from '../../state/known-types.ts';
import { cached } from '../../system/cached.ts';
import { patchCommand } from '../../timeline/commands.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import type { Rendering } from '../../upgrade/rendering.ts';
import { type Check, countingObjects, INCONCLUSIVE, NOTE, type Observation, outcomesOf } from '../check.ts';
import { type Draw, drawName, drawsOf, isReplaceable } from './values/draws.ts';
import { secretData } from './values/facts.ts';
import { type SecretRead, SecretReads } from './values/secret-reads.ts';

const DRAWS = new WeakMap<Rendering, Map<string, Draw>>();

/** One key that the upgrade has drawn anew, and a workload that has data from before and now reads it. */
interface DrawnKey extends Draw {
  key: string;
  isNew: boolean;
  keeper?: KubeObject;
}

export const regeneratedSecret: Check = {
  type: 'regenerated-secret',
  severity: 'error',
  title: 'Regenerated secrets',
  label: 'Regenerated',
  summary: 'The chart draws a new password, and a workload reads it whose data is older.',
  advice: 'Give the chart the old password.',
  reasons: [['A chart may draw a password only because the old one is redacted.', 'Use `snapshot --show-secrets`.']],
  needsCharts: true,
  clause: countingObjects('Secret is regenerated', 'Secrets are regenerated'),
  async prepare({ outcomes, whole, cures = [] }) {
    // The real cure gives such a chart the old passwords.
    const supplied = new Set(cures.flatMap(({ release, object }) => (object ? [] : placeOf(release))));
    const mounts = [...mountsIn(whole.before).values()].flat();
    const withData = new Set(mounts.map(({ workload }) => workload.metadata.namespace));
    const prepare = async (each: Rendering) =>
      DRAWS.set(each, await drawsOf(each, withData.has(wantedTarget(each.release).namespace)));
    await Promise.all(
      outcomes.flatMap(({ release, rendering }) => (!supplied.has(placeOf(release)) && rendering) || []).map(prepare),
    );
  },
  run(timeline, { knownTypes }) {
    const drawing = outcomesOf(timeline).filter(({ rendering }) => rendering && DRAWS.get(rendering)?.size);
    if (drawing.length === 0) return [];
    const [before, after] = [new SecretReads(timeline.whole.before), new SecretReads(timeline.whole.after)];
    const keepsOldSecret = keeperTest(timeline, before, after, knownTypes);
    const written = new Map<string, KubeObject[]>();
    for (const secret of timeline.after.filter((each) => isCore(each, 'Secret'))) {
      const cause = timeline.causeOf(secret);
      if (cause?.kind === 'apply') cached(written, placeOf(cause.release), () => []).push(secret);
    }
    return drawing.flatMap(({ release, rendering, attempt }) => {
      return (written.get(placeOf(release)) ?? []).flatMap((secret) => {
        const old = secretData(before.secret(secret.metadata.namespace, secret.metadata.name));
        const keys = Object.entries(secretData(secret)).flatMap(([key, text]): DrawnKey[] => {
          const [draw, isNew] = [DRAWS.get(rendering!)!.get(drawName(secret, key, release)), old[key] === undefined];
          if (draw === undefined || old[key] === text) return [];
          const keeper = isReplaceable(text)
            ? undefined
            : after.readersOf(secret, key).find((each) => keepsOldSecret(each, isNew) && !isRotated(key, each));
          return keeper || !isNew ? [{ ...draw, key, isNew, keeper }] : [];
        });
        return keys.length > 0
          ? { ...observationOf(secret, keys, rendering!), attempt, cause: timeline.causeOf(secret) }
          : [];
      });
    });
  },
};

/** A token that services share is drawn anew on purpose, if the chart has a checksum that restarts its readers. */
function isRotated(key: string, reader: KubeObject): boolean {
  const annotations = Object.keys(objectAt(reader, 'spec.template.metadata.annotations'));
  return /(secret|token)$/i.test(key) && annotations.some((name) => name.includes('checksum'));
}

/** Tests whether a workload has data from before. For a new key it must also have lost one that it read then. */
function keeperTest({ whole }: Timeline, before: SecretReads, after: SecretReads, knownTypes: KnownTypes) {
  const claimKey = ({ workload, claimName }: Mount) => `${workload.metadata.namespace}/${claimName}`;
  const formers = new Map([...mountsIn(whole.before).values()].flat().map((mount) => [claimKey(mount), mount]));
  const knowsClaims = knownTypes.knows({ type: 'persistentvolumeclaims' });
  return (workload: KubeObject, isNew: boolean) =>
    mountsIn(whole.after)
      .get(identity(workload))!
      .some((mount) => {
        const former = formers.get(claimKey(mount));
        const uid = former?.claim?.metadata.uid;
        if (!former || mount.isReadOnly || (uid ? uid !== mount.claim?.metadata.uid : knowsClaims)) return false;
        const reads = after.of(workload);
        const isStillRead = ({ name, text }: SecretRead) =>
          reads.some((each) => each.name === name || (text && each.text === text));
        return !isNew || !before.of(former.workload).every(isStillRead);
      });
}

function observationOf(secret: KubeObject, drawn: DrawnKey[], { release, hasStandIns }: Rendering): Observation {
  const harmful = drawn.filter(({ keeper }) => keeper);
  const keys = firstLines(
    (harmful[0] ? harmful : drawn).map(({ key }) => key),
    3,
  ).join(', ');
  const keeper = harmful[0]?.keeper;
  if (keeper === undefined)
    return { type: NOTE.type, message: `the chart draws ${keys} anew on each upgrade`, objects: [secret] };
  const objects = [secret];
  const harm = `a new random ${keys}, but the data of ${objectName(keeper)} knows the old one`;
  // A chart may draw only because a stand-in fails its test.
  if (hasStandIns)
    return {
      type: INCONCLUSIVE.type,
      hides: 'regenerated-secret',
      message: `it may get ${harm}`,
      objects,
      mend: 'take the snapshot with --show-secrets',
    };
  return { message: `${objectName(secret)} gets ${harm}`, objects, mend: mendFor(secret, harmful, release) };
}

/** The Secret can give its own chart the values that it has now. */
function mendFor(secret: KubeObject, keys: DrawnKey[], release: KubeObject): string {
  const paths = keys.flatMap(({ valuesKey }) => (valuesKey ? dottedPath(valuesKey) : []));
  if (paths.length < keys.length)
    return `give ${objectName(release)} the old value, or let its chart keep ${objectName(secret)} with lookup`;
  const isOverridden = ({ valuesKey }: DrawnKey) => valueAt(objectAt(release, 'spec.values'), valuesKey!) !== undefined;
  if (secret.metadata.namespace !== release.metadata.namespace || keys.some((each) => each.isNew || isOverridden(each)))
    return `set ${listed(paths)} of ${objectName(release)} to what the old Secret holds`;
  const added = keys.map(({ key }, i) => ({
    kind: 'Secret',
    name: secret.metadata.name,
    valuesKey: key,
    targetPath: paths[i]!,
  }));
  return patchCommand(release, { spec: { valuesFrom: [...listAt(release, 'spec.valuesFrom'), ...added] } });
}
