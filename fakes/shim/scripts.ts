import { createRequire } from 'node:module';
import path from 'node:path';

export const PACKAGE_FOLDER = path.dirname(createRequire(import.meta.url).resolve('seatrial/package.json'));

/** Where one of this folder's shell scripts is, in a checkout and in an installed package alike. */
export function shimScript(name: string): string {
  return path.join(PACKAGE_FOLDER, 'fakes/shim', name);
}

/** Text as one shell word. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
