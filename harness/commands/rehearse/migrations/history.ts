import { equal, type KubeObject } from '../../../../fakes/values/json.ts';
import { type Path, valueAt } from '../../../../fakes/values/paths.ts';
import { byIdentity, identity } from '../../../objects/reference.ts';

/** Stands for Flux's upgrade among the names of migrations. */
export const UPGRADE = 'upgrade';

interface Edit {
  migration: string;
  before?: KubeObject;
  after?: KubeObject;
}

/** Each object as it was before and after each migration that changed it. */
export class History {
  /** By `identity`. */
  readonly #edits = new Map<string, Edit[]>();

  add(migration: string, before: KubeObject[], after: KubeObject[]): void {
    const [old, now] = [byIdentity(before), byIdentity(after)];
    for (const id of new Set([...old.keys(), ...now.keys()])) {
      const edit = { migration, before: old.get(id), after: now.get(id) };
      if (!equal(edit.before, edit.after)) this.#edits.set(id, [...(this.#edits.get(id) ?? []), edit]);
    }
  }

  /** The migrations that changed one field, in order. */
  authorsOf(object: KubeObject, path: Path): string[] {
    const edits = this.#editsOf(object).filter((each) => !equal(valueAt(each.before, path), valueAt(each.after, path)));
    return [...new Set(edits.map(({ migration }) => migration))];
  }

  /** The first migration after which the object was gone, terminating or replaced. */
  deleterOf(object: KubeObject): string | undefined {
    return this.#editsOf(object).find(
      ({ before, after }) =>
        before && (after?.metadata.uid !== before.metadata.uid || after?.metadata.deletionTimestamp),
    )?.migration;
  }

  #editsOf(object: KubeObject): Edit[] {
    return this.#edits.get(identity(object)) ?? [];
  }
}
