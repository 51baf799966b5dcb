import fs from 'node:fs';
import { lineAt } from '../../../fakes/encoding/document-error.ts';
import { readText, shownPath } from '../../system/read-file.ts';
import type { Embedded } from '../../case/schema/script.ts';
import type { Edits } from './copy.ts';
import { Tree } from './syntax.ts';

/** How far ahead in the file to look for the next word of an embedded script. */
const MAX_WORD_DISTANCE = 400;

/** A shell script of the user's: a file, or a part of one. */
export interface ShellScript {
  /** The file, as reports name it. */
  name: string;
  tree: Tree;
  /** The text of the file. */
  fileText: string;
  /** Where an offset in the script lies in the file. */
  fileOffset: (offset: number) => number;
  /** Records the script's new text in `edits`. */
  edit: (edits: Edits, text: string) => void;
}

export function fileScript(file: string, text: string): ShellScript {
  const edit = (edits: Edits, edited: string) => void edits.files.set(file, edited);
  return { name: shownPath(file), tree: new Tree(text), fileText: text, fileOffset: (offset) => offset, edit };
}

/** A script inside another file. Indentation and templates change its text, so offsets are mapped word by word. */
export function embeddedScript({ file, line, text }: Embedded): ShellScript {
  // A subchart's template may be inside an archive.
  const fileText = fs.existsSync(file) ? readText(file) : text;
  const start = fileText.split('\n', line - 1).reduce((length, each) => length + each.length + 1, 0);
  let cursor = Math.max(start, fileText.indexOf(text.trim().split('\n')[0] ?? '', start));
  const anchors = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const found = fileText.indexOf(word, cursor);
    if (found < 0 || found > cursor + MAX_WORD_DISTANCE) return { index, at: cursor, length: 0 };
    cursor = found + word.length;
    return { index, at: found, length: word.length };
  });
  function fileOffset(offset: number): number {
    const { index = 0, at = start, length = 0 } = anchors.findLast((anchor) => anchor.index <= offset) ?? {};
    return at + Math.min(offset - index, length);
  }
  const edit = (edits: Edits, edited: string) => void edits.embedded.set(text, edited);
  return { name: shownPath(file), tree: new Tree(text), fileText, fileOffset, edit };
}

/** The line and column in the file, both counted from 1. */
export function positionOf({ fileText, fileOffset }: ShellScript, offset: number): { line: number; column: number } {
  const at = fileOffset(offset);
  return { line: lineAt(fileText, at), column: at - fileText.slice(0, at).lastIndexOf('\n') };
}
