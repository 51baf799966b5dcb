/** Go skips line breaks, which `base64` without `-w0` puts in, and insists on the padding. */
export function decodeBase64(text: string): Buffer | Error {
  const bytes = Buffer.from(text, 'base64');
  if (bytes.toString('base64') === text) return bytes;
  const compact = text.replace(/[\r\n]/g, '');
  const body = compact.search(/[^A-Za-z0-9+/]|$/);
  const padding = ['', undefined, '==', '='][body % 4];
  if (compact.slice(body) === padding) return Buffer.from(compact, 'base64');
  // Go reads on through whatever padding there is, up to what is needed.
  const padded = padding ? (/^=*/.exec(compact.slice(body, body + padding.length))?.[0].length ?? 0) : 0;
  const offset = body === compact.length ? text.length - (body % 4) : text.search(/[^A-Za-z0-9+/\r\n]/) + padded;
  return new Error(`illegal base64 data at input byte ${offset}`);
}
