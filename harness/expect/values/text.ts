import { clip } from '../../../fakes/values/text.ts';
import type { TextCheck } from '../../case/schema/expect.ts';
import { type Failure, mismatch, shown } from '../failure.ts';

const MOST_SHOWN = 1_000_000;

export function checkText(
  { includes = [], excludes = [], exactly, matches }: TextCheck,
  text: string,
  what: string,
): Failure[] {
  const unmet = [
    ...includes.filter((phrase) => !text.includes(phrase)).map((phrase) => `to include ${shown(phrase)}`),
    ...excludes.filter((phrase) => text.includes(phrase)).map((phrase) => `not to include ${shown(phrase)}`),
    ...(exactly === undefined || exactly === text ? [] : [shown(exactly)]),
    ...(matches === undefined || hasMatch(matches, text) ? [] : [`to match /${matches}/`]),
  ];
  return unmet.map((expected) => mismatch([], `${what} is not as expected`, expected, shown(clip(text, MOST_SHOWN))));
}

/** What follows the last newline is no line. Otherwise `^$` and `^(ok)?$` would match nearly any output. */
function hasMatch(pattern: string, text: string): boolean {
  const index = text.search(new RegExp(pattern, 'm'));
  return index >= 0 && !(index === text.length && text.endsWith('\n'));
}
