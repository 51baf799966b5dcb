import { expect, test } from 'vitest';
import { helm } from '../../../fakes/helm/helm.ts';
import { run, SEED_OUTPUT, SEED_SCRIPT } from './seeded-release.ts';

test.each([
  ['-n shop ls', 'list', 'read', [{ namespace: 'shop' }]],
  ['list -A', 'list', 'read', [{}]],
  ['get -n shop values cart -o json', 'get values', 'read', [{ namespace: 'shop', name: 'cart' }]],
  ['del a b', 'uninstall', 'write', ['a', 'b'].map((name) => ({ namespace: 'home', name }))],
  ['upgrade --wait -i --set x=1 a ./c', 'upgrade', 'write', [{ namespace: 'home', name: 'a' }]],
  ['rollback a 2 --dry-run', 'rollback', 'read', [{ namespace: 'home', name: 'a' }]],
  ['install a ./c --dry-run=none', 'install', 'write', [{ namespace: 'home', name: 'a' }]],
  ['template a ./c', 'template', 'none', []],
  ['repo update', 'repo', 'none', []],
])('helm %s means %s', async (line, verb, effect, targets) => {
  const { meaning } = await helm(line.split(' '), { env: {} }, { namespace: 'home', helmVersion: 4 });
  expect(meaning).toEqual({ verb, effect, targets: targets.map((target) => ({ type: 'release', ...target })) });
});

test.each([
  ['helm list --kube-context prod', 'another context, prod'],
  ['HELM_KUBECONTEXT=prod helm list', 'another context, prod'],
  ['helm list --kubeconfig other', 'the kubeconfig other'],
  ['KUBECONFIG=other helm list', 'the kubeconfig other'],
  ['HELM_DRIVER=configmap helm list', 'storage driver configmap'],
  ['helm list --debug', 'the flag --debug of helm list'],
  ['helm repo update', 'helm repo'],
  ['helm diff upgrade', 'may be a plugin'],
  ['helm install a stable/c', 'no local folder or archive, stable/c'],
])('%s is not modelled', async (script, what) => {
  const { exitCode, stderr } = await run(script);
  expect([exitCode, stderr]).toEqual([125, expect.stringContaining(what)]);
});

test('a flag that only later releases of helm 3 have is not modelled', async () => {
  const setting = { namespace: 'home', helmVersion: 3, kubeconfig: 'own' };
  const invocation = await helm(['upgrade', 'a', './c', '--take-ownership'], { env: {} }, setting);
  await expect(invocation.run({})).rejects.toThrow('the flag --take-ownership of helm upgrade');
});

test('without a real helm, rendering says how to get one', async () => {
  const setting = { namespace: 'home', helmVersion: 3, kubeconfig: 'own', realHelm: () => undefined };
  const caller = { env: {}, read: async () => ({ kind: 'folder' }), hostPath: (path) => path };
  const invocation = await helm(['template', './c'], caller, setting);
  await expect(invocation.run({})).rejects.toThrow(
    'without a real helm: put one on PATH, or name it in SEATRIAL_HELM3',
  );
});

test('a seeded release is read and uninstalled', async () => {
  expect((await run(SEED_SCRIPT)).stdout.trim()).toBe(SEED_OUTPUT);
});
