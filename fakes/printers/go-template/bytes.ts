import { isUtf8 } from 'node:buffer';

// A Go string holds any bytes, and `base64decode` makes such strings. Here a stray byte is a lone surrogate.
const STRAY = /([\udc80-\udcff]+)/u;

export function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
}

export function bytesOf(text: string): Buffer {
  return Buffer.concat(text.split(STRAY).map((part, i) => Buffer.from(part, i % 2 === 0 ? 'utf8' : 'latin1')));
}
