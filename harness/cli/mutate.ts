import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../fakes/values/errors.ts';
import { type BackendName, withBackend } from '../backends/open.ts';
import { DEFAULT_JOBS } from '../system/jobs.ts';
import { DEFAULT_PATHS, findFiles, loadCases } from '../case/case-file.ts';
import { mutate, type MutateOptions } from '../commands/mutate/mutate.ts';
import { FORMATS, formatsOf } from '../commands/mutate/report.ts';
import { exitCodeOf } from '../commands/mutate/result.ts';
import { writeFile } from '../system/write-file.ts';
import { runOnce } from '../commands/run/run-case.ts';
import { shardOption } from '../shard/shard.ts';
import { backendOption, count, repeated } from './options.ts';

interface Options extends MutateOptions {
  backend: BackendName;
  formatter: (typeof FORMATS)[number];
  report?: string;
}

export function define(command: Command): void {
  command
    .argument('[PATH...]', 'case files, or folders of them', DEFAULT_PATHS)
    .option('--min-score <percent>', 'exit 1 if the cases notice fewer of the edits', percent)
    .option('--only <path>', 'edit only the scripts in this file or folder (repeatable)', repeated)
    .addOption(new Option('-F, --formatter <name>', 'what to print').choices(FORMATS).default('text'))
    .option('--report <file>', 'also write the standard mutation-testing report there')
    .option('-j, --jobs <n>', 'mutants at once', count, DEFAULT_JOBS)
    .addOption(shardOption())
    .addOption(backendOption())
    .addHelpText('after', '\nExample:\n  seatrial mutate cases/ --min-score 90 --report reports/mutation.json')
    .action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  const cases = loadCases(findFiles(paths));
  if (cases.length === 0) throw new InputError(`there is no *.case.yaml file in ${paths.join(', ')}`);
  const result = await withBackend(options.backend, (backend) =>
    mutate(cases, (each) => runOnce(each, { backend }), options),
  );
  const formats = formatsOf(result);
  process.stdout.write(formats[options.formatter]());
  if (options.report !== undefined) writeFile(options.report, formats['mutation-report']());
  process.exitCode = exitCodeOf(result);
}

function percent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text) || parseFloat(text) > 100)
    throw new InvalidArgumentError('Expected a number from 0 to 100.');
  return parseFloat(text);
}
