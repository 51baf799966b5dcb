import path from 'node:path';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import { digest } from '../../fakes/values/digest.ts';
import { at, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, type Path, textAt, withValue } from '../../fakes/values/paths.ts';
import { unknownValue } from '../../fakes/values/unknown.ts';
import { REDACTED_ANNOTATION } from '../attempt/secret-watch.ts';
import { mapScalars, REDACTED_NUMBER, STAND_IN } from '../state/secrets/stand-ins.ts';
import { manifestsIn } from './manifests.ts';

export const ENCRYPTED = 'ENC[AES256_GCM,';
/** What flux prints for a Secret's value that is a whole encrypted file. */
const MASK = '**SOPS**';
const OF_TYPE: Record<string, Json> = { int: REDACTED_NUMBER, float: REDACTED_NUMBER, bool: true };

/** A file as SOPS would decrypt it, with unknown values. */
export function decryptedFile(file: string, bytes: Buffer): Buffer {
  if (!bytes.includes(ENCRYPTED)) return bytes;
  const text = bytes.toString();
  if (/^(sops_mac=|\[sops\])/m.test(text)) {
    const lines = text.replace(/^sops_.*\n?|^\[sops\][^]*/gm, '');
    return Buffer.from(
      lines.replace(/^([^\s=]+)( *= *)ENC\[.*/gm, (_, key: string, is: string) => key + is + unknownValue(key)),
    );
  }
  const documents = manifestsIn(file, text).map(({ object }) => object);
  if (!documents.some(isEncrypted)) return bytes;
  // SOPS keeps a file of any other format as one value.
  if (Object.keys(documents[0]!).sort().join() === 'data,sops' && textAt(documents[0], 'data'))
    return Buffer.from(unknownValue(path.basename(file)));
  return Buffer.from(documents.map((each) => toYaml(decrypted(each))).join('---\n'));
}

export function isEncrypted(document: Json): boolean {
  return at(document, 'sops', 'mac') !== undefined;
}

/** An object is annotated like a snapshot's redacted ones, with a digest that changes when its real values may have. */
export function decrypted<T extends Json>(document: T): T {
  if (!isEncrypted(document)) return document;
  const plain = mapScalars(withValue(document, 'sops', undefined), (value, keys) => {
    if (!String(value).startsWith(ENCRYPTED)) return value;
    // The items of a list may have to differ.
    const key = keys.slice(keys.findLastIndex((each) => typeof each === 'string')).join('-');
    if (isSecretData(document, keys)) return btoa(unknownValue(key));
    return OF_TYPE[/type:(\w+)\]$/.exec(String(value))?.[1] ?? ''] ?? unknownValue(key);
  }) as T;
  return at(plain, 'kind') && at(plain, 'metadata')
    ? annotated(plain, `sops-${digest(stringifyJson(withValue(document, 'sops', undefined)))}`)
    : plain;
}

/** An unknown variable in a Secret's `data` stands for base64, and flux refuses anything else there. */
export function withEncodedUnknowns(bytes: Buffer, variables: JsonObject): Buffer {
  if (!bytes.includes('${') || !bytes.includes('Secret')) return bytes;
  const documents = manifestsIn('', bytes.toString()).map(({ object }) => object);
  const changed = documents.map((document) =>
    mapScalars(document, (value, keys) => {
      const name = isSecretData(document, keys) && /^\$\{(\w+)/.exec(String(value))?.[1];
      return name && at(variables, name) === unknownValue(name) ? btoa(unknownValue(name)) : value;
    }),
  );
  return changed.every((each, i) => each === documents[i]) ? bytes : Buffer.from(changed.map(toYaml).join('---\n'));
}

function isSecretData(document: Json, [field]: Path): boolean {
  return at(document, 'kind') === 'Secret' && field === 'data';
}

export function wasEncrypted(object: KubeObject): boolean {
  return String(object.metadata.annotations?.[REDACTED_ANNOTATION]).startsWith('sops-');
}

/**
 * Annotates a Secret with unknown values, and puts them in `data`, in a form that the server takes. `origin` is a digest of the
 * ciphertext that a generator may have put in it.
 */
export function withStandIns(object: KubeObject, origin = 'true'): KubeObject {
  if (object.kind !== 'Secret' || object.apiVersion !== 'v1') return object;
  const isUnknown = (value: Buffer) => STAND_IN.test(value.toString()) || value.includes(MASK);
  const values = [...secretValues(object)];
  if (!wasEncrypted(object) && !values.some(([, value]) => isUnknown(value))) return object;
  const data = values.map(([key, value]): [string, string] => {
    if (key.startsWith('.docker') && isUnknown(value) && !value.includes('auths'))
      return [key, btoa(`{"auths":{"${unknownValue('registry')}":{}}}`)];
    return [key, value.includes(MASK) ? btoa(unknownValue(key)) : value.toString('base64')];
  });
  const secret = { ...withValue(object, 'stringData', undefined), data: Object.fromEntries(data) };
  return wasEncrypted(object) ? secret : annotated(secret, origin);
}

export function secretValues(secret: KubeObject): Map<string, Buffer> {
  const read = (field: string, encoding: BufferEncoding) =>
    Object.keys(objectAt(secret, field)).map(
      (key) => [key, Buffer.from(textOf(at(secret, field, key)), encoding)] as const,
    );
  const textOf = (value?: Json) => (typeof value === 'object' ? '' : String(value));
  return new Map([...read('data', 'base64'), ...read('stringData', 'utf8')]);
}

function annotated<T extends Json>(object: T, value: string): T {
  return withValue(object, ['metadata', 'annotations', REDACTED_ANNOTATION], value);
}
