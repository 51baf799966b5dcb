import { byBytes } from '../../go/order.ts';
import { bytesOrThrow } from '../../tool.ts';
import { Failure } from '../failure.ts';
import type { Call } from '../verb.ts';

/** Go's os.ReadFile, on the caller's side. */
export async function readFile({ read }: Call, path: string): Promise<Buffer> {
  return bytesOrThrow(await read(path), path, Failure);
}

/** In the order that Go lists a folder. */
export function byName<T extends { name: string }>(entries: T[]): T[] {
  return entries.toSorted((a, b) => byBytes(a.name, b.name));
}
