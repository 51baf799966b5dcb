import { at, entries, isObject, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { DocumentError, parseDocuments } from '../../../../fakes/encoding/documents.ts';
import { objectName } from '../../../objects/reference.ts';
import { isRedacted } from '../blind-spots.ts';
import type { KnownTypes } from '../../../state/known-types.ts';

/** The values that Flux would give helm; or why Flux would give up; or why the snapshot cannot say. */
export type Values = { values: Json } | { error: string } | { unknown: string };

/** Reads releases' values in one state: `valuesFrom` in order, and then `values`, which a `targetPath` overrides. */
export function valuesReader(objects: KubeObject[], knownTypes: KnownTypes): (release: KubeObject) => Values {
  const byName = new Map(objects.map((object) => [objectName(object), object]));
  return (release) => {
    if (isRedacted(release)) return { unknown: 'its values are redacted' };
    const inline = at(release, 'spec', 'values') ?? {};
    const references = at(release, 'spec', 'valuesFrom');
    const [files, settings]: [Json[], Json[]] = [[], []];
    for (const reference of Array.isArray(references) ? references : []) {
      const [kind = '', name = '', key = 'values.yaml', target] = ['kind', 'name', 'valuesKey', 'targetPath'].map(
        (field) => [at(reference, field)].find((value) => typeof value === 'string'),
      );
      const { namespace } = release.metadata;
      const type = `${kind.toLowerCase()}s`;
      const source = byName.get(`${kind}/${namespace}/${name}`);
      if (!knownTypes.knows({ type, namespace, name }))
        return { unknown: `valuesFrom reads ${type}, which the snapshot lacks` };
      if (source && isRedacted(source)) return { unknown: 'valuesFrom reads redacted values' };
      const stored = at(source, 'data', key);
      if (source === undefined && at(reference, 'optional') === true) continue;
      if (typeof stored !== 'string') return { error: `valuesFrom finds no ${key} in ${kind} ${name}` };
      const text = kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored;
      const part = target ? setting(target, text) : file(text, `${kind} ${name}`);
      if (!('values' in part)) return part;
      (target ? settings : files).push(part.values);
    }
    return { values: isObject(inline) ? [...files, inline, ...settings].reduce(merge) : inline };
  };
}

function file(text: string, where: string): Values {
  try {
    const values = parseDocuments(text)[0] ?? {};
    return isObject(values) ? { values } : { error: `valuesFrom finds no map in ${where}` };
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    return { error: `valuesFrom finds no YAML in ${where}` };
  }
}

/** As `helm --set` reads it, of which only plain paths and single values are modelled. */
function setting(target: string, text: string): Values {
  if (target.includes('[') || /^\{|[,\\]/.test(text))
    return { unknown: 'valuesFrom has a targetPath with a list or an escape' };
  const [, , quoted] = /^(["'])(.*)\1$/s.exec(text) ?? [];
  const value = quoted ?? (/^(true|false|null|0|-?[1-9]\d{0,14})$/.test(text) ? (JSON.parse(text) as Json) : text);
  const keys = target.split(/(?<!\\)\./).map((key) => key.replaceAll('\\.', '.'));
  return { values: keys.reduceRight<Json>((inner, key) => ({ [key]: inner }), value) };
}

/** Unlike a merge patch, this keeps a null, which tells helm to drop the chart's default. */
function merge(base: Json | undefined, over: Json): Json {
  if (!isObject(base) || !isObject(over)) return over;
  return { ...base, ...Object.fromEntries(entries(over).map(([key, value]) => [key, merge(at(base, key), value)])) };
}
