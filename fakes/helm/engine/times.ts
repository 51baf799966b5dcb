import type { Clock } from '../../tool.ts';

// Helm shows a time in the zone that it was stored with, so these functions work on the text.
const PARTS = /^(\d+-\d+-\d+)T([\d:]+)(\.\d+)?(.*)/;

/** The time as a release holds it. */
export function timestamp(clock: Clock): string {
  return new Date(clock.now()).toISOString().replace(/\.?0*Z$/, 'Z');
}

/** `2024-01-02 15:04:05.5 +0000 UTC` */
export function goTime(time: string): string {
  const [, date, clock, fraction = '', zone = 'Z'] = PARTS.exec(time) ?? [];
  const offset = zone.replace(':', '');
  return `${date} ${clock}${fraction} ${zone === 'Z' ? '+0000 UTC' : `${offset} ${offset}`}`;
}

/** `Tue Jan  2 15:04:05 2024` */
export function ansiTime(time: string | undefined): string {
  const [, date, clock] = PARTS.exec(time || '0001-01-01T00:00:00Z') ?? [];
  const [weekday, day = '', month, year] = new Date(`${date}T00:00:00Z`).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}`;
}
