import { InputError } from '../../../fakes/values/errors.ts';

/** The value of an ARG or ENV: the builder removes quotes and fills in variables, but runs no command. */
export function expandWord(word: string, scope: Map<string, string>, escape: string): string {
  let at = 0;

  function take(pattern: RegExp): string | undefined {
    const found = pattern.exec(word.slice(at))?.[0];
    at += found?.length ?? 0;
    return found;
  }
  function until(end: string | undefined): string {
    let text = '';
    for (let next = word[at++]; next !== end; next = word[at++]) {
      if (next === undefined) throw new InputError(`${word} lacks a closing ${end}`);
      if (next === '$') text += variable();
      else if (next === escape && end === '"') text += take(new RegExp(`^["$\\${escape}]`)) ?? next;
      else if (next === escape) text += take(/^./s) ?? '';
      else if (end === "'" || end === '"' || !`'"`.includes(next)) text += next;
      else text += next === '"' ? until('"') : (take(/^[^']*'/)?.slice(0, -1) ?? until("'"));
    }
    return text;
  }
  function variable(): string {
    const bare = take(/^\w+/);
    if (bare !== undefined) return scope.get(bare) ?? '';
    const name = take(/^\{\w+/)?.slice(1);
    if (name === undefined) return '$';
    const value = scope.get(name);
    const operator = take(/^(\}|:?[-+?])/);
    if (operator === undefined) throw new InputError(`${word}: only \${NAME} and its -, + and ? forms are modelled`);
    if (operator === '}') return value ?? '';
    const operand = until('}');
    const isSet = operator.startsWith(':') ? Boolean(value) : value !== undefined;
    if (operator.endsWith('+')) return isSet ? operand : '';
    if (operator.endsWith('?') && !isSet) throw new InputError(`the build stops here: ${name}: ${operand}`);
    return isSet ? (value ?? '') : operand;
  }
  return until(undefined);
}
