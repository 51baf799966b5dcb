import { rmSync } from 'node:fs';
import { build } from 'esbuild';

// One chunk loads far faster than a hundred modules, and each command loads only its own. Libraries stay outside.
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'harness/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
});
