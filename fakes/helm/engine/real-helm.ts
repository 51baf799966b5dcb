import fs from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { withDir } from 'tmp-promise';
import { NotModelled } from '../../values/errors.ts';
import type { Json } from '../../values/json.ts';
import { goJson } from '../../go/json.ts';
import type { Context } from './action.ts';
import { HelmError } from './errors.ts';

const TIMEOUT_MS = 120_000;

/** A file to put in helm's working folder. Helm's messages about it are changed to name `original`. */
export type InputFile = [name: string, content: string | Buffer, original?: string];

interface ChartToRender {
  /** The path of a real helm. */
  helm: string;
  /** A chart's folder or archive. */
  chart: string;
  name: string;
  namespace: string;
  values: Json;
}

/** Runs `helm template` on a chart with the given values. */
export function renderChart({ helm, chart, name, namespace, values }: ChartToRender) {
  const args = ['template', `--namespace=${namespace}`, '--values=values.json', '--', name, path.resolve(chart)];
  return runOffline(helm, args, [['values.json', goJson(values)]]);
}

export function requireHelm(context: Context): string {
  const helm = context.realHelm();
  if (helm !== undefined) return helm;
  const advice = `put one on PATH, or name it in SEATRIAL_HELM${context.major}`;
  throw new NotModelled(`rendering a chart without a real helm: ${advice}`);
}

/** Runs a command of the real helm, and passes its warnings on. A failure is a HelmError. */
export async function runHelm(context: Context, args: string[], files: InputFile[] = []): Promise<string> {
  const helm = requireHelm(context);
  const { exit, stdout, stderr } = await runOffline(helm, [`--namespace=${context.namespace}`, ...args], files);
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

/** The kubeconfig with which helm reads from a server. It is a file, since other users can see a process's arguments. */
export function kubeconfigFor(server: string): InputFile {
  const [clusters, contexts] = [[{ name: 'c', cluster: { server } }], [{ name: 'c', context: { cluster: 'c' } }]];
  return ['kubeconfig', goJson({ apiVersion: 'v1', kind: 'Config', clusters, contexts, 'current-context': 'c' })];
}

/** Runs helm with a kubeconfig and a home of its own, so that it knows no real cluster, repository or plugin. */
function runOffline(helm: string, args: string[], files: InputFile[]) {
  return inTemporaryFolder(async (cwd) => {
    await writeFiles(cwd, [['kubeconfig', ''], ...files]);
    const homes = { HOME: cwd, HELM_CACHE_HOME: cwd, HELM_CONFIG_HOME: cwd, HELM_DATA_HOME: cwd };
    const env = { ...homes, PATH: process.env.PATH, KUBECONFIG: path.join(cwd, 'kubeconfig') };
    const options = { cwd, env, extendEnv: false, timeout: TIMEOUT_MS, reject: false, stripFinalNewline: false };
    const child = execa(helm, args, { ...options, stdin: 'ignore' });
    const { exitCode = 1, stdout, stderr, message } = await child;
    if (child.pid === undefined) throw new Error(message);
    return { exit: exitCode, stdout, stderr };
  });
}
