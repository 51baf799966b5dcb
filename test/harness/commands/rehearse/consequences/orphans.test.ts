import { expect, test } from 'vitest';
import { releaseObjects } from '../../../../../fakes/helm/seed.ts';
import { describeOrphans } from '../../../../../harness/commands/rehearse/consequences/orphans.ts';
import { object, release } from '../fleet.ts';

const settings = object('ConfigMap', 'a/settings');
const secret = (uid) => {
  const objects = releaseObjects({ name: 'app', namespace: 'a', chart: 'app', manifest: [settings] });
  const found = objects.find(({ kind }) => kind === 'Secret');
  return { ...found, metadata: { ...found.metadata, uid } };
};

test.each([
  ['stays as it was', [secret('old')], ['its HelmRelease is gone, and it was not uninstalled: no release manages it']],
  ['is installed again by helm', [secret('new')], []],
  ['is deleted', [], ['its release is gone: no release manages it']],
])('the orphans of a deleted HelmRelease whose helm release %s', (_, secrets, messages) => {
  const orphans = describeOrphans([release('a/app'), secret('old'), settings], [...secrets, settings]);
  expect(orphans.map(({ message }) => message)).toEqual(messages);
});
