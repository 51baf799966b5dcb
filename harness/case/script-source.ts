import path from 'node:path';
import * as z from 'zod';
import type { AttemptSpec } from '../attempt/spec.ts';
import { text, word } from './schema-calls.ts';

export const scriptSource = z.union([
  text.describe('the path of a script, which runs by its shebang'),
  z.strictObject({ inline: text.describe('the script itself; bash unless it has a shebang') }),
  z.strictObject({ command: z.array(word).min(1).describe('a program and its arguments') }),
]);

export type ScriptSource = z.output<typeof scriptSource>;

/** Finds the script that a case names. Paths are relative to `folder`. */
export function resolveScript(
  source: ScriptSource,
  folder: string,
): Promise<Pick<AttemptSpec, 'script' | 'args' | 'env'>> {
  return Promise.resolve({ script: typeof source === 'string' ? { path: path.resolve(folder, source) } : source });
}
