import { entries, type Json } from '../values/json.ts';
import { toYaml } from '../encoding/yaml-write.ts';
import { goJson } from '../go/json.ts';
import type { Call } from './call.ts';

/** Prints in the format of `-o`. */
export function print({ flags, stdout }: Call, data: Json, table: () => string, json = structJson): void {
  const format = flags.string('output', 'table');
  stdout(format === 'json' ? `${json(data)}\n` : format === 'yaml' ? toYaml(data) : table());
}

/** Helm pads every cell, the last one too, and puts a tab between them. */
export function columns(rows: string[][]): string {
  const lines = rows.flatMap((row) => {
    const cells = row.map((cell) => cell.split('\n'));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, i) =>
      cells.map((cell) => cell[i] ?? ''),
    );
  });
  const widths = lines.reduce<number[]>(
    (most, line) => line.map(({ length }, i) => Math.max(most[i] ?? 0, length)),
    [],
  );
  return `${lines.map((line) => line.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('\t')).join('\n')}\n`;
}

/** `KEY: value` lines, without those whose value is undefined. */
export function facts(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([key, value]) => (value === undefined ? '' : `${key}: ${value}\n`))
    .join('');
}

/** The fields of helm's structs keep their order, and the maps under these keys are sorted. */
const MAPS = new Set(['config', 'resources', 'annotations', 'labels']);

function structJson(data: Json): string {
  if (Array.isArray(data)) return `[${data.map(structJson).join(',')}]`;
  if (typeof data !== 'object' || data === null) return goJson(data);
  const field = ([key, value]: [string, Json]) => `${goJson(key)}:${MAPS.has(key) ? goJson(value) : structJson(value)}`;
  return `{${entries(data).map(field).join(',')}}`;
}
