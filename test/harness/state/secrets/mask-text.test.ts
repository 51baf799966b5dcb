import fc from 'fast-check';
import { expect, test } from 'vitest';
import { masker } from '../../../../harness/state/secrets/mask-text.ts';

test.each([
  ['a prefix of another', ['abcdef', 'abcdefxx'], 'abcdefy abcdefxx', '[secret]y [secret]'],
  ['overlapping', ['abcdef', 'defghi'], '-abcdefghi-', '-[secret]-'],
  ['short', ['main'], 'main remains', '[secret] remains'],
  ['cut', ['abcdefghijkl'], 'abcdefgh... abcdefgh', '[secret]... abcdefgh'],
  ['part of a name', ['postgres'], 'a/postgres-db: user postgres', 'a/postgres-db: user [secret]'],
])('a secret that is %s', (_, secrets, text, expected) => {
  expect(masker(secrets, new Set(['postgres-db']))(text)).toBe(expected);
});

test('no secret is left, whatever stands around it', () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom('A', 'B', '$'), minLength });
  const property = fc.property(fc.array(fc.tuple(text(6), text(0))), (pairs) => {
    const secrets = pairs.map(([secret]) => secret);
    const masked = masker(secrets, new Set())(pairs.flat().join(''));
    expect(secrets.filter((secret) => masked.includes(secret))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
