import fs from 'node:fs';
import path from 'node:path';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import type { Case } from '../../case/case.ts';
import { withCopy } from '../shell/copy.ts';
import { commandsOf, markingEdits } from '../shell/marks.ts';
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
export async function trace(testCase: Case, { own, all }: CaseScripts, run: CaseRunner): Promise<Trace> {
  const folder = temporaryFolder();
  try {
    const markOf = (index: number, { end }: Span) => path.join(folder, `${index}-${end}`);
    const edits = markingEdits(all, (index, command) => [markOf(index, command)]);
    const outcome = await withCopy(testCase, edits, run);
    const ran: Trace['ran'] = new Map();
    for (const [index, script] of all.entries()) {
      const commands = commandsOf(script.tree).filter((command) => fs.existsSync(markOf(index, command)));
      if (own.includes(script) || commands.length > 0) ran.set(script, commands);
    }
    return { outcome, ran };
  } finally {
    removeFolder(folder);
  }
}
