import { createHash } from 'node:crypto';
import { InvalidArgumentError, Option } from 'commander';

/** One of `count` parts of a command's work. `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function shardOption(): Option {
  return new Option('--shard <I/N>', 'do part I of N; seatrial merge joins the JSON results').argParser(parseShard);
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Expected I/N with I from 1 to N, such as 2/4.');
  return { index, count };
}

/**
 * Whether a piece of work belongs to a shard. With no shard, all work does. Only the key decides, so new work never
 * moves old work. The key must be the same on every machine, so it cannot hold an absolute path or a time.
 */
export function inShard(shard: Shard | undefined, key: string): boolean {
  if (shard === undefined) return true;
  return createHash('sha256').update(key).digest().readUInt32BE() % shard.count === shard.index - 1;
}
