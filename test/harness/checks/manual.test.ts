import fs from 'node:fs';
import path from 'node:path';
import prettier from 'prettier';
import { expect, test } from 'vitest';
import { CHECKS, FINDING_TYPES } from '../../../harness/checks/table.ts';
import { ROOT } from '../../project.ts';

const PAGE = path.join(ROOT, 'docs/findings.md');

const table = (head, rows) => [head, head.map(() => '-'), ...rows].map((row) => `|${row.join('|')}|`).join('\n');
const typesOf = (wanted) => [...FINDING_TYPES.values()].filter(({ severity }) => severity === wanted);

test('docs/findings.md lists every type of finding, and every reason for a doubt', async () => {
  const tables = {
    errors: table(
      ['Error', 'What it is', 'What to do'],
      typesOf('error').map(({ type, summary, advice }) => [`\`${type}\``, summary, advice]),
    ),
    notices: table(
      ['Notice', 'What it is'],
      typesOf('notice').map(({ type, summary }) => [`\`${type}\``, summary]),
    ),
    doubts: table(
      ['Reason', 'What to do'],
      CHECKS.flatMap(({ reasons = [] }) => reasons),
    ),
  };
  const page = fs
    .readFileSync(PAGE, 'utf8')
    .replace(/(<!-- (\w+) -->).*?(<!-- \/\2 -->)/gs, (_, start, name, end) => [start, tables[name], end].join('\n\n'));
  for (const name of Object.keys(tables)) expect(page).toContain(`<!-- ${name} -->`);
  await expect(
    await prettier.format(page, { ...(await prettier.resolveConfig(PAGE)), filepath: PAGE }),
  ).toMatchFileSnapshot(PAGE);
});

test('every error says what to do, and every check for doubts gives a reason', () => {
  expect(typesOf('error').filter(({ advice }) => !advice)).toEqual([]);
  expect(CHECKS.filter(({ severity, reasons }) => severity === 'inconclusive' && !reasons?.length)).toEqual([]);
});
