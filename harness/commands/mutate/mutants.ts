import { structuredPatch } from 'diff';
import { digest } from '../../../fakes/values/digest.ts';
import { positionOf, type ShellScript } from '../../edits/shell/shell-script.ts';
import { splice } from '../../edits/shell/syntax.ts';
import type { Effects } from './effects.ts';
import { JQ_MUTATORS } from './jq-mutators.ts';
import type { Mutation } from './mutation.ts';
import type { MutantResult } from './result.ts';
import { SHELL_MUTATORS } from './shell-mutators.ts';

export interface Mutant extends Mutation {
  script: ShellScript;
  /** The whole script, edited. */
  text: string;
  described: Omit<MutantResult, 'status'>;
}

/** Every edit that the mutators make of a script, in the script's order. */
export function mutantsOf(script: ShellScript, effects: Effects): Mutant[] {
  const { tree, name: file } = script;
  const mutants = new Map<string, Mutant>();
  for (const [mutator, mutate] of Object.entries({ ...SHELL_MUTATORS, ...JQ_MUTATORS })) {
    for (const mutation of mutate(tree, effects)) {
      const { pos, end, replacement } = mutation;
      const text = splice(tree.text, mutation, replacement);
      if (mutants.has(text)) continue;
      const id = digest(`${file}\0${text}`, 12);
      const location = { start: positionOf(script, pos), end: positionOf(script, end) };
      const diff = diffOf(tree.text, text);
      const described = { id, file, line: location.start.line, mutator, location, replacement, diff };
      mutants.set(text, { ...mutation, script, text, described });
    }
  }
  return [...mutants.values()].sort((a, b) => a.pos - b.pos);
}

/** A line that has moved is shown with its neighbours, or it would read as no change. */
function diffOf(before: string, after: string): string {
  const hunksWith = (context: number) =>
    structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context }).hunks;
  const bare = hunksWith(0);
  return (bare.length > 1 ? hunksWith(1) : bare).map(({ lines }) => lines.join('\n')).join('\n ...\n');
}
