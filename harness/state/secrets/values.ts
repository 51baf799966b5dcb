import { gunzipSync } from 'node:zlib';
import { at, entries, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { parseDocuments } from '../../../fakes/encoding/documents.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import type { Call } from '../../attempt/calls/call.ts';
import { REDACTED_TEXT } from '../snapshot.ts';

/** The values of every Secret that a rehearsal has seen, or that a script tried to write. */
export class SecretValues {
  /** Each as its bytes, a character a byte. It only grows. */
  readonly values = new Set<string>();
  /** Text that is mostly no secret, such as a helm release's values, in which only credentials count. */
  readonly documents = new Set<string>();
  readonly #seen = new WeakSet<object>();
  readonly #unpacked = new WeakSet<object>();

  constructor(seed: KubeObject[]) {
    for (const object of seed) this.#search(object);
  }

  addCalls(calls: Call[]): void {
    for (const { payload, targets, accesses, args, verb } of calls) {
      this.#search(payload);
      for (const object of accesses.flatMap(({ objects }) => objects)) {
        this.#search(object);
        if (at(object, 'type') === 'helm.sh/release.v1') this.#addRelease(object);
      }
      // A call that was refused leaves its values in no object, but in the log.
      if (targets.some(({ type }) => type === 'secrets')) this.#addPatch(payload);
      if (verb === 'create' && args.includes('secret')) this.#addFlags(args);
    }
  }

  #search(value: Json | undefined): void {
    // An annotation may hold a copy of a Secret, with values that it no longer has.
    if (typeof value === 'string' && /"kind":\s*"Secret"|^kind: Secret$/m.test(value)) this.#search(documentsIn(value));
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
      for (const [, value] of isObject(map) ? entries(map) : []) {
        if (value === null) continue;
        const text = typeof value === 'string' ? value : stringifyJson(value);
        const decoded = Buffer.from(text, 'base64');
        // Plain text under `data` is a common slip, and no less secret.
        this.#add(
          field === 'data' && decoded.toString('base64') === text.replace(/\s/g, '') ? decoded : Buffer.from(text),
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
    try {
      const stored = at(secret, 'data', 'release') as string;
      const [release] = documentsIn(gunzipSync(Buffer.from(atob(stored), 'base64')).toString());
      this.#search(at(release, 'manifest'));
      this.documents.add(stringifyJson(at(release, 'config') ?? null));
    } catch {
      // It is redacted, or helm could not read it either.
    }
  }

  #add(bytes: Buffer): void {
    const value = bytes.toString('latin1');
    if (![REDACTED_TEXT, 'true', 'false'].includes(value)) this.values.add(value);
  }
}

function documentsIn(text: string): Json[] {
  try {
    return parseDocuments(text);
  } catch {
    return [];
  }
}
