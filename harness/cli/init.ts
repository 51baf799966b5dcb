import type { Command } from 'commander';
import { quote } from '../../fakes/shim/scripts.ts';
import { unlessBadInput } from '../../fakes/values/errors.ts';
import { counted, plainText } from '../../fakes/values/text.ts';
import { fakeBackend } from '../backends/fake/backend.ts';
import { loadCases } from '../case/load/case-file.ts';
import { findFiles } from '../case/load/find-files.ts';
import { git } from '../charts/git.ts';
import { init } from '../commands/init/init.ts';
import { readChain } from '../commands/rehearse/input/chain.ts';
import { runCase } from '../commands/run/run-case.ts';
import { sparingFiles } from '../edits/shell/copy.ts';
import { explainFailure } from '../report/case-failure.ts';

const NEXT = {
  'run -x': 'run the case, and see each line and call',
  shell: "ask kubectl yourself, on the case's cluster",
  'run --watch': 'run it at each save, while you add objects to its state',
  probe: 'then look for bugs that no case looks for',
};

export function define(command: Command): void {
  command
    .argument(
      '[PATH]',
      "a cluster's folder, a root chart, the folder of migrations, or one script (default: look for them)",
    )
    .addHelpText(
      'after',
      '\nIt overwrites nothing. If there are migrations, it runs the newest many times against a fake cluster.\n\nExample:\n  seatrial init',
    )
    .action(initialise);
}

async function initialise(given: string | undefined): Promise<void> {
  const written = await init({ given, isChain, say });
  if (written === undefined) return;
  if (written === 'fleet')
    return say(
      `\nNext:\n  npx seatrial rehearse --base ${await mainBranch()}  # what your changes would do to the cluster`,
    );
  // What could not be run with outside programs kept off PATH is not run again with them there.
  if (!written.isRunnable || !(await passes(written.file, written.drafted))) process.exitCode = 1;
  const lineOf = (words: string) => `npx seatrial ${words} ${quote(written.file)}`;
  const width = Math.max(...Object.keys(NEXT).map((words) => lineOf(words).length));
  say('\nNext:');
  for (const [words, why] of Object.entries(NEXT)) say(`  ${lineOf(words).padEnd(width)}  # ${why}`);
}

async function passes(file: string, drafted: number): Promise<boolean> {
  for (const testCase of loadCases(findFiles([file]))) {
    const result = await sparingFiles(testCase, (safe) => runCase(safe, { backend: fakeBackend }));
    if (result.status !== 'failed') continue;
    say(`The case does not pass yet:\n${explainFailure(testCase, result)}`);
    return false;
  }
  say(
    drafted > 0
      ? `The case passes, on ${counted(drafted, 'drafted object')}. It expects what the script did, so read it.`
      : 'The case passes. No objects could be drafted for it, so it proves little until you add some.',
  );
  return true;
}

async function mainBranch(): Promise<string> {
  const branches = await git('.', ['branch', '--list', '--format=%(refname:short)', 'main', 'master']).catch(() => '');
  return branches.split('\n')[0] || 'main';
}

function isChain(folder: string): boolean {
  return unlessBadInput(() => readChain(folder))?.passedOver.every(({ isFolder }) => isFolder) ?? false;
}

function say(text: string): void {
  process.stdout.write(`${plainText(text)}\n`);
}
