import fc from 'fast-check';
import { expect, test } from 'vitest';
import { goJsonError } from '../../../fakes/go/json-syntax.ts';
import { goJson } from '../../../fakes/go/json.ts';
import { SEEDED, text, value } from '../encoding/values.ts';

test('keys are sorted by their bytes, unless their order is kept', () => {
  const object = { '🚢': 1, '\uff5e': 2, b: undefined, a: [], Z: {} };
  expect(goJson(object)).toBe('{"Z":{},"a":[],"\uff5e":2,"🚢":1}');
  expect(goJson(object, { keepOrder: true })).toBe('{"🚢":1,"\uff5e":2,"a":[],"Z":{}}');
});

test.each([
  ['{a: 1}', "invalid character 'a' looking for beginning of object key string"],
  ["{'a': 1}", "invalid character '\\'' looking for beginning of object key string"],
  ['{"a": 01}', "invalid character '1' after object key:value pair"],
  ['{"a": 1.}', "invalid character '}' after decimal point in numeric literal"],
  ['{"a": "\n"}', "invalid character '\\n' in string literal"],
  ['{"a": }', "invalid character '}' looking for beginning of value"],
  ['{"a": 1}}', "invalid character '}' after top-level value"],
  ['{"a": 1', 'unexpected end of JSON input'],
])('%j is refused in the words of Go', (json, message) => {
  expect(goJsonError(json)).toBe(message);
});

test('exactly what JSON.parse refuses has an error', () => {
  const damaged = fc
    .tuple(value.map(goJson), fc.nat(40), fc.nat(2), text)
    .map(([json, at, cut, noise]) => json.slice(0, at) + noise.slice(0, 1) + json.slice(at + cut));
  const parses = (json) => {
    try {
      return JSON.parse(json) !== undefined;
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(damaged, (json) => (goJsonError(json) === undefined) === parses(json)),
    { ...SEEDED, numRuns: 3000 },
  );
});
