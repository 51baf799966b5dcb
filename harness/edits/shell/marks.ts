import { InputError } from '../../../fakes/values/errors.ts';
import { quote } from '../../../fakes/shim/scripts.ts';
import { type Edits, noEdits } from './copy.ts';
import type { ShellScript } from './shell-script.ts';
import { type Span, splice, type Tree } from './syntax.ts';

/** dash has no descriptor above 9. */
const DESCRIPTORS = [7, 6, 8, 5, 4, 9, 3];

/** Shell code to run each time that a command does. Its output is added to the command's marker files. */
export type Recorders = (script: ShellScript) => Map<Span, string>;

/**
 * Edits after which each command opens some marker files as it starts, by a redirection. Unlike `set -x`, a redirection
 * prints nothing, does not change `$?`, traps or options, and works the same in every POSIX shell.
 */
export function markingEdits(
  scripts: ShellScript[],
  marksOf: (index: number, command: Span) => string[],
  recorders: Recorders = () => new Map(),
): Edits {
  const fd = freeDescriptor(scripts);
  if (fd === undefined) throw new InputError('its scripts use every file descriptor from 3 to 9');
  const edits = noEdits();
  for (const [index, script] of scripts.entries()) {
    const { tree, edit } = script;
    const own = recorders(script);
    const mark = (text: string, command: Span) => {
      const recorder = own.get(command);
      const opened = marksOf(index, command)
        .map(quote)
        .map((file) =>
          recorder ? ` ${fd}>>${file}"$({ ${recorder}; } 2>/dev/null >>${file} || :)"` : ` ${fd}>|${file}`,
        );
      return splice(text, { pos: command.end, end: command.end }, `${opened.join('')} ${fd}>&-`);
    };
    const lastFirst = [...new Set([...commandsOf(tree), ...own.keys()])].sort((a, b) => b.end - a.end);
    edit(edits, lastFirst.reduce(mark, tree.text));
  }
  return edits;
}

export function freeDescriptor(scripts: ShellScript[]): number | undefined {
  const used = scripts.flatMap(({ tree }) => tree.all('FileDescriptor').map(({ value }) => value));
  return DESCRIPTORS.find((fd) => !used.includes(fd));
}

/** The commands that are marked. `$(<file)` is left out, since a second redirection would break it. */
export function commandsOf(tree: Tree) {
  const simple = tree.all('Command').filter((command) => command.name ?? !/^<[^<]/.test(tree.textOf(command)));
  return [...simple, ...tree.all('TestCommand'), ...tree.all('ArithmeticCommand')];
}
