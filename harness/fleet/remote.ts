import path from 'node:path';
import { execa } from 'execa';
import { temporaryFolder } from '../system/cleanup.ts';
import { DiskCache } from '../system/disk-cache.ts';

const LIMIT_MS = 60_000;
/** An address with a commit or a whole version in it, whose content is taken not to change. */
const PINNED = /[/=]([\da-f]{40}|([\w-]+-)?v?\d+\.\d+\.\d+[\w.+-]*)([/&]|$)/;
const GIT_ADDRESS = [
  /^(.+?\/_git\/[^/]+)(.*)/,
  /^(.+?[^:/])\/\/(.*)/,
  /^(.+?\.git)(\/.*|)$/,
  /^((?:\w+:\/\/)?[^/:]+(?::\d+)?[/:][^/]+\/[^/]+)(.*)/,
];

/** The files that an address stands for, in base64, and the path among them that it names. */
export interface Fetched {
  files: [string, string][];
  entry: string;
  unfetched: string[];
}

export function isRemote(address: string): boolean {
  return /^(git::|(https?|ssh):\/\/|[\w-]+@[\w.-]+[:/]|github\.com[:/])/i.test(address);
}

/** Whether an address in `resources` is a folder of a git repository, and not a file. */
export function isGitBase(address: string): boolean {
  if (!/^https?:/i.test(address) || /\.git(\/|\?|$)|[^:]\/\/|[?&](ref|version)=|\/_git\//.test(address)) return true;
  return /^https:\/\/github\.com\//.test(address) && !/\.(ya?ml|json)$|\/(raw|releases)\//.test(address);
}

/** Undefined if it is not in the cache and cannot be fetched. */
export async function fetchOnce(
  address: string,
  fetch: (() => Promise<Fetched>) | undefined,
): Promise<Fetched | undefined> {
  const cache = PINNED.test(address.replace(/^\w+:\/\/[^/]*/, '')) ? new DiskCache('builds') : undefined;
  const stored = cache?.get(address);
  if (stored) return JSON.parse(stored.toString()) as Fetched;
  const fetched = await fetch?.().catch(() => undefined);
  if (fetched?.unfetched.length === 0) cache?.set(address, Buffer.from(JSON.stringify(fetched)));
  return fetched;
}

export async function download(address: string): Promise<Fetched> {
  const response = await fetch(address, { signal: AbortSignal.timeout(LIMIT_MS) });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(response.statusText);
  return { files: [['file', bytes.toString('base64')]], entry: 'file', unfetched: [] };
}

/** Checks out the repository of a git base, with the user's own git and credentials. */
export async function clone(address: string): Promise<{ folder: string; entry: string }> {
  const [location = '', query] = address
    .replace(/^git::/i, '')
    .replace(/^github\.com[:/]/i, 'https://github.com/')
    .split('?');
  const [, url = location, entry = ''] = GIT_ADDRESS.map((form) => form.exec(location)).find(Boolean) ?? [];
  const parameters = new URLSearchParams(query);
  const folder = temporaryFolder();
  const env = { GIT_TERMINAL_PROMPT: '0', GIT_ALLOW_PROTOCOL: 'http:https:ssh', GIT_DIR: path.join(folder, '.git') };
  const run = (...args: string[]) => execa('git', args, { cwd: folder, env, stdin: 'ignore', timeout: LIMIT_MS });
  await run('init');
  await run('fetch', '--depth=1', '--', url, parameters.get('ref') ?? parameters.get('version') ?? 'HEAD');
  await run(`--work-tree=${folder}`, 'checkout', 'FETCH_HEAD');
  return { folder, entry: path.join('.', entry, '.') };
}
