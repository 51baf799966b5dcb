import { expect, test } from 'vitest';
import { parseDocuments } from '../../../../fakes/encoding/documents.ts';
import { fakeBackend } from '../../../../harness/backends/fake/backend.ts';
import { project } from '../../../project.ts';
import { proveLeast } from './busy-script.ts';

test('the least roles are enough, and none of their rules can be dropped', () => proveLeast(fakeBackend, expect));

test('exec prints roles that name what was asked for by name, and not what was found by listing', async () => {
  const { seatrial, write } = project({
    'seatrial.yaml': { state: [{ release: 'a/x' }, { release: 'b/y' }, { stamp: '1' }], stamp: 'cm/a/stamp' },
  });
  const script = [
    '--',
    'sh',
    '-ec',
    '{ kubectl label hr --all -A z=1; kubectl get cm stamp -n a; kubectl auth can-i get cm/stamp -n a; } >/dev/null',
  ];
  const { stdout } = await seatrial(['exec', '--save-roles', '-', ...script]);
  expect(
    parseDocuments(stdout)
      .filter((each) => each?.rules)
      .map(({ metadata, rules }) => [metadata.namespace, rules]),
  ).toEqual([
    [undefined, [{ apiGroups: ['helm.toolkit.fluxcd.io'], resources: ['helmreleases'], verbs: ['list', 'patch'] }]],
    ['a', [{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['stamp'], verbs: ['get'] }]],
  ]);
  const asAccount = ['exec', '--service-account', 'default/migration'];
  expect((await seatrial([...asAccount, ...script])).stderr).toContain('cannot list resource "helmreleases"');
  write('with.json', { roles: parseDocuments(stdout).filter(Boolean) });
  expect((await seatrial([...asAccount, '--with', 'with.json', ...script])).exitCode).toBe(0);
});
