import { quote } from './quote.ts';

const UNITS = new Map(Object.entries({ ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 }));

/** Go's time.ParseDuration: milliseconds, or its complaint. */
export function parseDuration(text: string): number | { error: string } {
  const quoted = quote(text);
  let rest = text.replace(/^[+-]/, '');
  if (rest === '0') return 0;
  let total = 0;
  do {
    const [part, amount, unit = ''] = /^(\d+\.?\d*|\.\d+)([^\d.]*)/.exec(rest) ?? [];
    if (part === undefined) return { error: `time: invalid duration ${quoted}` };
    if (unit === '') return { error: `time: missing unit in duration ${quoted}` };
    const size = UNITS.get(unit);
    if (size === undefined) return { error: `time: unknown unit ${quote(unit)} in duration ${quoted}` };
    total += Number(amount) * size;
    rest = rest.slice(part.length);
  } while (rest !== '');
  return text.startsWith('-') ? -total : total;
}

/** Go's `1m30s`, for a whole number of milliseconds. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${ms}ms`;
  const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
  return `${hours ? `${hours}h` : ''}${hours || minutes ? `${minutes}m` : ''}${(ms % 60_000) / 1000}s`;
}
