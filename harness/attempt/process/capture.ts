import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Collects one stream of a script's output. Each chunk becomes text at once, so the bytes are not kept beside it. */
export function capture(overflow: () => void): { sink: Writable; text(): string } {
  const decoder = new StringDecoder();
  let text = '';
  let size = 0;
  const sink = new Writable({
    write(chunk: Buffer, _, done) {
      if ((size += chunk.length) > MAX_OUTPUT_BYTES) overflow();
      else text += decoder.write(chunk);
      done();
    },
  });
  return { sink, text: () => (text += decoder.end()) };
}
