import type { Json } from '../../../fakes/values/json.ts';
import type { Path } from '../../../fakes/values/paths.ts';

/** A value that a script looks for, or a regular expression that it matches. */
export type Wanted = { value: Json } | { pattern: string };

/** A field that a script reads. */
export interface FieldClue {
  path: Path;
  wanted?: Wanted;
  /** It is the output of a jq program. */
  isPrinted?: boolean;
}

/** The step of a path that leads into a field's JSON text. */
export const FROM_JSON = '\x03';

/** A value of each type, by the name that jq or a CRD's schema gives the type. Any text will do for a string. */
export const EXAMPLE_OF_TYPE = new Map<Json | undefined, Json>([
  ['object', {}],
  ['array', []],
  ['integer', 1],
  ['number', 1],
  ['boolean', true],
]);
