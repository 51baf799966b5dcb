import type { Clock } from '../../tool.ts';

/** A line of kubectl's own log: its level, the time, the process and the place in kubectl's source. */
export function logLine(clock: Clock, level: 'E' | 'W', place: string, text: string): string {
  const stamp = new Date(clock.now()).toISOString().replace(/^\d+-(\d+)-(\d+)T(.*)Z$/, '$1$2 $3000');
  return `${level}${stamp}       1 ${place}] ${text}\n`;
}
