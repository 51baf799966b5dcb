import { Failure } from '../failure.ts';

interface Changes {
  /** The arguments that name objects. */
  resources: string[];
  changes: string[];
  /** A name that came after a change. */
  misplaced: string | undefined;
}

const isPair = (arg: string) => /^[^=].*=|^.+-$/s.test(arg);

/** Splits `cm a b key=value old-` where the changes begin. */
export function splitChanges(args: string[], isChange = isPair): Changes {
  const start = args.findIndex(isChange);
  const changes = start < 0 ? [] : args.slice(start);
  return {
    resources: start < 0 ? args : args.slice(0, start),
    changes: changes.filter(isChange),
    misplaced: changes.find((arg) => !isChange(arg)),
  };
}

export function checkOrder({ misplaced }: Changes, what: string): void {
  if (misplaced !== undefined)
    throw new Failure(`all resources must be specified before ${what} changes: ${misplaced}`);
}

/** `key=value` sets and `key-` removes, which is null. */
export function readPair(change: string): [key: string, value: string | null] {
  const sign = change.indexOf('=');
  return sign > 0 ? [change.slice(0, sign), change.slice(sign + 1)] : [change.slice(0, -1), null];
}

/** The keys that are both set and removed. */
export function contradictions(pairs: [string, string | null][]): string[] {
  const set = new Set(pairs.filter(([, value]) => value !== null).map(([key]) => key));
  return pairs.filter(([key, value]) => value === null && set.has(key)).map(([key]) => key);
}
