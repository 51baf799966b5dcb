import fs from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { NotModelled } from '../../values/errors.ts';
import { inTemporaryFolder, type InputFile } from './real-helm.ts';

/** With no cluster to ask, helm's `lookup` finds nothing. In the rendered copy of a chart it fails with these words instead. */
export const LOOKUP_TRAP = 'seatrial-lookup';

/** The files of a chart's folder or archive, by path from its root, with the archives of subcharts unpacked. */
export async function readChart(chart: string): Promise<Map<string, Buffer>> {
  return new Map(await ((await fs.stat(chart)).isDirectory() ? readTree : readArchive)(chart, ''));
}

/** The files to render, in which each call of `lookup` fails. */
export function withLookupsTrapped(files: Map<string, Buffer>): InputFile[] {
  return [...files].map(([name, bytes]) => {
    if (/(^|\/)templates\//.test(name)) return [name, trapLookups(bytes.toString())];
    if (name.endsWith('.md') || !callsLookup(bytes.toString())) return [name, bytes];
    throw new NotModelled(`a chart that may call lookup through tpl, in ${name}`);
  });
}

export const callsLookup = (text: string): boolean => text.includes('lookup') && trapLookups(text) !== text;

function trapLookups(template: string): string {
  return template.replace(/\{\{(?!-?\s*\/\*)(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|.)*?(?:\}\}|$)/gs, (action) =>
    action.replace(/"(?:[^"\\\n]|\\.)*"|`[^`]*`|(?<![\w.$])lookup\b/g, (word) =>
      word === 'lookup' ? `list (fail "${LOOKUP_TRAP}")` : word,
    ),
  );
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
