import fs from 'node:fs';
import type { FileContent } from '../tool.ts';
import { runsOf, sum } from '../values/groups.ts';
import { quote } from './scripts.ts';

const PASSED_VARIABLES = ['KUBECONFIG', 'HELM_NAMESPACE', 'HELM_KUBECONTEXT', 'HELM_DRIVER'];
const MOST_PRINTED_BYTES = 32_768;
const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY } = fs.constants;

export interface Output {
  stream: 'stdout' | 'stderr';
  data: string | Buffer;
}

/** A slot's `wake` FIFO and `answer` file, which stay open from call to call. */
export interface SlotFiles {
  wake: number;
  answer: number;
}

/** A call as the harness sees it, whether or not a process makes it. */
export type WaitingCall = Omit<ShimCall, 'resume' | 'abandon'>;

/** One waiting shim process. */
export class ShimCall {
  readonly command: string;
  readonly args: string[];
  /** The arguments as bytes, which need not be UTF-8. */
  readonly rawArgs: Buffer[];
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly #slot: string;
  readonly #written = new Set<string>();
  readonly #reads = new Map<string, Promise<FileContent>>();
  #files: SlotFiles | undefined;
  #lastRead: Promise<unknown> = Promise.resolve();
  #resume: ((status: string) => void) | undefined;

  constructor(slot: string, files: SlotFiles) {
    this.#slot = slot;
    this.#files = files;
    const fields = splitAtNul(readSlotFile(`${slot}.call`));
    const [command = '', cwd = '', ...rest] = fields.map(String);
    this.command = command;
    this.cwd = cwd;
    this.env = Object.fromEntries(PASSED_VARIABLES.flatMap((name, i) => (rest[i] ? [[name, rest[i]]] : [])));
    this.args = rest.slice(PASSED_VARIABLES.length);
    this.rawArgs = fields.slice(2 + PASSED_VARIABLES.length);
  }

  read(path: string): Promise<FileContent> {
    const content = this.#reads.get(path) ?? this.#lastRead.then(() => this.#fetch(path));
    this.#reads.set(path, content);
    this.#lastRead = content;
    return content;
  }

  /** Runs shell code in the shim, with the call's arguments as "$@". Resolves to its exit code. */
  async run(code: string): Promise<number> {
    return Number(await this.#ask(`${code}\n_status=$?`));
  }

  finish(output: Output[], exit: number): void {
    const written = output.filter(({ data }) => data.length > 0);
    // The pieces are not joined, to avoid copying a very large output.
    const parts = runsOf(written, ({ stream }) => stream).map((run) => ({
      stream: run[0].stream,
      pieces: run.map(({ data }) => data),
    }));
    const texts = parts.flatMap(({ pieces }) => printable(pieces) ?? []);
    const isPrintable = texts.length === parts.length;
    const steps = parts.map(({ stream, pieces }, i) => {
      if (!isPrintable) this.#write(`out${i}`, pieces);
      return `${isPrintable ? `printf %s ${quote(texts[i]!)}` : `_emit out${i}`}${stream === 'stderr' ? ' >&2' : ''}`;
    });
    // If the script has closed the pipe, `printf` kills the shim. So the shim frees its slot before it prints.
    const lines = isPrintable ? ['_tell finished', ...steps] : [...steps, '_tell finished'];
    this.#send(`{\n${lines.join('\n')}\nexit ${exit}\n}`);
  }

  /** Handles the status that the shim sends after it has run an answer. */
  resume(status: string): void {
    if (status !== 'finished') return this.#resume?.(status);
    // Removing the call file frees the slot, so it is removed last.
    for (const name of [...this.#written, 'call']) fs.unlinkSync(`${this.#slot}.${name}`);
  }

  abandon(): void {
    this.#files = undefined;
    this.#resume?.('unreadable');
  }

  async #fetch(path: string): Promise<FileContent> {
    this.#written.add('in');
    const kind = await this.#ask(`_status=stuck; _fetch ${quote(path)} 2>/dev/null >|"$_channel/$_slot.in"`);
    if (kind !== 'file' && kind !== 'folder') return { kind: kind === 'missing' ? kind : 'unreadable' };
    const bytes = readSlotFile(`${this.#slot}.in`);
    if (kind === 'file') return { kind, bytes };
    const names = splitAtNul(bytes).sort((a, b) => a.compare(b));
    return {
      kind,
      entries: names
        .map(String)
        .map((name) => ({ name: name.replace('/', ''), isFolder: name.endsWith('/'), isLink: name.startsWith('/') })),
    };
  }

  #ask(code: string): Promise<string> {
    return new Promise((resolve) => {
      if (this.#files === undefined) return resolve('unreadable');
      this.#resume = resolve;
      this.#send(code);
    });
  }

  #send(code: string): void {
    if (this.#files === undefined) return;
    // Overwriting the last answer is cheaper than a new file. `return` stops the shell before any old text.
    const bytes = Buffer.from(`${code}\nreturn 0\n`);
    // On a full disk, one write is cut short and the next one throws.
    for (let done = 0; done < bytes.length;) done += fs.writeSync(this.#files.answer, bytes, done, undefined, done);
    fs.writeSync(this.#files.wake, '\n');
  }

  #write(name: string, pieces: Output['data'][]): void {
    if (this.#files === undefined) return;
    this.#written.add(name);
    const fd = openInChannel(`${this.#slot}.${name}`, O_WRONLY | O_CREAT | O_TRUNC);
    try {
      for (const piece of pieces) fs.writeFileSync(fd, piece);
    } finally {
      fs.closeSync(fd);
    }
  }
}

/** A confined script can write in the channel. A link there must not lead the harness out, nor a FIFO hold it up. */
export function openInChannel(file: string, flags: number): number {
  return fs.openSync(file, flags | O_NOFOLLOW | O_NONBLOCK);
}

export function readSlotFile(file: string): Buffer {
  const fd = openInChannel(file, O_RDONLY);
  try {
    return fs.readFileSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** The text of output that every shell passes through `printf` unharmed, which saves starting `cat`. */
function printable(pieces: Output['data'][]): string | undefined {
  if (sum(pieces.map((piece) => piece.length)) > MOST_PRINTED_BYTES) return undefined;
  const text = pieces.join('');
  return /^[\t\n -~]*$/.test(text) ? text : undefined;
}

function splitAtNul(bytes: Buffer): Buffer[] {
  const fields = [];
  for (let start = 0, end; (end = bytes.indexOf(0, start)) >= 0; start = end + 1)
    fields.push(bytes.subarray(start, end));
  return fields;
}
