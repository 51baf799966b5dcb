import { DocumentError } from '../../fakes/encoding/document-error.ts';
import { parseDocuments } from '../../fakes/encoding/documents.ts';
import { type LocatedDocument, parseYamlWithLines } from '../../fakes/encoding/yaml-read.ts';
import { caught, InputError } from '../../fakes/values/errors.ts';
import { at, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { listAt, type Path, textAt } from '../../fakes/values/paths.ts';
import { identity } from '../objects/reference.ts';
import { namingFile } from '../system/read-file.ts';

export const KUSTOMIZATION_API = 'kustomize.toolkit.fluxcd.io/v1';

export interface Manifest {
  object: KubeObject;
  /** `FILE:LINE` of the object, or of one of its fields. */
  placeOf(field?: Path): string;
}

/** The objects of a file, with the items of its lists. They are not checked. A syntax error is added to `errors`. */
export function manifestsIn(file: string, text: string, errors: string[] = []): Manifest[] {
  const documents = caught(InputError, () => namingFile(file, () => locatedDocuments(text), text));
  if (documents instanceof InputError) errors.push(documents.message);
  return (documents instanceof InputError ? [] : documents).flatMap((document) => {
    const unpack = (value: Json, path: Path): Manifest[] =>
      textAt(value, 'kind').endsWith('List') && at(value, 'items') !== undefined
        ? listAt(value, 'items').flatMap((item, i) => unpack(item, [...path, 'items', i]))
        : [{ object: value as KubeObject, placeOf: (field = []) => `${file}:${document.lineOf([...path, ...field])}` }];
    return unpack(document.value, []);
  });
}

function locatedDocuments(text: string): LocatedDocument[] {
  const located = caught(DocumentError, () => parseYamlWithLines(text));
  if (!(located instanceof DocumentError)) return located;
  // Several JSON documents in a row are no YAML.
  if (!/^\s*\{/.test(text)) throw located;
  return parseDocuments(text).map((value) => ({ value, lineOf: () => 1 }));
}

/** What is wrong with objects that are applied together. */
export function faultsOf(manifests: Manifest[]): string[] {
  const seen = new Map<string, Manifest>();
  return manifests.flatMap((manifest) => {
    const { object } = manifest;
    const missing = ['apiVersion', 'kind', 'metadata.name'].filter((field) => !textAt(object, field));
    if (missing.length > 0) return `${manifest.placeOf()}: this object has no ${missing.join(' and no ')}`;
    const first = seen.get(identity(object));
    if (first) return `${manifest.placeOf()}: ${object.kind} ${object.metadata.name} is also at ${first.placeOf()}`;
    seen.set(identity(object), manifest);
    return [];
  });
}
