import { InputError } from '../../../fakes/values/errors.ts';
import { firstLines } from '../../../fakes/values/text.ts';
import type { Case } from '../../case/case.ts';

/** The case that was chosen, for a flag or command that takes only one. */
export function theOneCase(cases: Case[], what: string): Case {
  const [first, second] = cases;
  if (first === undefined) throw new InputError(`${what} needs one case, and none matches`);
  if (second === undefined) return first;
  const names = firstLines(
    cases.map(({ name, locate }) => `${locate([])}: ${name}`),
    20,
  );
  throw new InputError(
    `${what} needs one case, and ${cases.length} match. Choose with a file and -f NAME:\n  ${names.join('\n  ')}`,
  );
}
