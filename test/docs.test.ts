import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { examplesOf, pages, textOf } from './manual-pages.ts';
import { ROOT } from './project.ts';

examplesOf('README.md');

const proseOf = (page) => textOf(page).replace(/^```[^]*?^```$/gm, '');

/** The anchor that GitHub gives each heading. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The links into the repository, each with its file's path from the root. */
const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    file: file === '' ? page : path.join(path.dirname(page), file),
    anchor,
  }));

test.each(pages)('each link in %s leads to a file, and to a heading that it has', (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) =>
      !fs.existsSync(path.join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test('README.md links to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(pages.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([]);
});
