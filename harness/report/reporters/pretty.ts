import { counted } from '../../../fakes/values/text.ts';
import { countOf, exitCodeOf, type Reporter, type ReporterOptions } from '../run-report.ts';
import { details, oneLine, portableText, prefixed } from '../text.ts';

const [BOLD, DIM, RED, GREEN] = [1, 2, 31, 32];
const MARKS = { passed: ['✓', GREEN], failed: ['✗', RED], skipped: ['-', DIM] } as const;

export function pretty({ timing, colour }: ReporterOptions): Reporter {
  const paint = (code: number, text: string) => (colour ? `\x1b[${code}m${text}\x1b[0m` : text);
  let lastFile: string | undefined;
  return {
    result(result) {
      const { name, status, file, reason, timeout, durationMs } = result;
      const heading = file === lastFile ? '' : `${paint(BOLD, oneLine(file))}\n`;
      lastFile = file;
      const [mark, code] = MARKS[status];
      const line = [
        paint(code, `${mark} ${oneLine(name)}`),
        status === 'skipped' && `(skipped${reason ? `: ${oneLine(reason)}` : ''})`,
        timeout !== undefined && `(timeout after ${timeout} s)`,
        timing && paint(DIM, `[${durationMs} ms]`),
      ];
      return `${heading} ${line.filter(Boolean).join(' ')}\n${prefixed('   ', details(result))}`;
    },
    end(report) {
      const { planned, cases, errors } = report;
      const [skipped, notRun] = [countOf(cases, 'skipped'), planned - cases.length];
      const summary = [
        counted(planned, 'test'),
        counted(countOf(cases, 'failed'), 'failure'),
        skipped > 0 && `${skipped} skipped`,
        notRun > 0 && `${notRun} not run`,
      ];
      const total = paint(exitCodeOf(report) === 0 ? GREEN : RED, summary.filter(Boolean).join(', '));
      return `\n${prefixed('', portableText(errors.join('\n')))}${total}\n`;
    },
  };
}
