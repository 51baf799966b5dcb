import { expect, test } from 'vitest';
import { FORMATS, render } from '../../../harness/report/reporters/table.ts';

const TEXT = '::error::a\n \t\u00a0::stop-commands::b\r::warning::c\nx ##[error]d ##vso[task.complete]e';
const result = { name: TEXT, file: TEXT, durationMs: 0, message: TEXT, output: TEXT, reason: TEXT };
const cases = ['failed', 'passed', 'skipped'].map((status) => ({ ...result, status }));
const report = { planned: 3, cases, errors: [TEXT] };

test.each(FORMATS)("in %s, a CI runner obeys none of the user's text", (format) => {
  const lines = render(format, report, {}).split(/[\r\n]/);
  const own = format === 'github' ? [/^::error file=/, /^::error::/].map((start) => expect.stringMatching(start)) : [];
  expect(lines.filter((line) => /^\s*::|##\w*\[/.test(line))).toEqual(own);
});

test('JSON still holds that text exactly', () => {
  expect(JSON.parse(render('json', report, {})).cases[0].name).toBe(TEXT);
});
