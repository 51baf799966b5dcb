import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';

const helmVersions = new Map<string, number>();

/** Where a shell would find a program. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  const folders = name.includes('/') ? ['.'] : searchPath.split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, name)).find(isProgram);
}

/** Every program of this name in KUBEBUILDER_ASSETS and then on PATH. */
export function findKubernetesPrograms(name: string): string[] {
  const { KUBEBUILDER_ASSETS = '', PATH = '' } = process.env;
  const folders = [KUBEBUILDER_ASSETS, ...PATH.split(path.delimiter)].filter(Boolean);
  return folders.flatMap((folder) => findProgram(name, folder) ?? []);
}

/** The helm that SEATRIAL_HELM3 or SEATRIAL_HELM4 names, else the first of that major version, else the first of any. */
export function findHelm(major: 3 | 4): string | undefined {
  const named = process.env[`SEATRIAL_HELM${major}`];
  if (named) return findProgram(named);
  const found = findKubernetesPrograms('helm');
  return (found.length > 1 && found.find((helm) => majorVersionOf(helm) === major)) || found[0];
}

/** NaN for a program that does not run as helm. Each program is asked once. */
export function majorVersionOf(helm: string): number {
  if (!helmVersions.has(helm)) {
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, KUBECONFIG: '/dev/null' };
    const { stdout } = execaSync(helm, ['version', '--short'], {
      env,
      extendEnv: false,
      reject: false,
      timeout: 30_000,
    });
    helmVersions.set(helm, Number(/^v?(\d+)\./.exec(stdout)?.[1]));
  }
  return helmVersions.get(helm)!;
}

function isProgram(file: string): boolean {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    // A PATH entry may be a file, or a folder that this user cannot search.
    return false;
  }
}
