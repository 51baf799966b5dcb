import { noEdits, withCopy } from '../../edits/shell/copy.ts';
import { type CaseRunner, editResultOf } from '../../edits/proof/edit-result.ts';
import { newSyntaxError } from '../../edits/shell/syntax-error.ts';
import type { Span } from '../../edits/shell/syntax.ts';
import type { PassingCase } from './baseline.ts';
import type { Mutant } from './mutants.ts';
import type { MutantResult } from './result.ts';
import { maskOfCases } from '../../case/secrets.ts';

type MutantRun = Pick<MutantResult, 'status' | 'reason'>;

/** Runs the cases that reach a mutant, up to the first that notices it. */
export async function runMutant(mutant: Mutant, cases: PassingCase[], run: CaseRunner): Promise<MutantRun> {
  const { script, text } = mutant;
  const error = await newSyntaxError(script.tree, text);
  if (error) return { status: 'invalid', reason: error };
  const edits = noEdits();
  script.edit(edits, text);

  const reaching = cases.filter(({ ran }) => ran.get(script)?.some((command) => reaches(command, mutant)));
  let inconclusive: MutantRun | undefined;
  for (const { testCase } of reaching) {
    const outcome = await withCopy(testCase, edits, run);
    const { kind, failures } = editResultOf(outcome);
    if (kind === 'green') continue;
    const reason = `${testCase.name}: ${maskOfCases([testCase], outcome.attempts).text(failures[0]?.message ?? '')}`;
    if (kind === 'inconclusive') inconclusive ??= { status: 'inconclusive', reason };
    else return { status: kind === 'endless' ? 'timeout' : 'killed', reason };
  }
  return inconclusive ?? { status: reaching.length > 0 ? 'survived' : 'uncovered' };
}

function reaches(command: Span, mutant: Mutant): boolean {
  const isShebang = mutant.pos === 0 && mutant.replacement.startsWith('#!');
  return isShebang || (mutant.usedBy ?? [mutant]).some(({ pos, end }) => pos < command.end && command.pos < end);
}
