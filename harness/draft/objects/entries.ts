import { stringifyJson, parseJson } from '../../../fakes/encoding/json.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { identity } from '../../objects/reference.ts';

/** One object of a draft. */
export interface Entry {
  /** The number in its made-up values. */
  id: number;
  object: KubeObject;
  /** It answers a list, so its name is free. Otherwise the script named it. */
  isListed: boolean;
  /** The paths that hold a value which the script looked for. */
  decided: string[];
}

/**
 * Made-up text, such as `example-3` or `example-host-3`. Each is unique, so one that turns up in a script's comparison
 * shows which field is compared.
 */
export const MADE_UP = /example-(?:[a-z]+-)?\d+/g;

export function madeUp(id: number, key = ''): string {
  return ['example', key.toLowerCase().replace(/^.*\/|[^a-z]/g, ''), String(id)].filter(Boolean).join('-');
}

export function nextId(entries: Entry[]): number {
  return Math.max(0, ...entries.map(({ id }) => id)) + 1;
}

/** Of two entries for one object, the first counts. */
export function withEntries(entries: Entry[], more: Entry[]): Entry[] {
  return distinct([...entries, ...more], ({ object }) => identity(object));
}

/** Replaces made-up texts wherever they stand, since the script derives other objects' names from them. */
export function rewritten(entry: Entry, change: (text: string) => string): Entry {
  const text = stringifyJson(entry.object).replace(MADE_UP, (found) => JSON.stringify(change(found)).slice(1, -1));
  return { ...entry, object: parseJson(text) as KubeObject };
}
