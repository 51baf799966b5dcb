import * as z from 'zod';
import type { AttemptSpec } from '../attempt/spec.ts';
import { text, word } from './schema-calls.ts';

export const scriptSource = z.union([
  text.describe('the path of a script, which runs by its shebang'),
  z.strictObject({ inline: text.describe('the script itself; bash unless it has a shebang') }),
  z.strictObject({ command: z.array(word).min(1).describe('a program and its arguments') }),
]);

export type ScriptSource = z.output<typeof scriptSource>;

/** Where a case finds its files, and what it makes of a script that is no file of its own. */
export interface View {
  file: (file: string) => string;
  embedded: (text: string) => string;
}

/** Finds the script that a case names. */
export function resolveScript(source: ScriptSource, view: View): Promise<Pick<AttemptSpec, 'script' | 'args' | 'env'>> {
  if (typeof source === 'string') return Promise.resolve({ script: { path: view.file(source) } });
  return Promise.resolve({ script: 'inline' in source ? { inline: view.embedded(source.inline) } : source });
}

/** The file that holds a script, as the case names it. */
export function sourceFile(source: ScriptSource): string | undefined {
  return typeof source === 'string' ? source : undefined;
}
