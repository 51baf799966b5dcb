import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { NotModelled } from '../../values/errors.ts';
import { helmignore } from './helmignore.ts';

/** By path from the chart's root. */
export type ChartFiles = Map<string, Buffer>;

/** Ends the name of the folder that a subchart's archive is unpacked in. */
export const UNPACKED = '.tgz.d';
const SUBCHART_ARCHIVE = /^(charts\/[^/_.][^/]*\/)*charts\/[^/_.][^/]*\.tgz$/;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** helm unpacks no larger archive. */
const MAX_MIB = 100;
const MAX_FILES = 20_000;
const TOO_LARGE = `a chart of more than ${MAX_MIB} MiB`;

/** Counts the files and folders of one chart, with its subcharts, and refuses one too many. */
export class ChartSize {
  #files = 0;
  bytesLeft = MAX_MIB << 20;

  add(name: string, bytes = 0): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft <= 0) throw new NotModelled(`${TOO_LARGE}, with ${name}`);
    if (++this.#files > MAX_FILES) throw new NotModelled(`a chart of more than ${MAX_FILES} files, with ${name}`);
  }
}

/**
 * The files that helm loads from a chart's folder or archive, with the archives of subcharts unpacked. `onRead` gets the
 * real path of each file and folder that they come from.
 */
export async function readChart(
  chart: string,
  onRead?: (file: string) => void,
  isArtifact = false,
): Promise<ChartFiles> {
  const size = new ChartSize();
  try {
    const isFolder = fs.statSync(chart).isDirectory();
    if (isFolder) return new Map(await unpacked(readFolder(chart, size, isArtifact, onRead), size));
    onRead?.(fs.realpathSync(chart));
    if (fs.statSync(chart).size > size.bytesLeft) throw new NotModelled(TOO_LARGE);
    return new Map(await readArchive(path.basename(chart), fs.readFileSync(chart), size));
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new NotModelled(`a chart that cannot be read (${message})`) : error;
  }
}

type ChartFile = [name: string, bytes: Buffer];

/** Only the `.helmignore` at the root counts, for the subcharts too. An artifact reaches helm as an archive, where none does. */
function readFolder(root: string, size: ChartSize, isArtifact: boolean, onRead?: (file: string) => void): ChartFile[] {
  const rules = path.join(root, '.helmignore');
  const hasRules = !isArtifact && fs.existsSync(rules) && fs.statSync(rules).isFile();
  if (hasRules) onRead?.(fs.realpathSync(rules));
  const hides = helmignore(hasRules ? fs.readFileSync(rules, 'utf8') : '');

  const walk = (folder: string, prefix: string, above: string[]): ChartFile[] => {
    onRead?.(folder);
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry): ChartFile[] => {
      const [file, name] = [path.join(folder, entry.name), prefix + entry.name];
      const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
      if (entry.name === '.git' || hides(name, stats?.isDirectory() ?? false)) return [];
      if (!stats) throw new NotModelled(`a chart whose link ${name} leads nowhere`);
      const real = entry.isSymbolicLink() ? fs.realpathSync(file) : file;
      if (above.includes(real)) throw new NotModelled(`a chart whose links form a circle at ${name}`);
      size.add(name, stats.isFile() ? stats.size : 0);
      if (stats.isDirectory()) return walk(real, `${name}/`, [...above, real]);
      if (!stats.isFile()) throw new NotModelled(`a chart whose ${name} is neither a file nor a folder`);
      onRead?.(real);
      return [[name, fs.readFileSync(real)]];
    });
  };
  return walk(fs.realpathSync(root), '', [fs.realpathSync(root)]);
}

/** As in helm, a link in an archive is an empty file, and no `.helmignore` counts. None if it holds no chart. */
async function readArchive(archive: string, packed: Buffer, size: ChartSize): Promise<ChartFile[]> {
  const { Parser } = await import('tar/parse');
  const entries: [string, Buffer[]][] = [];
  const parser = new Parser({ strict: true });
  parser.on('entry', (entry: ReadEntry) => {
    const chunks: Buffer[] = [];
    if (entry.type !== 'Directory') entries.push([entry.path, chunks]);
    entry.on('data', (chunk) => chunks.push(chunk));
  });
  try {
    const bytes = gunzipSync(packed, { maxOutputLength: size.bytesLeft, chunkSize: 2 ** 18 });
    if (bytes.readUInt16BE() === 0x1f8b) throw new Error('it is compressed twice');
    await new Promise((resolve, reject) => parser.on('error', reject).on('end', resolve).end(bytes));
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw new NotModelled(`${isTooLarge ? TOO_LARGE : 'a chart that cannot be unpacked'}, in ${archive}`);
  }
  if (!entries.some(([entry]) => /^[^/\\]+[/\\]Chart\.yaml$/.test(entry))) return [];
  const files = entries.map(([entry, chunks]): ChartFile => {
    const name = path.posix.normalize(entry.split(/[/\\]/).slice(1).join('/'));
    if (/^(\.$|\.\.|\/)/.test(name)) throw new NotModelled(`a chart with ${entry} outside its folder, in ${archive}`);
    const bytes = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    size.add(archive, bytes.length);
    return [name, bytes];
  });
  return unpacked(files, size);
}

async function unpacked(files: ChartFile[], size: ChartSize): Promise<ChartFile[]> {
  const all: ChartFile[] = [];
  for (const [name, bytes] of files.sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (SUBCHART_ARCHIVE.test(name)) {
      const folder = name.replace(/\.tgz$/, UNPACKED);
      const own = await readArchive(name, bytes, size);
      if (own.length === 0) throw new NotModelled(`a chart whose ${name} holds no Chart.yaml`);
      for (const [file, content] of own) all.push([`${folder}/${file}`, content]);
    } else all.push([name, bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? bytes.subarray(3) : bytes]);
  }
  return all;
}
