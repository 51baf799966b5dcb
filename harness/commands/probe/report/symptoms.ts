import type { Attempt } from '../../../attempt/attempt.ts';
import type { Change, FieldChange } from '../../../objects/compare.ts';
import { changeLines } from '../../../report/changes.ts';
import { lastLines } from '../../../../fakes/values/lines.ts';
import { clip, firstLines } from '../../../../fakes/values/text.ts';
import type { Symptoms } from './document.ts';
import type { Verdict } from '../experiments/experiment.ts';

/** ConfigMaps are listed last, because the stamp and its notes matter less than the migrated objects. */
export function symptomsOf({ attempt, difference }: Verdict): Symptoms {
  const isRecord = ({ object }: Change) => Number(object.kind === 'ConfigMap');
  const changes = difference
    .toSorted((a, b) => isRecord(a) - isRecord(b))
    .map((change) => ({ ...change, fields: change.fields.map(differingLines) }));
  const stderr = attempt.exit === 0 ? [] : lastErrorLines(attempt);
  return { exit: attempt.exit, difference: firstLines(changeLines(changes).map(shorten), 12), stderr };
}

/** The last lines of stderr, or of stdout if stderr is empty, without the random parts of temporary paths. */
export function lastErrorLines({ stdout, stderr }: Attempt): string[] {
  const lines = lastLines(stderr.trim() || stdout, 3);
  const stable = (line: string) =>
    line.replace(/[^\s"']*\/seatrial-\d+-\w+\/\d+/g, '$POD').replace(/\btmp\.\w{10}\b/g, 'tmp.XXXXXXXXXX');
  return lines.map((line) => clip(shorten(stable(line))));
}

/** For a text of many lines, keeps only the lines that the other side does not have. */
function differingLines(field: FieldChange): FieldChange {
  const { path, before, after } = field;
  if (typeof before !== 'string' || typeof after !== 'string' || !before.includes('\n')) return field;
  const only = (text: string, other: string) => {
    const shared = new Set(other.split('\n'));
    const lines = text.split('\n').filter((line) => !shared.has(line));
    return lines.join('\n') || undefined;
  };
  const [lost, gained] = [only(before, after), only(after, before)];
  return (lost ?? gained) ? { path, before: lost && `…${lost}…`, after: gained && `…${gained}…` } : field;
}

/** Cuts the padding that probes add to long names and values. */
function shorten(text: string): string {
  return text.replace(/([xyp])\1{11,}/g, '$1$1$1…');
}
