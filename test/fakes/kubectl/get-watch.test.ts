import { expect, test } from 'vitest';
import { project } from '../../project.ts';

const map = (name) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name },
  data: { v: '1' },
});
const after = { verb: 'get' };
const reactions = [
  { after, delay: 20, object: 'cm/default/a', patch: { data: { v: '2' } } },
  { after, delay: 100, create: map('c') },
  { after, delay: 200, object: 'cm/default/b', delete: true },
];

test.each([
  [`-w -o 'jsonpath={.metadata.name}{.data.v} '`, 'a1 b1 a2 c1 b1'],
  [`a -w -o 'jsonpath={.data.v} '`, '1 2'],
  ['--watch-only -o name --request-timeout 60', 'configmap/a'],
  ['-w --request-timeout 1m | cut -c1-4', 'NAME a b a'],
])('get cm %s prints each change', async (args, printed) => {
  const { seatrial } = project({ 'state.json': { items: [map('a'), map('b')] }, 'keys.yaml': { reactions } });
  const flags = ['--state', 'state.json', '--with', 'keys.yaml'];
  const { stdout, exitCode } = await seatrial(['exec', ...flags, '--', 'sh', '-c', `kubectl get cm ${args}`]);
  expect([exitCode, stdout.trim().split(/\s+/).join(' ')]).toEqual([0, printed]);
});
