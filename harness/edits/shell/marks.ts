import fs from 'node:fs';
import path from 'node:path';
import { quote } from '../../../fakes/shim/scripts.ts';
import { readSlotFile } from '../../../fakes/shim/shim-call.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import { type Edits, noEdits, withEditedSpec } from './copy.ts';
import type { ShellScript } from './shell-script.ts';
import { type Span, splice, type Tree } from './syntax.ts';

/** dash has no descriptor above 9. */
const DESCRIPTORS = [7, 6, 8, 5, 4, 9, 3];

/** Shell code to run each time that a command does. Its output is added to the command's marker files. */
type Recorders = Map<ShellScript, Map<Span, string>>;

/**
 * Edits after which each command opens some marker files as it starts, by a redirection. Unlike `set -x`, a redirection
 * prints nothing, does not change `$?`, traps or options, and works the same in every POSIX shell.
 */
export function markingEdits(
  scripts: ShellScript[],
  marksOf: (index: number, command: Span) => string[],
  recorders?: Recorders,
): Edits {
  const fd = freeDescriptor(scripts);
  if (fd === undefined) throw new InputError('its scripts use every file descriptor from 3 to 9');
  const edits = noEdits();
  for (const [index, script] of scripts.entries()) {
    const { tree, edit } = script;
    const own = recorders?.get(script) ?? new Map<Span, string>();
    const mark = (text: string, command: Span) => {
      const recorder = own.get(command);
      const open = (file: string) =>
        recorder ? ` ${fd}>>${file}"$({ ${recorder}; } 2>/dev/null >>${file} || :)"` : ` ${fd}>|${file}`;
      const opened = marksOf(index, command).map(quote).map(open);
      return splice(text, { pos: command.end, end: command.end }, `${opened.join('')} ${fd}>&-`);
    };
    const lastFirst = [...new Set([...commandsOf(tree), ...own.keys()])].sort((a, b) => b.end - a.end);
    edit(edits, lastFirst.reduce(mark, tree.text));
  }
  return edits;
}

/** Calls `work` with marking edits. `take` gives the commands that ran since the last time, with what they recorded. */
export async function withMarkingEdits<T>(
  scripts: ShellScript[],
  work: (edits: Edits, take: () => Map<Span, string>, folder: string) => Promise<T>,
  recorders?: Recorders,
): Promise<T> {
  const folder = temporaryFolder();
  const spans: Span[] = [];
  const markOf = (_: number, span: Span) => [path.join(folder, String(spans.push(span) - 1))];
  function take(): Map<Span, string> {
    const ran = new Map<Span, string>();
    const names = new Set(fs.readdirSync(folder));
    for (const [index, span] of spans.entries()) {
      if (!names.has(String(index))) continue;
      ran.set(span, readSlotFile(path.join(folder, String(index))).toString());
      fs.rmSync(path.join(folder, String(index)));
    }
    return ran;
  }
  try {
    return await work(markingEdits(scripts, markOf, recorders), take, folder);
  } finally {
    removeFolder(folder);
  }
}

function freeDescriptor(scripts: ShellScript[]): number | undefined {
  const used = scripts.flatMap(({ tree }) => tree.all('FileDescriptor').map(({ value }) => value));
  return DESCRIPTORS.find((fd) => !used.includes(fd));
}

/** The commands that are marked. `$(<file)` is left out, since a second redirection would break it. */
export function commandsOf(tree: Tree) {
  const simple = tree.all('Command').filter((command) => command.name ?? !/^<[^<]/.test(tree.textOf(command)));
  return [...simple, ...tree.all('TestCommand'), ...tree.all('ArithmeticCommand')];
}

export interface Marked {
  /** Runs the copies. */
  spec: AttemptSpec;
  /** The commands that ran since the last time, each with what its recorder wrote. It also puts the files back. */
  take(): Map<Span, string>;
}

/** Marks the scripts of a lone attempt, which `work` may run any number of times, one after another. */
export function withMarks<T>(
  spec: AttemptSpec,
  scripts: ShellScript[],
  work: (marked: Marked) => Promise<T>,
  recorders?: Recorders,
): Promise<T> {
  return withMarkingEdits(
    freeDescriptor(scripts) === undefined ? [] : scripts,
    (edits, take, folder) => {
      const confined = spec.confined && { ...spec.confined, shared: { ...spec.confined.shared, [folder]: folder } };
      return withEditedSpec({ ...spec, confined }, edits, (copy, reset) =>
        work({ spec: copy, take: () => (reset(), take()) }),
      );
    },
    recorders,
  );
}
