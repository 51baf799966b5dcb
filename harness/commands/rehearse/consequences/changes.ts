import type { KubeObject } from '../../../../fakes/values/json.ts';
import { causeSteps } from '../../../../fakes/controllers/controller.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { dottedPath, valueAt } from '../../../../fakes/values/paths.ts';
import { type Change, comparable, compareClusters, compareValues } from '../../../objects/compare.ts';
import { byIdentity, identity, objectName } from '../../../objects/reference.ts';
import { isHelmRelease } from '../../../../fakes/controllers/flux/helm-release.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { Field, Group, ObjectChange } from '../result/document.ts';
import { type History, UPGRADE } from '../migrations/history.ts';
import type { Journal } from '../migrations/journal.ts';

/** A state may only imply these. They then come and go with their objects, and that is no change. */
const IMPLIED_KINDS = ['Namespace', 'CustomResourceDefinition'];
/** An object that is made anew gets these from its controllers again. */
const FROM_CONTROLLERS = /^(status\b|metadata\.finalizers|spec\.volumeName)/;
const IDENTITY = /^(apiVersion|kind|metadata\.name|metadata\.namespace)$/;
/** Flux puts these on all that it applies. */
const ORIGIN_LABEL = /^metadata\.labels\['helm\.toolkit\.fluxcd\.io\/name(space)?'\]$/;

/** What the migrations and the upgrade did to each object. `whole` is `after` with the controllers' bookkeeping. */
export function findChanges(
  before: KubeObject[],
  after: KubeObject[],
  whole: KubeObject[],
  { writers, deleted, causes, history }: Journal,
): ObjectChange[] {
  const found = compareClusters(before, after).filter(
    ({ object }) => !IMPLIED_KINDS.includes(object.kind) || writers.has(identity(object)),
  );
  const releases = new Set([...before, ...after].filter(isHelmRelease).map(objectName));
  const live = byIdentity(whole);
  return found.flatMap((change): ObjectChange[] => {
    const { kind, metadata } = change.object;
    const id = identity(change.object);
    const migrations = [...(writers.get(id) ?? [])];
    const isTerminating = change.fields.some(({ path }) => dottedPath(path) === 'metadata.deletionTimestamp');
    const what = isTerminating ? 'deleted' : change.change;
    const fields = fieldsOf(withRestoredFields(change, live.get(id)), history).filter(
      ({ path }) => !(deleted.has(id) && FROM_CONTROLLERS.test(path)),
    );
    if (what === 'changed' && fields.length === 0) return [];
    const release = releaseBehind(causeSteps(causes.get(id)), releases);
    return [{ change: what, kind, namespace: metadata.namespace, name: metadata.name, migrations, release, fields }];
  });
}

/** Identical changes, the most frequent first. An object that is created or deleted counts once, not for each field. */
export function groupChanges(changes: ObjectChange[]): Group[] {
  const rows = changes.flatMap((object) => {
    const author = object.change === 'created' ? object.migrations.slice(0, 1) : object.migrations.slice(-1);
    const fields: Partial<Field>[] = object.change === 'changed' ? object.fields : [{ migrations: author }];
    return fields.map(({ migrations = [], ...field }) => ({
      head: { change: object.change, kind: object.kind, ...field },
      name: changeName(object),
      migrations,
    }));
  });
  return groupBy(rows, ({ head }) => stringifyJson(head))
    .map((alike) => ({
      ...alike[0].head,
      migrations: [...new Set(alike.flatMap(({ migrations }) => migrations))],
      count: alike.length,
      objects: alike.map(({ name }) => name),
    }))
    .sort((a, b) => b.count - a.count);
}

export function changeName({ kind, namespace, name }: ObjectChange): string {
  return objectName({ apiVersion: '', kind, metadata: { namespace, name } });
}

/** The first of some HelmReleases that a chain of causes names. Flux's steps name theirs as `NAMESPACE/NAME`. */
export function releaseBehind(cause: string[], releases: Set<string>): string | undefined {
  const words = cause.filter((step) => !/ by (kubectl|helm) /.test(step)).flatMap((step) => step.split(/[\s:,]+/));
  return words.map((word) => `HelmRelease/${word}`).find((name) => releases.has(name));
}

/** A field is not removed if a controller has written it again, as the binder does with a volume's `claimRef`. */
function withRestoredFields(change: Change, live: KubeObject | undefined): Change {
  const fields = change.fields.flatMap((field) =>
    field.after === undefined ? compareValues(field.before, valueAt(live, field.path), field.path) : [field],
  );
  return { ...change, fields };
}

function fieldsOf({ change, object, fields }: Change, history: History): Field[] {
  const isNoise = ({ path, migrations }: Field) =>
    /^metadata\.deletion/.test(path) ||
    (change === 'created' && IDENTITY.test(path)) ||
    (ORIGIN_LABEL.test(path) && migrations?.at(-1) === UPGRADE);
  return (change === 'created' ? compareValues(undefined, comparable(object)) : fields)
    .map(({ path, before, after }) => ({
      path: dottedPath(path),
      before,
      after,
      migrations: history.authorsOf(object, path),
    }))
    .filter((field) => !isNoise(field));
}
