import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { chart } from './charts.ts';
import { claim, configMap, kustomization, namespace, ownRelease, pullRequest, repository } from './pull-request.ts';

const cluster = (...objects) => ({ 'cluster/all.yaml': [namespace(), ...objects] });
const NOTES = { ...cluster(kustomization('notes')), 'notes/all.yaml': [claim('data'), configMap('page', { v: '1' })] };
const LOST = 'data-loss PersistentVolumeClaim/shop/data PersistentVolumeClaim/shop/data <- ';
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', resources: ['data.yaml'] };
const widget = (spec = {}) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: 'w', namespace: 'shop' },
  spec,
});
const WIDGETS = JSON.stringify({
  ...{
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
  },
  spec: {
    ...{ group: 'example.com', scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' } },
    versions: [
      {
        ...{ name: 'v1', served: true, storage: true },
        schema: {
          openAPIV3Schema: {
            type: 'object',
            properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
          },
        },
      },
    ],
  },
});

needs(
  'flux',
  'helm',
  'git',
)("a fleet's Kustomizations", () => {
  test('a harmless change is applied, and the rest is left alone', async () => {
    const result = await pullRequest(NOTES, { 'notes/all.yaml': [claim('data'), configMap('page', { v: '2' })] });
    expect(result.found).toEqual([]);
    expect(result.upgrade.applied).toEqual(['Kustomization/flux-system/notes']);
    expect(result.changes.map(({ name, change }) => `${change} ${name}`)).toEqual(['changed page']);
  });

  test('a claim that leaves the manifests is lost', async () => {
    const { found, serious } = await pullRequest(NOTES, { 'notes/all.yaml': [configMap('page')] });
    expect(found).toEqual([`${LOST}pruned by Kustomization/flux-system/notes, whose manifests no longer have it`]);
    expect(serious[0].mend).toContain('kustomize.toolkit.fluxcd.io/prune: disabled');
  });

  test.each([
    ['prune: disabled', {}, { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } }],
    ['prune: false', { prune: false }, {}],
  ])('%s saves it', async (_, spec, metadata) => {
    const files = { ...cluster(kustomization('notes', spec)), 'notes/all.yaml': [claim('data', metadata)] };
    const { found, live } = await pullRequest(files, { 'notes/all.yaml': [configMap('page')] });
    expect(found).toEqual([]);
    expect([live('PersistentVolumeClaim', 'data'), live('ConfigMap', 'page')]).not.toContain(undefined);
  });

  test('a rename is a race, and the worse order is reported', async () => {
    const { found, serious } = await pullRequest(NOTES, cluster(kustomization('wiki', { path: './notes' })));
    expect(found).toEqual([expect.stringContaining(`${LOST}pruned with Kustomization/flux-system/notes <- pruned by`)]);
    expect(found[0]).toContain('if Flux takes Kustomization/flux-system/notes before Kustomization/flux-system/wiki');
    expect(serious[0].mend).toContain('deletionPolicy: Orphan');
  });

  test('a rename is safe once the old name orphans its objects', async () => {
    const files = { ...NOTES, ...cluster(kustomization('notes', { deletionPolicy: 'Orphan' })) };
    const { found, live } = await pullRequest(files, cluster(kustomization('wiki', { path: './notes' })));
    expect(found).toEqual([]);
    expect(live('PersistentVolumeClaim', 'data').metadata.labels['kustomize.toolkit.fluxcd.io/name']).toBe('wiki');
  });

  test.each(['a', 'z'])('a move to the Kustomization %s is a race, unless the old one depends on it', async (other) => {
    const moved = async (spec) => {
      const files = {
        ...NOTES,
        ...cluster(kustomization('notes', spec), kustomization(other)),
        [`${other}/x.yaml`]: [configMap('x')],
      };
      return (
        await pullRequest(files, { 'notes/all.yaml': [configMap('page')], [`${other}/data.yaml`]: [claim('data')] })
      ).found;
    };
    expect(await moved({})).toEqual([expect.stringContaining(`notes before Kustomization/flux-system/${other}`)]);
    expect(await moved({ dependsOn: [{ name: other }] })).toEqual([]);
  });

  test.each([
    [
      'moves to a component',
      { components: ['../storage'] },
      { 'storage/kustomization.yaml': COMPONENT, 'storage/data.yaml': [claim('data')] },
    ],
    ['leaves as pruning is turned off', { prune: false }, {}],
  ])('a claim that %s is lost if the old spec meets the new files', async (_, spec, more) => {
    const changes = {
      ...cluster(kustomization('notes', spec)),
      'notes/all.yaml': [configMap('page', { v: '1' })],
      ...more,
    };
    const { found } = await pullRequest(NOTES, changes);
    expect(found).toEqual([expect.stringContaining('notes before Kustomization/flux-system/flux-system')]);
  });

  test('a folder that moves loses nothing', async () => {
    const changes = {
      ...cluster(kustomization('notes', { path: './apps/notes' })),
      notes: null,
      'apps/notes/all.yaml': NOTES['notes/all.yaml'],
    };
    const { found, live } = await pullRequest(NOTES, changes);
    expect(found).toEqual([]);
    expect(live('Kustomization', 'notes').spec.path).toBe('./apps/notes');
  });

  test('an object that the server refuses fails the Kustomization, and nothing else of it is applied', async () => {
    const changes = {
      'notes/all.yaml': [claim('data', {}, { accessModes: ['ReadWriteMany'] }), configMap('page', { v: '2' })],
    };
    const { found, live } = await pullRequest(NOTES, changes);
    expect(found).toEqual([expect.stringMatching(/^upgrade-fails Kustomization\/flux-system\/notes .*immutable/)]);
    expect(live('ConfigMap', 'page').data).toEqual({ v: '1' });
  });

  test('with force, that claim is lost', async () => {
    const files = { ...NOTES, ...cluster(kustomization('notes', { force: true })) };
    const { found } = await pullRequest(files, {
      'notes/all.yaml': [claim('data', {}, { accessModes: ['ReadWriteMany'] })],
    });
    expect(found).toEqual([expect.stringContaining(`${LOST}replaced by Kustomization/flux-system/notes`)]);
  });

  test('a dependency that does not exist fails, and so does a circle', async () => {
    const { found } = await pullRequest(NOTES, cluster(kustomization('notes', { dependsOn: [{ name: 'nots' }] })));
    expect(found).toEqual([
      'upgrade-fails Kustomization/flux-system/notes it depends on flux-system/nots, which does not exist',
    ]);
    const circle = await pullRequest(NOTES, cluster(kustomization('notes', { dependsOn: [{ name: 'notes' }] })));
    expect(circle.found).toEqual([expect.stringContaining('waits for it in turn')]);
  });

  test('one that is suspended is tried as if resumed', async () => {
    const files = { ...NOTES, ...cluster(kustomization('notes', { suspend: true })) };
    const { found } = await pullRequest(files, { 'notes/all.yaml': [configMap('page')] });
    expect(found).toEqual([expect.stringContaining('once flux-system/notes is resumed')]);
    const deleted = await pullRequest(files, cluster());
    expect([deleted.found, deleted.live('Kustomization', 'notes')]).toEqual([[], undefined]);
  });

  test('a release that is pruned is uninstalled', async () => {
    const files = { ...cluster(ownRelease('app')), ...chart('charts/app', { claim: JSON.stringify(claim('data')) }) };
    const { found } = await pullRequest(files, cluster());
    expect(found).toEqual([
      expect.stringMatching(/uninstalled with the release shop\/app.* <- pruned by Kustomization/),
    ]);
  });

  test('the old fleet comes up in any order, and a custom resource is checked against the CRD of a chart', async () => {
    const files = {
      'cluster/all.yaml': [kustomization('a'), kustomization('z')],
      'a/all.yaml': [widget({ size: 1 })],
      'z/all.yaml': [namespace(), ownRelease('operator')],
      ...chart('charts/operator', { crd: WIDGETS }),
    };
    expect((await pullRequest(files, { 'a/all.yaml': [widget({ size: 2 })] })).live('Widget', 'w').spec).toEqual({
      size: 2,
    });
    expect((await pullRequest(files, { 'a/all.yaml': [widget({ sise: 2 })] })).found).toEqual([
      expect.stringMatching(/^upgrade-fails .*sise/),
    ]);
  });

  test('a new custom resource beside the release that brings its CRD is never applied', async () => {
    const operator = chart('charts/operator', { crd: WIDGETS });
    const together = await pullRequest(NOTES, { ...operator, 'notes/new.yaml': [ownRelease('operator'), widget()] });
    expect(together.found).toEqual([expect.stringContaining('the CRD of Widget/shop/w comes with a release')]);
    const apart = await pullRequest(NOTES, {
      ...operator,
      'cluster/new.yaml': [ownRelease('operator')],
      'notes/new.yaml': [widget()],
    });
    expect([apart.found, apart.live('Widget', 'w')?.kind]).toEqual([[], 'Widget']);
  });

  test.each([
    ['version', ['"name":"v1"', '"name":"v2"'], 'no matches for kind "Widget"'],
    ['field', ['"size"', '"count"'], 'size'],
  ])('an untouched custom resource fails once a chart takes its %s out of the CRD', async (_, [from, to], error) => {
    const old = WIDGETS.replace(
      '"versions":[',
      '"versions":[{"name":"v0","served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}},',
    ).replace(/(.*)"storage":true/, '$1"storage":false');
    const files = {
      ...cluster(kustomization('a'), ownRelease('operator')),
      'a/all.yaml': [widget({ size: 1 })],
      ...chart('charts/operator', { crd: old }),
    };
    const { found } = await pullRequest(
      files,
      chart('charts/operator', { crd: old.replace(from, to) }, { version: '2.0.0' }),
    );
    expect(found).toEqual([expect.stringMatching(new RegExp(`^upgrade-fails Kustomization/flux-system/a .*${error}`))]);
  });

  test('a release with no namespace is in default in a file, and in doubt in a folder', async () => {
    const release = ownRelease('app', {
      chart: { spec: { chart: './charts/app', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } },
    });
    const files = {
      'cluster/app.yaml': [{ ...release, metadata: { name: 'app' } }],
      ...chart('charts/app', { claim: JSON.stringify(claim('data')) }),
    };
    const changes = chart('charts/app', { claim: JSON.stringify(claim('other')) }, { version: '2.0.0' });
    expect((await pullRequest(files, changes, { fleet: 'cluster/app.yaml' })).found).toEqual([
      expect.stringContaining(LOST),
    ]);
    expect((await pullRequest(files, changes)).found).toEqual([
      expect.stringMatching(/^inconclusive .*namespace not specified/),
    ]);
  });

  test('what only looks new, since the base does not build, is in doubt and does not fail', async () => {
    const pod = {
      metadata: { labels: { a: 'b' } },
      spec: { containers: [{ name: 'a', image: 'a', envFrom: [{ secretRef: { name: 'by-hand' } }] }] },
    };
    const web = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web', namespace: 'shop' },
      spec: { selector: { matchLabels: { a: 'b' } }, template: pod },
    };
    const mended = await pullRequest(
      { ...NOTES, 'notes/web.yaml': [web], 'notes/bad.yaml': 'a: [' },
      { 'notes/bad.yaml': null },
    );
    expect(mended.found).toEqual([expect.stringMatching(/^inconclusive .*does not build at the base/)]);
    expect((await pullRequest(NOTES, { 'notes/web.yaml': [web] })).found).toEqual([
      expect.stringMatching(/^upgrade-fails Deployment/),
    ]);
  });

  test.each([
    [{ labels: { tier: 'web' } }, 0],
    [{ lables: { tier: 'web' } }, 1],
  ])('with a schema that cannot be fetched, the new values %j have %i doubt', async (values, count) => {
    const template = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {{ toJson .Values.labels }} }';
    const schema = { 'charts/app/values.schema.json': { $ref: 'https://example.com/schema.json' } };
    const files = { ...cluster(ownRelease('app')), ...chart('charts/app', { template }), ...schema };
    const { found, upgrade } = await pullRequest(files, cluster(ownRelease('app', { values })));
    expect(upgrade.upgraded).toEqual(['HelmRelease/shop/app']);
    expect(found).toEqual(Array(count).fill(expect.stringMatching(/^inconclusive .*lables does nothing/)));
  });

  test('a custom resource with no CRD is accepted', async () => {
    const { found, live } = await pullRequest(NOTES, { 'notes/new.yaml': [widget({ any: 1 })] });
    expect([found, live('Widget', 'w').spec]).toEqual([[], { any: 1 }]);
  });

  test('a variable from outside causes a doubt only where the outcome depends on it', async () => {
    const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'outside' }] };
    const sized = claim('data', {}, { resources: { requests: { storage: '${SIZE}' } } });
    const files = {
      ...cluster(kustomization('notes', { postBuild })),
      'notes/all.yaml': [sized, configMap('page', { host: '${HOST}' })],
    };
    const harmless = await pullRequest(files, { 'notes/all.yaml': [sized, configMap('page', { host: 'a.${HOST}' })] });
    expect([harmless.found, harmless.live('ConfigMap', 'page').data]).toEqual([[], { host: 'a.unknown--host' }]);
    const dropped = await pullRequest(files, { 'notes/all.yaml': [configMap('page')] });
    expect(dropped.found).toEqual([expect.stringMatching(/^inconclusive .*a value that the repository does not show/)]);
  });

  test('one of another repository is in doubt only if it changes', async () => {
    const source = (tag) => ({
      ...{
        apiVersion: 'source.toolkit.fluxcd.io/v1',
        kind: 'GitRepository',
        metadata: { name: 'theirs', namespace: 'flux-system' },
      },
      spec: { url: 'https://example.com/theirs.git', ref: { tag } },
    });
    const theirs = kustomization('theirs', { sourceRef: { kind: 'GitRepository', name: 'theirs' } });
    const files = cluster(source('v1'), theirs);
    const beside = await pullRequest(files, { 'cluster/page.yaml': [configMap('page')] });
    expect([beside.found, beside.live('ConfigMap', 'page')?.kind]).toEqual([[], 'ConfigMap']);
    for (const changes of [cluster(source('v2'), theirs), cluster(source('v1'))])
      expect((await pullRequest(files, changes)).found).toEqual([
        expect.stringMatching(/^inconclusive Kustomization\/flux-system\/theirs /),
      ]);
  });

  test('a migration reads the stamp from the fleet, and Flux undoes what it changes in the manifests', async () => {
    const script =
      '#!/bin/sh\nkubectl patch cm page -n shop -p \'{"data":{"v":"9","extra":"x"}}\' && kubectl patch cm stamp -n shop -p \'{"data":{"version":"4"}}\'\n';
    const files = {
      ...NOTES,
      'cluster/stamp.yaml': [
        configMap('stamp', { version: '3' }, { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } }),
      ],
    };
    const result = await pullRequest(files, { 'm/3': script }, { migrations: 'm', stamp: 'configmap/shop/stamp' });
    expect(result).toMatchObject({ from: 3, reached: 4, migrations: [{ status: 'passed' }] });
    expect(result.live('ConfigMap', 'page').data).toEqual({ v: '1' });
  });

  test('what the default branch has gained since is not undone, unless it is given as a commit', async () => {
    const { git, write, seatrial } = repository(NOTES);
    git('branch', 'mine');
    write('notes/more.yaml', claim('more'));
    git('add', '--all');
    git('commit', '--message=more');
    git('switch', '--quiet', 'mine');
    const verdict = async (base) => (await seatrial(['rehearse', '--fleet', 'cluster', '--base', base])).stdout;
    expect(await verdict('main')).toContain('PASS: nothing in this fleet changes');
    expect(await verdict(String(git('rev-parse', 'main')).trim())).toContain('FAIL: 1 claim is lost');
  });

  test('with no stamp, the migrations start at the first that the base lacks', async () => {
    const result = await pullRequest(
      { ...NOTES, 'm/1': '#!/bin/sh\nexit 1\n' },
      { 'm/2': '#!/bin/sh\nkubectl get ns shop\n' },
      { migrations: 'm' },
    );
    expect(result).toMatchObject({ from: 2, reached: 3, found: [] });
  });

  test('a mistake in the manifests is in the report too', async () => {
    const { seatrial, read } = repository(NOTES, { 'notes/bad.yaml': 'a: b\nc: [\n' });
    const { exitCode } = await seatrial(['rehearse', '--fleet', 'cluster', '--base', 'main', '--report', 'r.md']);
    expect([exitCode, read('r.md')]).toEqual([2, expect.stringMatching(/notes\/bad\\?\.yaml:\d/)]);
  });

  test.each([
    [[], 'as in --base main'],
    [['--base=main', '--mount=/migrations=gone'], 'cannot mount'],
  ])('a mistake in the flags is named before the fleet is built: %s', async (flags, message) => {
    const { seatrial } = repository(NOTES, { 'notes/bad.yaml': 'a: b\nc: [\n' });
    expect(await seatrial(['rehearse', '--fleet', 'cluster', ...flags])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test('a command that the base has too builds that side as it was', async () => {
    const printing = (...objects) => ({
      'fleet.sh': `#!/bin/sh\necho '${JSON.stringify({ kind: 'List', items: [namespace(), ...objects] })}'\n`,
    });
    const { found } = await pullRequest(printing(claim('data')), printing(), { fleet: { command: './fleet.sh' } });
    expect(found).toEqual([expect.stringContaining(LOST)]);
  });

  test('the command, exec and a case start from the fleet', async () => {
    const testCase = {
      name: 'lists',
      fleet: '../cluster',
      script: { inline: 'kubectl get pvc -A -o name' },
      expect: { stdout: 'data' },
    };
    const { seatrial } = repository(
      { ...NOTES, 'cases/a.case.yaml': { cases: [testCase] } },
      { 'notes/all.yaml': [claim('other')] },
    );
    const rehearsed = await seatrial(['rehearse', '--fleet', 'cluster', '--base', 'main', '--offline']);
    expect([rehearsed.exitCode, rehearsed.stdout]).toEqual([1, expect.stringContaining('1 claim is lost')]);
    const listed = await seatrial(['exec', '--fleet', 'cluster', '--', 'kubectl', 'get', 'pvc', '-A', '-o', 'name']);
    expect(listed.stdout).toBe('persistentvolumeclaim/other\n');
    expect((await seatrial(['run', '--with', 'charts: {base: main}'])).exitCode).toBe(0);
    expect((await seatrial(['run'])).exitCode).toBe(1);
    expect((await seatrial(['rehearse', '--fleet', 'cluster'])).stderr).toContain('--base main');
  });
});

const LABELS = {
  labels: { 'kustomize.toolkit.fluxcd.io/name': 'notes', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
};
const DELETE = 'kubectl delete kustomization notes -n flux-system';

async function onState(items, script, ...flags) {
  const { seatrial } = project({ 'state.json': { items } });
  const { stdout } = await seatrial([
    'rehearse',
    '--no-bisect',
    '--state',
    'state.json',
    '-F',
    'json',
    ...flags,
    '--',
    'sh',
    '-ec',
    script,
  ]);
  const [{ migrations, findings }] = JSON.parse(stdout).clusters;
  expect(migrations).toMatchObject([{ status: 'passed' }]);
  return findings.filter(({ severity }) => severity !== 'notice').map(({ type, message }) => `${type} ${message}`);
}

test.each([
  [{}, DELETE, 1],
  [{ prune: false, deletionPolicy: 'Delete' }, DELETE, 1],
  [{ prune: false }, DELETE, 0],
  [{ suspend: true }, DELETE, 0],
  [{}, `kubectl patch ks notes -n flux-system --type=merge -p '{"spec":{"deletionPolicy":"Orphan"}}'; ${DELETE}`, 0],
])('on a state, a Kustomization with %j and `%s` loses %i claim', async (spec, script, count) => {
  const found = await onState(
    [kustomization('notes', spec), claim('data', LABELS)],
    script,
    '--with',
    'complete: true',
  );
  expect(found).toEqual(
    Array(count).fill(expect.stringMatching(/^data-loss .* <- pruned with Kustomization.* <- deleted by kubectl/)),
  );
});

test('a state that lacks the objects of an inventory, or the manifests of a new path, cannot pass', async () => {
  const status = { inventory: { entries: [{ id: 'shop_data__PersistentVolumeClaim', v: 'v1' }] } };
  const items = [{ ...kustomization('notes'), status }];
  expect(await onState(items, DELETE)).toEqual([expect.stringMatching(/^inconclusive .*lacks persistentvolumeclaims/)]);
  const repath = `kubectl patch ks notes -n flux-system --type=merge -p '{"spec":{"path":"./other"}}'`;
  expect(await onState(items, repath)).toEqual([expect.stringMatching(/^inconclusive it now builds other manifests/)]);
});
