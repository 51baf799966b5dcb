import { entries, isObject, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { type Change, compareClusters } from '../../../objects/compare.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { findObject } from '../../../state/edit.ts';

/** An object before a run, and after it unless it was deleted. */
export interface Fate {
  start: KubeObject;
  end: KubeObject | undefined;
}

/** How a copy's end differs from its model's, once name and namespace are substituted. */
export function unlikeness({ mask }: CleanRun, model: Fate, copy: Fate, original = model.start): Change[] {
  const place = ({ metadata: { name, namespace = '' } }: KubeObject) => [name, namespace];
  const [from, to] = [place(copy.start), place(model.start)];
  const substitute = (text: string) =>
    from.reduce((result, name, i) => result.replaceAll(name, () => to[i] ?? ''), text);
  const { name, namespace } = model.start.metadata;
  // Both sides, since a model may hold the copy's name for reasons of its own.
  const asModel = (end: KubeObject | undefined) => {
    const object = end && (mapTexts(end, substitute) as KubeObject);
    return object && end
      ? [{ ...object, kind: end.kind, apiVersion: end.apiVersion, metadata: { ...object.metadata, name, namespace } }]
      : [];
  };
  const changes = mask.unmasked(compareClusters(asModel(model.end), asModel(copy.end)), original);
  return changes.map((change) => ({ ...change, object: copy.end ?? copy.start }));
}

export function fateOf(start: KubeObject, after: KubeObject[]): Fate {
  return { start, end: findObject(after, start) };
}

function mapTexts(value: Json, change: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (isObject(value))
    return Object.fromEntries(entries(value).map(([key, item]) => [change(key), mapTexts(item, change)]));
  return typeof value === 'string' ? change(value) : value;
}
