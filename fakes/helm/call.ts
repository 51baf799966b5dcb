import { ApiError } from '../values/errors.ts';
import type { Flags } from '../flags.ts';
import { quote } from '../go/quote.ts';
import type { Caller, Meaning, Setting, World } from '../tool.ts';

/** One call of helm, as its verb sees it. */
export interface Call extends World {
  stdout: (data: string | Buffer) => void;
  stderr: (data: string | Buffer) => void;
  flags: Flags;
  namespace: string;
  major: 3 | 4;
  caller: Caller;
  setting: Setting;
}

/** Flags in the notation of `flagTable`: those of both major versions, and those of only one. */
export interface FlagWords {
  both?: string;
  3?: string;
  4?: string;
}

export interface Verb {
  summary: string;
  aliases?: string[];
  /** What follows the verb in helm's usage line. */
  usage: string;
  /** The least and the most arguments. */
  arity: [number, number];
  flags: FlagWords;
  /** Flags of the real helm that the fake does not honour. */
  unmodelled?: FlagWords;
  /** Of a call that is no dry run. */
  effect: Meaning['effect'];
  /** Fails by throwing a HelmError. */
  run(call: Call): Promise<void> | void;
}

/** What helm prints after `Error: ` before it exits with 1. */
export class HelmError extends Error {}

export const isFailure = (error: unknown): error is Error => error instanceof HelmError || error instanceof ApiError;

/** Runs a step, and puts a prefix before the message of its failure, as helm does on the way up. */
export function prefixed<T>(prefix: string, step: () => T): T {
  const rethrow = (error: unknown) => {
    throw isFailure(error) ? new HelmError(`${prefix}: ${error.message}`, { cause: error }) : error;
  };
  try {
    const result = step();
    return result instanceof Promise ? (result.catch(rethrow) as T) : result;
  } catch (error) {
    return rethrow(error);
  }
}

/** Helm 4 logs warnings and some failures to stderr. Helm 3 logs them only with --debug. */
export function log(
  { major, stderr }: Call,
  level: 'WARN' | 'ERROR',
  msg: string,
  fields: Record<string, string> = {},
): void {
  const pairs = Object.entries({ level, msg, ...fields }).map(
    ([key, text]) => `${key}=${/^[^\s"=]+$/.test(text) ? text : quote(text)}`,
  );
  if (major === 4) stderr(`${pairs.join(' ')}\n`);
}
