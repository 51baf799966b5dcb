import type { Attempt } from '../../../attempt/attempt.ts';
import type { Change, FieldChange } from '../../../objects/compare.ts';
import { changeLines } from '../../../report/changes.ts';
import { clip, firstLines } from '../../../../fakes/values/text.ts';
import type { Evidence } from './document.ts';
import type { Verdict } from '../experiments/experiment.ts';

/** The script's own objects come before the stamp and its notes. */
export function evidenceOf({ attempt, difference }: Verdict): Evidence {
  const isRecord = ({ object }: Change) => Number(object.kind === 'ConfigMap');
  const changes = difference
    .toSorted((a, b) => isRecord(a) - isRecord(b))
    .map((change) => ({ ...change, fields: change.fields.map(differingLines) }));
  const stderr = attempt.exit === 0 ? [] : lastWords(attempt);
  return { exit: attempt.exit, difference: firstLines(changeLines(changes).map(shorten), 12), stderr };
}

/** The end of stderr, the same from one run to the next. A script that fails may have said why on stdout. */
export function lastWords({ stdout, stderr }: Attempt): string[] {
  const lines = (stderr.trim() || stdout).split('\n').filter((line) => line.trim());
  const steady = (line: string) =>
    line.replace(/[^\s"']*\/seatrial-\d+-\w+\/\d+/g, '$POD').replace(/\btmp\.\w{10}\b/g, 'tmp.XXXXXXXXXX');
  return lines.slice(-3).map((line) => clip(shorten(steady(line))));
}

/** Of a text with many lines, only those that the other side lacks. */
function differingLines(field: FieldChange): FieldChange {
  const { path, before, after } = field;
  if (typeof before !== 'string' || typeof after !== 'string' || !before.includes('\n')) return field;
  const only = (text: string, other: string) => {
    const shared = new Set(other.split('\n'));
    return (
      text
        .split('\n')
        .filter((line) => !shared.has(line))
        .join('\n') || undefined
    );
  };
  const [lost, gained] = [only(before, after), only(after, before)];
  return (lost ?? gained) ? { path, before: lost && `…${lost}…`, after: gained && `…${gained}…` } : field;
}

/** Without the filler of long names and padded values. */
function shorten(text: string): string {
  return text.replace(/([xyp])\1{11,}/g, '$1$1$1…');
}
