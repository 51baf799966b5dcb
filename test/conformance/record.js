// Records scenarios on the real backend: node test/conformance/record.js [--only PART_OF_A_NAME] [--check] [--dir FOLDER]
import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    check: { type: 'boolean' },
    dir: { type: 'string', default: here('scenarios') },
  },
});

// Node 20 does not run TypeScript. The bundle must lie inside the package, to find its libraries and shell scripts.
const outfile = here(`../../dist/recorder-${process.pid}.js`);
const entryPoints = [here('recorder.ts')];
await build({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
const { record } = await import(pathToFileURL(outfile)).finally(() => fs.rmSync(outfile, { force: true }));
process.exitCode = (await record(values)) ? 0 : 1;
