import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pages, runExamples, textOf } from './manual-pages.ts';
import { ROOT } from './project.ts';

test('the examples in README.md work', () => runExamples('README.md'));

test.each(pages)('the links in %s lead somewhere', (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => link);
  expect(links.filter((link) => !fs.existsSync(path.join(ROOT, path.dirname(page), link)))).toEqual([]);
});
