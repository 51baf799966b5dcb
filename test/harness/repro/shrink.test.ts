import { expect, test } from 'vitest';
import { dropObjects } from '../../../harness/repro/shrink.ts';

test.each([
  [100, ['abcd', 'ab', 'a', 'b', 'cd']],
  [3, ['abcd', 'ab', 'a']],
])('with %i tries, only a part that cannot be dropped is halved', async (mostTries, expected) => {
  const tried = [];
  await dropObjects([...'abcd'], mostTries, async (part) => {
    tried.push(part.join(''));
    return !part.includes('b');
  });
  expect(tried).toEqual(expected);
});
