import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { SyntaxNode } from 'unbash';
import type { Case } from '../../../case/case.ts';
import { withCopy } from '../../../edits/shell/copy.ts';
import { commandsOf, markingEdits } from '../../../edits/shell/marks.ts';
import { positionOf, type ShellScript } from '../../../edits/shell/shell-script.ts';
import type { Span, Tree } from '../../../edits/shell/syntax.ts';
import { removeFolder, temporaryFolder } from '../../../system/cleanup.ts';

const SIMPLE = ['Command', 'TestCommand', 'ArithmeticCommand'];
const BODIES = ['CompoundList', 'If', 'For', 'While', 'Case', 'Function', 'Subshell', 'BraceGroup'];
/** Linux reports two changes of one file in a row as one, so this file is opened between any two others. */
const SPACER = 'spacer';
const END = 'end';
/** Reports are dropped if thousands of them wait, and the last one may be among those. */
const PATIENCE_MS = 5000;

/** A simple command or a pipeline of them, with the commands that it substitutes. */
export interface Line {
  /** `file:line` */
  place: string;
  text: string;
}

/**
 * Runs some work on a copy of a case, and gives the lines that ran, in order, among the events that the work records.
 * A line and an event each open a file in one folder, and the system reports those in the order that they happened.
 */
export async function traceLines<Event>(
  testCase: Case,
  scripts: ShellScript[],
  work: (copy: Case, record: (event: Event) => void) => Promise<void>,
): Promise<(Line | Event)[]> {
  const folder = temporaryFolder();
  const opened: string[] = [];
  const watcher = fs.watch(folder, (_, name) => {
    if (name === END) watcher.close();
    else if (name && name !== SPACER) opened.push(name);
  });
  const open = (name: string) => fs.closeSync(fs.openSync(path.join(folder, name), 'w'));
  const events = new Map<string, Event>();
  try {
    const edits = markingEdits(scripts, (index, command) =>
      [SPACER, markOf(index, command)].map((name) => path.join(folder, name)),
    );
    await withCopy(testCase, edits, (copy) =>
      work(copy, (event) => {
        const name = `event-${events.size}`;
        events.set(name, event);
        open(name);
      }),
    );
    open(END);
    await once(watcher, 'close', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {});
  } finally {
    watcher.close();
    removeFolder(folder);
  }
  const lineAt = lineReader(scripts);
  const reported = new Set(opened);
  const unreported = [...events.keys()].filter((name) => !reported.has(name));
  return [...opened, ...unreported].flatMap((name) => events.get(name) ?? lineAt(name) ?? []);
}

function markOf(index: number, { pos, end }: Span): string {
  return `${index}-${pos}-${end}`;
}

/** Gives the line that a mark starts. A line has a mark for each command, and starts anew when one comes again. */
function lineReader(scripts: ShellScript[]): (mark: string) => Line | undefined {
  const commands = new Map(
    scripts.flatMap((script, index) =>
      commandsOf(script.tree).map((command) => [markOf(index, command), { script, command }] as const),
    ),
  );
  const running = new Map<SyntaxNode, { line: Line; marks: Set<string> }>();
  return (mark) => {
    const { script, command } = commands.get(mark) ?? {};
    if (!script || !command) return undefined;
    const node = lineOf(command, script.tree);
    const last = running.get(node);
    if (last && !last.marks.has(mark)) return void last.marks.add(mark);
    const line = last?.line ?? {
      place: `${script.name}:${positionOf(script, node.pos).line}`,
      text: script.tree.textOf(node),
    };
    running.set(node, { line, marks: new Set([mark]) });
    return line;
  };
}

/** The stages of a pipeline start in no fixed order, so they are shown as one. */
function lineOf(command: SyntaxNode, tree: Tree): SyntaxNode {
  let line = command;
  for (const node of tree.ancestorsOf(command)) {
    if (BODIES.includes(node.type)) break;
    const isPlainPipeline = node.type === 'Pipeline' && node.commands.every(({ type }) => SIMPLE.includes(type));
    if (isPlainPipeline || SIMPLE.includes(node.type)) line = node;
  }
  return line;
}
