import fs from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { refusePostRender } from '../../fakes/controllers/flux/kustomize-objects.ts';
import { writeFiles } from '../../fakes/helm/engine/real-helm.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import type { JsonObject } from '../../fakes/values/json.ts';
import { objectsAt } from '../../fakes/values/paths.ts';
import { temporaryFolder } from '../system/cleanup.ts';
import { findKubernetesPrograms } from '../system/programs.ts';

const LIMIT_MS = 120_000;
const INPUT = 'helm-output.yaml';

/** No kustomize that works is here. */
export class NoKustomize extends NotModelled {}

/** Runs one post-renderer on a manifest, with the real kustomize or the one in kubectl. */
export async function runKustomize(manifest: string, settings: JsonObject): Promise<string> {
  const [own] = findKubernetesPrograms('kustomize');
  const program = own ?? findKubernetesPrograms('kubectl')[0];
  if (!program) throw new NoKustomize('it has post-renderers, and neither kustomize nor kubectl is on PATH');

  const cwd = temporaryFolder();
  await writeFiles(cwd, [
    [INPUT, manifest],
    ['kustomization.yaml', JSON.stringify(kustomizationOf(settings))],
    ['kubeconfig', ''],
  ]);
  const env = { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: path.join(cwd, 'kubeconfig') };
  const { failed, stdout, stderr, shortMessage } = await execa(program, [own ? 'build' : 'kustomize', '.'], {
    ...{ cwd, env, extendEnv: false, stdin: 'ignore', timeout: LIMIT_MS },
    ...{ reject: false, stripFinalNewline: false },
  });
  await fs.rm(cwd, { recursive: true, force: true });
  if (!failed) return stdout;
  const said = /(?:^error: |"command failed" err=<?)(.*)/ims.exec(stderr)?.[1]?.replaceAll(cwd, '.').trim();
  if (said && !said.includes('"sortOptions"')) refusePostRender(said);
  throw new NoKustomize(`it has post-renderers, which ${program} cannot run: ${said ?? (stderr || shortMessage)}`);
}

/** It takes only the fields that Flux takes. None of those names a file or an address, as a patch's `path` would. */
function kustomizationOf(settings: JsonObject) {
  return {
    resources: [INPUT],
    patches: objectsAt(settings, 'patches').map(({ patch, target }) => ({ patch, target })),
    images: objectsAt(settings, 'images').map(({ name, newName, newTag, digest }) => ({
      name,
      newName,
      newTag,
      digest,
    })),
    // The command would sort the objects, and Flux does not.
    sortOptions: { order: 'fifo' },
  };
}
