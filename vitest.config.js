import { defineConfig } from 'vitest/config';

// `npm run test:long` runs the files with this name, and `npm test` runs the rest.
const LONG = 'test/**/*.long.test.ts';

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    env: { GITHUB_ACTIONS: '' },
    projects: [
      // Loading the source anew for each file would add a minute.
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [LONG], isolate: false } },
      { extends: true, test: { name: 'long', include: [LONG] } },
    ],
  },
});
