import path from 'node:path';
import type { Word, WordPart } from 'unbash';
import { hostPathOf } from '../../attempt/process/mounts.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { isFile } from '../../system/files.ts';
import { RUNNERS, shellCall } from '../../system/shell-call.ts';
import { type Tree, wordsOf } from './syntax.ts';

/** Marks a part of a path that is known only when the script runs. */
const UNKNOWN = '\0';

/** Each `.` or `source` command, with its file if that can be found. A relative path is tried in each of `folders`. */
export function sourcedFiles(tree: Tree, folders: string[], spec: AttemptSpec) {
  return filesAt(tree, folders, spec, ([name]) => (name === '.' || name === 'source' ? 1 : -1));
}

/** The same for each command that starts a file: by its path, or as the operand of a shell. */
export function startedFiles(tree: Tree, folders: string[], spec: AttemptSpec) {
  return filesAt(tree, folders, spec, (words) => {
    const shell = shellCall(words);
    if (shell) return shell.reads === 'file' ? shell.index : -1;
    return words.findIndex((word, i) => word.includes('/') && (i === 0 || RUNNERS.includes(words[0]!)));
  });
}

/** `indexOf` says which of a command's words is the path, if any. */
function filesAt(tree: Tree, folders: string[], spec: AttemptSpec, indexOf: (words: string[]) => number) {
  function variable(name: string, seen: string[]): string | undefined {
    const assigned = tree.all('Assignment').find((assignment) => assignment.name === name)?.value;
    if (assigned?.type === 'Word' && !seen.includes(name)) return textOf(assigned, [...seen, name]);
    return new Map(Object.entries(spec.env ?? {})).get(name);
  }
  function textOf(part: Word | WordPart, seen: string[]): string {
    if (part.type === 'SimpleExpansion') return variable(part.text.slice(1), seen) ?? UNKNOWN;
    if (part.type === 'ParameterExpansion') {
      const { operation, parameter } = part;
      if (operation && operation.type !== 'Default') return UNKNOWN;
      return variable(parameter, seen) ?? (operation ? textOf(operation.operand, seen) : UNKNOWN);
    }
    if ((part.type === 'Word' || part.type === 'DoubleQuoted') && part.parts)
      return part.parts.map((inner) => textOf(inner, seen)).join('');
    return 'value' in part ? part.value : UNKNOWN;
  }

  const commands = tree.all('Command').filter((command) => indexOf(wordsOf(command)) >= 0);
  return commands.map((command) => {
    const operand = [command.name, ...command.args][indexOf(wordsOf(command))];
    const written = operand?.type === 'Word' ? textOf(operand, []) : UNKNOWN;
    const tail = written.slice(written.lastIndexOf(UNKNOWN) + 1);
    // An absolute path reaches a copy only through a mount.
    const guesses = path.isAbsolute(written)
      ? [hostPathOf(written, spec.mounts ?? {})].filter((file) => file !== written)
      : ['.', '..', '../..'].flatMap((up) => folders.map((folder) => path.join(folder, up, tail)));
    return { command, file: guesses.find(isFile) };
  });
}
