import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// One chunk loads far faster than a hundred modules, and each command loads only its own. Libraries stay outside.
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'harness/cli/main.ts', index: 'harness/index.ts', vitest: 'harness/vitest.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  external: ['fakes/kubectl/kubectl.ts', 'fakes/helm/helm.ts', 'fakes/helm/seed.ts', 'harness/real/backend.ts']
    .filter((f) => !existsSync(f))
    .map((f) => '*/' + f.split('/').slice(1).join('/')),
  logLevel: 'warning',
});
writeFileSync('dist/case.schema.json', execFileSync(process.execPath, ['dist/cli.js', 'schema']));
