import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_PACKED_BYTES, pack } from '../../../fakes/helm/engine/pack.ts';

test('a packed record is one gzip of its JSON, whichever fields are long', () => {
  const long = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => text.repeat(9000));
  const field = fc.option(fc.oneof(long, fc.jsonValue()), { nil: undefined });
  const property = fc.property(fc.record({ chart: field, manifest: field, hooks: field }), (record) => {
    expect(gunzipSync(pack(record)).toString()).toBe(JSON.stringify(record));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a record fits if it would with the hardest compression', () => {
  const line = (i) =>
    `field${i % 97}: ${createHash('md5')
      .update(String(i % 5003))
      .digest('hex')} number ${i}\n`;
  const recordOf = (length) => ({ manifest: Array.from({ length }, (_, i) => line(i)).join('') });
  const sizeOf = (record, level) => gzipSync(JSON.stringify(record), { level }).length;
  // Each zlib compresses differently, so the limit is put halfway between this one's two sizes.
  const sample = recordOf(30_000);
  const record = recordOf(Math.round((30_000 * 2 * MAX_PACKED_BYTES) / (sizeOf(sample, 1) + sizeOf(sample, 9))));
  const sizeAt = (level) => sizeOf(record, level);
  expect([sizeAt(9), sizeAt(1), pack(record).length].map((size) => size > MAX_PACKED_BYTES)).toEqual([
    false,
    true,
    false,
  ]);
});
