import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { realProgram } from '../../../../harness/backends/real/programs.ts';
import { needs, REAL } from '../../../needs.ts';
import { project } from '../../../project.ts';

needs(...REAL)('with the real programs', () => {
  test("the user's kubeconfig and proxy are not used, and no server outlives a killed seatrial", async () => {
    const wrapper = (program) => `#!/bin/sh\necho $$ >>"\${0%/*}/pids"\nexec '${program}' "$@"\n`;
    const names = ['etcd', 'kube-apiserver', 'kubectl'];
    const { folder, seatrial, read } = project({
      ...Object.fromEntries(names.map((name) => [name, wrapper(realProgram(name))])),
      '.kube/config': 'not: [a kubeconfig',
    });
    const env = { KUBEBUILDER_ASSETS: folder, HOME: folder, KUBECONFIG: `${folder}/.kube/config`, HTTPS_PROXY: '::' };
    const script = 'kubectl get ns default -o name >seen; kubectl wait --for=create cm/never --timeout=60s';
    const running = seatrial(['exec', '--backend', 'real', '--', 'bash', '-c', script], { env });
    const pids = () => read('pids').trim().split('\n');
    await expect.poll(() => fs.existsSync(`${folder}/pids`) && pids().length, { timeout: 120_000 }).toBe(4);
    running.kill('SIGKILL');
    await running;
    expect(read('seen')).toBe('namespace/default\n');
    const living = () => spawnSync('ps', ['-o', 'stat=', '-p', pids().join()], { encoding: 'utf8' }).stdout;
    await expect.poll(() => living().replace(/Z.*/g, '').trim(), { timeout: 20_000 }).toBe('');
  });
});
