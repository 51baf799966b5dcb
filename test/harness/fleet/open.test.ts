import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findKubernetesPrograms } from '../../../harness/system/programs.ts';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { app, buildOf, configMap, fleet, found, gitRepository, kustomization, names, object, yaml } from './fleet.ts';

function withPath(PATH) {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('KUBEBUILDER_ASSETS', '');
  vi.stubEnv('PATH', PATH);
}

needs('git', 'flux')('a folder', () => {
  test('is built at the base and in the working tree, which stays as it was', async () => {
    const made = app({}, { 'app/a.yaml': yaml(configMap('a', { v: '1' })), '.gitignore': 'local*' });
    made.change({
      'app/a.yaml': yaml(configMap('a', { v: '2' })),
      'app/more/b.yml': yaml(configMap('b')),
      'app/local.yaml': '[',
    });
    const opened = await made.open({ base: made.base });
    expect(opened.surveyed.old.objects).toEqual([kustomization('app'), configMap('a', { v: '1' })]);
    expect(names(opened.surveyed.new.objects)).toEqual(['a', 'b']);
    expect(found(opened, 'a').data).toEqual({ v: '2' });
    expect(opened.new.root).toMatchObject({
      metadata: { name: 'flux-system' },
      spec: { path: './clusters/prod', prune: true },
    });
    expect(made.git('status', '--short')).toBe(' M app/a.yaml\n?? app/more/');
  });

  test('is empty at a base that lacks it', async () => {
    const made = fleet({ README: '' });
    made.change({ 'clusters/prod/a.yaml': yaml(configMap('a')) });
    const { surveyed } = await made.open({ base: made.base });
    expect([names(surveyed.old.objects), names(surveyed.new.objects)]).toEqual([[], ['a']]);
  });

  test('gets all that its Kustomization and kustomizations ask for', async () => {
    const patch = '- {op: add, path: /data/spec, value: patched}';
    const spec = {
      targetNamespace: 'shop',
      namePrefix: 'x-',
      components: ['../extra', '../gone'],
      ignoreMissingComponents: true,
    };
    const more = {
      suspend: true,
      commonMetadata: { labels: { team: 'a' } },
      patches: [{ patch, target: { name: 'a' } }],
    };
    const opened = await app(
      { ...spec, ...more },
      {
        'app/kustomization.yaml':
          '\uFEFFresources:\r\n- ../base/\r\npatches:\r\n- path: patch.yaml\r\ntransformers: [plugin.yaml]\r\n',
        'app/patch.yaml': yaml(configMap('a', { file: 'patched' })),
        'app/plugin.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: second.yaml',
        'app/second.yaml': yaml(configMap('a', { plugin: 'patched' })),
        'base/kustomization.yml': 'resources: [a.yaml]',
        'base/a.yaml':
          '\uFEFF---\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: &n a, namespace: flux-system}\r\ndata: {own: *n}\r\n---\r\n# end',
        'extra/kustomization.yaml':
          'kind: Component\nconfigMapGenerator: [{name: b, files: [k=text], envs: [vars], options: {disableNameSuffixHash: true}}]',
        'extra/text': 'words',
        'extra/vars': 'A=1',
      },
    ).open();
    const metadata = (name) => ({ name, namespace: 'shop', labels: { team: 'a' } });
    expect((await buildOf(opened, 'app')).objects).toEqual([
      {
        ...configMap('a', { own: 'a', file: 'patched', plugin: 'patched', spec: 'patched' }),
        metadata: metadata('x-a'),
      },
      { ...configMap('b', { k: 'words', A: '1' }), metadata: metadata('x-b') },
    ]);
  });

  test.each([
    [
      'flux bootstrap',
      kustomization('main', { path: 'clusters/prod/', sourceRef: { kind: 'GitRepository', name: 'main' } }),
    ],
    [
      'a FluxInstance',
      object(
        'FluxInstance',
        'flux',
        { spec: { sync: { kind: 'GitRepository', name: 'main', path: 'clusters/prod' } } },
        'fluxcd.controlplane.io/v1',
      ),
    ],
  ])('takes the name of its root from %s', async (_, own) => {
    const opened = await fleet({
      'clusters/prod/sync.yaml': yaml(own, gitRepository('main', { url: 'https://example.com/a' })),
    }).open();
    expect(opened.old).toBe(opened.new);
    expect(opened.new.root).toMatchObject({ metadata: { name: 'main' }, spec: { sourceRef: { name: 'main' } } });
  });

  test("is not taken for another repository's folder of that name", async () => {
    const other = kustomization('other', { path: './deploy', sourceRef: { kind: 'GitRepository', name: 'other' } });
    const made = fleet({ 'deploy/a.yaml': yaml(other, gitRepository('other', { url: 'https://example.com/a' })) });
    expect((await made.open({}, 'deploy')).new.root.metadata.name).toBe('flux-system');
  });

  test('starts flux once for equal inputs, also over several runs', async () => {
    const made = app({}, { 'app/a.yaml': yaml(configMap('a')) });
    const [real] = findKubernetesPrograms('flux');
    made.write('bin/flux', `#!/bin/sh\necho >> ${made.folder}/runs\nexec ${real} "$@"`);
    withPath(`${made.folder}/bin:${process.env.PATH}`);
    await made.open({ base: made.base });
    expect(made.read('runs')).toHaveLength(2);
    made.change({ 'app/a.yaml': yaml(configMap('b')), 'app/notes.md': '' });
    expect(names((await made.open({ base: made.base })).surveyed.new.objects)).toEqual(['b']);
    expect(made.read('runs')).toHaveLength(3);
  });

  test('names a missing flux', async () => {
    const made = app({}, {});
    withPath('');
    expect(await made.errors()).toEqual([expect.stringMatching(/^flux is not on PATH.*https:\/\/fluxcd.io/)]);
  });
});

needs('git', 'flux')('errors', () => {
  test('come all at once, with their files and lines', async () => {
    const made = fleet({
      'clusters/prod/all.yaml': yaml(...['a', 'b', 'gone', 'c', 'd', 'e'].map((name) => kustomization(name))),
      'a/kustomization.yaml': 'resources:\n- tabs.yaml\n- gone.yaml\n- nameless.yaml\n- plain\n',
      'a/tabs.yaml': 'kind: ConfigMap\ndata:\n\ta: b\n',
      'a/nameless.yaml': '# note\napiVersion: v1\nkind: ConfigMap\n',
      'a/plain/x.yaml': '',
      'b/one.yaml': yaml(configMap('same')),
      'b/two.yaml': yaml(configMap('other'), configMap('same')),
      'c/x.yaml': 'kind: ConfigMap\nmetadata: {name: x}',
      'd/one.yaml': yaml(configMap('same')),
      'd/sub/kustomization.yaml': 'resources: [two.yaml]',
      'd/sub/two.yaml': yaml(configMap('same')),
      'e/sub/kustomization.yaml': 'resourcez: []',
    });
    expect(await made.errors()).toEqual([
      'a/kustomization.yaml:3: gone.yaml does not exist',
      'a/kustomization.yaml:5: plain has no kustomization.yaml',
      expect.stringMatching(/^a\/tabs.yaml:3: .*indent with spaces/),
      'a/nameless.yaml:2: this object has no metadata.name',
      'b/two.yaml:4: ConfigMap same is also at b/one.yaml:2',
      'clusters/prod/all.yaml:6: the path gone of Kustomization gone does not exist',
      'c/x.yaml:1: this object has no apiVersion',
      expect.stringMatching(/^d\/one.yaml:2: may not add .* ConfigMap\S+; see also d\/sub\/two.yaml:2$/),
      'e/sub/kustomization.yaml: invalid Kustomization: json: unknown field "resourcez"',
    ]);
  });

  test('of the base are not thrown, even on another line', async () => {
    const made = app({}, { 'app/kustomization.yaml': 'resources: [gone.yaml]' });
    made.change({ 'app/kustomization.yaml': '\nresources: [gone.yaml]' });
    const opened = await made.open({ base: made.base });
    expect(await buildOf(opened, 'app', 'old')).toMatchObject({
      reason: 'BuildFailed',
      errors: ['app/kustomization.yaml:1: gone.yaml does not exist'],
    });
    made.change({ 'app/kustomization.yaml': 'resources: [gone.yaml, new.yaml]' });
    expect(await made.errors({ base: made.base })).toEqual(['app/kustomization.yaml:1: new.yaml does not exist']);
  });

  test('of the root are always thrown, and so is a fleet with no object', async () => {
    const made = fleet({ 'clusters/prod/a.yaml': 'kind: X', 'clusters/none/README': '' });
    expect(await made.errors({ base: made.base })).toEqual([expect.stringMatching(/^clusters\/prod\/a.yaml:1: /)]);
    expect(await made.errors({ base: made.base }, 'clusters/none')).toEqual([
      expect.stringMatching(/none gives no Kubernetes object$/),
    ]);
  });

  test('stop every path and link that leaves the repository', async () => {
    const outside = path.join(project({ secret: 'text' }).folder, 'secret');
    const plugin = { apiVersion: 'builtin', kind: 'ConfigMapGenerator', metadata: { name: 'g' }, files: [outside] };
    const files = [outside, `k=../../${path.basename(path.dirname(outside))}/secret`, 'link', 'folder/secret'];
    const made = app(
      {},
      {
        'app/kustomization.yaml': {
          ConfigMapGenerator: [{ name: 'a', files }],
          generators: [JSON.stringify({ ...plugin, files: [`${outside}2`] }), 'plugins'],
        },
        'app/plugins/kustomization.yaml': 'resources: [g.yaml]',
        'app/plugins/g.yaml': plugin,
      },
    );
    fs.symlinkSync(outside, path.join(made.folder, 'app/link'));
    fs.symlinkSync(path.dirname(outside), path.join(made.folder, 'app/folder'));
    const [out, link] = ['is outside the repository', 'leads through a link, and Flux leaves links out'];
    expect((await made.errors()).map((error) => error.replace(/^\S+ \S+ /, ''))).toEqual([
      out,
      out,
      link,
      link,
      out,
      out,
    ]);
  });

  test('stop Kustomizations that make each other without end, but not a plain circle', async () => {
    const made = app({}, { 'app/back.yaml': yaml(kustomization('back', { path: 'clusters/prod' })) });
    expect(names((await made.open()).surveyed.new.objects, 'Kustomization')).toEqual(['app', 'back']);
    const postBuild = { substitute: { N: '${N}x' } };
    made.change({
      'clusters/prod/app.yaml': yaml(kustomization('app', { postBuild: { substitute: { N: 'x' } } })),
      'app/back.yaml': yaml(kustomization('${N}', { path: 'app', postBuild })),
    });
    expect(await made.errors()).toEqual([expect.stringMatching(/^app: .* without end/)]);
  });
});
