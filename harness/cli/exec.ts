import fs from 'node:fs';
import type { Command } from 'commander';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { attempt } from '../attempt/attempt.ts';
import { logEntry } from '../attempt/calls/call.ts';
import { idleSteering } from '../attempt/control.ts';
import { currentSecond, withTrial } from '../attempt/trial.ts';
import { withBackend } from '../backends/open.ts';
import { filesRead, inputsOfKeys } from '../case/inputs.ts';
import { readProject } from '../case/project.ts';
import { startState } from '../case/start-state.ts';
import { controlOf, layered } from '../case/surroundings.ts';
import { savedHeader } from '../state/known-types.ts';
import { maskOf } from '../state/secrets/secret-mask.ts';
import { stateText } from '../state/snapshot.ts';
import { say } from '../system/warn.ts';
import { OWNER_ONLY, reserveOutputs, writeFile } from '../system/write-file.ts';
import { addSurroundingsOptions, commandLineKeys, commandSpec, type SurroundingsOptions } from './surroundings.ts';

const TIMEOUT = 3600;

interface ExecOptions extends SurroundingsOptions {
  log?: string;
  saveState?: string;
  saveCase?: string;
  saveRoles?: string;
}

export function define(command: Command): void {
  command
    .usage('[options] -- COMMAND...')
    .argument('<COMMAND...>', 'runs in the current folder; its streams and exit code are passed on')
    .option('--log <file>', 'write each call as a line of JSON')
    .option('--save-state <file>', 'write the cluster afterwards for --state, in a file that only you can read')
    .option('--save-case <file>', 'write this run as a case for seatrial run')
    .option('--save-roles <file>', 'write the least Roles and ClusterRole that this run needed; - prints them')
    .passThroughOptions()
    .addHelpText('after', '\nExample:\n  seatrial exec --state fleet.json --log calls.jsonl -- bash migrations/3')
    .action(exec);
  addSurroundingsOptions(command);
}

async function exec(command: string[], options: ExecOptions): Promise<void> {
  const keys = layered(readProject(), commandLineKeys(options));
  const state = await startState(keys);
  const spec = commandSpec(command, keys);
  const outputs = [options.log, options.saveState, options.saveCase, options.saveRoles];
  const inputs = () => [inputsOfKeys({ ...keys, charts: undefined }, [...command, '/dev/stdin'])];
  await reserveOutputs(outputs, () => filesRead(inputs()));
  const stderr = goToOnePlace() ? undefined : process.stderr;
  const streams = { stdin: 'inherit' as const, stdout: process.stdout, stderr };
  const control = controlOf(keys, state, 'none');
  const startAt = currentSecond();
  const { result, header } = await withBackend(options.backend, (backend) =>
    withTrial(backend, { state: state.objects, control, startAt }, async (trial) => {
      const header = savedHeader(state, trial.cluster.types);
      const result = await attempt(trial, { timeout: TIMEOUT, ...spec }, { streams });
      result.problems.push(...idleSteering(trial, [result]));
      return { result, header };
    }),
  );
  const mask = maskOf(state.objects, keys).learn(result.whole.after, result.calls);
  for (const text of [...result.notes, ...result.gaps, ...new Set(result.problems.map(({ message }) => message))]) {
    say(`seatrial: ${mask.text(text)}`);
  }
  if (options.log)
    writeFile(options.log, result.calls.map((call) => `${stringifyJson(mask.value(logEntry(call)))}\n`).join(''));
  if (options.saveState) writeFile(options.saveState, stateText(result.whole.after, header), OWNER_ONLY);
  if (options.saveRoles) {
    const { leastRolesText } = await import('../attempt/rights/least-roles.ts');
    if (options.saveRoles === '-') process.stdout.write(leastRolesText(result, spec));
    else writeFile(options.saveRoles, leastRolesText(result, spec));
  }
  if (options.saveCase) {
    const { saveRun } = await import('../repro/save-case.ts');
    const { stamp, attention, warningPattern, complete, controllers } = keys;
    const judging = { stamp, attention, warningPattern };
    const cluster = { complete, controllers, state: state.objects, header: state.headers[0] && header };
    const own = { name: command.join(' '), ...judging, ...cluster, clock: new Date(startAt).toISOString() };
    saveRun(options.saveCase, spec, own, result, mask);
  }
  process.exitCode = result.problems.length > 0 ? 125 : result.exit;
}

/** On one terminal or in one file, the two streams should stay in the order that they were written. */
function goToOnePlace(): boolean {
  const [stdout, stderr] = [fs.fstatSync(1), fs.fstatSync(2)];
  return stdout.ino !== 0 && stdout.dev === stderr.dev && stdout.ino === stderr.ino;
}
