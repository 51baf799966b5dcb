import { entries, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { Redaction } from './redact.ts';
import { MASK, masker, namesIn } from './mask-text.ts';
import { credentialsIn, escapings, spellingsOf } from './spellings.ts';
import type { SecretValues } from './values.ts';

/** Takes Secret values out of whatever a cluster or a script put into a report or a case. */
export class SecretMask {
  readonly #secrets: SecretValues | undefined;
  readonly #names: Set<string>;
  #mask?: { known: number; apply: (text: string) => string };

  /** Without secrets, as for `--show-secrets`, it lets everything through. */
  constructor(secrets: SecretValues | undefined, seed: KubeObject[]) {
    this.#secrets = secrets;
    this.#names = namesIn(seed);
  }

  readonly text = (text: string): string => {
    if (this.#secrets === undefined) return text;
    const { values, documents } = this.#secrets;
    const known = values.size + documents.size;
    if (this.#mask?.known !== known) {
      const spellings = [
        ...[...values].flatMap(spellingsOf),
        ...[...documents].flatMap(credentialsIn).flatMap(escapings),
      ];
      this.#mask = { known, apply: masker(spellings, this.#names) };
    }
    return this.#mask.apply(text);
  };

  readonly value = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(this.value);
    if (isObject(value))
      return Object.fromEntries(entries(value).map(([key, item]) => [this.text(key), this.value(item)]));
    if (value === null || typeof value === 'boolean') return value;
    const masked = this.text(String(value));
    return masked === String(value) ? value : masked;
  };

  /** An object that can still be seeded: its type, name and keys stay, and a Secret's values are still base64. */
  object(object: KubeObject): KubeObject {
    if (this.#secrets === undefined) return object;
    const redacted = new Redaction([object]).object(object);
    const { apiVersion, kind, data } = redacted;
    return { ...(this.value(redacted) as KubeObject), apiVersion, kind, ...(kind === 'Secret' && { data }) };
  }

  /** One field of an object. Under a Secret's `data`, every value is secret. */
  field(kind: string, path: string, value: Json | undefined): Json | undefined {
    if (value === undefined) return value;
    return this.#secrets && kind === 'Secret' && /^(data|stringData)\b/.test(path) ? MASK : this.value(value);
  }
}
