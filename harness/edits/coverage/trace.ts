import fs from 'node:fs';
import path from 'node:path';
import type { SyntaxNode } from 'unbash';
import { InputError } from '../../../fakes/values/errors.ts';
import { quote } from '../../../fakes/shim/scripts.ts';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import type { Case } from '../../case/case.ts';
import { noEdits, withCopy } from '../shell/copy.ts';
import type { CaseRun, CaseRunner } from '../proof/edit-result.ts';
import type { CaseScripts } from '../shell/find-scripts.ts';
import type { ShellScript } from '../shell/shell-script.ts';
import { type Span, splice, type Tree } from '../shell/syntax.ts';

/** dash has no descriptor above 9. */
const DESCRIPTORS = [7, 6, 8, 5, 4, 9, 3];

export interface Trace {
  outcome: CaseRun;
  /** The commands that ran, for each of the case's own scripts and each other script that ran. */
  ran: Map<ShellScript, Span[]>;
}

/**
 * Runs a case on copies of its scripts, in which a redirection on each command creates a marker file. Unlike `set -x`,
 * a redirection prints nothing, does not change `$?`, traps or options, and works the same in every POSIX shell.
 */
export async function trace(testCase: Case, { own, all }: CaseScripts, run: CaseRunner): Promise<Trace> {
  const fd = freeDescriptor(all);
  if (fd === undefined) throw new InputError('its scripts use every file descriptor from 3 to 9');
  const folder = temporaryFolder();
  try {
    const markOf = (index: number, { end }: Span) => path.join(folder, `${index}-${end}`);
    const edits = noEdits();
    for (const [index, { tree, edit }] of all.entries()) {
      const mark = (text: string, command: Span) =>
        splice(text, { pos: command.end, end: command.end }, ` ${fd}>>${quote(markOf(index, command))} ${fd}>&-`);
      const lastFirst = commandsOf(tree).sort((a, b) => b.end - a.end);
      edit(edits, lastFirst.reduce(mark, tree.text));
    }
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

export function freeDescriptor(scripts: ShellScript[]): number | undefined {
  const used = scripts.flatMap(({ tree }) => tree.all('FileDescriptor').map(({ value }) => value));
  return DESCRIPTORS.find((fd) => !used.includes(fd));
}

/** The commands that coverage counts. `$(<file)` is left out, since a second redirection would break it. */
export function commandsOf(tree: Tree): SyntaxNode[] {
  const simple = tree.all('Command').filter((command) => command.name ?? !/^<[^<]/.test(tree.textOf(command)));
  return [...simple, ...tree.all('TestCommand'), ...tree.all('ArithmeticCommand')];
}
