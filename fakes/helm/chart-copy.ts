import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { NotModelled } from '../cluster/errors.ts';
import type { Workshop } from './workshop.ts';

const LOOKUP = /\{\{(?!-?\s*\/\*)(?:(?!\}\})[^"]|"[^"\n]*")*?(?<![\w.$])lookup\s/;

export interface ChartCopy {
  folder: string;
  /** By path from the chart's root. */
  files: Map<string, Buffer>;
}

/** A copy of the call's chart, unpacked, that can be written to. */
export async function copyChart({ chart, scratch }: Workshop): Promise<ChartCopy> {
  const source = (await fs.stat(chart)).isDirectory() ? chart : await unpack(chart, scratch);
  const files = new Map(await readTree(source, ''));
  for (const [name, bytes] of files) {
    const isArchive = name.startsWith('charts/') && name.endsWith('.tgz');
    if (!isArchive && !/(^|\/)templates\//.test(name)) continue;
    if (LOOKUP.test((isArchive ? gunzipSync(bytes) : bytes).toString()))
      throw new NotModelled(`a chart that calls lookup, in ${name}`);
  }
  const folder = await fs.mkdtemp(path.join(scratch, 'chart-'));
  await writeFiles(folder, files);
  return { folder, files };
}

export async function writeFiles(
  folder: string,
  files: Iterable<[name: string, content: string | Buffer]>,
): Promise<void> {
  for (const [name, content] of files) {
    await fs.mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.writeFile(path.join(folder, name), content);
  }
}

async function unpack(archive: string, scratch: string): Promise<string> {
  const folder = await fs.mkdtemp(path.join(scratch, 'archive-'));
  await promisify(execFile)('tar', ['-xzf', archive, '-C', folder, '--strip-components=1']).catch(() => {
    throw new NotModelled(`a chart that tar cannot unpack, ${path.basename(archive)}`);
  });
  return folder;
}

async function readTree(root: string, folder: string): Promise<[string, Buffer][]> {
  const found: [string, Buffer][] = [];
  for (const entry of (await fs.readdir(path.join(root, folder))).sort()) {
    const name = path.posix.join(folder, entry);
    const stats = await fs.stat(path.join(root, name)).catch(() => undefined);
    if (stats?.isDirectory() && entry !== '.git') found.push(...(await readTree(root, name)));
    if (stats?.isFile()) found.push([name, await fs.readFile(path.join(root, name))]);
  }
  return found;
}
