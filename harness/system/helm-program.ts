import fs from 'node:fs';
import type { RealHelm } from '../../fakes/tool.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import { cached } from './cached.ts';
import { temporaryFolder, temporaryPath } from './cleanup.ts';
import { statOf } from './files.ts';
import { startFromLauncher } from './launcher.ts';
import { findKubernetesPrograms, findProgram } from './programs.ts';

type Options = Parameters<RealHelm['run']>[1];

const helms = new Map<string, HelmProgram>();

/** The helm that SEATRIAL_HELM3 or SEATRIAL_HELM4 names, else the first of that major version. Undefined with no helm at all. */
export function findHelm(major: 3 | 4): HelmProgram | undefined {
  const named = process.env[`SEATRIAL_HELM${major}`];
  const found = named ? [findProgram(named) ?? []].flat() : findKubernetesPrograms('helm');
  return found.length > 0 ? cached(helms, [major, ...found].join(), () => new HelmProgram(found, major)) : undefined;
}

/** The first of some programs that is the right major version of helm. */
export class HelmProgram implements RealHelm {
  readonly newFolder = temporaryFolder;
  readonly #candidates: string[];
  readonly #major: number;
  readonly #limitSeconds: number;
  #path: Promise<string> | undefined;
  #identity = '';
  #hang: NotModelled | undefined;

  constructor(candidates: string[], major: number, limitSeconds = 120) {
    this.#candidates = [...new Set(candidates)];
    this.#major = major;
    this.#limitSeconds = limitSeconds;
  }

  /** Helm 3 and 4 render some charts differently, so neither stands in for the other. */
  path(): Promise<string> {
    return (this.#path ??= this.#choose());
  }

  async identity(): Promise<string> {
    await this.path();
    return this.#identity;
  }

  async run(args: string[], options: Options): ReturnType<RealHelm['run']> {
    return this.#start(await this.path(), args, options);
  }

  async #choose(): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, KUBECONFIG: '/dev/null' };
    const others: string[] = [];
    for (const program of this.#candidates) {
      const { stdout } = await this.#start(program, ['version', '--short'], { cwd: process.cwd(), env, input: '' });
      const major = /^v?(\d+)\./.exec(stdout)?.[1];
      // A version manager's wrapper stays as it is from one version to the next, and CI installs helm anew each time.
      this.#identity = `${stdout} ${statOf(program)?.size}`;
      if (Number(major) === this.#major) return program;
      others.push(major ? `${program} is helm ${major}` : `${program} does not run as helm`);
    }
    const advice = `put helm ${this.#major} on PATH, name it in SEATRIAL_HELM${this.#major}, or change --helm-version`;
    throw new NotModelled(`rendering without helm ${this.#major} (${others.join(', ')}): ${advice}`);
  }

  async #start(program: string, args: string[], options: Options): ReturnType<RealHelm['run']> {
    if (this.#hang) throw this.#hang;
    return runProgram(program, args, options, this.#limitSeconds).catch((error: unknown) => {
      throw error instanceof Hang ? (this.#hang ??= error) : error;
    });
  }
}

class Hang extends NotModelled {}

/** Runs helm or flux to its end, with no variables but the given ones. */
export async function runProgram(
  program: string,
  args: string[],
  { cwd, env, input }: Options,
  limitSeconds: number,
): ReturnType<RealHelm['run']> {
  const files = [temporaryPath(), temporaryPath(), temporaryPath()] as const;
  fs.writeFileSync(files[0], input);
  const given = Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const child = await startFromLauncher({ argv: [program, ...args], cwd, env: given }, files.slice(1), files[0]);
  let hang: NotModelled | undefined;
  const timer = setTimeout(() => {
    hang = new Hang(`rendering with ${program}, which gave no answer in ${limitSeconds} s`);
    child?.killAll();
  }, limitSeconds * 1000);
  const exit = await child?.exit;
  clearTimeout(timer);
  child?.release();
  try {
    if (hang) throw hang;
    if (exit === undefined) throw new NotModelled(`rendering with ${program}, which cannot start with these arguments`);
    return { program, exit, stdout: fs.readFileSync(files[1], 'utf8'), stderr: fs.readFileSync(files[2], 'utf8') };
  } finally {
    for (const file of files) fs.rmSync(file, { force: true });
  }
}
