import type { Reporter } from '../run-report.ts';

export function json(): Reporter {
  return { end: (report) => `${JSON.stringify({ version: 1, command: 'run', ...report }, undefined, 2)}\n` };
}
