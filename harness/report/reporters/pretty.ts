import { counted } from '../../../fakes/values/text.ts';
import { countOf, exitCodeOf, type Reporter, type ReporterOptions } from '../run-report.ts';
import { details, oneLine, painter, portableText, prefixed } from '../text.ts';

const MARKS = { passed: ['✓', 'green'], failed: ['✗', 'red'], skipped: ['-', 'dim'] } as const;

export function pretty({ timing, colour }: ReporterOptions): Reporter {
  const paint = painter(colour);
  let lastFile: string | undefined;
  return {
    result(result) {
      const { name, status, file, reason, timeout, durationMs } = result;
      const heading = file === lastFile ? '' : `${paint('bold', oneLine(file))}\n`;
      lastFile = file;
      const [mark, style] = MARKS[status];
      const line = [
        paint(style, `${mark} ${oneLine(name)}`),
        status === 'skipped' && `(skipped${reason ? `: ${oneLine(reason)}` : ''})`,
        timeout !== undefined && `(timeout after ${timeout} s)`,
        timing && paint('dim', `[${durationMs} ms]`),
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
      const total = paint(exitCodeOf(report) === 0 ? 'green' : 'red', summary.filter(Boolean).join(', '));
      return `\n${prefixed('', portableText(errors.join('\n')))}${total}\n`;
    },
  };
}
