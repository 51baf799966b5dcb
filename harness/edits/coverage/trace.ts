import type { Case } from '../../case/case.ts';
import { withCopy } from '../shell/copy.ts';
import { commandsOf, withMarkingEdits } from '../shell/marks.ts';
import type { CaseRun, CaseRunner } from '../proof/edit-result.ts';
import type { CaseScripts } from '../shell/find-scripts.ts';
import type { ShellScript } from '../shell/shell-script.ts';
import type { Span } from '../shell/syntax.ts';

export interface Trace {
  outcome: CaseRun;
  /** The commands that ran, for each of the case's own scripts and each other script that ran. */
  ran: Map<ShellScript, Span[]>;
}

/** Runs a case on marked copies of its scripts. */
export function trace(testCase: Case, { own, all }: CaseScripts, run: CaseRunner): Promise<Trace> {
  return withMarkingEdits(all, async (edits, take) => {
    const outcome = await withCopy(testCase, edits, run);
    const marked = take();
    const ran: Trace['ran'] = new Map();
    for (const script of all) {
      const commands = commandsOf(script.tree).filter((command) => marked.has(command));
      if (own.includes(script) || commands.length > 0) ran.set(script, commands);
    }
    return { outcome, ran };
  });
}
