import { stringifyJson } from '../../fakes/encoding/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { at, entries, isObject, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { validate } from '../system/validate.ts';
import { expandShortForm, SHORT_FORMS } from './short-forms.ts';

const HELM_RELEASE_API = 'helm.toolkit.fluxcd.io/v2';

/** An object, or the version that a `stamp` entry gives to the stamp. */
export type StateItem = KubeObject | { metadata?: undefined; version: string; where: string };

/** What one document holds: itself, what its short form stands for, or the items of a list. */
export function stateItems(document: Json, where: string, list: JsonObject = {}): StateItem[] {
  const items = Array.isArray(document) ? document : isList(document) ? (at(document, 'items') ?? []) : undefined;
  if (Array.isArray(items)) {
    return items.flatMap((item, i) => stateItems(item, `${where}, item ${i + 1}`, isObject(document) ? document : {}));
  }
  if (!isObject(document))
    throw new InputError(`${where}: expected a Kubernetes object, got ${stringifyJson(document).slice(0, 60)}`);
  const [, form] = Object.entries(SHORT_FORMS).find(([key]) => key in document && !('metadata' in document)) ?? [];
  if (form) {
    const entry = validate(form, document, () => where);
    return 'stamp' in entry ? [{ version: entry.stamp, where }] : stateItems(expandShortForm(entry), where);
  }
  // The API server's own lists give the type once, as in `ConfigMapList`.
  const listed = typeof list.kind === 'string' ? /^(.+)List$/.exec(list.kind)?.[1] : undefined;
  const kind = document.kind ?? listed ?? 'HelmRelease';
  const apiVersion =
    document.apiVersion ??
    (listed ? list.apiVersion : undefined) ??
    (kind === 'HelmRelease' ? HELM_RELEASE_API : undefined);
  const texts = {
    kind,
    apiVersion,
    'metadata.name': at(document, 'metadata', 'name'),
    'metadata.namespace': at(document, 'metadata', 'namespace') ?? '-',
  };
  for (const [field, value] of Object.entries(texts)) {
    if (value === undefined || value === null || value === '') throw new InputError(`${where}: ${field} is missing`);
    if (typeof value !== 'string')
      throw new InputError(`${where}: ${field} must be text, not ${stringifyJson(value)}; put it in quotes`);
  }
  // A misspelt kind would imply a type of its own, where no script would look.
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind as string))
    throw new InputError(`${where}: a kind is written like HelmRelease, not ${stringifyJson(kind)}`);
  for (const field of ['labels', 'annotations'])
    requireTextMap(at(document, 'metadata', field), `${where}: metadata.${field}`);
  return [{ apiVersion, kind, ...document } as KubeObject];
}

function isList(document: Json): boolean {
  const items = at(document, 'items');
  return (Array.isArray(items) || items === null) && at(document, 'metadata', 'name') === undefined;
}

/** No server holds a label of another type, and a selector would silently miss it. */
function requireTextMap(map: Json | undefined, where: string): void {
  if (map === undefined || map === null) return;
  if (!isObject(map)) throw new InputError(`${where} must be a map`);
  const [key, value] = entries(map).find((entry) => typeof entry[1] !== 'string') ?? [];
  if (key !== undefined)
    throw new InputError(`${where}: ${key} must be text, not ${stringifyJson(value)}; put it in quotes`);
}
