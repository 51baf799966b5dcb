import { parseDuration } from './go/duration.ts';
import { quote } from './go/quote.ts';

/** pflag's types: `slice` splits each value at commas, `array` takes each whole. */
type FlagType = 'bool' | 'string' | 'int' | 'duration' | 'slice' | 'array';

export interface Flag {
  name: string;
  short?: string;
  type: FlagType;
  /** What the flag means with no `=value`. Such a flag never takes the next argument. */
  bare?: string;
  /** False for a flag of the real tool that the fake does not honour. */
  modelled: boolean;
}

/**
 * Reads flags from words such as `-A,--all-namespaces` (a bool), `-o,--output=string` and `--dry-run[=unchanged]`
 * (a string that may stand bare). Of two flags with one name, the first in a table counts.
 */
export function flagTable(modelled: string, unmodelled = ''): Flag[] {
  const read = (words: string, isModelled: boolean) =>
    [...words.matchAll(/(?:-(\w),)?--([\w.-]+)(?:=(\w+)|\[=([^\]]*)\])?/g)].map(([, short, name = '', type, bare]) => ({
      name,
      short,
      type: (type ?? (bare === undefined ? 'bool' : 'string')) as FlagType,
      bare: type === undefined ? (bare ?? 'true') : undefined,
      modelled: isModelled,
    }));
  return [...read(modelled, true), ...read(unmodelled, false)];
}

/** A parsed command line. Parsing goes on past a mistake, so that a failing call still has a meaning. */
export class Flags {
  /** The arguments that are not flags, those after `--` included. */
  readonly args: string[] = [];
  /** How many of `args` stood before `--`, if there was one. */
  dashAt: number | undefined;
  /** The first mistake, in pflag's words. */
  error: string | undefined;
  /** The names of the flags given that the fake does not honour. */
  readonly unmodelled: string[] = [];
  /** Every value of every flag given, by long name. */
  readonly given = new Map<string, string[]>();

  has(name: string): boolean {
    return this.given.has(name);
  }

  string(name: string, fallback = ''): string {
    return this.given.get(name)?.at(-1) ?? fallback;
  }

  bool(name: string, fallback = false): boolean {
    return parseBool(this.string(name)) ?? fallback;
  }

  int(name: string, fallback = 0): number {
    return parseInteger(this.string(name)) ?? fallback;
  }

  /** In milliseconds. */
  duration(name: string, fallback = 0): number {
    const value = parseDuration(this.string(name));
    return typeof value === 'number' ? value : fallback;
  }

  /** The values of a `slice` or an `array`. */
  list(name: string): string[] {
    return this.given.get(name) ?? [];
  }
}

export function parseFlags(args: string[], table: Flag[]): Flags {
  const flags = new Flags();
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (flags.dashAt !== undefined || arg.length < 2 || !arg.startsWith('-')) flags.args.push(arg);
    else if (arg === '--') flags.dashAt = flags.args.length;
    else {
      const error = (arg.startsWith('--') ? readLong : readShorthands)(arg, rest, table, flags);
      flags.error ??= error;
    }
  }
  return flags;
}

/**
 * Finds the next subcommand as cobra does: the first word that is neither a flag nor a flag's value, where a flag that
 * `table` does not know is taken to have a value. `rest` is every other argument.
 */
export function firstWord(args: string[], table: Flag[]): { word: string; rest: string[] } | undefined {
  for (let i = 0; i < args.length && args[i] !== '--'; i++) {
    const arg = args[i] ?? '';
    if (arg !== '' && !arg.startsWith('-')) return { word: arg, rest: args.toSpliced(i, 1) };
    if (!/^(--[^=]+|-[^=])$/.test(arg)) continue;
    const flag = table.find(({ name, short }) => arg === `--${name}` || (short !== undefined && arg === `-${short}`));
    if (flag?.bare === undefined) i++;
  }
  return undefined;
}

/** Go's strconv.ParseBool. */
export function parseBool(text: string): boolean | undefined {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text) ? false : undefined;
}

function readLong(arg: string, rest: string[], table: Flag[], flags: Flags): string | undefined {
  const [, name, inline] = /^--([^-=][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
  if (name === undefined) return `bad flag syntax: ${arg}`;
  const flag = table.find((candidate) => candidate.name === name);
  if (!flag) return `unknown flag: --${name}`;
  const value = inline ?? flag.bare ?? rest.pop();
  return value === undefined ? `flag needs an argument: ${arg}` : store(flag, value, flags);
}

function readShorthands(arg: string, rest: string[], table: Flag[], flags: Flags): string | undefined {
  for (let letters = arg.slice(1); letters !== ''; letters = letters.slice(1)) {
    const flag = table.find(({ short }) => short === letters[0]);
    if (!flag) return `unknown shorthand flag: '${letters[0]}' in -${letters}`;
    if (letters.length > 2 && letters[1] === '=') return store(flag, letters.slice(2), flags);
    if (flag.bare === undefined) {
      const value = letters.slice(1) || rest.pop();
      return value === undefined ? `flag needs an argument: '${flag.short}' in -${letters}` : store(flag, value, flags);
    }
    store(flag, flag.bare, flags);
  }
  return undefined;
}

function store(flag: Flag, value: string, flags: Flags): string | undefined {
  const problem = PROBLEMS[flag.type]?.(value);
  const label = flag.short === undefined ? `--${flag.name}` : `-${flag.short}, --${flag.name}`;
  if (problem !== undefined) return `invalid argument ${quote(value)} for "${label}" flag: ${problem}`;
  flags.given.set(flag.name, [...flags.list(flag.name), ...(flag.type === 'slice' ? splitCsv(value) : [value])]);
  if (!flag.modelled) flags.unmodelled.push(flag.name);
  return undefined;
}

const CSV_FIELD = /("(?:[^"]|"")*"|[^",\n]*)/.source;
const syntax = (parser: string, value: string) => `strconv.${parser}: parsing ${quote(value)}: invalid syntax`;

const PROBLEMS: Partial<Record<FlagType, (value: string) => string | undefined>> = {
  bool: (value) => (parseBool(value) === undefined ? syntax('ParseBool', value) : undefined),
  int: (value) => (parseInteger(value) === undefined ? syntax('ParseInt', value) : undefined),
  duration(value) {
    const parsed = parseDuration(value);
    return typeof parsed === 'number' ? undefined : parsed.error;
  },
  slice(value) {
    const valid = new RegExp(`^${CSV_FIELD}(,${CSV_FIELD})*`).exec(value)?.[0] ?? '';
    if (valid === value || value[valid.length] === '\n') return undefined;
    const cause = /(^|[,"])$/.test(valid) ? 'extraneous or missing " in quoted-field' : 'bare " in non-quoted-field';
    return `parse error on line 1, column ${valid.length + 1}: ${cause}`;
  },
};

/** The first record only, as pflag reads a slice. */
function splitCsv(value: string): string[] {
  if (value === '') return [];
  return [...`,${value}`.matchAll(new RegExp(`,${CSV_FIELD}`, 'gy'))].map(([, field = '']) =>
    field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field,
  );
}

/** Go's strconv.ParseInt with base 0, where a leading zero means octal. */
function parseInteger(text: string): number | undefined {
  const [, sign, digits] = /^([+-]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO][0-7]+|0[0-7]*|[1-9]\d*)$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const size = Number(digits.replace(/^0(?=\d)/, '0o'));
  return sign === '-' ? 0 - size : size;
}
