import { afterAll, expect, test } from 'vitest';
import { InputError } from '../../../../fakes/values/errors.ts';
import { attempt } from '../../../../harness/attempt/attempt.ts';
import { comparable } from '../../../../harness/objects/compare.ts';
import { fakeBackend } from '../../../../harness/backends/fake/backend.ts';
import { withTrial } from '../../../../harness/attempt/trial.ts';
import { realBackend } from '../../../../harness/backends/real/backend.ts';
import { needs, REAL } from '../../../needs.ts';
import { withEnoughTime } from '../../../time-limit.ts';

const object = (apiVersion, kind, name, metadata = {}, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop', ...metadata },
  ...rest,
});
const configMap = (...parts) => object('v1', 'ConfigMap', ...parts);
const release = (...parts) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', ...parts);
const HELD = { finalizers: ['example.com/hold'] };
const GADGETS = JSON.stringify({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'gadgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Cluster',
    names: { kind: 'Gadget', plural: 'gadgets', shortNames: ['gd'] },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

needs(...REAL)('the real backend', () => {
  const real = realBackend();
  afterAll(() => real.stop());
  const run = (inline, state = [], spec = {}, backend = real) =>
    withTrial(backend, { state }, (trial) => attempt(trial, { script: { inline }, ...spec }));

  test('seeds implied namespaces and types, status, large integers and a deletion under way', async () => {
    const state = [
      release('db', { uid: 'old', resourceVersion: '7' }, { spec: { n: 2n ** 60n + 1n }, status: { phase: 'Up' } }),
      object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', { namespace: 'blog' }, { spec: { any: 'thing' } }),
      configMap('going', { ...HELD, deletionTimestamp: '2024-01-01T00:00:00Z' }),
      object('v1', 'Node', 'worker', { namespace: undefined }),
      object('v1', 'Namespace', 'default', { namespace: undefined, labels: { team: 'a' } }),
    ];
    const { stdout, stderr } = await run(
      `kubectl get hr db -n shop -o jsonpath='{.spec.n} {.status.phase} '
      kubectl get gateways edge -n blog -o jsonpath='{.spec.any} '
      kubectl get cm going -n shop -o jsonpath='{.metadata.deletionGracePeriodSeconds} '
      kubectl get node worker -o jsonpath='{.spec.taints}'
      kubectl get ns -l team=a -o name`,
      state,
    );
    expect({ stdout, stderr }).toEqual({ stdout: '1152921504606846977 Up thing 0 namespace/default\n', stderr: '' });
  });

  test('keeps seeded managedFields, and points references at the new uids', async () => {
    const fieldsV1 = { 'f:data': { 'f:k': {} }, 'f:metadata': { 'f:ownerReferences': { 'k:{"uid":"old"}': {} } } };
    const managedFields = [{ manager: 'me', operation: 'Apply', apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1 }];
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: 'old' }];
    const state = [
      configMap('owned', { managedFields, ownerReferences }, { data: { k: 'a' } }),
      configMap('owner', { uid: 'old' }),
    ];
    const [owned, owner] = (await run('true', state)).before.filter(({ kind }) => kind === 'ConfigMap');
    const renewed = (value) => JSON.parse(JSON.stringify(value).replace('old', owner.metadata.uid));
    expect(owned.metadata.ownerReferences).toEqual(renewed(ownerReferences));
    expect(owned.metadata.managedFields).toEqual(renewed(managedFields));
  });

  test("takes a state that holds a server's own objects", async () => {
    const { stdout } = await run('kubectl get svc,ipaddresses,servicecidrs,apiservices -o json');
    const dumped = JSON.parse(stdout).items;
    expect((await run('kubectl get svc -o name', dumped)).stdout).toBe('service/kubernetes\n');
  });

  test('still sees objects after their CRD has dropped the version that they were written in', async () => {
    const crd = JSON.parse(GADGETS);
    crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v2', storage: false });
    const patch = '[{"op":"replace","path":"/spec/versions/0/served","value":false}]';
    const state = [crd, object('example.com/v1', 'Gadget', 'one', { namespace: undefined })];
    const { after } = await run(`kubectl patch crd gadgets.example.com --type json -p '${patch}'`, state);
    expect(after.filter(({ kind }) => kind === 'Gadget')).toMatchObject([{ apiVersion: 'example.com/v2' }]);
  });

  test.for([
    [configMap('Bad_Name'), /ConfigMap shop\/Bad_Name.*RFC 1123/],
    [configMap('gone', { deletionTimestamp: '2024-01-01T00:00:00Z' }), /ConfigMap shop\/gone.*no finalizer/],
    [object('v1', 'Sprocket', 'odd'), /sprockets.*spec.group/],
  ])('names an object that it refuses, and serves the next cluster', async ([refused, message]) => {
    const error = await run('true', [refused]).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect((await run('kubectl get ns shop')).exit).toBe(1);
  });

  test('leaves nothing of one cluster to the next, even when both are asked for at once', async () => {
    const [first, second] = await Promise.all([
      run(
        `set -e
        kubectl create -f - <<<'${GADGETS}'; kubectl get gd
        kubectl delete ns shop --wait=false; kubectl label ns default dirty=yes
        kubectl create service nodeport web --tcp=80 --node-port=30080; kubectl delete svc kubernetes`,
        [release('db', HELD), configMap('held', HELD)],
      ),
      run(
        `kubectl get gd; kubectl get hr,cm -n shop -o name; kubectl get ns -l dirty -o name
        kubectl create service nodeport other --tcp=80 --node-port=30080; kubectl get svc kubernetes -o name`,
        [configMap('fresh')],
      ),
    ]);
    expect(first.exit).toBe(0);
    expect(first.calls[1].targets).toEqual([{ type: 'gadgets.example.com' }]);
    expect(second.stdout).toBe('configmap/fresh\nservice/other created\nservice/kubernetes\n');
    expect(second.stderr).toBe('error: the server doesn\'t have a resource type "gd"\n');
  });

  test('reports the same objects and the same writes and empty searches as the fake', async () => {
    const state = [release('db', { labels: { a: '1' } }), release('web'), configMap('old', { labels: { a: '1' } })];
    const script = `kubectl label hr -A -l a=1 b=2; kubectl get hr -A -l none; kubectl delete cm -n shop -l a=1
      kubectl create cm new; kubectl create cm new; kubectl create cm dry --dry-run=server
      kubectl delete hr web -n shop --dry-run=server; kubectl label ns shop c=3`;
    const summary = async (backend) => {
      const { before, after, calls } = await run(script, state, {}, backend);
      const byName = (objects) => Object.fromEntries(objects.map((one) => [one.metadata.name, comparable(one)]));
      const accesses = calls.flatMap((call) => call.accesses).filter(({ action }) => action !== 'get');
      return {
        before: byName(before),
        after: byName(after),
        accesses: accesses.map(({ action, type, namespace, name, selector, objects }) =>
          [action, type, namespace, name, selector, objects.length].join(),
        ),
      };
    };
    const found = await summary(real);
    expect(found).toEqual(await summary(fakeBackend));
    expect(found.accesses).toContain('write,helmreleases.helm.toolkit.fluxcd.io,shop,db,,1');
    expect(found.accesses).toContain('list,helmreleases.helm.toolkit.fluxcd.io,,,none,0');
  });

  test("reads the caller's files, descriptors and namespace, and stdin only when asked to", async () => {
    const { stdout, stderr } = await run(
      `mkdir sub; cd sub; echo file >a
      echo stdin | kubectl create cm c --from-file=a --from-file b=<(echo pipe) --from-file=c=/dev/stdin
      printf 'x\\ny\\n' | while read -r key; do kubectl annotate cm c "$key=/dev/stdin" >/dev/null; done
      kubectl get cm c --kubeconfig "$KUBECONFIG" --context=seatrial -o jsonpath='{.metadata.namespace} {.data} {..y}'`,
      [configMap('other')],
      { namespace: 'shop' },
    );
    expect(stderr).toBe('');
    expect(stdout).toBe('configmap/c created\nshop {"a":"file\\n","b":"pipe\\n","c":"stdin\\n"} /dev/stdin');
  });

  test.for([
    ['kubectl config set-context --current --namespace=shop', 'a change to the kubeconfig'],
    ["kubectl create secret generic s --from-literal=k=$'\\xff'", 'an argument that is not UTF-8'],
    ['kubectl delete ns shop --context production', 'another cluster'],
  ])('takes `%s` as not modelled', async ([script, message]) => {
    const { exit, problems, before, after } = await run(script, [configMap('a')]);
    expect([exit, after]).toEqual([125, before]);
    expect(problems[0].message).toContain(message);
  });

  test('ends a call that is still waiting at the time limit', async () => {
    const script = 'kubectl delete cm held -n shop';
    const isDeleted = ({ after }) => after.find(({ kind }) => kind === 'ConfigMap').metadata.deletionTimestamp;
    const { problems } = await withEnoughTime(
      (timeout) => run(script, [configMap('held', HELD)], { timeout }),
      isDeleted,
    );
    expect(problems.map(({ kind }) => kind)).toEqual(['timeout']);
  });
});
