import { equal, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { type Path, valueAt } from '../../../../fakes/values/paths.ts';
import { type Change, compareClusters, type FieldChange } from '../../../objects/compare.ts';
import { escapeRegExp, identity } from '../../../objects/reference.ts';
import { findObject } from '../../../state/edit.ts';

const SEPARATOR = /([\s,;"']+)/;
const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** What differs between two clean runs, such as times and random values, and so says nothing about a third. */
export class Mask {
  /** The fields that vary, by object. A text that varies only in some words has a pattern. */
  readonly #fields = new Map<string, { path: Path; pattern?: RegExp }[]>();
  /** The objects of the first run whose names vary. */
  readonly #renamed: KubeObject[] = [];
  readonly #alternatives: KubeObject[] = [];
  readonly #start: KubeObject[];

  constructor(start: KubeObject[], first: KubeObject[], second: KubeObject[]) {
    this.#start = start;
    for (const { change, object, fields } of compareClusters(first, second)) {
      if (change === 'deleted') this.#renamed.push(object);
      else if (change === 'created') this.#alternatives.push(object);
      else
        this.#fields.set(
          identity(object),
          fields.map(({ path, before, after }) => ({ path, pattern: patternOf(before, after) })),
        );
    }
  }

  /** A masked field may have another value, but must have been set. `model` is whose mask applies, for a clone. */
  unmasked(changes: Change[], model?: KubeObject): Change[] {
    const made = changes.filter(({ change }) => change === 'created').map(({ object }) => object);
    return changes.flatMap((each) => {
      const { change, object } = each;
      if (change === 'created') return this.#renamed.some((other) => this.#isNamedLike(object, other)) ? [] : [each];
      if (change === 'deleted') {
        return this.isRenamed(object) && made.some((other) => this.#isNamedLike(other, object)) ? [] : [each];
      }
      const fields = each.fields.filter((field) => !this.#hides(model ?? object, field));
      return fields.length > 0 ? [{ ...each, fields }] : [];
    });
  }

  isRenamed(object: KubeObject): boolean {
    return this.#renamed.some((other) => identity(other) === identity(object));
  }

  /** The varying fields that are at, above or under a path. */
  along(object: KubeObject, path: Path): { path: Path; pattern?: RegExp }[] {
    return (this.#fields.get(identity(object)) ?? []).filter(
      (varying) => startsWith(path, varying.path) || startsWith(varying.path, path),
    );
  }

  #hides(object: KubeObject, { path, before, after }: FieldChange): boolean {
    // A uid is the server's choice, also where it is copied into an owner reference.
    if (typeof before === 'string' && typeof after === 'string' && before.replace(UID, '') === after.replace(UID, '')) {
      return before.length === after.length;
    }
    return this.along(object, path).some(({ path: varying, pattern }) => {
      if (varying.length !== path.length) return varying.length < path.length;
      const isSet = after !== undefined && !equal(after, valueAt(findObject(this.#start, object), path));
      return isSet && (!pattern || (typeof after === 'string' && pattern.test(after)));
    });
  }

  /** Of the same kind, and with the start that the varying names have in common. */
  #isNamedLike({ kind, metadata }: KubeObject, renamed: KubeObject): boolean {
    const { name, namespace } = renamed.metadata;
    const shared = (other: string) => [...name].findIndex((character, i) => character !== other[i]);
    const length = Math.max(
      0,
      ...this.#alternatives.map((other) => (other.kind === kind ? shared(other.metadata.name) : 0)),
    );
    const stem = name
      .slice(0, length)
      .replace(/[^-.]*$/, '')
      .replace(/\d[\d.-]*$/, '');
    return kind === renamed.kind && metadata.namespace === namespace && metadata.name.startsWith(stem);
  }
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, i) => key === path[i]);
}

/** A report with a time in it still has to hold all its other words. */
function patternOf(first: Json | undefined, second: Json | undefined): RegExp | undefined {
  if (typeof first !== 'string' || typeof second !== 'string' || first.length > 20_000) return undefined;
  const [words, others] = [first.split(SEPARATOR), second.split(SEPARATOR)];
  const sharesWords = words.some((word, i) => i % 2 === 0 && word !== '' && word === others[i]);
  if (words.length !== others.length || !sharesWords) return undefined;
  const part = (word: string, i: number) =>
    i % 2 === 1 ? `[\\s,;"']+` : word === others[i] ? escapeRegExp(word) : `[^\\s,;"']*`;
  return new RegExp(`^${words.map(part).join('')}$`);
}
