import { expect, test } from 'vitest';
import { VERBS } from '../../../fakes/kubectl/verb-table.ts';

test('the table is sorted, and every command has its parent in it', () => {
  const names = Object.keys(VERBS);
  expect(names).toEqual(names.toSorted());
  expect(names).toEqual(expect.arrayContaining(names.map((name) => name.replace(/ \S+$/, ''))));
});
