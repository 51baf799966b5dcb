import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../fakes/values/errors.ts';
import { at, entries, isObject, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { parseDocuments } from '../../fakes/encoding/documents.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { identity } from '../objects/reference.ts';
import { parseFile, shownPath } from '../system/read-file.ts';

const HELM_RELEASE_API = 'helm.toolkit.fluxcd.io/v2';

/** The objects of a state file, or of every state file in a folder. */
export function readState(file: string): KubeObject[] {
  return stateFiles(file).flatMap((name) => {
    const documents = parseFile(name, parseDocuments);
    // A failed `kubectl get > file` leaves one, and a migration of nothing always succeeds.
    if (documents.length === 0)
      throw new InputError(`${shownPath(name)}: the file is empty; an empty state is {"items": []}`);
    return documents.flatMap((document, i) => stateObjects(document, `${shownPath(name)}: document ${i + 1}`));
  });
}

export function stateFiles(file: string): string[] {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) return [file];
  const names = fs
    .readdirSync(file, { recursive: true, encoding: 'utf8' })
    .filter((name) => /(^|\/)[^./][^/]*\.(json|ya?ml)$/i.test(name));
  if (names.length === 0) throw new InputError(`${shownPath(file)}: the folder has no .json, .yaml or .yml file`);
  return names.sort().map((name) => path.join(file, name));
}

/** The objects of one document: itself, or the items of a list. */
export function stateObjects(document: Json, where: string, list: JsonObject = {}): KubeObject[] {
  const items = Array.isArray(document) ? document : isList(document) ? (at(document, 'items') ?? []) : undefined;
  if (Array.isArray(items)) {
    return items.flatMap((item, i) =>
      stateObjects(item, `${where}, item ${i + 1}`, isObject(document) ? document : {}),
    );
  }
  if (!isObject(document))
    throw new InputError(`${where}: expected a Kubernetes object, got ${stringifyJson(document).slice(0, 60)}`);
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

/** Of several copies of an object, the last counts, so that a case can override its fixture. */
export function mergeState(objects: KubeObject[]): KubeObject[] {
  return [...new Map(objects.map((object) => [identity(object), object])).values()];
}

/** A List that `--state` reads back. */
export function stateText(items: KubeObject[]): string {
  return `${stringifyJson({ apiVersion: 'v1', kind: 'List', items }, 2)}\n`;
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
