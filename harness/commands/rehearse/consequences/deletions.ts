import { causeSteps } from '../../../../fakes/controllers/controller.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import { equal, isObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { byIdentity, identity, objectName } from '../../../objects/reference.ts';
import type { Journal } from '../migrations/journal.ts';
import type { Field, ObjectChange, Observation } from '../result/document.ts';
import { changeName } from './changes.ts';

/** Deleting one of these takes more with it than a snapshot may show. */
const CONTENTS = new Map([
  ['Namespace', ', with everything in it'],
  ['CustomResourceDefinition', ', with every object of its type'],
]);

/** Each object that was deleted, even if a finalizer holds it or it was created again. */
export function describeDeletions(
  before: KubeObject[],
  after: KubeObject[],
  changes: ObjectChange[],
  { writers, deleted, causes, history }: Journal,
): Observation[] {
  const remaining = byIdentity(after);
  const gone = new Set(changes.filter(({ change }) => change === 'deleted').map(changeName));
  const isDeleted = (object: KubeObject) =>
    deleted.has(identity(object)) || (gone.has(objectName(object)) && !remaining.has(identity(object)));
  return before.filter(isDeleted).map((object) => {
    const [id, name] = [identity(object), objectName(object)];
    return {
      type: 'delete',
      message: name + (CONTENTS.get(object.kind) ?? '') + fateOf(remaining.get(id)),
      migration: history.deleterOf(object) ?? [...(writers.get(id) ?? [])].at(-1),
      objects: [name],
      cause: causes.has(id) ? causeSteps(causes.get(id)) : undefined,
    };
  });
}

/** The fields, labels and list items that are gone from the objects that stay. */
export function describeRemovals(changes: ObjectChange[]): Observation[] {
  const rows = changes.flatMap((object) =>
    object.fields.flatMap((field) => removedPart(field) ?? []).map((message) => ({ message, object })),
  );
  return groupBy(rows, ({ message, object }) => `${object.kind} ${message}`).map((alike) => ({
    type: 'removed',
    message: alike[0].message,
    objects: alike.map(({ object }) => changeName(object)),
  }));
}

/** A field is also removed when a scalar takes the place of its map or list, and an item when its list shrinks. */
function removedPart({ path, before, after }: Field): string | undefined {
  if (before === undefined) return undefined;
  if (after === undefined || after === null) return path;
  if (Array.isArray(before) && Array.isArray(after))
    return before.some((item) => !after.some((kept) => equal(item, kept))) ? `items of ${path}` : undefined;
  return (isObject(before) || Array.isArray(before)) && Object.keys(before).length > 0
    ? `what ${path} held`
    : undefined;
}

function fateOf(survivor: KubeObject | undefined): string {
  if (survivor === undefined) return '';
  const { deletionTimestamp, finalizers } = survivor.metadata;
  return deletionTimestamp
    ? `, once its finalizers let it go (${finalizers?.join(', ') ?? 'none'})`
    : ', then created again';
}
