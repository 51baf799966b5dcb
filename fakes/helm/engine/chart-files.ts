import fs from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { NotModelled } from '../../values/errors.ts';
import { inTemporaryFolder } from './real-helm.ts';

/** The files of a chart's folder or archive, by path from its root, with the archives of subcharts unpacked. */
export async function readChart(chart: string): Promise<Map<string, Buffer>> {
  return new Map(await ((await fs.stat(chart)).isDirectory() ? readTree : readArchive)(chart, ''));
}

function readArchive(archive: string, prefix: string): Promise<[string, Buffer][]> {
  return inTemporaryFolder(async (folder) => {
    const { failed } = await execa('tar', ['-xzf', archive, '-C', folder, '--strip-components=1'], { reject: false });
    if (failed) throw new NotModelled(`a chart that tar cannot unpack, ${path.basename(archive)}`);
    return readTree(folder, prefix);
  });
}

async function readTree(folder: string, prefix: string): Promise<[string, Buffer][]> {
  const found: [string, Buffer][] = [];
  for (const entry of (await fs.readdir(folder)).sort()) {
    const [file, name] = [path.join(folder, entry), prefix + entry];
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isDirectory() && entry !== '.git') found.push(...(await readTree(file, `${name}/`)));
    if (!stats?.isFile()) continue;
    if (!/(^|\/)charts\/[^/]+\.tgz$/.test(name)) found.push([name, await fs.readFile(file)]);
    else found.push(...(await readArchive(file, name.replace(/\.tgz$/, '/'))));
  }
  return found;
}
