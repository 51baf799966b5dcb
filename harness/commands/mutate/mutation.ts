import type { Span, Tree } from '../../edits/shell/syntax.ts';
import type { Effects } from './effects.ts';

export type Mutator = (tree: Tree, effects: Effects) => Mutation[];

/** One edit to a script. */
export interface Mutation extends Span {
  replacement: string;
  /** The commands that must run for it to matter, where those are not the ones that it touches. */
  usedBy?: Span[];
}
