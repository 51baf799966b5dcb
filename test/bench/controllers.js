import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { medians, output, ROOT, scratch } from './measure.js';

// These are differences of a few per cent, so they are measured in CPU time and without the noise of starting up.
const DRIVER = `
import { CONTROLLER_GROUPS } from './fakes/controllers/controller.ts';
import { attempt } from './harness/attempt/attempt.ts';
import { withTrial } from './harness/attempt/trial.ts';
import { fakeBackend } from './harness/backends/fake/backend.ts';

const [size, controllers, inline, skipped] = process.argv.slice(2);
const state = Array.from({ length: Number(size) }, (_, i) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: {
    namespace: 'shop',
    name: 'cm-' + i,
    uid: 'uid-' + i,
    ownerReferences: i % 10 ? [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'cm-' + (i - 1), uid: 'uid-' + (i - 1) }] : [],
  },
  data: { notes: 'x'.repeat(1000) },
}));
const control = { groups: controllers === 'all' ? [...CONTROLLER_GROUPS] : [], knownTypes: () => () => true };
const marks = [];
const onCall = () => marks.push(process.cpuUsage());
const { exit, stderr } = await withTrial(fakeBackend, { state, control }, (trial) =>
  attempt(trial, { script: { inline }, namespace: 'shop', timeout: 600 }, { onCall }),
);
if (exit !== 0) throw new Error(stderr);
const [first, last] = [marks[skipped], marks.at(-1)].map(({ user, system }) => (user + system) / 1000);
console.log((last - first) / (marks.length - 1 - skipped));`;

const CALLS = `for ((i = 0; i < 400; i++)); do
  kubectl get cm cm-1 -o json; kubectl patch cm cm-1 -p '{"data":{"n":"'$i'"}}'
done >/dev/null`;

export default function () {
  const folder = scratch({});
  // The bundle must lie inside the package, to find its libraries and shell scripts.
  const outfile = path.join(ROOT, 'dist/bench-controllers.js');
  const stdin = { contents: DRIVER, resolveDir: ROOT };
  buildSync({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  process.once('exit', () => fs.rmSync(outfile));
  /** The milliseconds of CPU from one call to the next, after the first few. */
  const cpu = (size, controllers, script, skipped) => () =>
    Number(output(folder, process.execPath, outfile, String(size), controllers, `set -e; ${script}`, String(skipped)));

  const calls = [100, 10_000].map((size) => {
    const [ours, theirs] = medians(3, [cpu(size, 'all', CALLS, 200), cpu(size, 'none', CALLS, 200)]);
    const work = `a get or a patch among ${size.toLocaleString('en')} objects, with all controllers`;
    return { work, peer: 'with none', ours, theirs, target: 'at most 1.1 times', holds: ours <= 1.1 * theirs };
  });
  const deletion = 'kubectl delete ns shop; sleep 0';
  const [ours, theirs] = medians(3, [cpu(10_000, 'all', deletion, 0), cpu(1000, 'all', deletion, 0)]);
  const work = 'deleting a namespace of 10,000 objects';
  const namespace = { work, peer: 'of 1,000', ours, theirs, target: 'at most 12 times', holds: ours <= 12 * theirs };
  return [...calls, namespace].map((row) => ({ ...row, unit: 'ms of CPU' }));
}
