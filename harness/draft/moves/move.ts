import type { Entry } from '../objects/entries.ts';

/**
 * The sorts of move, in the order in which they are tried. A `guess` is kept only if the script then does more. The others
 * are kept unless it does less.
 */
export const STAGES = ['object', 'field', 'value', 'guess'] as const;

/** One change to a draft. */
export interface Move {
  stage: (typeof STAGES)[number];
  /** Identifies the move, so that it is not tried twice. */
  key: string;
  /** The field that it sets. Two moves on one field are never tried in the same run. */
  slot?: string;
  apply(entries: Entry[]): Entry[];
}
