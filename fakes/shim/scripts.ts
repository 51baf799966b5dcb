import { createRequire } from 'node:module';
import path from 'node:path';

const packageFolder = path.dirname(createRequire(import.meta.url).resolve('seatrial/package.json'));

/** Where one of this folder's shell scripts is, in a checkout and in an installed package alike. */
export function shimScript(name: string): string {
  return path.join(packageFolder, 'fakes/shim', name);
}

/** Text as one shell word. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
