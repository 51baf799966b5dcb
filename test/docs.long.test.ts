import { examplesOf, pages } from './manual-pages.ts';

for (const page of pages.filter((name) => name !== 'README.md')) examplesOf(page, { timeout: 600_000 });
