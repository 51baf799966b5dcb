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
const ZEROS = Buffer.alloc(2 ** 16);

/** A part of a record's JSON, compressed on its own. */
interface Piece {
  block: Buffer;
  bytes: number;
  crc: number;
}

const LONG_FIELDS = {
  1: { texts: new TextMemo<Piece>(), others: new WeakMap<object, Piece>() },
  9: { texts: new TextMemo<Piece>(), others: new WeakMap<object, Piece>() },
};

/** A record's JSON in gzip. helm always compresses as hard as it can, which is slow and matters only near the limit. */
export function pack(record: object): Buffer {
  const quick = packed(record, 1);
  return quick.length <= MAX_PACKED_BYTES ? quick : packed(record, 9);
}

function packed(record: object, level: 1 | 9): Buffer {
  const pieces: Piece[] = [];
  let [text, separator] = ['{', ''];
  for (const [key, value] of Object.entries(record).filter(([, each]) => each !== undefined)) {
    const field = fieldOf(value, level);
    text += `${separator}"${key}":${typeof field === 'string' ? field : ''}`;
    separator = ',';
    if (typeof field === 'string') continue;
    pieces.push(pieceOf(text, level), field);
    text = '';
  }
  pieces.push(pieceOf(`${text}}`, level));
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(pieces.reduce(crcAfter, 0));
  trailer.writeUInt32LE(sum(pieces.map(({ bytes }) => bytes)), 4);
  return Buffer.concat([GZIP_HEADER, ...pieces.map(({ block }) => block), LAST_BLOCK, trailer]);
}

/** The JSON of a short field. helm stores each revision three times, so a long one is written and compressed only once. */
function fieldOf(value: unknown, level: 1 | 9): string | Piece {
  const { texts, others } = LONG_FIELDS[level];
  if (typeof value === 'string' && value.length >= LONG)
    return texts.get(value, () => pieceOf(stringifyJson(value), level));
  if (typeof value !== 'object' || value === null) return stringifyJson(value);
  const known = others.get(value) ?? stringifyJson(value);
  if (typeof known !== 'string' || known.length < LONG) return known;
  return others.set(value, pieceOf(known, level)).get(value)!;
}

function pieceOf(text: string, level: number): Piece {
  const bytes = Buffer.from(text);
  const block = zlib.deflateRawSync(bytes, { level, finishFlush: zlib.constants.Z_SYNC_FLUSH });
  return { block, bytes: bytes.length, crc: zlib.crc32(bytes) };
}

/** A CRC is linear, so what the text before a piece adds to the piece's own is the same as for as many zeros. */
function crcAfter(before: number, { bytes, crc }: Piece): number {
  let shifted = ~before >>> 0;
  for (let left = bytes; left > 0; left -= ZEROS.length) shifted = zlib.crc32(ZEROS.subarray(0, left), shifted);
  return (~shifted ^ crc) >>> 0;
}
