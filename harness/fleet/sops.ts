import path from 'node:path';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import { at, entries, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, textAt, withValue, type Path } from '../../fakes/values/paths.ts';
import { REDACTED_ANNOTATION } from '../attempt/secret-watch.ts';
import { mapScalars, REDACTED_NUMBER, STAND_IN, unknownValue } from '../state/secrets/stand-ins.ts';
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

/** An object gets the annotation of a snapshot's redacted objects, with `sops` until its build has been checked. */
export function decrypted<T extends Json>(document: T): T {
  if (!isEncrypted(document)) return document;
  const plain = mapScalars(withValue(document, 'sops', undefined), (value, keys) => {
    if (!String(value).startsWith(ENCRYPTED)) return value;
    const key = String(keys.findLast((each) => typeof each === 'string'));
    if (isSecretData(document, keys)) return btoa(unknownValue(key));
    return OF_TYPE[/type:(\w+)\]$/.exec(String(value))?.[1] ?? ''] ?? unknownValue(key);
  }) as T;
  return at(plain, 'kind') && at(plain, 'metadata') ? annotated(plain, 'sops') : plain;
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
  return object.metadata.annotations?.[REDACTED_ANNOTATION] === 'sops';
}

/** Marks what was encrypted, and a Secret with unknown values. Those are put in `data`, in a form that the server takes. */
export function withStandIns(object: KubeObject): KubeObject {
  if (object.kind !== 'Secret' || object.apiVersion !== 'v1')
    return wasEncrypted(object) ? annotated(object, 'true') : object;
  const isUnknown = (value: Buffer) => STAND_IN.test(value.toString()) || value.includes(MASK);
  const values = [...secretValues(object)];
  if (!wasEncrypted(object) && !values.some(([, value]) => isUnknown(value))) return object;
  const data = values.map(([key, value]): [string, string] => {
    const isJson = key.startsWith('.docker') && isUnknown(value) && !value.includes('auths');
    const text = isJson
      ? `{"auths":{"${unknownValue('registry')}":{}}}`
      : value.includes(MASK)
        ? unknownValue(key)
        : value;
    return [key, Buffer.from(text).toString('base64')];
  });
  return annotated({ ...withValue(object, 'stringData', undefined), data: Object.fromEntries(data) }, 'true');
}

export function secretValues(secret: KubeObject): Map<string, Buffer> {
  const read = (field: string) =>
    entries(objectAt(secret, field)).map(([key, value]) => {
      return [
        key,
        Buffer.from(typeof value === 'object' ? '' : String(value), field === 'data' ? 'base64' : 'utf8'),
      ] as const;
    });
  return new Map([...read('data'), ...read('stringData')]);
}

function annotated<T extends Json>(object: T, value: string): T {
  return withValue(object, ['metadata', 'annotations', REDACTED_ANNOTATION], value);
}
