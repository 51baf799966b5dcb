import { equal, isObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { causeSteps } from '../../../../fakes/controllers/controller.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { dottedPath } from '../../../../fakes/values/paths.ts';
import { type Change, comparable, compareClusters, compareValues } from '../../../objects/compare.ts';
import { identity, objectName } from '../../../objects/reference.ts';
import { isHelmRelease } from '../../../objects/releases.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { Field, Group, ObjectChange, Observation } from '../result/document.ts';
import { type History, UPGRADE } from '../migrations/history.ts';
import type { Journal } from '../migrations/journal.ts';

/** Deleting one of these takes more with it than a snapshot may show. */
const CONTAINERS = new Map([
  ['Namespace', ', with everything in it'],
  ['CustomResourceDefinition', ', with every object of its type'],
]);
/** An object that is made anew gets these from its controllers again. */
const FROM_CONTROLLERS = /^(status\b|metadata\.finalizers|spec\.volumeName)/;
const IDENTITY = /^(apiVersion|kind|metadata\.name|metadata\.namespace)$/;
/** Flux puts these on all that it applies. */
const ORIGIN_LABEL = /^metadata\.labels\['helm\.toolkit\.fluxcd\.io\/name(space)?'\]$/;

/** What the upgrade did to each object, and what it took away. */
export function findChanges(
  before: KubeObject[],
  after: KubeObject[],
  { writers, deleted, causes, history }: Journal,
): { changes: ObjectChange[]; losses: Observation[] } {
  // The namespaces and CRDs that a state only implies come and go with their objects.
  const found = compareClusters(before, after).filter(
    ({ object }) => !CONTAINERS.has(object.kind) || writers.has(identity(object)),
  );
  const releases = new Set([...before, ...after].filter(isHelmRelease).map(objectName));
  const changes = found.flatMap((change): ObjectChange[] => {
    const { kind, metadata } = change.object;
    const migrations = [...(writers.get(identity(change.object)) ?? [])];
    const isDoomed = change.fields.some(({ path }) => dottedPath(path) === 'metadata.deletionTimestamp');
    const what = isDoomed ? 'deleted' : change.change;
    const isRemade = deleted.has(identity(change.object));
    const fields = fieldsOf(change, history).filter(({ path }) => !(isRemade && FROM_CONTROLLERS.test(path)));
    if (what === 'changed' && fields.length === 0) return [];
    const release = releaseBehind(causeSteps(causes.get(identity(change.object))), releases);
    return [{ change: what, kind, namespace: metadata.namespace, name: metadata.name, migrations, release, fields }];
  });

  const remaining = new Map(after.map((object) => [identity(object), object]));
  const gone = new Set(found.filter(({ change }) => change === 'deleted').map(({ object }) => identity(object)));
  const deletions = before
    .filter((object) => deleted.has(identity(object)) || gone.has(identity(object)))
    .map((object): Observation => {
      const survivor = remaining.get(identity(object));
      const held = `, once its finalizers let it go (${survivor?.metadata.finalizers?.join(', ') ?? 'none'})`;
      const fate = survivor && (survivor.metadata.deletionTimestamp ? held : ', then created again');
      const name = objectName(object);
      const migration = history.deleterOf(object) ?? [...(writers.get(identity(object)) ?? [])].at(-1);
      return {
        type: 'delete',
        message: name + (CONTAINERS.get(object.kind) ?? '') + (fate ?? ''),
        migration,
        objects: [name],
        cause: causes.has(identity(object)) ? causeSteps(causes.get(identity(object))) : undefined,
      };
    });
  return { changes, losses: [...deletions, ...removals(changes)] };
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

function removals(changes: ObjectChange[]): Observation[] {
  const rows = changes.flatMap((object) =>
    object.fields.flatMap((field) => lossOf(field) ?? []).map((message) => ({ message, object })),
  );
  return groupBy(rows, ({ message, object }) => `${object.kind} ${message}`).map((alike) => ({
    type: 'removed',
    message: alike[0].message,
    objects: alike.map(({ object }) => changeName(object)),
  }));
}

/** A field is also lost when a scalar takes the place of its map or list, and an item when its list shrinks. */
function lossOf({ path, before, after }: Field): string | undefined {
  if (before === undefined) return undefined;
  if (after === undefined || after === null) return path;
  if (Array.isArray(before) && Array.isArray(after))
    return before.some((item) => !after.some((kept) => equal(item, kept))) ? `items of ${path}` : undefined;
  return (isObject(before) || Array.isArray(before)) && Object.keys(before).length > 0
    ? `what ${path} held`
    : undefined;
}
