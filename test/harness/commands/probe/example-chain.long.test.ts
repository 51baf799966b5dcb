import fs from 'node:fs';
import { expect, test } from 'vitest';
import { faultyChain } from '../../../faulty-variants.ts';
import { project, ROOT } from '../../../project.ts';

const database = (namespace, version) => ({
  metadata: { namespace, name: 'db', labels: { 'example.com/app': 'database' } },
  spec: { values: { cluster: { version } } },
});
const stamp = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'platform', name: 'schema-version' } };
const FLAGS = '--state state.json --stamp configmap/platform/schema-version -F json'.split(' ');
const ATTENTION = ['--attention', 'example.com/migration-3-needs-attention'];

/** Well-formed releases only, of which the first makes a patch-level move. */
function centrepiece(chain, releases = [database('tenant-a', '7.4.3')]) {
  const scratch = project({ 'state.json': { items: [{ ...stamp, data: { version: '3' } }, ...releases] } });
  const install = (folder) => fs.cpSync(folder, `${scratch.folder}/migrations`, { recursive: true });
  install(chain);
  const probe = async (...flags) =>
    JSON.parse((await scratch.seatrial(['probe', ...FLAGS, ...ATTENTION, ...flags, '--', 'migrations/3'])).stdout);
  return { ...scratch, install, probe };
}

test.each([
  ['a', 'shapes', /^When spec\.values of \S+ is a float, a string or a list, the script aborts without naming/],
  ['b', 'shapes', /^When spec\.values of \S+ is false, a release .* is neither changed nor named/],
  ['c', 'shapes', /^When spec\.values\.cluster\.version of \S+ is a float, a release .* neither changed nor named/],
  ['d', 'fault', /kubectl patch .* reply is lost.* a retry does not reach .*tenant-a\/db=7\.4\.3->7\.4\.1/],
])('faulty variant %s is found by %s, with a case that the real one passes', async (variant, probe, message) => {
  const chain = centrepiece(faultyChain(variant));
  const { findings } = await chain.probe('--only', probe, '--out', 'found');
  expect(findings).toMatchObject([{ probe, severity: 'error', message: expect.stringMatching(message) }]);
  expect((await chain.seatrial(['run', 'found'])).exitCode).toBe(1);
  chain.install(`${ROOT}/migrations`);
  expect((await chain.seatrial(['run', 'found'])).exitCode).toBe(0);
});

test('the centrepiece stands every probe', async () => {
  const { findings, inconclusive, tried } = await centrepiece(`${ROOT}/migrations`).probe();
  expect([...findings, ...inconclusive]).toEqual([]);
  expect(Object.keys(tried).filter((probe) => tried[probe] > 0)).toHaveLength(9);
});
