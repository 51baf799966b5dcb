import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { entriesOf, statOf } from './files.ts';
import { orElse } from './or-else.ts';

const MOST_BYTES = 512 * 2 ** 20;
const CHECKSUM_BYTES = 32;

/**
 * What runs share under the user's cache folder. Only the owner can read it, since a render may hold secrets. An entry that
 * is damaged or cannot be written is simply not there.
 */
export class DiskCache {
  readonly #name: string;
  readonly #mostBytes: number;
  /** Since the last trim. The first write of a run trims too. */
  #written = Infinity;

  constructor(name: 'charts' | 'builds' | 'renders', mostBytes = MOST_BYTES) {
    this.#name = name;
    this.#mostBytes = mostBytes;
  }

  get(key: string): Buffer | undefined {
    const file = this.#fileOf(key);
    const stored = orElse(() => fs.readFileSync(file), undefined);
    const bytes = stored?.subarray(CHECKSUM_BYTES);
    if (!bytes || !checksum(bytes).equals(stored!.subarray(0, CHECKSUM_BYTES))) return undefined;
    orElse(() => fs.utimesSync(file, new Date(), new Date()), undefined);
    return bytes;
  }

  set(key: string, bytes: Buffer): void {
    const file = this.#fileOf(key);
    orElse(() => {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      // Another run may read or write the same entry, so it appears whole or not at all.
      const partial = `${file}.${randomUUID()}`;
      fs.writeFileSync(partial, Buffer.concat([checksum(bytes), bytes]), { mode: 0o600 });
      fs.renameSync(partial, file);
      if ((this.#written += bytes.length) > this.#mostBytes / 10) this.#trim(path.dirname(file));
    }, undefined);
  }

  #fileOf(key: string): string {
    const { SEATRIAL_CACHE, XDG_CACHE_HOME } = process.env;
    const root = SEATRIAL_CACHE || path.join(XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'seatrial');
    return path.resolve(root, this.#name, checksum(key).toString('hex'));
  }

  /** The entries that were used longest ago go first. */
  #trim(folder: string): void {
    this.#written = 0;
    const entries = entriesOf(folder).map(({ name }) => path.join(folder, name));
    const sized = entries.map((file) => ({ file, size: 0, mtimeMs: 0, ...statOf(file) }));
    let total = 0;
    for (const { file, size } of sized.sort((a, b) => b.mtimeMs - a.mtimeMs))
      if ((total += size) > this.#mostBytes) fs.rmSync(file, { force: true });
  }
}

function checksum(content: Buffer | string): Buffer {
  return createHash('sha256').update(content).digest();
}
