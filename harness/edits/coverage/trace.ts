import fs from 'node:fs';
import path from 'node:path';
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
  /** The commands that ran, in each script that is the case's own or ran at all. */
  ran: Map<ShellScript, Span[]>;
}

/**
 * Runs a case on copies in which each command also opens, and at once closes, a file of its own. A redirection prints
 * nothing, leaves `$?`, traps and options alone, and works in every POSIX shell, none of which holds for tracing.
 */
export async function trace(testCase: Case, { own, all }: CaseScripts, run: CaseRunner): Promise<Trace> {
  const isFree = (fd: number) => !all.some(({ tree }) => tree.all('FileDescriptor').some(({ value }) => value === fd));
  const fd = DESCRIPTORS.find(isFree);
  if (fd === undefined) throw new InputError('its scripts use every file descriptor from 3 to 9');
  const folder = temporaryFolder();
  try {
    const markOf = (index: number, { end }: Span) => path.join(folder, `${index}-${end}`);
    const edits = noEdits();
    for (const [index, { tree, edit }] of all.entries()) {
      const mark = (text: string, command: Span) =>
        splice(text, { pos: command.end, end: command.end }, ` ${fd}>>${quote(markOf(index, command))} ${fd}>&-`);
      edit(
        edits,
        commandsOf(tree)
          .sort((a, b) => b.end - a.end)
          .reduce(mark, tree.text),
      );
    }
    const outcome = await withCopy(testCase, edits, run);
    const ran = all
      .map(
        (source, index) =>
          [source, commandsOf(source.tree).filter((each) => fs.existsSync(markOf(index, each)))] as const,
      )
      .filter(([source, commands]) => own.includes(source) || commands.length > 0);
    return { outcome, ran: new Map(ran) };
  } finally {
    removeFolder(folder);
  }
}

/** What coverage counts. `$(<file)` is no command, and would stop working if it had another redirection. */
export function commandsOf(tree: Tree): Span[] {
  const simple = tree.all('Command').filter((command) => command.name ?? !/^<[^<]/.test(tree.textOf(command)));
  return [...simple, ...tree.all('TestCommand'), ...tree.all('ArithmeticCommand')];
}
