import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffText, fieldDiff } from '../../../../../../harness/commands/rehearse/report/sections/diff.ts';

function shown(before, after) {
  const { head, lines } = fieldDiff({ path: 'p', before, after });
  return [
    head,
    ...lines.map(({ sign, pieces }) => `${sign} ${pieces.map((each, i) => (i % 2 ? `«${each}»` : each)).join('')}`),
  ];
}

test.each([
  [1, '1', ['~ p 1 -> "1"']],
  ['a b', 'a  b', ['~ p', '- "a «»b"', '+ "a « »b"']],
  ['a\u00a0b', 'a\u200bb', ['~ p "a\\u00a0b" -> "a\\u200bb"']],
  ['ישן', 'חדש', ['~ p', '- "«ישן»"', '+ "«חדש»"']],
  ['[secret]', '[secret]', ['~ p (a secret value changes)']],
  [[...'abcdef'], [...'abcdf'], ['~ p', '  … 3 unchanged items', '  "d"', '- "e"', '  "f"']],
  ['x\ny \nz', 'x\ny\nz', ['~ p', '  "x\\n"', '- "y« »\\n"', '+ "y«»\\n"', '  "z"']],
])('%j to %j', (before, after, expected) => {
  expect(shown(before, after)).toEqual(expected);
});

test('a change late in a long value is shown, and the rest is left out', () => {
  const start = 'word '.repeat(5000);
  const margin = 'word '.repeat(6);
  expect(shown(`${start}old`, `${start}new`)).toEqual(['~ p', `- …${margin}«old»"`, `+ …${margin}«new»"`]);
});

test('values that differ in too many places to compare still show where they start to', () => {
  const [before, after] = ['a', 'b'].map((word) => `${'same '.repeat(999)}${`${word} `.repeat(999)}`);
  expect(
    shown(before, after)
      .slice(1)
      .map((line) => /«.{3}/.exec(line)[0]),
  ).toEqual(['«a a', '«b b']);
});

test('two different texts never look the same', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'bc '.repeat(40), 'x'.repeat(400), ' ', '\n', '\t', '\u200b', 'א'),
  });
  const property = fc.property(text, text, text, text, (start, old, now, end) => {
    fc.pre(old !== now);
    const { head, lines } = fieldDiff({ path: 'p', before: start + old + end, after: start + now + end });
    const side = (sign) => lines.filter((line) => line.sign !== sign).map((line) => diffText(line).slice(1));
    const sides = lines.length > 0 ? [side('+'), side('-')] : head.slice(4).split(' -> ');
    expect(sides[0]).not.toEqual(sides[1]);
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
});
