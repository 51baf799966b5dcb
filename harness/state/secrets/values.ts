import { at, entries, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { parseDocuments } from '../../../fakes/encoding/documents.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { RELEASE_SECRET_TYPE, fromSecret } from '../../../fakes/helm/engine/release.ts';
import type { Call } from '../../attempt/calls/call.ts';
import { REDACTED_TEXT } from '../snapshot.ts';
import { credentialsIn, isArchive } from './spellings.ts';
import { isCredentialKey } from './stand-ins.ts';

/** Letters of both cases and digits, as a generator makes them. */
const RANDOM = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s:]+$/;
/** A word, a host or path, a URL, a variable or its name. These are no credentials, since other objects hold them too. */
const WORDS = /^[A-Z]?[a-z_-]*$|^[a-z\d_-]*[./][a-z\d./_-]*$|^https?:[^@]*$|^\$[{(]|^\$?[A-Z]+(_[A-Z]+)+$/;

/** The values of every Secret that a cluster has held, or that a script tried to write. */
export class SecretValues {
  /** Each as its bytes, a character a byte. It only grows. */
  readonly values = new Set<string>();
  /** Text that is mostly no secret, such as a helm release's values, in which only credentials count. */
  readonly documents = new Set<string>();
  /** The values and parts of values that are surely passwords or keys, so that no other text equals them by chance. */
  readonly credentials = new Set<string>();
  readonly #seen = new WeakSet<object>();
  readonly #unpacked = new WeakSet<object>();

  constructor(seed: KubeObject[]) {
    for (const object of seed) this.#search(object);
  }

  /** Unlike the seed, these are searched inside helm's releases too. */
  addObjects(objects: KubeObject[]): void {
    for (const object of objects) {
      this.#search(object);
      if (object.type === RELEASE_SECRET_TYPE) this.#addRelease(object);
    }
  }

  addCalls(calls: Call[]): void {
    for (const { payload, targets, accesses, args, verb } of calls) {
      this.#search(payload);
      for (const { objects } of accesses) this.addObjects(objects);
      // A call that was refused leaves its values in no object, but in the log.
      if (targets.some(({ type }) => type === 'secrets')) this.#addPatch(payload);
      if (verb === 'create' && args.includes('secret')) this.#addFlags(args);
    }
  }

  #search(value: Json | undefined): void {
    // An annotation may hold a copy of a Secret, with values that it no longer has.
    if (typeof value === 'string' && /"kind":\s*"Secret"|^[ -]*kind: *["']?Secret\b/m.test(value))
      this.#search(documentsIn(value));
    if (typeof value !== 'object' || value === null || this.#seen.has(value)) return;
    if (at(value, 'kind') !== undefined) this.#seen.add(value);
    if (at(value, 'kind') === 'Secret') this.#addPatch(value);
    for (const item of Object.values(value)) this.#search(item);
  }

  /** A Secret, a part of one, or the operations of a JSON patch. */
  #addPatch(patch: Json | undefined): void {
    if (typeof patch === 'string') this.documents.add(patch);
    for (const operation of Array.isArray(patch) ? patch : []) {
      const [path, value] = [at(operation, 'path'), at(operation, 'value')];
      const [, field = '', key] = typeof path === 'string' ? path.split('/') : [];
      this.#addPatch({ [field]: key === undefined ? value : { value } });
    }
    for (const field of ['data', 'stringData']) {
      const map = at(patch, field);
      for (const [key, value] of isObject(map) ? entries(map) : []) {
        if (value === null) continue;
        const text = typeof value === 'string' ? value : stringifyJson(value);
        const decoded = Buffer.from(text, 'base64');
        // Plain text under `data` is a common slip, and no less secret.
        this.#add(
          field === 'data' && decoded.toString('base64') === text.replace(/\s/g, '') ? decoded : Buffer.from(text),
          key,
        );
      }
    }
  }

  #addFlags(args: string[]): void {
    for (const [, value = ''] of args
      .join('\0')
      .matchAll(/--(?:from-literal[=\0][^=\0]*=|docker-password[=\0])([^\0]*)/g))
      this.#add(Buffer.from(value));
  }

  /** helm keeps a release's values and manifest gzipped, and `helm get` prints them. */
  #addRelease(secret: KubeObject): void {
    if (this.#unpacked.has(secret)) return;
    this.#unpacked.add(secret);
    const release = fromSecret(secret);
    if (release === undefined) return;
    for (const { manifest = '' } of [release, ...(release.hooks ?? [])]) this.#search(manifest.split(/^---/m));
    this.documents.add(stringifyJson(release.config ?? null));
  }

  #add(bytes: Buffer, key = ''): void {
    const value = bytes.toString('latin1');
    if ([REDACTED_TEXT, 'true', 'false'].includes(value)) return;
    this.values.add(value);
    if (isArchive(value)) return;
    const text = bytes.toString().trim();
    const found = [...(isCredentialKey(key) || RANDOM.test(text) ? [text] : []), ...credentialsIn(text)];
    for (const credential of found)
      if (credential.length >= 8 && !WORDS.test(credential)) this.credentials.add(credential);
  }
}

function documentsIn(text: string): Json[] {
  try {
    return parseDocuments(text);
  } catch {
    return [];
  }
}
