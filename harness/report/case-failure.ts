import { quote } from '../../fakes/shim/scripts.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { type Call, commandLine } from '../attempt/calls/call.ts';
import { compareClusters } from '../objects/compare.ts';
import { escapeRegExp } from '../objects/reference.ts';
import type { Case } from '../case/case.ts';
import { shownPath } from '../system/read-file.ts';
import type { Failure } from '../expect/failure.ts';
import { changeLines } from './changes.ts';
import { clip, firstLines, indent, plainText, section } from '../../fakes/values/text.ts';

/** Why a case failed, with what it takes to see the cause and to run the case alone. */
export function explainFailure(
  testCase: Case,
  { failures, attempts }: { failures: Failure[]; attempts: Attempt[] },
  flags: string[] = [],
): string {
  const last = attempts.at(-1);
  const total = testCase.spec.attempts?.length ?? 1;
  const which = total > 1 && last ? `attempt ${attempts.length} of ${total}: ` : '';
  const lines = firstLines(
    failures.map((failure) => failureLines(failure, `${testCase.locate(failure.path)}: ${which}`, last).join('\n')),
    12,
  );
  if (last) {
    lines.push(
      ...last.notes.map((note) => `note: ${note}`),
      ...section(
        'last calls',
        failures.some(({ calls }) => calls) ? [] : last.calls.slice(-5).map((call) => callLine(call, last)),
      ),
      ...section('state', firstLines(changeLines(compareClusters(last.before, last.after)), 30), 'unchanged'),
      ...section(
        'stderr',
        last.stderr
          .split('\n')
          .filter(Boolean)
          .slice(-20)
          .map((line) => clip(line)),
        'empty',
      ),
    );
  }
  if (testCase.file) {
    const words = ['seatrial', 'run', ...flags, shownPath(testCase.file), '-f', `^${escapeRegExp(testCase.name)}$`];
    lines.push(`run it alone: ${words.map(quote).join(' ')}`);
  }
  return plainText(lines.join('\n'));
}

export function failureLines(
  { message, expected, actual, calls = [] }: Failure,
  prefix: string,
  attempt?: Attempt,
): string[] {
  const side = (label: string, text?: string) =>
    text === undefined
      ? []
      : [
          `  ${label} ${firstLines(text.split('\n'), 15)
            .map((line) => clip(line, 600))
            .join('\n            ')}`,
        ];
  return [
    prefix + message,
    ...side('expected:', expected),
    ...side('actual:  ', actual),
    ...section('nearest calls', attempt ? calls.map((call) => callLine(call, attempt)) : []).map((line) =>
      indent(line),
    ),
  ];
}

function callLine(call: Call, { calls }: Attempt): string {
  const outcome =
    call.exit === 0
      ? ''
      : `  (${call.exit === undefined ? 'killed' : `exit ${call.exit}`}${call.fault === undefined ? '' : ', by a fault'})`;
  return `${calls.indexOf(call) + 1}. ${commandLine(call).replace(/\s*\n\s*/g, ' ')}${outcome}`;
}
