import fs from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { withDir } from 'tmp-promise';
import { NotModelled } from '../../values/errors.ts';
import type { Context } from './action.ts';
import { HelmError } from './errors.ts';

const TIMEOUT_MS = 120_000;

/** A file to put in helm's working folder. Helm's messages about it are changed to name `original`. */
export type InputFile = [name: string, content: string | Buffer, original?: string];

/** What a run of the real helm gets, beside its arguments. */
export interface HelmInput {
  files?: InputFile[];
  stdin?: string;
  /** The URL of a server for `lookup`. */
  server?: string;
  /** Its working folder. A temporary one unless given. */
  home?: string;
}

type HelmOutput = { exit: number; stdout: string; stderr: string };

export function requireHelm(context: Context): string {
  const helm = context.realHelm();
  if (helm !== undefined) return helm;
  const advice = `put one on PATH, or name it in SEATRIAL_HELM${context.major}`;
  throw new NotModelled(`rendering a chart without a real helm: ${advice}`);
}

/** Runs a command of the real helm, and passes its warnings on. A failure is a HelmError. */
export async function runHelm(context: Context, args: string[], input: HelmInput = {}): Promise<string> {
  const { files = [] } = input;
  const helm = requireHelm(context);
  const { exit, stdout, stderr } = await runOffline(helm, [`--namespace=${context.namespace}`, ...args], input);
  const said = files.reduce((text, [name, , original = name]) => text.replaceAll(name, () => original), stderr);
  const [warnings = '', ...failure] = said.split(/^Error: /m);
  if (exit !== 0 && failure.length === 0)
    throw new NotModelled(`a chart on which ${helm} ends without an answer: ${said}`);
  context.warn(warnings);
  if (exit !== 0) throw new HelmError(failure.join('Error: ').replace(/\n$/, ''));
  return stdout;
}

export function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  return withDir((folder) => work(folder.path), { prefix: 'seatrial-helm', unsafeCleanup: true });
}

export async function writeFiles(folder: string, files: InputFile[]): Promise<void> {
  for (const [name, content] of files) {
    await fs.mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.writeFile(path.join(folder, name), content, { mode: 0o600 });
  }
}

/** Runs helm with a home of its own and no kubeconfig, so that it knows no real cluster, repository or plugin. */
async function runOffline(helm: string, args: string[], given: HelmInput): Promise<HelmOutput> {
  const { files = [], stdin: input = '', server, home: cwd } = given;
  if (cwd === undefined) return inTemporaryFolder((home) => runOffline(helm, args, { ...given, home }));
  await writeFiles(cwd, files);
  const homes = { HOME: cwd, HELM_CACHE_HOME: cwd, HELM_CONFIG_HOME: cwd, HELM_DATA_HOME: cwd };
  // The server's address holds a token, and other users can see a process's arguments.
  const cluster = {
    KUBECONFIG: path.join(cwd, 'no-kubeconfig'),
    HELM_KUBEAPISERVER: server,
    KUBECACHEDIR: '/dev/null',
  };
  // A render is over in a moment, so collecting its garbage less often saves a tenth of its time.
  const env = { ...homes, ...cluster, PATH: process.env.PATH, GOGC: '400' };
  const options = { cwd, env, extendEnv: false, timeout: TIMEOUT_MS, reject: false, stripFinalNewline: false };
  const child = execa(helm, args, { ...options, input });
  const { exitCode = 1, stdout, stderr, message } = await child;
  if (child.pid === undefined) throw new Error(message);
  return { exit: exitCode, stdout, stderr };
}
