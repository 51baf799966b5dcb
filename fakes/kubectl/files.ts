import { byBytes } from '../go/order.ts';
import { Failure } from './failure.ts';
import type { Call } from './verb.ts';

/** Go's os.ReadFile, on the caller's side. */
export async function readFile({ read }: Call, path: string): Promise<Buffer> {
  const content = await read(path);
  if (content.kind === 'file') return content.bytes;
  if (content.kind === 'folder') throw new Failure(`read ${path}: is a directory`);
  throw new Failure(`open ${path}: ${content.kind === 'missing' ? 'no such file or directory' : 'permission denied'}`);
}

/** In the order that Go lists a folder. */
export function byName<T extends { name: string }>(entries: T[]): T[] {
  return entries.toSorted((a, b) => byBytes(a.name, b.name));
}
