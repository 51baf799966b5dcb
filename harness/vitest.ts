import { afterAll, describe, expect, test } from 'vitest';
import { matchers, type RunMatchers } from './api/matchers.ts';
import { casesIn, outcomeOf } from './api/run-cases.ts';
import type { RunOptions } from './api/run.ts';
import { openBackend } from './backends/open.ts';
import { shownPath } from './system/read-file.ts';

declare module 'vitest' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type, @typescript-eslint/no-explicit-any -- must repeat vitest's declaration
  interface Matchers<T = any> extends RunMatchers<T> {}
}

expect.extend(matchers);

/** Makes a vitest test of every case in some files or folders. */
export function testCases(paths?: string | string[], options: Pick<RunOptions, 'backend'> = {}): void {
  const cases = casesIn(paths);
  const backend = openBackend(options.backend);
  afterAll(async () => (await backend).stop());
  for (const file of new Set(cases.map((testCase) => testCase.file))) {
    describe(shownPath(file ?? '.'), () => {
      for (const testCase of cases.filter((candidate) => candidate.file === file)) {
        // A case has a time limit of its own.
        test(testCase.name, { timeout: 0 }, async ({ skip }) => {
          const { status, message } = await outcomeOf(testCase, await backend);
          if (status === 'skipped') skip(testCase.spec.skip);
          if (status === 'failed') expect.fail(message);
        });
      }
    });
  }
}
