import fs from 'node:fs';
import { entries, isObject, type Json } from '../../../fakes/values/json.ts';
import { lineAt } from '../../../fakes/encoding/document-error.ts';
import { locateAll, type Located } from '../../objects/json-path.ts';
import { namingFile, readText } from '../../system/read-file.ts';
import type { Side } from '../../case/schema/pins.ts';
import { parsePinDocuments, type PinDocument } from './document.ts';

/** One value in one file. A member of a set has a key, and need have no value. */
export interface Pin {
  key?: string;
  value?: string;
  /** `file:line` */
  where: string;
  /** The exact place in the file, to detect two sides that read the same value. */
  position: string;
}

interface Reading extends Pick<Pin, 'key' | 'value'> {
  offset: number;
  /** Where in the scalar at that offset. */
  inner?: number;
}

/** The file is readable, but does not contain what the side describes. */
export class Mismatch extends Error {}

type Refuse = (offset: number, why: string) => never;

/** What a side reads in a file. Throws a Mismatch, or an InputError if the file is missing or malformed. */
export function readSide(side: Side, file: string, name: string): Pin[] {
  const text = readText(file).replace(/\r\n?/g, '\n');
  const lines = text.split('\n');
  const where = (offset: number) => `${name}:${lineAt(text, offset)}`;
  const refuse: Refuse = (offset, why) => {
    throw new Mismatch(`${where(offset)}: ${why}`);
  };
  const { path, variable } = side;
  const slot = `\\$\\{${variable}:?[-=]((?:[^{}]|\\{[^{}]*\\})*)\\}`;
  const readings =
    path === undefined
      ? matchesOf(side.match ?? `(?<value>${slot})`, text)
      : namingFile(name, () => parsePinDocuments(text, name))
          .filter(({ value }) => value)
          .flatMap((document) => readItems(locateAll(document.value, path), side, document, refuse))
          .flatMap((reading) => narrow(reading, side.match, refuse));
  if (readings.length === 0)
    throw new Mismatch(`${name}: nothing matches ${path ?? (side.match ? `/${side.match}/` : `\${${variable}:-…}`)}`);

  return readings.map(({ key, value: written, offset, inner }) => {
    if (variable !== undefined && !new RegExp(slot).test(written ?? ''))
      refuse(offset, `${JSON.stringify(written)} is no \${${variable}:-…} slot`);
    const value = variable === undefined ? written : written?.replace(new RegExp(slot, 'g'), '$1');
    if (key?.trim() === '') refuse(offset, 'the key is empty');
    if (value?.trim() === '') refuse(offset, `${key ?? 'the value'} is empty, and empty values agree with each other`);
    // A path and a pattern start at different offsets in one quoted value, so go by the line where that is enough.
    const line = lineAt(text, offset);
    const isAlone = value !== undefined && lines[line - 1]?.split(value).length === 2;
    const position = `${fs.realpathSync(file)} ${isAlone ? `line ${line} ${value}` : `${offset} ${inner}`}`;
    return { key, value, where: where(offset), position };
  });
}

function readItems(items: Located[], side: Side, { offsetOf }: PinDocument, refuse: Refuse): Reading[] {
  function scalar({ value, keys }: Located, path = '$'): { text: string; offset: number } {
    const [first, second] = locateAll(value, path);
    const offset = offsetOf([...keys, ...(first?.keys ?? [])]);
    if (!first || second) refuse(offset, `${path} matches ${first ? 'several values' : 'nothing'} in this item`);
    const text: Json = first.value ?? '';
    return typeof text === 'string' ? { text, offset } : refuse(offset, 'this is a list or a map, not a value');
  }
  return items.flatMap((item) => {
    if (side.key === undefined && side.value === undefined && isObject(item.value)) {
      return entries(item.value).map(([key, value]) => {
        const { text, offset } = scalar({ value, keys: [...item.keys, key] });
        return { key, value: text, offset };
      });
    }
    const key = side.key === undefined ? undefined : scalar(item, side.key);
    const value = key && side.value === undefined ? undefined : scalar(item, side.value);
    return [{ key: key?.text, value: value?.text, offset: (value ?? key)?.offset ?? 0 }];
  });
}

/** Applies `match` to a value. Every value must match, since one that was skipped would go unchecked. */
function narrow(reading: Reading, pattern: string | undefined, refuse: Refuse): Reading[] {
  if (pattern === undefined) return [reading];
  const text = reading.value ?? reading.key ?? '';
  const parts = matchesOf(pattern, text);
  if (parts.length === 0) refuse(reading.offset, `${JSON.stringify(text)} does not match /${pattern}/`);
  return parts.map(({ key = reading.key, value, offset }) => ({ key, value, offset: reading.offset, inner: offset }));
}

function matchesOf(pattern: string, text: string): Reading[] {
  return [...text.matchAll(new RegExp(pattern, 'dgm'))].map((match) => {
    const { groups = {}, indices } = match;
    const key = 'key' in groups ? (groups.key ?? '') : undefined;
    const unnamed = key === undefined ? (match[match.length > 1 ? 1 : 0] ?? '') : undefined;
    const [offset] = indices?.groups?.value ?? indices?.[1] ?? [match.index];
    return { key, value: 'value' in groups ? (groups.value ?? '') : unnamed, offset };
  });
}
