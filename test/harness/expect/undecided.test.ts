import { describe, expect, test } from 'vitest';
import { wantedTarget } from '../../../fakes/controllers/flux/helm-release.ts';
import { run } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { object, outcome } from '../../outcome.ts';

const uid = (n) => `00000000-0000-4000-8000-00000000000${n}`;
const ownedBy = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata }) => ({
    apiVersion,
    kind,
    name: metadata.name,
    uid: metadata.uid,
    controller: owners.length === 1,
  })),
});
const map = (place, metadata = {}) => object('v1', 'ConfigMap', place, {}, metadata);
const [owner, other] = [map('a/owner', { uid: uid(1) }), map('a/other', { uid: uid(2) })];
const child = map('a/child', { uid: uid(3), ...ownedBy(owner) });
const template = { metadata: { labels: { app: 'x' } }, spec: { containers: [{ name: 'c', image: 'i' }] } };
const storage = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const set = (name, n, policy) =>
  object(
    'apps/v1',
    'StatefulSet',
    `a/${name}`,
    {
      spec: {
        ...{ replicas: 1, serviceName: name, selector: { matchLabels: { app: 'x' } }, template },
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: storage }],
        persistentVolumeClaimRetentionPolicy: { whenDeleted: policy, whenScaled: policy },
      },
      status: { replicas: 1 },
    },
    { uid: uid(n) },
  );
const volume = (name, claim, policy) =>
  object('v1', 'PersistentVolume', name, {
    spec: { persistentVolumeReclaimPolicy: policy, claimRef: { namespace: 'a', name: claim } },
  });
const [drops, keeps] = [set('drops', 4, 'Delete'), set('keeps', 5, 'Retain')];
const graph = [
  owner,
  other,
  child,
  map('a/grandchild', ownedBy(child)),
  map('a/shared', ownedBy(owner, other)),
  map('b/inside'),
];
const state = [
  ...graph,
  ...[drops, keeps, object('v1', 'Pod', 'a/keeps-0', { spec: template.spec }, ownedBy(keeps))],
  ...['drops', 'keeps'].map((name) => object('v1', 'PersistentVolumeClaim', `a/data-${name}-0`, { spec: storage })),
  ...[volume('reclaimed', 'data-drops-0', 'Delete'), volume('retained', 'data-keeps-0', 'Retain')],
  { release: 'a/web', finalizers: ['finalizers.fluxcd.io'] },
  { helm: 'a/web', manifest: [map('a/web'), map('a/kept', { annotations: { 'helm.sh/resource-policy': 'keep' } })] },
];
const there = (name) => ({ objects: { [name]: 'present' } });
const remove = (what) => `kubectl -n a delete ${what} --wait=false`;
const patchRelease = (patch) =>
  `kubectl -n a patch hr web --type merge -p '${JSON.stringify(patch)}'; ${remove('hr web')}`;

// A script, the checks that only controllers could decide after it, and those that hold without them.
test.each([
  [
    remove('cm owner'),
    [
      ...['cm/a/child', 'cm/a/grandchild'].map(there),
      ...[{ untouched: ['cm/a/child'] }, { count: { 'cm/a/*child': 2 } }, { objects: { 'cm/a/child': 'absent' } }],
      ...[{ changed: { excludes: ['cm/a/child'] } }, { changed: { exactly: ['cm/a/owner'] } }],
    ],
    [there('cm/a/shared'), { changed: ['cm/a/owner'] }, { untouched: ['cm/a/other'] }],
  ],
  [remove('cm owner other'), [there('cm/a/shared')], []],
  [`${remove('cm owner')}; kubectl -n a create cm owner`, [there('cm/a/child')], [there('cm/a/owner')]],
  [remove('cm owner --cascade=orphan'), [], [there('cm/a/child')]],
  [remove('ns b'), [there('cm/b/inside'), { stamp: 'none' }], [there('cm/a/child')]],
  [remove('sts drops'), [there('pvc/a/data-drops-0'), there('pv/reclaimed')], []],
  [
    remove('sts keeps'),
    [there('pod/a/keeps-0')],
    [there('pvc/a/data-keeps-0'), { changed: { exactly: ['sts/a/keeps'] } }],
  ],
  [remove('pvc --all'), [there('pv/reclaimed')], [there('pv/retained')]],
  [remove('pod keeps-0'), [{ objects: { 'pod/a/keeps-0': 'absent' } }, { count: { pod: 0 } }], []],
  [
    'kubectl -n a scale sts drops keeps --replicas 0',
    [there('pvc/a/data-drops-0'), { count: { pod: 1 } }, { objects: { 'sts/a/keeps': { '$.status.replicas': 1 } } }],
    [there('pvc/a/data-keeps-0'), { objects: { 'sts/a/keeps': { '$.spec.replicas': 0 } } }],
  ],
  [remove('hr web'), [there('cm/a/web'), there('release/a/web')], [there('cm/a/kept')]],
  [`kubectl -n a annotate cm web helm.sh/resource-policy=keep; ${remove('hr web')}`, [there('cm/a/web')], []],
  [patchRelease({ spec: { suspend: true } }), [], [there('cm/a/web')]],
  [patchRelease({ metadata: { finalizers: null } }), [], [there('cm/a/web')]],
])('with controllers off, after %s', async (inline, undecided, decided) => {
  const result = await run({ script: { inline }, state, stamp: 'cm/b/inside', expect: { exit: 0 } });
  for (const check of undecided) {
    expect(() => expect(result).toMeet(check), JSON.stringify(check)).toThrow('set `controllers: all`');
    expect(() => expect(result).not.toMeet(check)).toThrow('set `controllers: all`');
  }
  for (const check of decided) expect(result).toMeet(check);
});

test('what an earlier attempt deleted still counts', async () => {
  const attempts = [{ script: { inline: remove('cm owner') } }, { expect: there('cm/a/child') }];
  expect(await outcome('true', { state, attempts })).toContain('is owned by ConfigMap/a/owner, which was deleted');
});

test.each(['--timeout 5s', '--timeout -1s'])('a wait with %s that nothing ends names controllers', async (timeout) => {
  expect(await outcome(`kubectl -n a wait hr web --for condition=Ready ${timeout}`, { state })).toContain(
    '`controllers: all`',
  );
});

describe('with controllers on', () => {
  test('a failure shows why a controller deleted the object', async () => {
    const result = await run({ script: { inline: remove('cm owner') }, state: graph, controllers: 'all' });
    expect(result).toMeet({ objects: { 'cm/a/grandchild': 'absent', 'cm/a/shared': 'present' } });
    const name = 'cm/a/grandchild';
    for (const check of [
      there(name),
      { untouched: [name] },
      { count: { [name]: 1 } },
      { changed: { excludes: [name] } },
    ])
      expect(() => expect(result).toMeet(check)).toThrow(
        /cause: +ConfigMap\/a\/grandchild <- .*ConfigMap\/a\/child <- .*ConfigMap\/a\/owner <- deleted by kubectl/,
      );
  });

  test('their bookkeeping counts only where it is named', async () => {
    const spec = { replicas: 1, selector: { matchLabels: { app: 'x' } }, template };
    const script = { inline: 'kubectl -n a scale deploy web --replicas 3' };
    const result = await run({
      script,
      state: [object('apps/v1', 'Deployment', 'a/web', { spec })],
      controllers: 'all',
    });
    expect(result).toMeet({
      changed: { exactly: ['deploy/a/web'], includes: ['pod/a/web-*'] },
      count: { pod: 3 },
      objects: { 'deploy/a/web': { '$.status.readyReplicas': 3 } },
    });
    expect(result).not.toMeet({ untouched: ['pod/a/*'] });
    expect(result).not.toMeet({ changed: { excludes: ['rs'] } });
  });
});

test('the objects of a release whose name Flux shortens are undecided too', async () => {
  const name = 'x'.repeat(60);
  const shortened = wantedTarget(map(`a/${name}`)).name;
  const state = [{ release: `a/${name}` }, { helm: `a/${shortened}`, manifest: [map('a/own')] }];
  const expected = { objects: { 'cm/a/own': 'present' } };
  expect(await outcome(`kubectl delete hr ${name} -n a`, { state, expect: expected })).toContain(
    'the flux controllers',
  );
});
