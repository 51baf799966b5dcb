import { quote } from '../../../go/quote.ts';

const FIELDS: [least: number, most: number, names?: string][] = [
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12, 'jan feb mar apr may jun jul aug sep oct nov dec'],
  [0, 6, 'sun mon tue wed thu fri sat'],
];

/** What the server's cron library says of a CronJob's schedule: its first fault, if any. */
export function scheduleErrors(schedule: string): string[] {
  if (schedule.includes('TZ')) return ['cannot use TZ or CRON_TZ in schedule, use timeZone field instead'];
  if (/^@((yearly|annually|monthly|weekly|daily|midnight|hourly)$|every )/.test(schedule)) return [];
  if (schedule.startsWith('@')) return [`unrecognized descriptor: ${schedule}`];
  const fields = schedule.trim().split(/\s+/);
  if (fields.length !== FIELDS.length)
    return [`expected exactly 5 fields, found ${fields.length}: [${fields.join(' ')}]`];
  return FIELDS.flatMap((bounds, i) =>
    fields[i]!.split(',')
      .filter(Boolean)
      .flatMap((range) => rangeError(range, bounds) ?? []),
  ).slice(0, 1);
}

export function timeZoneErrors(timeZone: string): string[] {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return [];
  } catch {
    return [`unknown time zone ${timeZone}`];
  }
}

function rangeError(range: string, [least, most, names = '']: (typeof FIELDS)[number]): string | undefined {
  const [span = '', step = '1'] = range.split('/');
  const byName = (word: string) =>
    word && names.split(' ').includes(word.toLowerCase())
      ? String(least + names.indexOf(word.toLowerCase()) / 4)
      : word;
  const ends = /^[*?](-|$)/.test(span) ? [] : span.split('-').map(byName);
  const odd = [...ends, step].find((word) => !/^\+?\d+$/.test(word));
  if (odd !== undefined) return `failed to parse int from ${odd}: strconv.Atoi: parsing ${quote(odd)}: invalid syntax`;
  const [start = least, end = range.includes('/') ? most : start] = ends.map(Number);
  if (start < least) return `beginning of range (${start}) below minimum (${least}): ${range}`;
  if (end > most) return `end of range (${end}) above maximum (${most}): ${range}`;
  if (start > end) return `beginning of range (${start}) beyond end of range (${end}): ${range}`;
  return Number(step) === 0 ? `step of range should be a positive number: ${range}` : undefined;
}
