import { InputError } from '../../../fakes/values/errors.ts';
import { quote } from '../../../fakes/shim/scripts.ts';
import { type Edits, noEdits } from './copy.ts';
import type { ShellScript } from './shell-script.ts';
import { type Span, splice, type Tree } from './syntax.ts';

/** dash has no descriptor above 9. */
const DESCRIPTORS = [7, 6, 8, 5, 4, 9, 3];

/**
 * Edits after which each command opens some marker files as it starts, by a redirection. Unlike `set -x`, a redirection
 * prints nothing, does not change `$?`, traps or options, and works the same in every POSIX shell.
 */
export function markingEdits(scripts: ShellScript[], marksOf: (index: number, command: Span) => string[]): Edits {
  const isFree = (fd: number) =>
    !scripts.some(({ tree }) => tree.all('FileDescriptor').some(({ value }) => value === fd));
  const fd = DESCRIPTORS.find(isFree);
  if (fd === undefined) throw new InputError('its scripts use every file descriptor from 3 to 9');
  const edits = noEdits();
  for (const [index, { tree, edit }] of scripts.entries()) {
    const mark = (text: string, command: Span) => {
      const opened = marksOf(index, command).map((file) => ` ${fd}>|${quote(file)}`);
      return splice(text, { pos: command.end, end: command.end }, `${opened.join('')} ${fd}>&-`);
    };
    const lastFirst = commandsOf(tree).sort((a, b) => b.end - a.end);
    edit(edits, lastFirst.reduce(mark, tree.text));
  }
  return edits;
}

/** The commands that are marked. `$(<file)` is left out, since a second redirection would break it. */
export function commandsOf(tree: Tree) {
  const simple = tree.all('Command').filter((command) => command.name ?? !/^<[^<]/.test(tree.textOf(command)));
  return [...simple, ...tree.all('TestCommand'), ...tree.all('ArithmeticCommand')];
}
