import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { app, buildOf, configMap, fleet, gitRepository, kustomization, names, object, yaml } from './fleet.ts';

const OTHER = { sourceRef: { kind: 'GitRepository', name: 'other' } };
const REMOTE = 'https://example.com/team/fleet';

needs('git', 'flux')('a source', () => {
  test.each([
    ['a remote of git', { url: REMOTE }, ['new']],
    ["the root's address", { url: 'ssh://git@example.com:22/team/mirror' }, ['new']],
    ['a tag', { url: REMOTE, ref: { tag: 'v1' } }, ['tagged']],
    ['a tag that git lacks', { url: REMOTE, ref: { tag: 'v2' } }, `${REMOTE} at tag v2`],
    ['another repository', { url: `${REMOTE}2`, ref: { branch: 'main' } }, `${REMOTE}2 at branch main`],
  ])('at %s', async (_, spec, expected) => {
    const sources = yaml(
      gitRepository('other', spec),
      gitRepository('flux-system', { url: 'https://example.com/team/mirror.git' }),
    );
    const made = app(OTHER, { 'clusters/prod/sources.yaml': sources, 'app/a.yaml': yaml(configMap('tagged')) });
    made.git('remote', 'add', 'origin', 'git@example.com:Team/fleet.git');
    made.git('tag', 'v1');
    made.change({ 'app/a.yaml': yaml(configMap('new')) });
    const opened = await made.open();
    const build = await buildOf(opened, 'app');
    expect(build.foreign ?? names(build.objects)).toEqual(expected);
    const files = await opened.new.filesOf({ ...OTHER.sourceRef, namespace: 'flux-system' }, () => undefined);
    expect(files?.prefix).toBe({ new: '', tagged: 'v1:' }[expected]);
  });

  test.each([
    ['by default', {}, '', ['a', 'b', 'c']],
    ['by .sourceignore', { '.sourceignore': '.*.yaml', 'app/.sourceignore': '/b/' }, '', ['a', 'c']],
    ['by spec.ignore', {}, '/*\n!/clusters\n!/app/b/', ['b']],
  ])('leaves files out %s', async (_, rules, ignore, expected) => {
    const opened = await app(
      {},
      {
        'clusters/prod/source.yaml': yaml(gitRepository('flux-system', { url: REMOTE, ignore })),
        'app/.sops.yaml': 'creation_rules: []',
        ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`app/${name}/x.yaml`, yaml(configMap(name))])),
        ...rules,
      },
    ).open();
    expect(names(opened.surveyed.new.objects)).toEqual(expected);
  });

  test('does not know what it includes', async () => {
    const source = gitRepository('flux-system', { url: REMOTE, include: [{ repository: { name: 'shared' } }] });
    const opened = await fleet({
      'clusters/prod/all.yaml': yaml(source, kustomization('app'), kustomization('shared')),
      'app/kustomization.yaml': 'resources: [../shared/base]',
    }).open();
    expect(await buildOf(opened, 'shared')).toEqual({ foreign: 'shared from GitRepository shared' });
    expect(await buildOf(opened, 'app')).toEqual({ objects: [], unfetched: ['shared/base from GitRepository shared'] });
  });

  test("is what an ArtifactGenerator copies, with errors in the repository's own files", async () => {
    const copy = [
      { from: '@repo/apps/**', to: '@artifact/app/', exclude: ['*.draft.yaml'] },
      { from: '@repo/prod/b.yaml', to: '@artifact/app/base/a.yaml' },
      { from: '@repo/more', to: '@artifact/app/' },
    ];
    const spec = {
      sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
      artifacts: [{ name: 'apps', copy }],
    };
    const made = app(
      { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } },
      {
        'clusters/prod/generator.yaml': yaml(
          object('ArtifactGenerator', 'g', { spec }, 'source.extensions.fluxcd.io/v1beta1'),
        ),
        'apps/base/a.yaml': yaml(configMap('replaced')),
        'apps/base/x.draft.yaml': '[',
        'apps/c.yaml': yaml(configMap('c')),
        'more/c.yaml': yaml(configMap('d')),
        'prod/b.yaml': yaml(configMap('b')),
      },
    );
    expect(names((await made.open()).surveyed.new.objects)).toEqual(['b', 'c', 'd']);
    made.change({ 'prod/b.yaml': 'kind: X' });
    expect(await made.errors()).toEqual(['prod/b.yaml:1: this object has no apiVersion and no metadata.name']);
  });
});
