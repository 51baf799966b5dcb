import os from 'node:os';
import { Command, CommanderError } from 'commander';
import { InputError } from '../../fakes/values/errors.ts';
import { plainText } from '../../fakes/values/text.ts';
import { missesOutput } from '../system/write-file.ts';

import manifest from '../../package.json' with { type: 'json' };

/** A command's module adds its arguments and its action, which sets `process.exitCode`. */
interface CommandModule {
  define(command: Command): void;
}

// Only the command that is asked for is loaded.
const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  init: ['write seatrial.yaml for your Flux repository or your migrations', () => import('./init.ts')],
  run: ['run cases and .bats files', () => import('./run.ts')],
  exec: ['run one command against a fake cluster', () => import('./exec.ts')],
  shell: ["open your shell on a case's cluster", () => import('./shell.ts')],
  draft: ['print a state on which a script does its work', () => import('./draft.ts')],
  probe: ['find bugs that no case looks for', () => import('./probe.ts')],
  mutate: ['find edits to the scripts that no case notices', () => import('./mutate.ts')],
  snapshot: ['save a real cluster as a state, reading only', () => import('./snapshot.ts')],
  rehearse: ['run an upgrade on a snapshot, and show what would change', () => import('./rehearse.ts')],
  merge: ["join the shards' JSON results into one report", () => import('./merge.ts')],
  'bats-lib': ["print the folder of seatrial's bats library", () => import('./bats-lib.ts')],
  schema: ['print the JSON Schema of case files', () => import('./schema.ts')],
};

// Exiting runs the clean-up, which dying of the signal would not.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
}
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit(141) : fail(error)));
}
process.on('uncaughtException', fail);

const [first, second] = process.argv.slice(2);
const asked = first === 'help' ? second : first;
// exec passes on its command's exit code, so its own failures need one that scripts do not use.
const failure = asked === 'exec' ? 125 : 2;
// Node would exit with 0 if the work came to wait for something that never happens.
const unfinished = () => fail(new Error('it stopped before its work was done'));
process.once('beforeExit', unfinished);
main().then(() => process.off('beforeExit', unfinished), fail);

async function main(): Promise<void> {
  const program = new Command('seatrial')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .addHelpText('after', '\nExample:\n  seatrial run -r cases/');
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === asked) (await load()).define(command);
  }
  await program.parseAsync();
  // Any other code is a verdict, which says more.
  if (missesOutput() && !process.exitCode) process.exitCode = failure;
}

function fail(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : failure);
  const isExpected = error instanceof InputError || (error instanceof Error && 'syscall' in error);
  const text = error instanceof Error ? (process.env.SEATRIAL_DEBUG ? error.stack : error.message) : String(error);
  process.stderr.write(
    `seatrial: ${isExpected ? '' : 'internal error (SEATRIAL_DEBUG=1 shows where): '}${plainText(text ?? '')}\n`,
  );
  process.exit(failure);
}
