import * as z from 'zod';
import { counted, firstLines } from '../../fakes/values/text.ts';

const share = z.object({ ran: z.int(), total: z.int() });
const places = z.array(z.object({ file: z.string(), line: z.int(), text: z.string() }));

/** How much of a script ran. */
export const reachSchema = z.object({
  /** The lines on which a command starts. Only a traced run has them. */
  lines: share.optional(),
  /** Its commands of kubectl and helm. The stamp is not among the writes. */
  reads: share,
  writes: share,
  /** The writes that never ran. */
  unreached: places,
  /** The writes that may have run: a call fits each, and fits another command too. */
  undecided: places,
});

export type Reach = z.output<typeof reachSchema>;

/** `12 of 30 lines and 1 of 3 writes ran` */
export function reachText({ lines, reads, writes, undecided }: Reach): string {
  const [first, noun] = lines ? [lines, 'line'] : [reads, 'read'];
  const perhaps = undecided.length > 0 ? `, and perhaps ${undecided.length} more` : '';
  return `${first.ran} of ${counted(first.total, noun)} and ${writes.ran} of ${counted(writes.total, 'write')} ran${perhaps}`;
}

export function unreachedLines({ unreached }: Reach, most = 10): string[] {
  return firstLines(
    unreached.map(({ file, line, text }) => `never ran: ${file}:${line}: ${text}`),
    most,
  );
}
