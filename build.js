import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { build } from 'esbuild';

// These are on the path of every run, and their hundreds of modules take longer to load than Node takes to start.
const BUNDLED = ['commander', 'execa', 'jsonpath-plus', 'tmp', 'tmp-promise', 'zod'];
const { dependencies, peerDependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));

fs.rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { cli: 'harness/cli/main.ts', index: 'harness/index.ts', vitest: 'harness/vitest.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !BUNDLED.includes(name)),
  // Bundled CommonJS modules still require Node's own.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...new Set(folders)].sort().map(licenceOf).join('\n\n'));
fs.writeFileSync('dist/case.schema.json', execFileSync(process.execPath, ['dist/cli.js', 'schema']));

function licenceOf(folder) {
  const { name, version, license = '' } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} ${license}\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
}
