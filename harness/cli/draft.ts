import type { Command } from 'commander';
import { InputError } from '../../fakes/values/errors.ts';
import { counted, plainText } from '../../fakes/values/text.ts';
import { withBackend } from '../backends/open.ts';
import { readProject } from '../case/project.ts';
import { startState } from '../case/start-state.ts';
import { layered } from '../case/surroundings.ts';
import { DEFAULT_BUDGET, draft, draftText, NO_SANDBOX } from '../draft/draft.ts';
import { stampOf } from '../objects/stamp.ts';
import { reachText, unreachedLines } from '../report/reach.ts';
import { maskOf } from '../state/secrets/secret-mask.ts';
import { commandAfterDashes, count } from './options.ts';
import { addSurroundingsOptions, commandLineKeys, commandSpec, type SurroundingsOptions } from './surroundings.ts';

export function define(command: Command): void {
  command
    .usage('[options] -- COMMAND...')
    .argument('[COMMAND...]', 'the script to draft a state for')
    .option('--budget <n>', 'the most runs of the script; a long run counts as several', count, DEFAULT_BUDGET)
    .addHelpText('after', `\nNote that ${NO_SANDBOX}.\n\nExample:\n  seatrial draft -- bash migrations/3 > state.yaml`)
    .action(run);
  addSurroundingsOptions(command);
}

async function run(operands: string[], options: SurroundingsOptions & { budget: number }): Promise<void> {
  const command = commandAfterDashes(operands, 'options');
  if (command === undefined) throw new InputError('put `--` before the script: seatrial draft [options] -- COMMAND');
  if (options.backend === 'real') throw new InputError('a draft needs many runs, so it takes only --backend fake');
  const commandLine = commandLineKeys(options);
  // The project's state is often the very file that the output replaces.
  const keys = { ...layered(readProject(), commandLine), state: commandLine.state, fleet: commandLine.fleet };
  const given = await startState(keys);
  const mask = maskOf(given.objects, keys);
  const say = (line: string) => process.stderr.write(`${plainText(mask.text(line))}\n`);
  const spec = commandSpec(command, keys);
  const stamp = stampOf(keys);

  say(`note: ${NO_SANDBOX}`);
  const { objects, reach, failure, notes, runs } = await withBackend('fake', (backend) =>
    draft({ ...keys, spec, given, stamp, backend }, options.budget),
  );
  process.stdout.write(draftText(mask.value(objects)));
  say(`drafted ${counted(objects.length, 'object')} in ${counted(runs, 'run')}${reach ? `: ${reachText(reach)}` : ''}`);
  for (const line of reach ? unreachedLines(reach, Infinity) : []) say(`  ${line}`);
  for (const note of notes) say(`note: ${note}`);
  if (failure) say(`inconclusive: no state was found on which the script succeeds: ${failure}`);
  const isIdle = reach !== undefined && reach.writes.ran === 0 && reach.writes.total > 0;
  process.exitCode = failure !== undefined || isIdle ? 3 : 0;
}
