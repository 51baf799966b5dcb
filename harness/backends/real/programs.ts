import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { findProgram } from '../../system/programs.ts';

const ENVTEST = 'export KUBEBUILDER_ASSETS=$(setup-envtest use -p path)';
const PACKAGES = {
  etcd: "Debian's etcd-server",
  'kube-apiserver': "conda-forge's kubernetes-server",
  kubectl: "conda-forge's kubernetes-client",
};

export function realProgram(name: keyof typeof PACKAGES): string {
  const found = findProgram(name, searchPath().join(path.delimiter));
  if (found) return found;
  throw new InputError(
    `--backend real needs ${name}, which is in neither KUBEBUILDER_ASSETS nor PATH. ` +
      `Install ${PACKAGES[name]}, or get etcd, kube-apiserver and kubectl at once: ${ENVTEST}`,
  );
}

/** The helm of one major version: the one that SEATRIAL_HELM3 or SEATRIAL_HELM4 names, else the first that fits. */
export function realHelm(major: 3 | 4): string {
  const variable = `SEATRIAL_HELM${major}`;
  const named = process.env[variable];
  const candidates = named ? [named] : searchPath().map((folder) => findProgram('helm', folder));
  const found = candidates.find((program) => program !== undefined && majorVersionOf(program) === major);
  if (found) return found.includes('/') ? path.resolve(found) : (findProgram(found) ?? found);
  if (named) throw new InputError(`${variable} is ${named}, which does not run as helm ${major}`);
  throw new InputError(
    `--backend real needs helm ${major}, which is in neither KUBEBUILDER_ASSETS nor PATH. Install conda-forge's ` +
      `kubernetes-helm=${major} or a release from https://helm.sh, name one in ${variable}, or change --helm-version`,
  );
}

function searchPath(): string[] {
  const { KUBEBUILDER_ASSETS = '', PATH = '' } = process.env;
  return [KUBEBUILDER_ASSETS, ...PATH.split(path.delimiter)].filter(Boolean).map((folder) => path.resolve(folder));
}

function majorVersionOf(helm: string): number {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, KUBECONFIG: '/dev/null' };
  const { stdout } = spawnSync(helm, ['version', '--short'], { env, encoding: 'utf8', timeout: 30_000 });
  return Number(/^v?(\d+)\./.exec(stdout ?? '')?.[1]);
}
