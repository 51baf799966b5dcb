import type { Call } from '../attempt/calls/call.ts';
import { identity } from '../objects/reference.ts';
import type { Entry } from './objects/entries.ts';

/** In the order in which they are tried. A `guess` is kept only if it gains something, and the others unless they lose. */
export const STAGES = ['object', 'field', 'value', 'guess'] as const;

/** One change to a draft. */
export interface Move {
  stage: (typeof STAGES)[number];
  /** No move is tried twice. */
  key: string;
  /** Moves that set the same thing are never tried together. */
  slot?: string;
  apply(entries: Entry[]): Entry[];
}

/** The drafted objects that some calls read or wrote. */
export function entriesMet(entries: Entry[], calls: Call[]): Entry[] {
  const met = new Set(calls.flatMap(({ accesses }) => accesses.flatMap(({ objects }) => objects.map(identity))));
  return entries.filter(({ object }) => met.has(identity(object)));
}
