import type { KubeObject } from '../../../../fakes/values/json.ts';
import { copyOf } from '../../../state/edit.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';

/** Whether an object has another's name in its own, as the claim `data-db-0` has that of the release `db`. */
export function isNamedAfter({ metadata }: KubeObject, { metadata: { name, namespace } }: KubeObject): boolean {
  return metadata.namespace === namespace && `-${metadata.name}-`.includes(`-${name}-`);
}

/** The objects of other kinds that are named after an object. */
export function companionsOf(object: KubeObject, clean: CleanRun): KubeObject[] {
  return clean.state.filter(
    (other) => other.kind !== object.kind && isNamedAfter(other, object) && !clean.isStampObject(other),
  );
}

/** A copy of an object or of its companion, for a copy of that object under another name. */
export function renamed(member: KubeObject, object: KubeObject, name: string): KubeObject {
  return copyOf(member, { name: withName(member.metadata.name, object.metadata.name, name) });
}

/** Replaces a name where it stands between dashes or at an end: `data-db-0` becomes `data-db-2-0`. */
export function withName(text: string, old: string, name: string): string {
  return `-${text}-`.replace(`-${old}-`, `-${name}-`).slice(1, -1);
}
