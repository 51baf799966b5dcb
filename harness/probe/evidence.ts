import type { Attempt } from '../attempt/attempt.ts';
import { changeLines } from '../report/changes.ts';
import { clip, firstLines } from '../report/plain-text.ts';
import type { Evidence } from './document.ts';
import type { Verdict } from './experiment.ts';

export function evidenceOf({ attempt, difference }: Verdict): Evidence {
  const lines = changeLines(difference).map(shorten);
  return { exit: attempt.exit, difference: firstLines(lines, 12), stderr: lastWords(attempt) };
}

/** The end of stderr, the same from one run to the next. A script that fails may have said why on stdout. */
export function lastWords({ stdout, stderr, exit }: Attempt): string[] {
  const lines = (stderr.trim() || exit === 0 ? stderr : stdout).split('\n').filter((line) => line.trim());
  return lines
    .slice(-3)
    .map((line) =>
      clip(
        shorten(line.replace(/[^\s"']*\/seatrial-\d+-\w+\/\d+/g, '$POD').replace(/\btmp\.\w{10}\b/g, 'tmp.XXXXXXXXXX')),
      ),
    );
}

/** Without the filler of long names and padded values. */
function shorten(text: string): string {
  return text.replace(/([xyp])\1{11,}/g, '$1$1$1…');
}
