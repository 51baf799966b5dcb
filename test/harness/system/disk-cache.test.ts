import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DiskCache } from '../../../harness/system/disk-cache.ts';

let root;
const entries = () => fs.readdirSync(`${root}/renders`).map((name) => `${root}/renders/${name}`);

beforeEach(() => {
  root = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'cache-')), 'seatrial');
  vi.stubEnv('SEATRIAL_CACHE', root);
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(path.dirname(root), { recursive: true });
});

test('another run finds an entry, and only the owner can read it', () => {
  new DiskCache('renders').set('../key', Buffer.from('text'));
  expect(String(new DiskCache('renders').get('../key'))).toBe('text');
  expect(new DiskCache('builds').get('../key')).toBeUndefined();
  expect([root, ...entries()].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o700, 0o600]);
});

test.each([0, 10, 34])('an entry that is cut off after %i bytes is not there', (length) => {
  const cache = new DiskCache('renders');
  cache.set('key', Buffer.from('text'));
  fs.truncateSync(entries()[0], length);
  expect(cache.get('key')).toBeUndefined();
});

test('a folder that cannot be written costs only the entry', () => {
  fs.writeFileSync(root, '');
  const cache = new DiskCache('renders');
  cache.set('key', Buffer.from('text'));
  expect(cache.get('key')).toBeUndefined();
});

test('past its size, the entry that was used longest ago goes', () => {
  const cache = new DiskCache('renders', 300);
  for (const key of ['a', 'b']) cache.set(key, Buffer.alloc(100));
  for (const file of entries()) fs.utimesSync(file, 1, 1);
  cache.get('a');
  cache.set('c', Buffer.alloc(100));
  expect(['a', 'b', 'c'].filter((key) => cache.get(key))).toEqual(['a', 'c']);
});
