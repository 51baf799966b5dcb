import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../fakes/values/digest.ts';
import type { Shard } from './shard.ts';

/** The options that may differ between the shards of one run: they say how to work and report, not what to try. */
const FREE_OPTIONS = new Set([
  ...['shard', 'jobs', 'abort', 'tempdirCleanup', 'parallelizeAcrossFiles', 'parallelizeWithinFiles'],
  ...['formatter', 'pretty', 'tap', 'report', 'reportFormatter', 'out', 'output', 'saveState', 'coverage', 'timing'],
  ...['printOutputOnFailure', 'showOutputOfPassingTests', 'gatherTestOutputsIn', 'trace', 'verboseRun', 'minScore'],
  // These repeat other options as words.
  ...['flags', 'batsFlags'],
  // A machine needs only its own clusters' files, so their names stand for them.
  'cluster',
]);

/** What a shard's JSON says of itself. `suite` is the same in all the shards of one run, and differs between runs. */
export interface Division extends Shard {
  suite: string;
}

/** `work` describes all that the shards divide: its keys, and the paths of the files that it is made from. */
export function divisionOf(options: { shard?: Shard }, work: unknown): Division | undefined {
  if (options.shard === undefined) return undefined;
  const settings = Object.entries(options).filter(([name, value]) => !FREE_OPTIONS.has(name) && value !== undefined);
  settings.sort(([a], [b]) => (a < b ? -1 : 1));
  const seen = new Map<string, string>();
  const text = JSON.stringify([settings, work], (_, value: unknown) => {
    if (typeof value !== 'string') return typeof value === 'bigint' ? String(value) : value;
    if (!seen.has(value)) seen.set(value, portable(value));
    return seen.get(value);
  });
  return { ...options.shard, suite: digest(text) };
}

/** Checkouts lie in different places, so a file counts by what it holds, and a folder or a program by its name. */
function portable(text: string): string {
  if (!fs.existsSync(text)) return text.replaceAll(`${process.cwd()}/`, '');
  const place = path.relative('.', text);
  if (!fs.statSync(text).isFile()) return place.startsWith('..') ? path.basename(text) : place;
  return /^\.\..*\/s?bin\//.test(place) ? path.basename(text) : digest(fs.readFileSync(text, 'latin1'));
}
