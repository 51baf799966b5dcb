import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { parseDocuments } from '../../fakes/encoding/documents.ts';
import { parseJson, stringifyJson } from '../../fakes/encoding/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { unlessEmpty, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, withValue } from '../../fakes/values/paths.ts';
import { cached } from '../system/cached.ts';
import { removeFolder, temporaryFolder } from '../system/cleanup.ts';
import { DiskCache } from '../system/disk-cache.ts';
import { runProgram } from '../system/helm-program.ts';
import { findKubernetesPrograms } from '../system/programs.ts';
import { KUSTOMIZATION_API } from './manifests.ts';

const LIMIT_SECONDS = 120;
/** A Go program's build id is near its start. Unlike the time of the file, it is the same after each install. */
const IDENTIFYING_BYTES = 65_536;

/** The objects, or what flux said in their place, with the repository's paths. */
export type Rendered = KubeObject[] | string;

interface Input {
  files: Map<string, Buffer>;
  folder: string;
  spec: JsonObject;
  /** A variable with no value and no default is an error. */
  isStrict: boolean;
}

/** Runs `flux build kustomization` on copies of files, once for each input. */
export class FluxProgram {
  readonly #limit: pLimit.Limit;
  readonly #disk = new DiskCache('builds');
  readonly #rendered = new Map<string, Promise<Rendered>>();
  #found: { program: string; identity: Buffer } | undefined;

  constructor(jobs: number) {
    this.#limit = pLimit(jobs);
  }

  /** `isWhole` says whether every object has an apiVersion. It is asked only after a new build. */
  render(input: Input, isWhole: () => boolean): Promise<Rendered> {
    const { program, identity } = (this.#found ??= findFlux());
    const { files, ...settings } = input;
    const hash = createHash('sha256').update(identity).update(stringifyJson(settings));
    for (const [file, bytes] of files) hash.update(`${file}\0${bytes.length}\0`).update(bytes);
    const key = hash.digest('hex');
    return cached(this.#rendered, key, async () => {
      const stored = this.#disk.get(key);
      if (stored) return parseJson(stored.toString()) as KubeObject[];
      const rendered = await this.#limit(() => runFlux(program, input));
      if (typeof rendered === 'string') return rendered;
      if (!isWhole()) return 'an object has no apiVersion';
      this.#disk.set(key, Buffer.from(stringifyJson(rendered)));
      return rendered;
    });
  }
}

function findFlux(): { program: string; identity: Buffer } {
  const [program] = findKubernetesPrograms('flux');
  if (!program)
    throw new InputError(
      'flux is not on PATH, and it builds the Kustomizations of a fleet: get it at https://fluxcd.io/flux/installation/',
    );
  const [identity, file] = [Buffer.alloc(IDENTIFYING_BYTES), fs.openSync(program, 'r')];
  fs.readSync(file, identity);
  fs.closeSync(file);
  return { program, identity };
}

async function runFlux(program: string, { files, folder, spec, isStrict }: Input): Promise<Rendered> {
  const cwd = fs.realpathSync(temporaryFolder());
  const copy = path.join(cwd, 'repository');
  fs.mkdirSync(path.join(copy, folder), { recursive: true });
  const own = { apiVersion: KUSTOMIZATION_API, kind: 'Kustomization', metadata: { name: 'build' }, spec };
  for (const [file, bytes] of [...files, ['../build.json', stringifyJson(own)] as const]) {
    fs.mkdirSync(path.dirname(path.join(copy, file)), { recursive: true });
    fs.writeFileSync(path.join(copy, file), bytes);
  }
  const args = ['build', 'kustomization', 'build', '--dry-run', '--kustomization-file=build.json'];
  args.push(`--path=${path.join(copy, folder)}`, `--strict-substitute=${isStrict}`);
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, KUBECONFIG: '/dev/null' };
  const { exit, stdout, stderr } = await runProgram(program, args, { cwd, env, input: '' }, LIMIT_SECONDS);
  removeFolder(cwd);
  if (exit === 0) return (parseDocuments(stdout) as KubeObject[]).map(withoutOwner);
  const said = /^✗ (.*)/ms.exec(stderr)?.[1];
  if (!said || /^unknown (flag|command)/.test(said))
    throw new InputError(`${program} does not run as flux 2: ${stderr.trim() || `exit ${exit}`}`);
  return said.replaceAll(`${copy}/`, '').replaceAll(copy, '.').replaceAll(`${cwd}/`, '').trim();
}

function withoutOwner(object: KubeObject): KubeObject {
  const labels = Object.entries(objectAt(object, 'metadata.labels'));
  const own = labels.filter(([key]) => !/^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/.test(key));
  return withValue(object, 'metadata.labels', unlessEmpty(Object.fromEntries(own)));
}
