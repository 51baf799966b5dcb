import { entries, isObject, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { type Change, compareClusters } from '../../../objects/compare.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { findObject } from '../../../state/edit.ts';

/** An object before a run, and after it unless it was deleted. */
export interface StartAndEnd {
  start: KubeObject;
  end: KubeObject | undefined;
}

/** How a copy's end differs from its model's, once name and namespace are substituted. */
export function compareCopies(
  { varying }: CleanRun,
  model: StartAndEnd,
  copy: StartAndEnd,
  original = model.start,
): Change[] {
  const place = ({ metadata: { name, namespace = '' } }: KubeObject) => [name, namespace];
  const [from, to] = [place(copy.start), place(model.start)];
  const substitute = (text: string) =>
    from.reduce((result, name, i) => result.replaceAll(name, () => to[i] ?? ''), text);
  const { name, namespace } = model.start.metadata;
  // Names are replaced on both sides, because the model may happen to contain the copy's name.
  const asModel = (end: KubeObject | undefined) => {
    const object = end && (mapTexts(end, substitute) as KubeObject);
    return object && end
      ? [{ ...object, kind: end.kind, apiVersion: end.apiVersion, metadata: { ...object.metadata, name, namespace } }]
      : [];
  };
  const changes = varying.ignoreIn(compareClusters(asModel(model.end), asModel(copy.end)), original);
  return changes.map((change) => ({ ...change, object: copy.end ?? copy.start }));
}

export function startAndEnd(start: KubeObject, after: KubeObject[]): StartAndEnd {
  return { start, end: findObject(after, start) };
}

export function mapTexts(value: Json, change: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (isObject(value))
    return Object.fromEntries(entries(value).map(([key, item]) => [change(key), mapTexts(item, change)]));
  return typeof value === 'string' ? change(value) : value;
}
