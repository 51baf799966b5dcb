import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { realProgram, requireHelm } from '../../../../harness/backends/real/programs.ts';
import { project } from '../../../project.ts';

const says = (text) => `#!/bin/sh\necho '${text}'\n`;
afterEach(() => vi.unstubAllEnvs());

function installed(files) {
  const { folder } = project(files);
  vi.stubEnv('KUBEBUILDER_ASSETS', `${folder}/assets`);
  vi.stubEnv('PATH', `${folder}/a:${folder}/b`);
  for (const major of [3, 4]) vi.stubEnv(`SEATRIAL_HELM${major}`, '');
  return folder;
}

test('KUBEBUILDER_ASSETS comes before PATH, and a missing program says how to get it', () => {
  const folder = installed({ 'assets/etcd': says(''), 'a/etcd': says(''), 'b/kubectl': says('') });
  expect([realProgram('etcd'), realProgram('kubectl')]).toEqual([`${folder}/assets/etcd`, `${folder}/b/kubectl`]);
  expect(() => realProgram('kube-apiserver')).toThrow(/needs kube-apiserver.*setup-envtest/);
});

test('helm is chosen by its major version', async () => {
  const folder = installed({ 'a/helm': says('v4.2.0+g1'), 'b/helm': says('v3.15.1+g2') });
  expect([await requireHelm(3), await requireHelm(4)]).toEqual([`${folder}/b/helm`, `${folder}/a/helm`]);
  vi.stubEnv('SEATRIAL_HELM3', `${folder}/a/helm`);
  await expect(requireHelm(3)).rejects.toThrow(/SEATRIAL_HELM3 .* does not run as helm 3/);
  fs.rmSync(`${folder}/a/helm`);
  await expect(requireHelm(4)).rejects.toThrow(/needs helm 4.*SEATRIAL_HELM4/);
});

test('a TMPDIR that is too long for a socket is refused at once', async () => {
  const long = 'z'.repeat(100);
  const { folder, seatrial } = project({
    etcd: says(''),
    'kube-apiserver': says(''),
    kubectl: says(''),
    [`${long}/a`]: '',
  });
  const { exitCode, stderr } = await seatrial(['exec', '--backend', 'real', '--', 'true'], {
    env: { KUBEBUILDER_ASSETS: folder, TMPDIR: `${folder}/${long}` },
  });
  expect([exitCode, stderr]).toEqual([125, expect.stringContaining('needs a shorter TMPDIR')]);
});

test('a server that does not start is quoted', async () => {
  const broken = '#!/bin/sh\necho "no room" >&2; exit 7\n';
  const { folder, seatrial } = project({ etcd: broken, 'kube-apiserver': broken, kubectl: broken });
  const { exitCode, stderr } = await seatrial(['exec', '--backend', 'real', '--', 'true'], {
    env: { KUBEBUILDER_ASSETS: folder },
  });
  expect(exitCode).toBe(125);
  expect(stderr).toMatch(/^seatrial: etcd ended with exit code 7 .*\nno room\n$/);
});
