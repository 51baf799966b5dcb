import { linesOf } from '../../../../fakes/values/lines.ts';
import { counted } from '../../../../fakes/values/text.ts';
import type { Observation } from '../result/document.ts';

const SHELL_ERRORS = [
  '(command )?not found$',
  'unbound variable$',
  'parameter not set$',
  '[Bb]ad substitution$',
  '[Ss]yntax error',
  '(integer|integer expression|unary operator|binary operator) expected$',
  '(Illegal number|unexpected operator|too many arguments|ambiguous redirect)',
  '(Argument list too long|No such file or directory|Permission denied)$',
];

/** A shell starts its own errors with the script and the line: `m/3: line 7: `, or in dash `m/3: 7: `. */
const SOURCES = {
  jq: /^(jq: (parse )?error|parse error: .* at line \d)/,
  shell: new RegExp(`^\\S[^:]*: (\\S+: )?(line )?\\d+: (.*: )?(${SHELL_ERRORS.join('|')})|: command not found$`),
};

/**
 * The errors that a script printed before it exited 0. `set -e` misses them in `for x in $(…)`, in `<(…)` and in a
 * condition, and the script then skips its work. `reported` counts its warnings and needs-attention entries.
 */
export function swallowedErrors(output: { stdout: string; stderr: string }, reported: number): Observation[] {
  return Object.entries(SOURCES).flatMap(([source, pattern]): Observation[] => {
    let [first, count] = ['', 0];
    for (const text of [output.stderr, output.stdout])
      for (const line of linesOf(text)) if (pattern.test(line) && count++ === 0) first = line;
    if (count === 0) return [];
    // A script may let jq fail on an odd release, say so, and go on.
    const type = source === 'jq' && reported >= count ? 'warning' : 'inconclusive';
    const more = count > 1 ? ` (and ${counted(count - 1, 'more error')})` : '';
    return [{ type, message: `it went on after an error: ${first}${more}`, objects: [] }];
  });
}
