import { plainJson } from '../../../fakes/values/text.ts';
import type { Reporter } from '../run-report.ts';

export function json(): Reporter {
  return { end: (report) => `${plainJson(JSON.stringify({ version: 1, command: 'run', ...report }, undefined, 2))}\n` };
}
