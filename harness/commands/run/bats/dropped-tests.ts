import fs from 'node:fs';
import { counted } from '../../../../fakes/values/text.ts';
import { shownPath } from '../../../system/read-file.ts';
import type { DeclaredTest } from './declared-tests.ts';

/** bats finds a file's tests by running it, and says nothing if an `exit` or a `return` ends that early. */
export async function droppedTests(
  declared: Map<string, DeclaredTest[]>,
  foundInAll: number,
  foundIn: (file: string) => Promise<number>,
): Promise<{ errors: string[]; notes: string[] }> {
  const errors: string[] = [];
  const notes: string[] = [];
  const hasText = (file: string, text: string) => fs.readFileSync(file, 'utf8').includes(text);
  // Counting starts bats again, so files are counted one by one only if the total shows a gap or could hide one.
  const addsUp =
    foundInAll === [...declared.values()].flat().length &&
    ![...declared.keys()].some((file) => hasText(file, 'bats_test_function'));
  for (const [file, tests] of declared) {
    // bats itself fails a run in which a test has the focus.
    if (hasText(file, 'bats:focus')) continue;
    const found = addsUp ? tests.length : await foundIn(file);
    const gap = `${shownPath(file)} has ${counted(tests.length, 'test')}, but bats finds ${found}`;
    if (found < tests.filter(({ isConditional }) => !isConditional).length)
      errors.push(`${gap}: the file ends early, by an exit or a return outside its tests (skip in setup instead)`);
    else if (found < tests.length) notes.push(gap);
    else if (found === 0) notes.push(`${shownPath(file)} has no test`);
  }
  return { errors, notes };
}
