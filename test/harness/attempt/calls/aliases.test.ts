import { expect, test } from 'vitest';
import { run } from '../../../../harness/index.ts';
import { project } from '../../../project.ts';

const NAMED = { kubeconfigs: ['/etc/kubernetes/admin.conf', '*/.kube/prod'], contexts: ['prod'] };
const running = (inline, keys) => run({ script: { inline }, state: [{ helm: 'default/r' }], ...keys }, project());

test.each([
  'cp "$KUBECONFIG" copy; kubectl --kubeconfig copy get secrets -o name',
  'kubectl config view --raw >copy; KUBECONFIG=$PWD/copy:$KUBECONFIG kubectl get secrets -o name',
  'cp "$KUBECONFIG" copy; KUBECONFIG=copy helm list -q',
])('a copy is the same cluster: %s', async (line) => {
  expect((await running(line)).stdout).toMatch(/\br\b/);
});

test.each([
  'kubectl --kubeconfig /etc/kubernetes/../kubernetes/admin.conf get secrets -o name',
  'KUBECONFIG=~/.kube/prod helm list -q',
  'kubectl --context prod get secrets -o name',
  'helm --kube-context prod list -q',
  'kubectl config use-context prod && kubectl config current-context | grep prod && helm list -q',
])('only the surroundings make it the same cluster: %s', async (line) => {
  expect((await running(line, NAMED)).stdout).toMatch(/\br\b/);
  await expect(running(line)).rejects.toThrow('not modelled: another');
});

test.each([
  'sed s/127.0.0.1:1/127.0.0.1:2/ "$KUBECONFIG" >copy; kubectl --kubeconfig copy get secrets',
  'sed s/default/other/ "$KUBECONFIG" >copy; helm --kubeconfig copy list',
  'echo "[" >copy; kubectl --kubeconfig copy get secrets',
  'kubectl --context production get secrets',
])('any other is not modelled: %s', async (line) => {
  await expect(running(line, NAMED)).rejects.toThrow('not modelled: another');
});
