import { InputError } from '../../../fakes/values/errors.ts';
import { DEFAULT_TIMEOUT } from '../../attempt/attempt.ts';
import type { Case } from '../../case/case.ts';
import { shownPath } from '../../system/read-file.ts';
import { commandsOf, type Trace, trace } from '../../edits/coverage/trace.ts';
import { noEdits, withCopy } from '../../edits/shell/copy.ts';
import type { CaseRun, CaseRunner } from '../../edits/proof/edit-result.ts';
import { explainFailure } from '../../report/case-failure.ts';
import type { CaseScripts } from '../../edits/shell/find-scripts.ts';
import type { MutateResult } from './result.ts';

/** A case that passes on a copy, with the limits at which a mutant counts as endless, and the commands that it runs. */
export interface PassingCase extends Pick<Trace, 'ran'> {
  testCase: Case;
}

export type Baseline = Partial<Pick<MutateResult, 'failing' | 'unused' | 'notes'>> & { witness?: PassingCase };

/** A case that fails with no edit would seem to notice every mutant. */
export async function baselineOf(
  testCase: Case,
  find: (testCase: Case) => Promise<CaseScripts>,
  run: CaseRunner,
): Promise<Baseline> {
  const about = (outcome: CaseRun) => [
    { name: testCase.name, file: shownPath(testCase.file ?? '.'), reason: explainFailure(testCase, outcome) },
  ];
  const plain = await run(testCase);
  if (plain.isBadInput) throw new InputError(explainFailure(testCase, plain));
  if (plain.failures.length > 0) return { failing: about(plain) };

  const sources = await find(testCase);
  const { notes } = sources;
  const { outcome, ran } = await trace(testCase, sources, run);
  if (outcome.failures.length === 0) return { notes, witness: { testCase: limited(testCase, outcome), ran } };
  const copied = await withCopy(testCase, noEdits(), run);
  if (copied.failures.length > 0) return { unused: about(copied) };
  // The marks disturbed it, so it may run any command.
  const everything = new Map([...ran.keys()].map((source) => [source, commandsOf(source.tree)]));
  return { notes, witness: { testCase: limited(testCase, copied), ran: everything } };
}

/** Generous, since a mutant that is stopped counts as noticed, and a busy machine must not raise the score. */
function limited(testCase: Case, { attempts }: CaseRun): Case {
  const seconds = Math.ceil(Math.max(...attempts.map(({ durationMs }) => durationMs)) / 1000);
  const calls = Math.max(...attempts.map((attempt) => attempt.calls.length));
  const { timeout = DEFAULT_TIMEOUT, maxCalls = Infinity } = testCase.spec;
  const limits = { timeout: Math.min(timeout, 5 + 5 * seconds), maxCalls: Math.min(maxCalls, 1000 + 10 * calls) };
  return { ...testCase, spec: { ...testCase.spec, ...limits } };
}
