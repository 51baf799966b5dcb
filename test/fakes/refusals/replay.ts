import { expect, test } from 'vitest';
import { fakeBackend } from '../../../harness/backends/fake/backend.ts';
import { play, recorded } from './play.ts';

/** Adds a test for each set: the fakes must print, exit and write as the real clients did. */
export function replay(sets) {
  test.for(sets)('$name', async (set) => {
    const { steps, problems } = await play(fakeBackend, set);
    expect(steps).toEqual(recorded(set));
    expect(problems).toEqual([]);
  });
}
