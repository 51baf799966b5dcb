import type { Reporter, ReporterOptions } from '../run-report.ts';
import { comments, resultLine, skipDirective } from './tap.ts';
import { details, portableText, prefixed } from '../text.ts';

/** TAP version 13, with the details in YAML blocks under the keys that bats uses. */
export function tap13({ timing }: ReporterOptions): Reporter {
  return {
    plan: (planned) => `TAP version 13\n1..${planned}\n`,
    result(result, number) {
      // A block's first line sets its indentation.
      const message = details(result).trim();
      const block = [
        timing ? `  duration_ms: ${result.durationMs}\n` : '',
        result.timeout === undefined ? '' : `  timeout_sec: ${result.timeout}\n`,
        message && `  message: |\n${prefixed('    ', message)}`,
      ].join('');
      return resultLine(result, number, '', skipDirective('SKIP', result)) + (block && `  ---\n${block}  ...\n`);
    },
    end: ({ errors }) => comments(portableText(errors.join('\n'))),
  };
}
