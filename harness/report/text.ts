import { plainText } from '../../fakes/values/text.ts';
import type { TestResult } from './run-report.ts';

/** Text that TAP, YAML and XML can all carry: what they would refuse or take for a line's end is spelt out. */
export function portableText(text: string): string {
  return plainText(text).replace(
    /[\u2028\u2029\ufffe\uffff\p{Cs}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16)}`,
  );
}

export function oneLine(text: string): string {
  return portableText(text).replaceAll('\n', '\\x0a');
}

/** What stands under a result's line. */
export function details({ message, output }: TestResult): string {
  return portableText([message, output].filter(Boolean).join('\n'));
}

/** Every line of a text, each with a prefix and a newline. */
export function prefixed(prefix: string, text: string): string {
  return text === '' ? '' : `${text.replace(/^/gm, prefix)}\n`;
}
