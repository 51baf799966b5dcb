import type { Span, Tree } from '../../edits/shell/syntax.ts';
import type { Effects } from './effects.ts';

export type Mutator = (tree: Tree, effects: Effects) => Mutation[];

/** One edit to a script. */
export interface Mutation extends Span {
  replacement: string;
  /** The commands that must run for the edit to have an effect. The default is the commands that it overlaps. */
  usedBy?: Span[];
}
