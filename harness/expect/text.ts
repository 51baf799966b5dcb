import type { TextCheck } from '../case/schema-expect.ts';
import { type Failure, mismatch, shown } from './failure.ts';

export function checkText(
  { includes = [], excludes = [], exactly, matches }: TextCheck,
  text: string,
  what: string,
): Failure[] {
  const unmet = [
    ...includes.filter((phrase) => !text.includes(phrase)).map((phrase) => `to include ${shown(phrase)}`),
    ...excludes.filter((phrase) => text.includes(phrase)).map((phrase) => `not to include ${shown(phrase)}`),
    ...(exactly === undefined || exactly === text ? [] : [shown(exactly)]),
    ...(matches === undefined || new RegExp(matches, 'm').test(text) ? [] : [`to match /${matches}/`]),
  ];
  return unmet.map((expected) => mismatch([], `${what} is not as expected`, expected, shown(text)));
}
