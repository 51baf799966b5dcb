import { expect, test } from 'vitest';
import { NotModelled } from '../../../../fakes/values/errors.ts';
import { translate } from '../../../../harness/backends/real/arguments.ts';

async function translated(line, env = {}, requests = undefined) {
  const [command, ...args] = line.split(' ');
  const caller = { cwd: '/pod/work', env, hostPath: (file) => `/host${file}` };
  const result = await translate(
    { command, args, caller, requests, setting: { kubeconfig: '/pod/kubeconfig' } },
    '/own',
  );
  return { line: [command, ...result.args].join(' '), descriptors: [...result.descriptors.keys()] };
}

test.for([
  ['kubectl get cm --kubeconfig other'],
  ['kubectl --kubeconfig=/etc/other get cm'],
  ['kubectl get cm --context production'],
  ['kubectl get cm --cluster=production'],
  ['kubectl get cm --server=https://other.invalid'],
  ['kubectl get cm -s https://other.invalid'],
  ['kubectl get cm -Ashttps://other.invalid'],
  ['kubectl get cm', { KUBECONFIG: '/pod/kubeconfig:/etc/other' }],
  ['helm list --kube-context production'],
  ['helm list --kube-apiserver=https://other.invalid'],
  ['helm list --kubeconfig other'],
  ['helm list', { HELM_KUBECONTEXT: 'production' }],
])('%s is for another cluster', async ([line, env]) => {
  await expect(translated(line, env)).rejects.toThrow(NotModelled);
});

test.for([
  ['kubectl get cm -nshop -ojson --context seatrial --server=', []],
  ['kubectl apply --server-side -f -', [0]],
  ['kubectl apply -f- -f /dev/fd/63', [0, 63]],
  ['kubectl patch cm a --patch-file /dev/stdin', [0]],
  ['kubectl get cm -o go-template-file=/dev/fd/62', [62]],
  ['kubectl annotate cm a log=/dev/stdin', []],
  ['kubectl create job a --image=b -- sh -s --context=x', []],
  ['kubectl create rolebinding a --role=b --user=ada', []],
  ['helm template ./chart -s templates/a.yaml --values=-', [0]],
])('%s stays as it is', async ([line, descriptors]) => {
  expect(await translated(line)).toEqual({ line, descriptors });
});

test.for([
  ['kubectl get cm --kubeconfig ../kubeconfig', 'kubectl get cm --kubeconfig /own'],
  ['kubectl apply -f /a,b --filename=/c', 'kubectl apply -f /host/a,b --filename=/host/c'],
  ['kubectl create cm a --from-file=k=/a', 'kubectl create cm a --from-file=k=/host/a'],
  ['helm upgrade a /chart -if /values', 'helm upgrade a /host/chart -if /host/values'],
])('%s gets the paths of the harness', async ([line, wanted]) => {
  expect((await translated(line)).line).toBe(wanted);
});

test.for(['kubectl get cm --as-group=admins', 'helm list --kube-as-user ada'])(
  '%s is not for a service account',
  async (line) => {
    expect((await translated(line)).line).toBe(line);
    await expect(translated(line, {}, { account: {} })).rejects.toThrow(NotModelled);
  },
);
