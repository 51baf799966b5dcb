import { expect, test } from 'vitest';
import { formatsOf } from '../../../../../harness/commands/rehearse/report/formats.ts';
import { MARKUP, fleet, marked } from './samples.ts';

test('cluster text stays text in a terminal, in JSON and in Markdown', async () => {
  const { read, messages } = await marked();
  expect(messages('warning')).toEqual([`WARN a/db ${MARKUP}`]);
  expect(read('r.txt')).toContain('$& \\x1b[2J \\u202e');
  expect(read('r.txt')).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::/mu);
  expect(read('r.md')).toContain('@team');
  expect(read('r.md').replace(/^(`{3,})text\n.*?\n\1$/gms, '')).not.toMatch(/<img|@team|`{3}/);
});

test('Markdown fits a pull request comment, and says what it leaves out', () => {
  const clusters = Array.from({ length: 50 }, (_, i) => fleet(300, `c${i}`));
  const text = formatsOf(clusters, { hasColour: false }).markdown();
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/more parts: see the HTML report.\n$/);
});
