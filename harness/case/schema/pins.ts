import * as z from 'zod';
import { regExp, text } from '../../system/schema-parts.ts';
import { jsonPath } from './expect.ts';

const side = z
  .strictObject({
    file: text.describe('relative to the case file; may hold *, ? and [0-9]'),
    last: z.boolean().optional().describe('read only the last of those files, in numeric order'),
    path: jsonPath.optional().describe('selects values in YAML or JSON; a map is a keyed set'),
    key: jsonPath.optional().describe('the key of each item that path selects'),
    value: jsonPath.optional().describe('the value of each item that path selects'),
    match: regExp.optional().describe('with groups named key and value, or one group for the value'),
    variable: z
      .string()
      .regex(/^\w+$/, 'is no variable name')
      .optional()
      .describe('the value is the default of ${NAME:-default}'),
    subset: z.boolean().optional().describe('this side may lack keys that the others have'),
  })
  .refine(({ path, match, variable }) => path ?? match ?? variable, 'needs a path, a match or a variable')
  .refine(({ path, key, value }) => path ?? !(key ?? value), 'has a key or a value, but no path to the items')
  .refine(({ match = '' }) => !hasStrayGroup(match), 'has a named group that is never compared: name it key or value');

export const pins = z.array(side).min(2, 'needs two sides, since one agrees with itself');

export type Side = z.output<typeof side>;

/** A misspelt `(?<value>…)` would leave only the keys to compare. */
function hasStrayGroup(pattern: string): boolean {
  const names = [...pattern.matchAll(/\(\?<(\w+)>/g)].map(([, name]) => name);
  const isStray = (name?: string) => name !== 'key' && !pattern.includes(`\\k<${name}>`);
  return names.includes('key') && !names.includes('value') && names.some(isStray);
}
