import fc from 'fast-check';
import { expect, test } from 'vitest';
import { masker } from '../../../../harness/state/secrets/mask-text.ts';

const NAMES = new Set(['postgres', 'postgres-db']);
const maskerOf = (secrets, context) =>
  masker(
    secrets.map((secret) => [secret, context]),
    NAMES,
  );

test.each([
  ['a prefix of another', ['abcdef', 'abcdefxx'], 'abcdefy abcdefxx', '[secret]y [secret]'],
  ['overlapping', ['abcdef', 'defghi'], '-abcdefghi-', '-[secret]-'],
  ['cut', ['ab3defghijkl'], 'ab3defgh... ab3defgh', '[secret]... ab3defgh'],
  ['a word before dots', ['cluster.local'], 'waiting for the cluster...', 'waiting for the cluster...'],
  [
    'part of a namespace and a name',
    ['postgres/postgres'],
    'postgres/postgres-db postgres/postgres-x',
    'postgres/postgres-db [secret]-x',
  ],
  ['part of a name', ['gres-d'], 'a/postgres-db: user gres-d', 'a/postgres-db: user [secret]'],
])('a secret that is %s', (_, secrets, text, expected) => {
  expect(maskerOf(secrets, 'anywhere')(text)).toBe(expected);
});

const PLACES = {
  assigned: ['password: *', '{\\"dbPass\\":\\"*\\"}', '--password * -v', 'db://app:*@db', '<token>*</token>'],
  alone: ['*', 'a\n  *\nb', 'tier: *', 'TIER=* run', 'db://*:x@db', 'got "*" back'],
  word: ['got * back', 'a\\n*', 'mysql -p*', 'it is *.'],
  anywhere: ['x*', '*-plated', 'spec.*'],
};

test.each(Object.keys(PLACES))('a secret that counts when %s is masked there, and in no wider place', (context) => {
  const rank = (name) => Object.keys(PLACES).indexOf(name);
  for (const [place, texts] of Object.entries(PLACES)) {
    const filled = (word) => texts.map((text) => text.replace('*', word));
    const mask = maskerOf(['gold'], context);
    expect(filled('gold').map((text) => mask(text))).toEqual(
      filled(rank(place) <= rank(context) ? '[secret]' : 'gold'),
    );
  }
});

test('a password that is also a name is masked only as a password', () => {
  const mask = maskerOf(['postgres'], 'word');
  expect(mask('Pod/a/postgres has password=postgres and secret=postgres')).toBe(
    'Pod/a/postgres has password=[secret] and secret=postgres',
  );
  expect([mask('postgres', ['auth', 'password']), mask('postgres', ['auth', 'user'])]).toEqual([
    '[secret]',
    'postgres',
  ]);
});

test('no secret is left, whatever stands around it', () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom('A', 'B', '$'), minLength });
  const property = fc.property(fc.array(fc.tuple(text(6), text(0))), (pairs) => {
    const secrets = pairs.map(([secret]) => secret);
    const masked = maskerOf(secrets, 'anywhere')(pairs.flat().join(''));
    expect(secrets.filter((secret) => masked.includes(secret))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
