import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { Json } from '../values/json.ts';
import { goJson } from '../go/json.ts';

const TIMEOUT = 120_000;

interface Rendered {
  exit: number;
  stdout: string;
  stderr: string;
}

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
export function renderChart({ helm, chart, name, namespace, values }: ChartToRender): Promise<Rendered> {
  return inScratch(async (scratch) => {
    const file = path.join(scratch, 'values.json');
    await fs.writeFile(file, goJson(values));
    return offlineHelm(helm, scratch, [
      'template',
      `--namespace=${namespace}`,
      `--values=${file}`,
      '--',
      name,
      path.resolve(chart),
    ]);
  });
}

/** Runs helm with an empty kubeconfig and a home of its own, so that it knows no cluster, repository or plugin. */
export async function offlineHelm(helm: string, scratch: string, args: string[]): Promise<Rendered> {
  const kubeconfig = path.join(scratch, 'kubeconfig');
  await fs.writeFile(kubeconfig, '', { mode: 0o600 });
  const homes = { HOME: scratch, HELM_CACHE_HOME: scratch, HELM_CONFIG_HOME: scratch, HELM_DATA_HOME: scratch };
  const env = { ...homes, PATH: process.env.PATH, KUBECONFIG: kubeconfig };
  const child = spawn(helm, args, {
    cwd: scratch,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT,
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { exit: child.exitCode ?? 1, stdout, stderr };
}

export async function inScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await fs.mkdtemp(path.join(os.tmpdir(), 'seatrial-helm-'));
  try {
    return await work(scratch);
  } finally {
    await fs.rm(scratch, { recursive: true, force: true });
  }
}
