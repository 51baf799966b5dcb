import { test } from 'vitest';
import { blocksOf, pages, runExamples } from './manual-pages.ts';

const withExamples = pages.filter((page) => page !== 'README.md' && blocksOf(page).length > 0);

test.each(withExamples)('the examples in %s work', { timeout: 600_000 }, (page) => runExamples(page));
