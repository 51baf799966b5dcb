import { type Command, InvalidArgumentError, Option } from 'commander';
import { DocumentError } from '../../fakes/encoding/documents.ts';
import { parseYaml } from '../../fakes/encoding/yaml-read.ts';
import { shimScript } from '../../fakes/shim/scripts.ts';
import { plainText } from '../../fakes/values/text.ts';
import { serveTest, type TestCluster } from '../commands/run/bats/test-cluster.ts';
import { backendOption, helmVersion, repeated } from './options.ts';

interface Options extends Pick<TestCluster, 'backend' | 'helmVersion'> {
  serve?: string;
  state?: string[];
  with?: unknown;
}

export function define(command: Command): void {
  // The library's `seatrial_start` passes its arguments on to --serve.
  const serverOptions = [
    new Option('--serve <log>'),
    new Option('--state <file>').argParser<string[]>(repeated),
    new Option('--with <yaml>').argParser(caseKeys),
    new Option('--helm-version <3|4>').argParser(helmVersion),
    backendOption(),
  ];
  for (const option of serverOptions) command.addOption(option.hideHelp());
  command.addHelpText('after', '\nExample:\n  BATS_LIB_PATH=$(seatrial bats-lib) bats test/').action(batsLib);
}

async function batsLib({ serve: log, state: states = [], with: keys = {}, ...rest }: Options): Promise<void> {
  if (log === undefined) return void process.stdout.write(`${shimScript('')}\n`);
  const { problems } = await serveTest({ ...rest, keys, states, log });
  for (const message of new Set(problems.map((problem) => problem.message)))
    process.stderr.write(`seatrial: ${plainText(message)}\n`);
  if (problems.length === 0) process.stdout.write('sound\n');
}

function caseKeys(text: string, earlier: unknown): unknown {
  if (earlier !== undefined) throw new InvalidArgumentError('Give it once, with all the keys.');
  try {
    return parseYaml(text);
  } catch (error) {
    throw error instanceof DocumentError ? new InvalidArgumentError(`Line ${error.line}: ${error.message}`) : error;
  }
}
