import { createRequire } from 'node:module';
import path from 'node:path';

export const PACKAGE_FOLDER = path.dirname(createRequire(import.meta.url).resolve('seatrial/package.json'));

/** The path of one of this folder's shell scripts, in a checkout or in an installed package. */
export function shimScript(name: string): string {
  return path.join(PACKAGE_FOLDER, 'fakes/shim', name);
}

/** Quotes text so that a shell reads it as one word. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
