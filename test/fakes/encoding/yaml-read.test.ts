import { expect, test } from 'vitest';
import { parseYaml, parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';

const STREAM = `first: 1
---
# a comment
cases:
  - name: one
    expect: {exit: 0,
      stamp: "4"}
  -
    name: two
`;

test.each([
  [[], 4],
  [['absent'], 4],
  [['cases', 0, 'expect'], 6],
  [['cases', 0, 'expect', 'stamp'], 7],
  [['cases', 0, 'expect', 'absent', 3], 6],
  [['cases', 1], 8],
  [['cases', 1, 'name'], 9],
])('%j is on line %i', (path, line) => {
  expect(parseYamlWithLines(STREAM)[1].lineOf(path)).toBe(line);
});

test('a repeated key is an error only where lines are asked for', () => {
  const text = 'a:\n  expect: 1\n  expect: 2\n';
  expect(parseYaml(text)).toEqual({ a: { expect: 2 } });
  expect(() => parseYamlWithLines(text)).toThrow(
    expect.objectContaining({ line: 3, reason: 'the key "expect" is repeated' }),
  );
});

test('a merge overrides the keys above it only for kubectl', () => {
  const text = 'a: own\n<<: {a: merged, b: merged}\nb: own\n';
  expect(parseYaml(text)).toEqual({ a: 'merged', b: 'own' });
  expect(parseYamlWithLines(text)[0].value).toEqual({ a: 'own', b: 'own' });
});
