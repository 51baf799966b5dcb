import { spawnSync } from 'node:child_process';
import { describe } from 'vitest';

/** A `describe` for tests that need programs beyond Node, bash and jq. It skips where one is missing, but never in CI. */
export function needs(...programs) {
  const isMissing = (program) => !program || spawnSync('sh', ['-c', 'command -v "$0"', program]).status !== 0;
  return describe.skipIf(!process.env.CI && programs.some(isMissing));
}

const asset = (name) => (process.env.KUBEBUILDER_ASSETS ? `${process.env.KUBEBUILDER_ASSETS}/${name}` : name);

/** What `--backend real` needs: `needs(...REAL)('title', () => {})`. */
export const REAL = ['etcd', 'kube-apiserver', 'kubectl', 'helm', 'kube-controller-manager'].map(asset);
