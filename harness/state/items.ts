import { stringifyJson } from '../../fakes/encoding/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { at, entries, isObject, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, objectsAt, textAt } from '../../fakes/values/paths.ts';
import { KUBECTL_ERROR } from '../system/read-file.ts';
import { validate } from '../system/validate.ts';
import { warn } from '../system/warn.ts';
import { expandShortForm, SHORT_FORMS } from './short-forms.ts';
import { HEADER_KEY, headerOf, type SnapshotHeader } from './snapshot.ts';

const HELM_RELEASE_API = 'helm.toolkit.fluxcd.io/v2';
const LIST_KEYS = ['apiVersion', 'kind', 'metadata', 'items', HEADER_KEY];
/** Fields of Kubernetes' own kinds that no HelmRelease has. */
const OF_OTHER_KINDS =
  /^(data|stringData|rules|subjects|provisioner|spec\.(containers|template|jobTemplate|ports|accessModes|rules|names|finalizers))$/;
/** What the API server can answer in place of whole objects. */
const NO_OBJECTS = /^(Status|Table|PartialObjectMetadata(List)?)$/;
const TAKE_AGAIN = 'take it again with `kubectl get -A -o json`';

/** An object, or the version that a `stamp` entry gives to the stamp. */
type StateItem = KubeObject | { metadata?: undefined; version: string; where: string };

export interface StateDocument {
  header?: SnapshotHeader;
  items: StateItem[];
}

export function stateDocument(document: Json, where: string, file = where): StateDocument {
  return { header: headerOf(document, file), items: stateItems(document, where) };
}

/** What one document holds: itself, what its short form stands for, or the items of a list. */
function stateItems(document: Json, where: string, list: JsonObject = {}): StateItem[] {
  if (isObject(document)) refuseFailedDump(document, where);
  const items = Array.isArray(document) ? document : isList(document) ? (at(document, 'items') ?? []) : undefined;
  if (Array.isArray(items)) {
    if (isObject(document)) checkList(document, where);
    return items.flatMap((item, i) => stateItems(item, `${where}, item ${i + 1}`, isObject(document) ? document : {}));
  }
  if (!isObject(document)) {
    const text = stringifyJson(document).slice(0, 60);
    const advice = /^"(NAME|No resources|\S+\/\S)/.test(text) ? `; ${TAKE_AGAIN}` : '';
    throw new InputError(`${where}: expected a Kubernetes object, got ${text}${advice}`);
  }
  const [, form] = Object.entries(SHORT_FORMS).find(([key]) => key in document && !('metadata' in document)) ?? [];
  if (form) {
    const entry = validate(form, document, () => where);
    return 'stamp' in entry ? [{ version: entry.stamp, where }] : stateItems(expandShortForm(entry), where);
  }
  return [checkedObject(document, where, list)];
}

/** An object with its kind and apiVersion filled in. `list` is the list that it is an item of. */
function checkedObject(document: JsonObject, where: string, list: JsonObject): KubeObject {
  // The API server's own lists give the type once, as in `ConfigMapList`.
  const listed = typeof list.kind === 'string' ? /^(.+)List$/.exec(list.kind)?.[1] : undefined;
  const kind = document.kind ?? listed ?? 'HelmRelease';
  if (kind === 'Kustomization' && textAt(document, 'apiVersion').startsWith('kustomize.config.'))
    throw new InputError(`${where}: this is the input of kustomize; give the output of \`kubectl kustomize\``);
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
    if (value.includes('${'))
      warn(`${where}: ${field} is ${value}; \`flux build kustomization\` fills such variables in`);
  }
  // A misspelt kind would imply a type of its own, where no script would look.
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind as string))
    throw new InputError(`${where}: a kind is written like HelmRelease, not ${stringifyJson(kind)}`);
  for (const field of ['labels', 'annotations'])
    requireTextMap(at(document, 'metadata', field), `${where}: metadata.${field}`);
  if (!document.kind && !listed) checkKindless(document, where);
  if (at(document, 'sops', 'mac'))
    throw new InputError(`${where}: its values are encrypted; give the output of \`sops --decrypt\`, or leave it out`);
  return { ...document, apiVersion, kind } as KubeObject;
}

/** Refuses the output of a kubectl that failed. With 2>&1, its error follows an empty List and reads as one more key. */
function refuseFailedDump(document: JsonObject, where: string): void {
  const lines = entries(document).map(([key, value]) => `${key}: ${typeof value === 'string' ? value : '…'}`);
  const failure = document.kind && !isList(document) ? undefined : lines.find((line) => KUBECTL_ERROR.test(line));
  if (failure) throw new InputError(`${where}: kubectl failed as it wrote this file, so take it again: ${failure}`);
  if (NO_OBJECTS.test(textAt(document, 'kind')) && /^(meta\.k8s\.io\/)?v1/.test(textAt(document, 'apiVersion')))
    throw new InputError(
      `${where}: the server answered with a ${textAt(document, 'kind')}, not with objects; ${TAKE_AGAIN}`,
    );
}

function checkList(list: JsonObject, where: string): void {
  // kubectl prints the keys in alphabetical order, so `kind` follows the items.
  const isDump =
    list.apiVersion === 'v1' && objectsAt(list, 'items').some((item) => at(item, 'metadata', 'creationTimestamp'));
  if (isDump && list.kind === undefined)
    throw new InputError(`${where}: the dump is cut off, since no "kind: List" follows its items; ${TAKE_AGAIN}`);
  const others = Object.keys(list).filter((key) => !LIST_KEYS.includes(key));
  if (others.length > 0) warn(`${where}: only the items of a list are read, and not its ${others.join(', ')}`);
}

/** An object with no kind is a HelmRelease, unless it shows that it is none. */
function checkKindless(document: JsonObject, where: string): void {
  const fields = [...Object.keys(document), ...Object.keys(objectAt(document, 'spec')).map((key) => `spec.${key}`)];
  const apiVersion = textAt(document, 'apiVersion');
  const sign = /^(helm\.|$)/.test(apiVersion)
    ? fields.find((field) => OF_OTHER_KINDS.test(field))
    : `apiVersion ${apiVersion}`;
  if (sign)
    throw new InputError(`${where}: kind is missing, and with ${sign} it is no HelmRelease; add apiVersion and kind`);
}

function isList(document: Json): boolean {
  const items = at(document, 'items');
  const isObjectItself = at(document, 'metadata', 'name') !== undefined && at(document, 'kind') !== 'List';
  return (Array.isArray(items) || items === null) && !isObjectItself;
}

/** No server holds a label of another type, and a selector would silently miss it. */
function requireTextMap(map: Json | undefined, where: string): void {
  if (map === undefined || map === null) return;
  if (!isObject(map)) throw new InputError(`${where} must be a map`);
  const [key, value] = entries(map).find((entry) => typeof entry[1] !== 'string') ?? [];
  if (key !== undefined)
    throw new InputError(`${where}: ${key} must be text, not ${stringifyJson(value)}; put it in quotes`);
}
