import * as z from 'zod';
import type { Json, JsonObject } from '../../fakes/values/json.ts';

export const text = z.string().min(1, 'is empty, so it says nothing');
export const json = z.unknown().nonoptional() as z.ZodType<Json, Json>;
// Unlike z.record, this keeps keys such as __proto__.
export const jsonObject = z
  .unknown()
  .refine((value) => typeof value === 'object' && value !== null && !Array.isArray(value), 'expected a map')
  .meta({ type: 'object' }) as z.ZodType<JsonObject, JsonObject>;
/** Text, which a whole number can stand for. Other scalars would not survive: YAML reads 7.10 as 7.1 and `on` as true. */
export const word = z.union([z.string(), z.int().transform(String)]);
export const regExp = text.refine(isRegExp, 'is not a valid regular expression');

function isRegExp(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
