import fc from 'fast-check';

export const SEEDED = { seed: 7, numRuns: 400 };

const PIECES = [
  ...' \n\t\r:#-?\'"\\019.e_y~[]{},|>%&*!<é🚢\0\x85\u2028\ufeff',
  ...['  ', ': ', '- ', '---', '<<', 'null', 'on', '__proto__', '12:30', '2024-01-02', 'several plain words in a row '],
];

/** Strings made of what YAML and JSON give a meaning to. */
export const text = fc.array(fc.constantFrom(...PIECES), { size: 'medium', maxLength: 30 }).map((all) => all.join(''));

const number = fc.oneof(
  fc.integer(),
  fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((value) => value + 0),
  fc.bigInt({ min: 2n ** 53n + 1n, max: 2n ** 63n - 1n }),
);

export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    number,
    fc.constantFrom(null, true, false),
    fc.array(tie('value'), { maxLength: 4 }),
    // Go writes the key `<<` without quotes, and so reads it back as a merge.
    fc
      .array(
        fc.tuple(
          text.filter((key) => key !== '<<'),
          tie('value'),
        ),
        { maxLength: 4 },
      )
      .map(Object.fromEntries),
  ),
}));
