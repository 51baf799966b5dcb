import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { VERBS } from '../../../fakes/kubectl/verb-table.ts';
import { invoke } from './invoke.ts';

const HR = 'helmreleases.helm.toolkit.fluxcd.io';
const configMap = (name, more = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...more } });
const files = {
  '/dev/stdin': JSON.stringify(configMap('piped')),
  'patch.yaml': 'spec: {suspend: true}',
  dir: ['b.yaml', 'notes.txt', 'sub', 'a.json'],
  'dir/a.json': JSON.stringify(configMap('a', { namespace: 'x', labels: { app: 'a' } })),
  'dir/b.yaml': 'apiVersion: example.com/v1\nkind: Ghost\nmetadata: {name: b}',
  'dir/sub': ['c.yml'],
  'dir/sub/c.yml': 'apiVersion: v1\nkind: Namespace\nmetadata: {name: c}',
};
const meaningOf = async (line) => (await invoke(line, { files })).meaning;

describe('verb, effect and targets', () => {
  test.each([
    ['-n x get hr a', `get read ${HR}/x/a`],
    ['get HelmRelease/a --namespace=x -o json', `get read ${HR}/x/a`],
    ['get cm,ns -A', 'get read configmaps/-/- namespaces/-/-'],
    ['get cm,secret a b', 'get read configmaps/home/a configmaps/home/b secrets/home/a secrets/home/b'],
    ['get ghosts.example.com a', 'get read ghosts.example.com/home/a'],
    ['get pv a -n x', 'get read persistentvolumes/-/a'],
    ['get --raw /api/v1/namespaces/x/secrets/a', 'get read secrets/x/a'],
    ['get pods --watch', 'get read pods/home/-'],
    ['get cm a --colour=always -n x', 'get read configmaps/x/a'],
    ['apply -f -', 'apply write configmaps/home/piped'],
    ['apply -f - --dry-run=client', 'apply read configmaps/home/piped'],
    ['apply -f - --prune --all', 'apply write configmaps/home/piped'],
    ['apply -f dir', 'apply write configmaps/x/a Ghost/home/b'],
    ['apply -f dir -l app=a', 'apply write configmaps/x/a'],
    ['delete -Rf dir', 'delete write configmaps/x/a Ghost/home/b namespaces/-/c'],
    ['apply -f absent', 'apply write'],
    ['create cm a -n x', 'create write configmaps/x/a'],
    ['create cm a --from-literal=broken', 'create write configmaps/home/a'],
    ['create secret generic a --dry-run=client', 'create none secrets/home/a'],
    ['create svc clusterip a --tcp 80 --dry-run=server', 'create read services/home/a'],
    ['create ns a -n x', 'create write namespaces/-/a'],
    ['create cj a --image i --schedule @daily', 'create write cronjobs.batch/home/a'],
    ['label cm a b x=y z-', 'label write configmaps/home/a configmaps/home/b'],
    ['label --local -f - x=y', 'label none configmaps/home/piped'],
    ['annotate cm a --list', 'annotate read configmaps/home/a'],
    ['rollout -n x status deploy/a', 'rollout status read deployments.apps/x/a'],
    ['rollout undo deploy a --to-revision 2', 'rollout undo write deployments.apps/home/a'],
    ['set image sts/a c=i:1', 'set image write statefulsets.apps/home/a'],
    ['taint node a k:NoSchedule', 'taint write nodes/-/a'],
    ['cordon a', 'cordon write nodes/-/a'],
    ['drain --timeout 5m a --ignore-daemonsets', 'drain write nodes/-/a'],
    ['exec -it -c db a -n x -- psql -n y', 'exec write pods/x/a'],
    ['exec deploy/a -- true', 'exec write deployments.apps/home/a'],
    ['logs -f --tail 5 a db', 'logs read pods/home/a'],
    ['logs -l app=a', 'logs read pods/home/-'],
    ['describe hr a', `describe read ${HR}/home/a`],
    ['cp x/a:/etc/file ./local', 'cp read pods/x/a'],
    ['cp ./local a:/tmp', 'cp write pods/home/a'],
    ['version --client', 'version none'],
    ['frobnicate a', 'frobnicate none'],
  ])('%s', async (line, expected) => {
    const { verb, effect, targets } = await meaningOf(line);
    const places = targets.map(({ type, namespace = '-', name = '-' }) => `${type}/${namespace}/${name}`);
    expect([verb, effect, ...places].join(' ')).toBe(expected);
  });
});

test.each([
  ['patch hr a --type merge -p {"n":9007199254740993}', { n: 9007199254740993n }],
  ['patch hr a --type merge --patch-file patch.yaml', { spec: { suspend: true } }],
  ['patch hr a -p {"broken"', undefined],
  ['apply -f -', configMap('piped')],
  ['create -f - -f dir/a.json', [configMap('piped'), JSON.parse(files['dir/a.json'])]],
  ['create cm a --from-literal k=v', { ...configMap('a'), data: { k: 'v' } }],
  ['annotate cm a x=y=z old- __proto__=1', JSON.parse('{"x": "y=z", "old": null, "__proto__": "1"}')],
  ['scale deploy a --replicas 0', { spec: { replicas: 0 } }],
  ['delete -f -', undefined],
])('the payload of %s', async (line, payload) => {
  expect((await meaningOf(line)).payload).toEqual(payload);
});

test('selectors are kept as written', async () => {
  expect(await meaningOf('delete cm -l a=b --field-selector c!=d')).toMatchObject({
    selector: 'a=b',
    fieldSelector: 'c!=d',
  });
});

describe('input', () => {
  test.each([
    ['apply -f -', ['/dev/stdin']],
    ['apply -f dir', ['dir', 'dir/a.json', 'dir/b.yaml']],
    ['create cm a --from-file k=/dev/stdin', ['/dev/stdin']],
    ['get cm -o go-template-file=patch.yaml', ['patch.yaml']],
    ['get cm', []],
    ['exec -i a -- cat', []],
    ['logs -f a', []],
    ['apply -f - --colour', []],
    ['apply -f - --force-conflicts', []],
    ['patch cm a --patch-file /dev/stdin --type yaml', []],
  ])('%s reads %j, all before it runs', async (line, paths) => {
    const { reads, run } = await invoke(line, { files });
    expect([...reads]).toEqual(paths);
    await run().catch((error) => expect(error).toBeInstanceOf(NotModelled));
    expect([...reads]).toEqual(paths);
  });
});

test('any command line has a meaning, and ends in an exit code or NotModelled', async () => {
  const words = `cm cm/a a hr/ nodes deploy/d x=y x- k:NoSchedule - -- -A --all -n -f dir patch.yaml -p {} [] null -o json name
    jsonpath={ -l ! --local --dry-run=client --force --server-side --for=delete --for=jsonpath=.a=b --replicas=1 --list
    --from-file --type=json --from=cm/a constructor __proto__ --raw / --sort-by={ --subresource=status`;
  const word = fc.oneof({ arbitrary: fc.constantFrom('', ...words.split(/\s+/)), weight: 9 }, fc.string());
  const state = [
    configMap('a', { namespace: 'home' }),
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'd', namespace: 'home' } },
  ];
  const verb = fc.constantFrom(
    ...Object.keys(VERBS),
    ...Array(9).fill(['get', 'apply', 'patch', 'label', 'delete']).flat(),
  );
  const property = fc.asyncProperty(verb, fc.array(word, { maxLength: 5 }), async (name, rest) => {
    const { meaning, run } = await invoke([...name.split(' '), ...rest], { files, state });
    expect(meaning.verb.split(' ')[0]).toBe(name.split(' ')[0]);
    expect([0, 1, true]).toContain(await run().catch((error) => error instanceof NotModelled || error));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
