import { DocumentError } from '../../encoding/document-error.ts';
import { yamlDocuments } from '../../encoding/yaml-read.ts';
import { HelmError } from '../../helm/engine/errors.ts';
import { entries, isObject, type Json, type KubeObject } from '../../values/json.ts';
import { textAt, valueAt } from '../../values/paths.ts';
import { TextMemo } from '../../values/text-memo.ts';

const DOCUMENTS = new TextMemo<Json>();

/**
 * The objects of a template's output, as kustomize reads them. It is stricter than helm, and reads YAML 1.2. `ids` collects
 * the objects of one pass, in which none may come twice.
 */
export function kustomizeObjects(text: string, source: string, ids: Set<string>): KubeObject[] {
  const refuse = (why: string) => refusePostRender(`${source}: ${why}`);
  const objects = documentsIn(text, refuse).flatMap(withoutLists) as KubeObject[];
  for (const object of objects) {
    const [kind, name] = [textAt(object, 'kind'), valueAt(object, 'metadata.name') ?? ''];
    if (kind === '') refuse('missing kind in object');
    if (name === '') refuse(`missing metadata.name in object of kind ${kind}`);
    const id = JSON.stringify([object.apiVersion, kind, textAt(object, 'metadata.namespace') || 'default', name]);
    if (ids.has(id)) refuse(`may not add resource with an already registered id: ${kind} ${object.metadata.name}`);
    ids.add(id);
  }
  return objects;
}

export function refusePostRender(why: string): never {
  throw new HelmError(`error while running post render on files: ${why}`);
}

function documentsIn(text: string, refuse: (why: string) => never): Json[] {
  const onRepeatedKey = ({ key }: { key: string }) => refuse(`mapping key "${key}" already defined`);
  try {
    // With offsets, a map's own keys win over those that it merges.
    const offsets = text.includes('<<') ? new Map() : undefined;
    return [...yamlDocuments(text, { isKustomize: true, refusesRest: true, offsets, onRepeatedKey }, DOCUMENTS)];
  } catch (error) {
    if (error instanceof DocumentError) refuse(error.message);
    throw error;
  }
}

function withoutLists(document: Json): Json[] {
  if (!isObject(document)) return document === null ? [] : [document];
  if (entries(document).length === 0) return [];
  const isList = textAt(document, 'kind').endsWith('List') && document.items !== undefined;
  return isList ? [document.items ?? null].flat().flatMap(withoutLists) : [document];
}
