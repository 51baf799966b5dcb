import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { chart } from './charts.ts';
import { configMap, kustomization, namespace, ownRelease, pullRequest } from './pull-request.ts';

const BROKEN = {
  'cluster/all.yaml': [namespace(), kustomization('notes')],
  'notes/kustomization.yaml': 'resources: [all.yaml, gone.yaml]',
  'notes/all.yaml': [configMap('page', { v: '1' })],
};
const ELSEWHERE = { 'cluster/more.yaml': [configMap('other')] };
const doubt = (words) => [expect.stringMatching(`^inconclusive Kustomization/flux-system/notes .*${words}`)];

needs(
  'flux',
  'helm',
  'git',
)('a pull request', () => {
  test.each([
    ['leaves its files alone', {}, ELSEWHERE, []],
    [
      'changes its files',
      {},
      { 'notes/all.yaml': [configMap('page', { v: '2' })] },
      doubt('does not build at the base'),
    ],
    [
      'moves its error',
      {},
      { 'notes/kustomization.yaml': '\nresources: [all.yaml, gone.yaml]' },
      doubt('does not build at the base'),
    ],
    [
      'may change one that it hides',
      { 'notes/all.yaml': [kustomization('inner')] },
      ELSEWHERE,
      doubt('that it holds are unknown'),
    ],
    [
      'may change what it names',
      { 'notes/kustomization.yaml': 'resources: [' },
      ELSEWHERE,
      doubt('that it holds are unknown'),
    ],
  ])('to a fleet with a broken Kustomization %s', async (_, files, changes, expected) => {
    const { found, live } = await pullRequest({ ...BROKEN, ...files }, changes);
    expect(found).toEqual(expected);
    expect(live('Kustomization', 'notes').status.conditions).toContainEqual(
      expect.objectContaining({ reason: 'BuildFailed' }),
    );
  });

  const sops = { mac: 'ENC[AES256_GCM,data:bWFj,type:str]' };
  const encrypted = (data) => `ENC[AES256_GCM,data:${data},type:str]`;
  const metadata = { name: 'values', namespace: 'shop' };
  const generator = { ...metadata, files: ['values.yaml=secret.yaml'], options: { disableNameSuffixHash: true } };

  test.each([
    [
      'a Secret',
      { resources: ['all.yaml', 'secret.yaml'] },
      (data) => ({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { 'values.yaml': encrypted(data) }, sops }),
    ],
    [
      'a generator',
      { resources: ['all.yaml'], secretGenerator: [generator] },
      (data) => ({ data: encrypted(data), sops }),
    ],
  ])('that changes only the ciphertext of %s touches the release that reads it', async (_, settings, secret) => {
    const files = {
      ...chart('charts/web', {}),
      'cluster/kustomization.yaml': settings,
      'cluster/all.yaml': [namespace(), ownRelease('web', { valuesFrom: [{ kind: 'Secret', name: 'values' }] })],
      'cluster/secret.yaml': secret('YQ=='),
    };
    expect((await pullRequest(files, {})).found).toEqual([]);
    const { found } = await pullRequest(files, { 'cluster/secret.yaml': secret('Yg==') });
    expect(found).toEqual([expect.stringMatching(/^inconclusive HelmRelease\/shop\/web /)]);
  });
});
