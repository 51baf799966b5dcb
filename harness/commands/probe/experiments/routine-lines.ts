import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import { scriptErrorIn } from '../../../attempt/process/script-errors.ts';
import { linesNaming, toldLines } from '../../../expect/told-lines.ts';
import { escapeRegExp } from '../../../objects/reference.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';

/** What `set -x` prints. */
const TRACE = /^\++ /;
/** Counters, times and temporary names, which differ from one line of progress to the next. */
const VARYING = /\btmp\.\w+|\w*\d\w*/g;
const LONGEST_PATTERN = 200;
/** How kubectl, helm or a script says that it needs something which is not there. */
const MISSING =
  /not ?found|no match|no objects passed|doesn't have a resource|(does not|doesn't) exist|missing|(cannot|can't|could not|unable to) find|not installed|index out of bounds/i;

/**
 * The lines that name a release, split in two. A routine line, such as "checking db", has no word beyond those that
 * the clean run prints for one of `models`. It tells nobody that anything is wrong with the release.
 */
export function linesAbout(release: KubeObject, attempt: Attempt, clean: CleanRun, models: KubeObject[]) {
  const reports = new Set(clean.reports(clean.attempt));
  const progress = toldLines(clean.attempt).filter((line) => !reports.has(line));
  const usual = models.flatMap((model) => linesNaming(model, progress, clean.state)).map(wordsOf);
  // A line of progress may also show the release's name and its odd value.
  const known = wordsOf(stringifyJson(models));
  const { name, namespace = '' } = release.metadata;
  const odd = [...wordsOf(stringifyJson(release))].filter((word) => !known.has(word));
  const data = new Set([...wordsOf(`${name} ${namespace} null`), ...odd]);
  const isRoutine = (line: string) =>
    TRACE.test(line) || usual.some((words) => [...wordsOf(line)].every((word) => words.has(word) || data.has(word)));
  const lines = linesNaming(release, toldLines(attempt), attempt.before);
  return { routine: lines.filter(isRoutine), telling: lines.filter((line) => !isRoutine(line)) };
}

/** A regular expression for a line that has the release's name, and is none of the routine ones. */
export function tellingLinePattern({ metadata }: KubeObject, routine: string[]): string {
  const patternOf = (line: string) =>
    line.slice(0, LONGEST_PATTERN).split(VARYING).map(escapeRegExp).join('[\\w.]+') +
    (line.length > LONGEST_PATTERN ? '' : '$');
  const patterns = new Set(routine.map((line) => (TRACE.test(line) ? '\\++ ' : patternOf(line))));
  return `^(?!${[...patterns].join('|')}).*${escapeRegExp(metadata.name)}`;
}

/** What a script says beyond its trace, jq's errors, and what the clean run also says. */
function newLines(attempt: Attempt, clean: CleanRun): string[] {
  const usual = new Set(toldLines(clean.attempt).map((line) => line.replace(VARYING, '')));
  return toldLines(attempt).filter(
    (line) => !TRACE.test(line) && !line.startsWith('jq: ') && !usual.has(line.replace(VARYING, '')),
  );
}

export function saysMissing(attempt: Attempt, clean: CleanRun): boolean {
  return newLines(attempt, clean).some((line) => MISSING.test(line) && scriptErrorIn(line) === undefined);
}

/** What it says in its own words: without the errors of its calls. */
export function ownLines(attempt: Attempt, clean: CleanRun): string[] {
  const errors = attempt.calls.flatMap(({ stderr }) => stderr.split('\n').filter(Boolean));
  return newLines(attempt, clean).map((line) => errors.reduce((rest, error) => rest.replace(error, ''), line));
}

function wordsOf(text: string): Set<string> {
  return new Set(text.replace(VARYING, '').match(/[\p{L}_]+/gu));
}
