import fs from 'node:fs';
import { parseJson } from '../../../../fakes/encoding/json.ts';
import { quote } from '../../../../fakes/shim/scripts.ts';
import { InputError } from '../../../../fakes/values/errors.ts';
import { type Attempt, attempt } from '../../../attempt/attempt.ts';
import { withTrial } from '../../../attempt/trial.ts';
import { type BackendName, withBackend } from '../../../backends/open.ts';
import { readKeys, readProject } from '../../../case/project.ts';
import { caseKeys, type ValidCase } from '../../../case/schema/case.ts';
import { projectSchema } from '../../../case/schema/surroundings.ts';
import { startState } from '../../../case/start-state.ts';
import { attemptKeysOf, controlOf, layered, type Surroundings } from '../../../case/surroundings.ts';
import { maskOf } from '../../../state/secrets/secret-mask.ts';
import { leaveSecrets } from './test-secrets.ts';

const testKeys = projectSchema.extend(caseKeys.pick({ faults: true, clock: true }).shape);
/** Says where the fakes are, and keeps the attempt open until the test is over. */
const STAND_IN = ['/bin/sh', '-c', 'command -v kubectl; printf "%s\\n" "$KUBECONFIG"; read -r _'];
/** How long a test may take is for bats to say. */
const A_DAY = 86_400;

/** The arguments of `seatrial_start`. */
export interface TestCluster {
  with?: string[];
  state?: string[];
  helmVersion?: 3 | 4;
  backend: BackendName;
}

type Keys = Surroundings & Pick<ValidCase, 'faults' | 'clock'> & { backend?: BackendName };

/** Serves one bats test's calls as one attempt, which lasts until a line comes on stdin (see load.bash). */
export async function serveTest(options: TestCluster, log: string): Promise<Attempt> {
  const { faults, clock, backend = options.backend, ...keys } = keysOf(options);
  if (faults?.some(({ kill }) => kill))
    throw new InputError('seatrial_start: a kill fault needs a case, since here the test starts the script');
  // The test starts the script, so the keys that say how to start one do not apply.
  const { shell, tools, mounts, env = {}, ...rest } = attemptKeysOf(keys);
  const spec = { ...rest, faults, script: { command: STAND_IN }, timeout: A_DAY };
  const state = await startState(keys);
  const startAt = clock ? Date.parse(clock) : undefined;
  const start = { state: state.objects, control: controlOf(keys, state, 'none'), startAt };

  const testFile = process.env.BATS_TEST_FILENAME;
  const mask = maskOf(state.objects, { ...keys, written: testFile && fs.readFileSync(testFile, 'utf8') });
  // A test that is killed is reported before its attempt ends.
  leaveSecrets(mask);

  const variables = Object.entries(env).filter(([name]) => name !== 'PATH' && name !== 'KUBECONFIG');
  fs.writeFileSync(`${log}.env`, variables.map((pair) => `export ${quote(pair.join('='))}\n`).join(''));
  fs.writeFileSync(log, '');
  const streams = { stdin: 'inherit' as const, stdout: process.stdout, stderr: process.stderr };
  function onCall({ command, args }: { command: string; args: string[] }): void {
    if (command !== 'date') fs.appendFileSync(log, `${[command, ...args].join(' ').replaceAll('\n', ' ')}\n`);
  }
  const result = await withBackend(backend, (opened) =>
    withTrial(opened, start, (trial) => attempt(trial, spec, { streams, onCall })),
  );
  leaveSecrets(mask.learn(result.after, result.calls));
  return result;
}

/** The test's arguments take the place of a case: over seatrial.yaml, and under the flags of `seatrial run`. */
function keysOf({ with: texts = [], state: files = [], helmVersion }: TestCluster): Keys {
  const own = layered<Keys>(...texts.map((text) => readKeys(text, testKeys)), { helmVersion });
  const unusable = (['shell', 'tools', 'mounts', 'timeout'] as const).find((key) => own[key] !== undefined);
  if (unusable) throw new InputError(`seatrial_start: ${unusable} needs a case, since here the test starts the script`);
  if (files.length > 0) own.state = [...files.map((entry) => ({ entry })), ...(own.state ?? [])];
  return layered<Keys>(readProject(), own, parseJson(process.env.SEATRIAL_OVERRIDES || '{}') as Keys);
}
