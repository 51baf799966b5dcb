import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { execaSync } from 'execa';
import tmp from 'tmp';

// Every run needs these libraries. Unbundled, their hundreds of modules load more slowly than Node starts.
const BUNDLED = [
  'commander',
  'execa',
  'ignore',
  'jsonpath-plus',
  'p-limit',
  'semver',
  'tar',
  'tmp',
  'tmp-promise',
  'zod',
];
const TYPICAL_CASE = `stamp: configmap/platform/stamp
script:
  inline: |
    #!/bin/sh
    kubectl get hr -A -o json
    kubectl patch hr db -n shop --type merge -p '{"spec":{"suspend":true}}'
    kubectl patch cm stamp -n platform -p '{"data":{"version":"2"}}'
cases:
  - name: typical
    state: [{ stamp: '1' }, { release: shop/db, chart: database, values: { size: 1 } }]
    expect:
      stamp: '2'
      objects: { hr/shop/db: { $.spec.suspend: true } }
      calls: [{ verb: patch, object: hr/shop/db }]
`;
const { dependencies, peerDependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
// It is an ES module that is loaded late, by require(). Only some versions of Node can do that, so every bundle holds it.
const alias = { '@marcbachmann/cel-js': './node_modules/@marcbachmann/cel-js/lib/index.js' };
const shared = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning', alias };

fs.rmSync('dist', { recursive: true, force: true });
const [{ metafile }] = await Promise.all([
  // The command is one script, so that harness/cli/start.ts can load it from bytecode.
  build({
    ...shared,
    entryPoints: ['harness/cli/main.ts'],
    outfile: 'dist/program.cjs',
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !BUNDLED.includes(name)),
    define: { 'import.meta.url': 'moduleFile' },
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
  }),
  build({ ...shared, entryPoints: ['harness/cli/start.ts'], outfile: 'dist/cli.cjs' }),
  build({
    ...shared,
    entryPoints: ['harness/index.ts', 'harness/vitest.ts'],
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    packages: 'external',
  }),
]);
fs.writeFileSync('dist/cli.js', "#!/usr/bin/env node\nimport './cli.cjs';\n", { mode: 0o755 });

// Each of these runs adds the functions that it uses to the saved bytecode.
const scratch = tmp.dirSync({ unsafeCleanup: true });
const options = { cwd: scratch.name, env: { SEATRIAL_SAVE_BYTECODE: '1' } };
const seatrial = (...args) => execaSync(process.execPath, [path.resolve('dist/cli.cjs'), ...args], options).stdout;
fs.writeFileSync('dist/case.schema.json', `${seatrial('schema')}\n`);
fs.writeFileSync('dist/project.schema.json', `${seatrial('schema', '--project')}\n`);
fs.writeFileSync(path.join(scratch.name, 'typical.case.yaml'), TYPICAL_CASE);
seatrial('run', 'typical.case.yaml');
seatrial('exec', 'sh', '-c', 'kubectl create cm c --dry-run=client -o yaml | kubectl apply -f -');
scratch.removeCallback();

const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...new Set(folders)].sort().map(licenceOf).join('\n\n'));

function licenceOf(folder) {
  const { name, version, license = '' } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} ${license}\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
}
