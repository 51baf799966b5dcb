import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

// `npm run test:long` runs the files with this name, and `npm test` runs the rest.
const LONG = 'test/**/*.long.test.ts';

// The tests share a cache with each other, and none with the user or with an earlier run.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'seatrial-cache-'));
process.once('exit', () => fs.rmSync(cache, { recursive: true, force: true }));

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    env: { GITHUB_ACTIONS: '', SEATRIAL_CACHE: cache },
    projects: [
      // Loading the source anew for each file would add a minute.
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [LONG], isolate: false } },
      { extends: true, test: { name: 'long', include: [LONG] } },
    ],
  },
});
