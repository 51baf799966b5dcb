import fs from 'node:fs';
import { InputError } from '../../../../fakes/values/errors.ts';
import type { JsonObject } from '../../../../fakes/values/json.ts';
import { type Attempt, attempt } from '../../../attempt/attempt.ts';
import { type BackendName, withBackend } from '../../../backends/open.ts';
import { withTrial } from '../../../attempt/trial.ts';
import { expandCase, stepsOf, trialOf } from '../../../case/case.ts';
import { jsonObject } from '../../../case/schema-calls.ts';
import { validate } from '../../../system/validate.ts';

const KEYS = ['state', 'stamp', 'faults', 'stubs', 'reactions', 'namespace', 'helmVersion', 'clock', 'maxCalls'];
/** Says where the fakes are, and keeps the attempt open until the test is over. */
const STAND_IN = ['/bin/sh', '-c', 'command -v kubectl; printf "%s\\n" "$KUBECONFIG"; read -r _'];
/** How long a test may take is for bats to say. */
const A_DAY = 86_400;
const WHERE = 'seatrial_start';

export interface TestCluster {
  /** Keys of a case. */
  keys: unknown;
  states: string[];
  helmVersion?: 3 | 4;
  backend: BackendName;
  /** Gets a line for each call, as it is made. */
  log: string;
}

/** Serves one bats test's calls as one attempt, which lasts until a line comes on stdin (see load.bash). */
export async function serveTest({ keys, states, helmVersion, backend, log }: TestCluster): Promise<Attempt> {
  const own = validate(jsonObject, keys, () => WHERE);
  const stranger = Object.keys(own).find((key) => !KEYS.includes(key));
  if (stranger !== undefined) throw new InputError(`${WHERE}: --with takes ${KEYS.join(', ')}; not ${stranger}`);
  const written: JsonObject = {
    ...own,
    ...(helmVersion && { helmVersion }),
    state: [...states, ...[own.state ?? []].flat()],
    name: WHERE,
    script: { command: STAND_IN },
    timeout: A_DAY,
  };
  const [testCase] = expandCase(written, { folder: process.cwd(), lineOf: () => undefined, locate: () => WHERE });
  const [step] = testCase ? await stepsOf(testCase) : [];
  if (!testCase || !step) throw new Error('a case without a table has one step');
  if (step.spec.faults?.some(({ kill }) => kill))
    throw new InputError(`${WHERE}: a kill fault needs a case, since here the test starts the script`);

  fs.writeFileSync(log, '');
  const streams = { stdin: 'inherit' as const, stdout: process.stdout, stderr: process.stderr };
  function onCall({ command, args }: { command: string; args: string[] }): void {
    if (command !== 'date') fs.appendFileSync(log, `${[command, ...args].join(' ').replaceAll('\n', ' ')}\n`);
  }
  return withBackend(backend, (opened) =>
    withTrial(opened, trialOf(testCase), (trial) => attempt(trial, step.spec, { streams, onCall })),
  );
}
