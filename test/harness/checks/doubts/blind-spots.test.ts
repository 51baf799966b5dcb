import { expect, test } from 'vitest';
import { chain, rehearse, release, snapshot, STAMP, stamp } from '../../commands/rehearse/fleet.ts';

const dump = [stamp(1), release('a/db')];
const NEW_SECRET = 'kubectl -n a create secret generic new --from-literal=k=v';

test('a read of a type that the state lacks is inconclusive, unless its header says that the type was taken', async () => {
  const files = chain({ 1: 'kubectl get deploy -A' });
  const { exitCode, messages } = await rehearse(files, dump);
  expect([exitCode, messages('inconclusive')[0]]).toEqual([3, expect.stringContaining('lacks deployments.apps')]);
  expect((await rehearse(files, snapshot(['deployments.apps'], [stamp(1)]))).exitCode).toBe(0);
});

test('a blind read does not excuse a later failure of its own making', async () => {
  const { exitCode, document } = await rehearse(chain({ 1: 'kubectl get deploy -A; kubectl get hr -A; false' }), dump);
  expect([exitCode, document.inconclusive.length]).toEqual([1, 1]);
});

test('a saved state does not claim a type because a migration created an object of it', async () => {
  const files = chain({ 1: NEW_SECRET, 2: 'kubectl get secrets -A' });
  const { seatrial, exitCode } = await rehearse(files, dump, ['--to', '2', '--save-state', 'after.json']);
  const next = await seatrial(['rehearse', 'm', '--state', 'after.json', ...STAMP]);
  expect([exitCode, next.exitCode]).toEqual([0, 3]);
  expect(next.stdout).toContain('the upgrade from 2 to 3');
});

test.each([
  ['.size', 0],
  ['.db.dsn', 3],
])(
  'a HelmRelease with a redacted value is a blind spot only for a script that names it: %s',
  async (field, exitCode) => {
    const annotations = { 'seatrial.dev/redacted': 'true' };
    const state = [stamp(1), release('a/x', { size: 1, db: { dsn: 'REDACTED' } }, { annotations })];
    const result = await rehearse(
      chain({ 1: `kubectl get hr -A -o json | jq -e '.items[0].spec.values${field}'` }),
      state,
    );
    expect(result.exitCode).toBe(exitCode);
  },
);

test.each([
  ['apps.example.com', 3],
  ['other.example.com', 0],
])('a type that is not served is a blind spot if an APIService has its group: %s', async (group, exitCode) => {
  const spec = { group, version: 'v1', service: { namespace: 'a', name: 'api' } };
  const api = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata: { name: `v1.${group}` }, spec };
  const files = chain({ 1: `kubectl get shops.apps.example.com -A 2>&1 | grep -c "doesn't have" || true` });
  const result = await rehearse(files, [stamp(1), api], ['--with={complete: true}']);
  expect([result.exitCode, result.messages('inconclusive').length]).toEqual([exitCode, exitCode && 1]);
});

test.each([
  ['jq .type', 0],
  ['jq .data.token', 3],
])('an unknown value of a Secret is a blind spot only for a script that reads it: %s', async (filter, exitCode) => {
  const metadata = { namespace: 'a', name: 's', annotations: { 'seatrial.dev/redacted': 'true' } };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, data: { token: btoa('unknown--token') } };
  const result = await rehearse(chain({ 1: `kubectl -n a get secret s -o json | ${filter}` }), [stamp(1), secret]);
  expect(result.exitCode).toBe(exitCode);
  expect(result.messages('inconclusive').join()).not.toContain('--show-secrets');
});
