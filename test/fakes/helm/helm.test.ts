import { expect, test } from 'vitest';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { helm } from '../../../fakes/helm/helm.ts';
import { renderChart } from '../../../fakes/helm/engine/real-helm.ts';
import { releaseObjects } from '../../../fakes/helm/seed.ts';
import { needs, REAL } from '../../needs.ts';
import { project } from '../../project.ts';

const configMap = (name, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n${rest}`;
const SEED = {
  name: 'cart',
  namespace: 'shop',
  appVersion: '7.10',
  revision: 3,
  values: { size: 2 },
  manifest: [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'cart' } },
  ],
};

/** Runs a script in a cluster that has the seeded release, beside a chart `c` with these templates. */
function run(script, { templates = {}, options = [] } = {}) {
  const files = Object.entries(templates).map(([name, text]) => [`c/templates/${name}`, text]);
  const { seatrial } = project({
    'state.json': stringifyJson({ items: releaseObjects(SEED) }),
    'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
    ...Object.fromEntries(files),
  });
  return seatrial(['exec', '--state=state.json', ...options, '--', 'bash', '-ec', script]);
}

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
  ['helm list --kubeconfig other', 'another kubeconfig, other'],
  ['KUBECONFIG=other helm list', 'another kubeconfig, other'],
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

const SEED_SCRIPT = `helm list -n shop -o json | jq -r '.[] | [.name, .revision, .status, .chart, .app_version] | join(" ")'
  helm get values cart -n shop -o json
  kubectl get cm/settings clusterrole/cart -n shop -o jsonpath='{.items[*].metadata.namespace}{"\\n"}'
  helm uninstall cart -n shop
  kubectl get cm/settings clusterrole/cart -n shop --ignore-not-found`;
const SEED_OUTPUT = 'cart 3 deployed cart-0.1.0 7.10\n{"size":2}\nshop\nrelease "cart" uninstalled';

test('a seeded release is read and uninstalled', async () => {
  expect((await run(SEED_SCRIPT)).stdout.trim()).toBe(SEED_OUTPUT);
});

needs(...REAL, process.env.SEATRIAL_HELM3)('the real helm', () => {
  test.each([3, 4])('%i reads and uninstalls a seeded release', async (major) => {
    const { stdout } = await run(SEED_SCRIPT, { options: ['--backend=real', `--helm-version=${major}`] });
    expect(stdout.trim()).toBe(SEED_OUTPUT);
  });
});

needs('helm')('with a real helm', () => {
  const job = 'apiVersion: batch/v1\nkind: Job\nmetadata: {name: j, annotations: {helm.sh/hook: post-install}}\n';
  const pod = 'apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i}]}\n';
  const lookup = '{{ if .Values.look }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}{{ $_ := "}} lookup " }}';

  test.each([
    ['lookup', lookup, '--set look=1', '', 'a chart that calls lookup'],
    ['a Job hook', job, '', '--no-hooks', 'running the Job j'],
    ['a wait that nothing ends', pod, '--wait', '', '--wait for pod/p to be ready'],
  ])('%s is not modelled, but only when it is reached', async (_, template, reaching, avoiding, what) => {
    const script = `helm install a c ${avoiding}; kubectl delete pod --all; helm install b c ${reaching}`;
    const { exitCode, stdout, stderr } = await run(script, { templates: { 'a.yaml': template } });
    expect([exitCode, stderr, stdout.match(/^NAME: .*/gm)]).toEqual([125, expect.stringContaining(what), ['NAME: a']]);
  });

  test('a seeded release is upgraded, and loses the objects that the chart lacks', async () => {
    const templates = { 'a.yaml': configMap('settings', 'data: {v: "{{ .Values.size }} {{ .Release.Revision }}"}') };
    const script = `helm upgrade cart c -n shop >&2; kubectl get cm/settings clusterrole/cart -n shop --ignore-not-found -o jsonpath={..v}{..kind}`;
    expect((await run(script, { templates })).stdout).toMatch(/^2 4(List )?ConfigMap$/);
  });

  test('renderChart gives the manifest, or what helm said', async () => {
    const { folder } = project({
      'Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
      'templates/a.yaml': configMap('{{ .Release.Namespace }}-{{ required "no size" .Values.size }}'),
    });
    const render = (values) => renderChart({ helm: 'helm', chart: folder, name: 'a', namespace: 'shop', values });
    expect(await render({ size: 2 })).toMatchObject({ exit: 0, stdout: expect.stringContaining('name: shop-2') });
    expect(await render({})).toMatchObject({ exit: 1, stderr: expect.stringContaining('no size') });
  });
});
