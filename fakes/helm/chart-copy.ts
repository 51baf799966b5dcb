import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { NotModelled } from '../values/errors.ts';
import type { HelmSession } from './helm-session.ts';

/** With no cluster to ask, helm's `lookup` finds nothing. In the copy it fails with these words instead. */
export const LOOKUP_TRAP = 'seatrial-lookup';

interface ChartCopy {
  folder: string;
  /** As they were, by path from the chart's root. */
  files: Map<string, Buffer>;
}

/** A copy of the call's chart that can be written to, with its archives unpacked. */
export async function copyChart({ chart, scratch }: HelmSession): Promise<ChartCopy> {
  const source = (await fs.stat(chart)).isDirectory() ? chart : await unpack(chart, scratch);
  const files = await readTree(source, '', scratch);
  const folder = await fs.mkdtemp(path.join(scratch, 'chart-'));
  const isTemplate = (name: string) => /(^|\/)templates\//.test(name);
  await writeFiles(
    folder,
    files.map(([name, bytes]) => [name, isTemplate(name) ? trapLookups(bytes.toString()) : bytes]),
  );
  const other = files.find(
    ([name, bytes]) => !isTemplate(name) && !name.endsWith('.md') && callsLookup(bytes.toString()),
  );
  if (other) throw new NotModelled(`a chart that may call lookup through tpl, in ${other[0]}`);
  return { folder, files: new Map(files) };
}

export const callsLookup = (text: string): boolean => text.includes('lookup') && trapLookups(text) !== text;

export async function writeFiles(folder: string, files: [name: string, content: string | Buffer][]): Promise<void> {
  for (const [name, content] of files) {
    await fs.mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.writeFile(path.join(folder, name), content);
  }
}

function trapLookups(template: string): string {
  return template.replace(/\{\{(?!-?\s*\/\*)(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|.)*?(?:\}\}|$)/gs, (action) =>
    action.replace(/"(?:[^"\\\n]|\\.)*"|`[^`]*`|(?<![\w.$])lookup\b/g, (word) =>
      word === 'lookup' ? `list (fail "${LOOKUP_TRAP}")` : word,
    ),
  );
}

async function unpack(archive: string, scratch: string): Promise<string> {
  const folder = await fs.mkdtemp(path.join(scratch, 'archive-'));
  await promisify(execFile)('tar', ['-xzf', archive, '-C', folder, '--strip-components=1']).catch(() => {
    throw new NotModelled(`a chart that tar cannot unpack, ${path.basename(archive)}`);
  });
  return folder;
}

async function readTree(folder: string, prefix: string, scratch: string): Promise<[string, Buffer][]> {
  const found: [string, Buffer][] = [];
  for (const entry of (await fs.readdir(folder)).sort()) {
    const [file, name] = [path.join(folder, entry), prefix + entry];
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isDirectory() && entry !== '.git') found.push(...(await readTree(file, `${name}/`, scratch)));
    if (!stats?.isFile()) continue;
    if (!/(^|\/)charts\/[^/]+\.tgz$/.test(name)) found.push([name, await fs.readFile(file)]);
    else found.push(...(await readTree(await unpack(file, scratch), name.replace(/\.tgz$/, '/'), scratch)));
  }
  return found;
}
