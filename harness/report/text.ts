import { styleText } from 'node:util';
import { plainText, withoutControls } from '../../fakes/values/text.ts';
import type { TestResult } from './run-report.ts';

export type TextStyle = Parameters<typeof styleText>[0];
export type Paint = (style: TextStyle, text: string) => string;

/** A function that styles text for a terminal, or leaves it plain when colour is off. */
export function painter(hasColour = false): Paint {
  return (style, text) => (hasColour && text ? styleText(style, text, { validateStream: false }) : text);
}

/** Text that is valid in TAP, YAML and XML. Characters that they refuse, or read as a line end, are escaped. */
export function validText(text: string): string {
  return withoutControls(text).replace(/[\u2028\u2029\ufffe\uffff\p{Cs}]/gu, unicodeEscape);
}

/** Valid text that is also safe in a log. */
export function portableText(text: string): string {
  return plainText(validText(text));
}

/** Portable text on one line. Characters that change the direction of writing are escaped too. */
export function oneLine(text: string): string {
  const line = portableText(text).replaceAll('\n', '\\n');
  return line.replace(/[\u202a-\u202e\u2066-\u2069]/g, unicodeEscape);
}

/** The failure message and output that are printed under a result's line. */
export function details({ message, output }: TestResult): string {
  return portableText([message, output].filter(Boolean).join('\n'));
}

/** Every line of a text, each with a prefix and a newline. */
export function prefixed(prefix: string, text: string): string {
  return text === '' ? '' : `${text.replace(/^/gm, prefix)}\n`;
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16)}`;
}
