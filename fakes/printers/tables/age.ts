const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 365 * 86_400];
const UNITS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, y: YEAR };
const PRECISIONS: [below: number, units: string][] = [
  [2 * MINUTE, 's'],
  [10 * MINUTE, 'ms'],
  [3 * HOUR, 'm'],
  [8 * HOUR, 'hm'],
  [2 * DAY, 'h'],
  [8 * DAY, 'dh'],
  [2 * YEAR, 'd'],
  [8 * YEAR, 'yd'],
  [Infinity, 'y'],
];

export function since(time: string, now: number, fallback = '<unknown>'): string {
  return time === '' ? fallback : duration(now - Date.parse(time));
}

/** A span of time with two or three figures, as in `5m30s` and `12d`. */
export function duration(milliseconds: number): string {
  if (!(milliseconds > -2000)) return '<invalid>';
  let seconds = Math.max(Math.trunc(milliseconds / 1000), 0);
  const [, units = ''] = PRECISIONS.find(([below]) => seconds < below) ?? [];
  const parts = [...units].map((unit, i) => {
    const amount = Math.floor(seconds / (UNITS[unit] ?? 1));
    seconds %= UNITS[unit] ?? 1;
    return i > 0 && amount === 0 ? '' : `${amount}${unit}`;
  });
  return parts.join('');
}
