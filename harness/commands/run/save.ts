import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { logEntry } from '../../attempt/calls/call.ts';
import type { Case } from '../../case/case.ts';
import { maskOfCases } from '../../case/secrets.ts';
import { savedHeader } from '../../state/known-types.ts';
import { stateText } from '../../state/snapshot.ts';
import { OWNER_ONLY, writeFile } from '../../system/write-file.ts';

export interface SaveOptions {
  log?: string;
  saveState?: string;
}

/** Writes a case's calls and its cluster afterwards, in the formats of `exec`. */
export function saveCaseRun(testCase: Case, attempts: Attempt[], { log, saveState }: SaveOptions): void {
  const last = attempts.at(-1);
  if (last === undefined) throw new InputError(`nothing is saved, since "${testCase.name}" left no run of a script`);
  if (log) {
    const mask = maskOfCases([testCase], attempts);
    const entries = attempts.flatMap(({ calls }, i) => calls.map((call) => ({ attempt: i + 1, ...logEntry(call) })));
    writeFile(log, entries.map((entry) => `${stringifyJson(mask.value(entry))}\n`).join(''));
  }
  if (saveState) {
    const { read, state } = testCase;
    const header = savedHeader(read, new Cluster(state, Date.now).types);
    writeFile(saveState, stateText(last.whole.after, header), OWNER_ONLY);
  }
}
