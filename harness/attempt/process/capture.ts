import { Writable } from 'node:stream';

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Collects one stream of a script's output. */
export function capture(overflow: () => void): { sink: Writable; text(): string } {
  const chunks: Buffer[] = [];
  let size = 0;
  const sink = new Writable({
    write(chunk: Buffer, _, done) {
      if ((size += chunk.length) > MAX_OUTPUT_BYTES) overflow();
      else chunks.push(chunk);
      done();
    },
  });
  return { sink, text: () => Buffer.concat(chunks).toString() };
}
