import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { byBytes } from '../../go/order.ts';
import { digest } from '../../values/digest.ts';
import type { Context } from './action.ts';
import { readChart } from './chart-files.ts';
import { pack } from './pack.ts';
import { inHelmFolder, writeFiles } from './real-helm.ts';

type StoredFiles = Record<'templates' | 'files', { name: string; data: string }[]> & { schema: string | undefined };

/** A chart in memory. It writes each copy that helm renders once, however many releases use it. */
export class LoadedChart {
  readonly files: Map<string, Buffer>;
  readonly #folder: string;
  readonly #copies = new Map<string, Promise<string>>();
  readonly #words = new Map<string, boolean>();
  #stored: StoredFiles | undefined;
  #storedSize: number | undefined;

  /** The copies go in `folder`, which the caller removes. */
  constructor(files: Map<string, Buffer>, folder: string) {
    this.files = files;
    this.#folder = folder;
  }

  /** The files as a release's Secret holds them. It holds nothing of a subchart. */
  get stored(): StoredFiles {
    const encoded = (pattern: RegExp) =>
      [...this.files]
        .filter(([name]) => pattern.test(name))
        .map(([name, bytes]) => ({ name, data: bytes.toString('base64') }));
    return (this.#stored ??= {
      templates: encoded(/^templates\//),
      schema: this.files.get('values.schema.json')?.toString('base64'),
      files: encoded(/^(?!templates\/|charts\/|(Chart\.(yaml|lock)|values\.(yaml|schema\.json))$)/),
    });
  }

  /** The bytes that `stored` takes once it is compressed. */
  get storedSize(): number {
    return (this.#storedSize ??= pack(this.stored).length);
  }

  /** Whether the templates could use a word. Through `tpl`, any file may be a template. */
  mentions(word: string): boolean {
    const has = ([name, bytes]: [string, Buffer]) =>
      !name.endsWith('.md') && hasWord(bytes.includes(word) ? bytes.toString() : '', word);
    if (!this.#words.has(word)) this.#words.set(word, [...this.files].some(has));
    return this.#words.get(word)!;
  }

  /** The archive of a copy that has some more files, and lacks those whose names match `without`. */
  copyWith(extra: [name: string, text: string][], without = /^$/): Promise<string> {
    const key = digest(JSON.stringify([extra, without.source]));
    // `.helmignore` has done its work.
    const isKept = ([name]: [string, Buffer]) => name !== '.helmignore' && !without.test(name);
    const write = async () => {
      await writeFiles(this.#folder, [[key, await archiveOf([...[...this.files].filter(isKept), ...extra])]]);
      return path.join(this.#folder, key);
    };
    if (!this.#copies.has(key)) this.#copies.set(key, write());
    return this.#copies.get(key)!;
  }
}

/** One file is much quicker to write and to remove than a folder of hundreds. Of two files with one name, the last counts. */
async function archiveOf(files: [name: string, content: string | Buffer][]): Promise<Buffer> {
  const [{ Header }, { Pax }] = await Promise.all([import('tar/header'), import('tar/pax')]);
  const blocks = [...new Map(files)]
    .sort(([a], [b]) => inWalkOrder(a, b))
    .flatMap(([name, content]) => {
      const bytes = typeof content === 'string' ? Buffer.from(content) : content;
      const header = new Header({ path: `chart/${name}`, size: bytes.length, type: 'File', mode: 0o600 });
      const longName = header.encode() ? [new Pax({ path: `chart/${name}` }).encode()] : [];
      return [...longName, header.block!, bytes, Buffer.alloc(-bytes.length & 511)];
    });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 0 });
}

/** The order in which a chart is packaged, and in which its CRDs are then applied. */
function inWalkOrder(a: string, b: string): number {
  return byBytes(a.replaceAll('/', '\0'), b.replaceAll('/', '\0'));
}

/** Loads a chart that is given by its path, for as long as some work takes. */
export function withChart<T>(
  context: Context,
  chart: string | LoadedChart,
  work: (chart: LoadedChart) => Promise<T>,
): Promise<T> {
  if (typeof chart !== 'string') return work(chart);
  return inHelmFolder(context, async (folder) => work(new LoadedChart(await readChart(chart), folder)));
}

export function hasWord(text: string, word: string): boolean {
  return text.includes(word) && new RegExp(`\\b${word}\\b`).test(text);
}
