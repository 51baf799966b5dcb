import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pages, runExamples, textOf } from './manual-pages.ts';
import { needs } from './needs.ts';
import { ROOT } from './project.ts';

const needsHelm = (mark) => mark.includes('needs=helm');

test('the examples in README.md work', () => runExamples('README.md', (mark) => !needsHelm(mark)));

needs('helm')('with helm', () => {
  test('the upgrade in README.md loses its claims, and keeps them with its migration', () =>
    runExamples('README.md', needsHelm));
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => link);
  expect(links.filter((link) => !fs.existsSync(path.join(ROOT, path.dirname(page), link)))).toEqual([]);
});
