import { describe, expect, test } from 'vitest';
import { baseCluster } from '../../../harness/fleet/base-cluster.ts';
import { needs } from '../../needs.ts';
import { object } from '../../outcome.ts';
import { chart, claim, configMap, hr } from './charts.ts';
import { charts, upgraded } from './in-process.ts';

const V2 = { version: '2.0.0' };
const has = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const child = (name, of = 'db') =>
  `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: ${name}}\nspec: {chart: {spec: {chart: ${of}}}}`;
const patch = (name, spec) => `kubectl -n a patch hr ${name} --type merge -p '${JSON.stringify({ spec })}'`;
/** A harmless upgrade of `web`, so that the charts are never idle. */
const WEB = { ...chart('old/web', { a: configMap('web') }), ...chart('new/web', { a: configMap('web') }, V2) };
const DROPS_CLAIM = { ...chart('old/db', { a: claim() }), ...chart('new/db', {}, V2) };
const NAMES_CLASS = claim('data').replace('accessModes', 'storageClassName: fast, accessModes');

needs('helm')('a touched release', () => {
  test('that is suspended is tried as if resumed', async () => {
    const { found, upgrade } = await upgraded(DROPS_CLAIM, [hr('db')], { migration: patch('db', { suspend: true }) });
    expect(found).toEqual(has(/^data-loss PersistentVolumeClaim\/a\/db .*\(once a\/db is resumed\)$/));
    expect(upgrade).toMatchObject({ suspended: ['HelmRelease/a/db'], upgraded: ['HelmRelease/a/db'] });
  });

  test('that is suspended is not tried if its parent deletes it', async () => {
    const parent = { ...chart('old/app', { a: child('db') }), ...chart('new/app', {}, V2) };
    const migration = patch('db', { suspend: true });
    const { verdict, changes } = await upgraded({ ...DROPS_CLAIM, ...parent }, [hr('app')], { migration });
    expect([verdict, changes.map(({ change, name }) => `${change} ${name}`)]).toEqual(['pass', ['deleted db']]);
  });

  test('fails if its chart is gone, and so does one that waits for it', async () => {
    const state = [hr('db'), hr('web', { dependsOn: [{ name: 'db' }] })];
    expect((await upgraded({ ...WEB, ...chart('old/db') }, state)).found).toEqual(
      has(/^upgrade-fails HelmRelease\/a\/db .*not among the new/, /^upgrade-fails HelmRelease\/a\/web it depends on/),
    );
  });

  test.each([
    ['nothing', 'kubectl get hr -A', []],
    ['its spec', patch('other', { values: { size: 2 } }), [/^inconclusive HelmRelease\/a\/other .*it changes/]],
    ['its valuesFrom', `kubectl -n a patch cm v -p '{"data":{"values.yaml":"a: 2"}}'`, [/a\/other .*it changes/]],
    ['a deletion', 'kubectl -n a delete hr other', [/^inconclusive HelmRelease\/a\/other .*no Secret/]],
    ['its creation', `kubectl -n a create -f - <<< '${child('more')}'`, [/a\/more .*it is new/]],
  ])('with no chart is a doubt only if touched: by %s', async (_, migration, expected) => {
    const values = object('v1', 'ConfigMap', 'a/v', { data: { 'values.yaml': 'a: 1' } });
    const state = [hr('web'), hr('other', { valuesFrom: [{ kind: 'ConfigMap', name: 'v' }] }), values];
    const { found, migrations } = await upgraded(WEB, state, { migration });
    expect([migrations[0].status, found]).toEqual(['passed', has(...expected)]);
  });

  test.each([
    ['2.0.0', [/^inconclusive HelmRelease\/a\/db .*another cluster/]],
    ['1.0.0', []],
  ])('in another cluster is a doubt if its chart changes: %s', async (version, expected) => {
    const files = { ...WEB, ...chart('old/db'), ...chart('new/db', {}, { version }) };
    const { found } = await upgraded(files, [hr('web'), hr('db', { kubeConfig: { secretRef: { name: 'k' } } })]);
    expect(found).toEqual(has(...expected));
  });

  const BROKEN = '{{ fail "no size" }}';
  test.each([
    ['the old chart does not render', { a: BROKEN }, {}, /^inconclusive .*old chart cannot be installed.*no size/],
    ['neither chart renders', { a: BROKEN }, { a: BROKEN }, /^inconclusive .*neither chart.*no size/],
    ['there is no old chart', undefined, {}, /^inconclusive .*neither its Secret nor its old chart/],
    ['there is no old chart, and the new one does not render', undefined, { a: BROKEN }, /^render .*no size/],
  ])('does not pass if %s', async (_, old, next, expected) => {
    const files = { ...WEB, ...(old && chart('old/db', old)), ...chart('new/db', next, V2) };
    expect((await upgraded(files, [hr('web'), hr('db')])).found).toEqual(has(expected));
  });

  describe.each([
    ['renders with neither chart', [BROKEN], [BROKEN], /neither chart/],
    ['may be refused for an unknown class', [claim('data')], [NAMES_CLASS], /default one, which is unknown/],
  ])('that %s', (_, old, next, doubt) => {
    const inDoubt = new RegExp(`^inconclusive HelmRelease/a/app .*${doubt.source}`);
    const loss = /^data-loss PersistentVolumeClaim\/a\/db /;
    const files = { ...charts(old, next), ...DROPS_CLAIM };

    test('does not hold up those that depend on it', async () => {
      const state = [...baseCluster(), hr('app'), hr('db', { dependsOn: [{ name: 'app' }] })];
      expect((await upgraded(files, state)).found).toEqual(has(loss, inDoubt));
    });

    test('does not hold back the charts that it publishes', async () => {
      const keys = { charts: { old: 'old', new: 'new', publishedBy: 'a/app' } };
      expect((await upgraded(files, [...baseCluster(), hr('app'), hr('db')], keys)).found).toEqual(has(loss, inDoubt));
    });

    test('does not fail the release whose chart holds it', async () => {
      const changed = child('app', 'app').replace('spec: {', 'spec: {values: {size: 2}, ');
      const parent = charts([child('app', 'app')], [changed], 'parent');
      const { found, upgrade } = await upgraded({ ...charts(old, next), ...parent }, [...baseCluster(), hr('parent')]);
      expect([found, upgrade.upgraded]).toEqual([has(inDoubt), ['HelmRelease/a/parent']]);
    });
  });

  test('with post-renderers still fails if it does not render', async () => {
    const files = { ...chart('old/db'), ...chart('new/db', { a: BROKEN }, V2) };
    const migration = patch('db', { postRenderers: [{ kustomize: {} }] });
    expect((await upgraded(files, [hr('db')], { migration })).found).toEqual(has(/^render .*no size/));
  });

  test('whose uninstall never ends is a doubt', async () => {
    const keys = { migration: 'kubectl -n a delete hr db --wait=false', stalled: ['hr/a/db'] };
    const { found } = await upgraded({ ...WEB, ...chart('old/db'), ...chart('new/db') }, [hr('web'), hr('db')], keys);
    expect(found).toEqual(has(/^inconclusive HelmRelease\/a\/db .*never finishes/));
  });

  test('whose chart holds ever more releases of itself is given up on', async () => {
    const files = {
      ...chart('old/db'),
      ...chart('new/db', { a: child('"r{{ sha1sum .Release.Name | trunc 8 }}"') }, V2),
    };
    const { found, upgrade } = await upgraded(files, [hr('db')]);
    expect([found, upgrade.installed.length]).toEqual([has(/keeps adding releases of itself/), 50]);
  });
});

needs('helm')('an old chart that is installed for a missing Secret', () => {
  const KEEP = '{helm.sh/resource-policy: keep}';
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const marks = { annotations: { 'meta.helm.sh/release-name': 'db', 'meta.helm.sh/release-namespace': 'a' } };

  test.each([marks, {}])('does not put back what a live object has lost: %j', async (metadata) => {
    const files = { ...chart('old/db', { a: claim('data', KEEP) }), ...chart('new/db', {}, V2) };
    const live = object('v1', 'PersistentVolumeClaim', 'a/data', { spec }, metadata);
    expect((await upgraded(files, [hr('db'), live])).found).toEqual(has(/^data-loss PersistentVolumeClaim\/a\/data/));
    expect((await upgraded(files, [hr('db')])).verdict).toBe('pass');
  });

  const managedBy = (manager, operation) => ({
    ...marks,
    managedFields: [
      { manager, operation, apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1: { 'f:data': { 'f:v': {} } } },
    ],
  });
  test.each([{}, marks, managedBy('helm', 'Update'), managedBy('helm', 'Apply'), managedBy('seatrial', 'Update')])(
    'takes over the fields, so that the upgrade removes one that the new chart lacks: %j',
    async (metadata) => {
      const next = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {w: y1}';
      const files = { ...chart('old/db', { a: configMap('c') }), ...chart('new/db', { a: next }, V2) };
      const { changes } = await upgraded(files, [
        hr('db'),
        object('v1', 'ConfigMap', 'a/c', { data: { v: 'x' } }, metadata),
      ]);
      const data = changes.flatMap(({ fields }) => fields).filter(({ path }) => path.startsWith('data.'));
      expect(data.map(({ path, after }) => [path, after])).toEqual([
        ['data.v', undefined],
        ['data.w', 'y1'],
      ]);
    },
  );

  test('does not replace a live object that is a hook', async () => {
    const hook = claim('data', '{helm.sh/hook: pre-install}');
    const files = { ...chart('old/db', { a: hook }), ...chart('new/db', { a: hook }, V2) };
    const live = object('v1', 'PersistentVolumeClaim', 'a/data', { spec }, { labels: { mine: 'yes' } });
    const { verdict, migrations } = await upgraded(files, [hr('db'), live], {
      migration: 'kubectl -n a get pvc -l mine=yes -o name | grep data',
    });
    expect([verdict, migrations[0].status]).toEqual(['pass', 'passed']);
  });

  test('is a doubt if a hand-written object contradicts it, and says so before any migration', async () => {
    const live = object('v1', 'PersistentVolumeClaim', 'a/db', { spec: { ...spec, accessModes: ['ReadWriteMany'] } });
    const { seatrial, found } = await upgraded(DROPS_CLAIM, [hr('db'), live]);
    expect(found).toEqual(has(/^inconclusive .*old chart cannot be installed.*immutable/));
    const { stderr, stdout } = await seatrial(['rehearse', '--', 'sh', '-c', 'exit 1']);
    expect(stdout).toContain('FAIL: the command fails');
    expect(stderr).toMatch(/^seatrial: warning: the old chart of a\/db cannot be installed on this state/);
  });
});

needs('helm')('a guessed CRD', () => {
  const widget = (more = '') =>
    `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w${more}}\nspec: {size: big}`;
  const crd = (size = 'string') =>
    JSON.stringify({
      ...object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com'),
      spec: {
        ...{ group: 'example.com', scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' } },
        versions: [
          {
            ...{ name: 'v1', served: true, storage: true },
            schema: {
              openAPIV3Schema: {
                type: 'object',
                properties: { spec: { type: 'object', properties: { size: { type: size } } } },
              },
            },
          },
        ],
      },
    });
  const fleet = [hr('app'), hr('types')];

  test.each([
    ['a later old chart', { a: crd() }, { a: widget() }],
    ['a new chart', {}, { a: widget() }],
    ['a later old chart, for a hook', { a: crd() }, { a: widget(', annotations: {helm.sh/hook: post-install}') }],
  ])('gives way to the real one of %s', async (_, types, app) => {
    const files = { ...chart('old/app', app), ...chart('new/app', app, V2) };
    const { found, upgrade } = await upgraded(
      { ...files, ...chart('old/types', types), ...chart('new/types', { a: crd() }, V2) },
      fleet,
    );
    expect([found, upgrade.upgraded.length]).toEqual([[], 2]);
  });

  test('does not let an object past the schema of a CRD that comes later', async () => {
    const files = { ...chart('old/app'), ...chart('new/app', { a: widget() }, V2), ...chart('old/types') };
    const { found } = await upgraded({ ...files, ...chart('new/types', { a: crd('integer') }, V2) }, fleet);
    expect(found).toEqual(has(/^upgrade-fails HelmRelease\/a\/app .*size/));
  });

  test('does not come back after its deletion', async () => {
    const files = { ...chart('old/app', { a: widget() }), ...chart('new/app', {}, V2) };
    const { found } = await upgraded(files, [hr('app')], { migration: 'kubectl delete crd widgets.example.com' });
    expect(found).toEqual(has(/^data-loss Widget/, /^upgrade-fails .*no matches for kind "Widget"/));
  });
});
