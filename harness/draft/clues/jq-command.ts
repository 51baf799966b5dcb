import type { Json } from '../../../fakes/values/json.ts';
import { JQ_OPERANDS } from '../../edits/shell/jq-programs.ts';
import type { FieldClue } from './clue.ts';
import { jqFields } from './jq-fields.ts';
import { type Recording, UNKNOWN } from './recorders.ts';

/** With these options jq reads no input, or has its program in a file. */
const NO_CLUES = /^(-[a-z]*[nf][a-z]*|--null-input|--from-file)$/;

/** The fields that one run of jq read from its input. */
export function jqCommandFields({ words }: Recording): FieldClue[] {
  const args: Record<string, Json> = {};
  const rest = [...words];
  let program: string | undefined;
  for (let word; (word = rest.shift()) !== undefined;) {
    if (NO_CLUES.test(word)) return [];
    const [name = '', value = UNKNOWN] = rest.splice(0, JQ_OPERANDS.get(word) ?? 0);
    if (word === '--arg' && value !== UNKNOWN) args[name] = value;
    if (!word.startsWith('-')) program ??= word;
  }
  return jqFields(program ?? '', args);
}
