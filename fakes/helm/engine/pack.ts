import zlib from 'node:zlib';
import { stringifyJson } from '../../encoding/json.ts';
import { sum } from '../../values/groups.ts';
import { TextMemo } from '../../values/text-memo.ts';

/** A Secret holds 1 MiB, and helm puts the compressed record in it as base64. */
export const MAX_PACKED_BYTES = (1024 * 1024 * 3) / 4;
/** As Go writes it, with no time and an unknown system. */
const GZIP_HEADER = Buffer.from('1f8b08000000000000ff', 'hex');
const LAST_BLOCK = Buffer.from('0300', 'hex');
const LONG = 8192;
const BLOCKS = { 1: new TextMemo<Buffer>(), 9: new TextMemo<Buffer>() };

/** A record's JSON in gzip. helm stores each revision three times, so a long field is compressed once, on its own. */
export function pack(record: object): Buffer {
  const parts = ['{'];
  for (const [i, [key, value]] of Object.entries(record)
    .filter(([, each]) => each !== undefined)
    .entries()) {
    const text = stringifyJson(value);
    parts.push(`${parts.pop()}${i > 0 ? ',' : ''}"${key}":${text.length < LONG ? text : ''}`);
    if (text.length >= LONG) parts.push(text, '');
  }
  parts.push(`${parts.pop()}}`);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(parts.reduce((crc, part) => zlib.crc32(part, crc), 0));
  trailer.writeUInt32LE(sum(parts.map((part) => Buffer.byteLength(part))), 4);
  const packed = (level: 1 | 9) => {
    const deflate = (text: string) => zlib.deflateRawSync(text, { level, finishFlush: zlib.constants.Z_SYNC_FLUSH });
    const blocks = parts.map((part, i) => (i % 2 ? BLOCKS[level].get(part, deflate) : deflate(part)));
    return Buffer.concat([GZIP_HEADER, ...blocks, LAST_BLOCK, trailer]);
  };
  // Helm always compresses as hard as it can, which is slow and matters only near the limit.
  const quick = packed(1);
  return quick.length <= MAX_PACKED_BYTES ? quick : packed(9);
}
