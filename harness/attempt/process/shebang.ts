import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';

const HEAD_BYTES = 64 * 1024;

interface Shebang {
  /** A path, or a name that `env` looks for on PATH. */
  interpreter: string;
  flags: string[];
}

/** The start of a script, or undefined for a binary. Refuses a BOM or CRLF, since a shell's own error is unclear. */
export function readScript(file: string): string | undefined {
  const buffer = Buffer.allocUnsafe(HEAD_BYTES);
  const fd = fs.openSync(file, 'r');
  const text = buffer.toString('utf8', 0, fs.readSync(fd, buffer));
  fs.closeSync(fd);
  if (text.includes('\0')) return undefined;
  if (text.startsWith('\uFEFF'))
    throw new InputError(`${file} starts with a byte-order mark, which hides its shebang: save it without one`);
  if (/^[^\n]*\r\n/.test(text))
    throw new InputError(`${file} has CRLF line endings, which a shell cannot run: save it with LF`);
  return text;
}

export function shebangOf(file: string, text: string): Shebang {
  const [program, ...rest] = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  if (!program) throw new InputError(`${file} has no shebang: start it with a line such as #!/usr/bin/env bash`);
  if (path.basename(program) !== 'env') return { interpreter: program, flags: rest };
  const [interpreter = '', ...flags] = rest.filter((word) => word !== '-S');
  return { interpreter, flags };
}
