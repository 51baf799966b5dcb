import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../fakes/values/errors.ts';
import type { Backend } from '../attempt/backend.ts';
import { withBackend } from '../backends/open.ts';
import { DEFAULT_JOBS, inParallel } from '../system/jobs.ts';
import { parseStamp } from '../objects/stamp.ts';
import { DEFAULT_PATHS, findFiles, loadCases } from '../case/case-file.ts';
import { isScriptCase } from '../case/case.ts';
import { subjectsOf } from '../commands/probe/case-subjects.ts';
import { exitCodeOf } from '../commands/probe/report/document.ts';
import { FORMATS } from '../commands/probe/report/formats.ts';
import { probe, type ProbeOptions } from '../commands/probe/probe.ts';
import { isProbeName, PROBES, type ProbeName } from '../commands/probe/probes/table.ts';
import type { Subject } from '../commands/probe/clean-run/subject.ts';
import { shardOption } from '../shard/shard.ts';
import { addClusterOptions, type ClusterOptions, count, specOf, stateOf } from './options.ts';

const ALL = Object.keys(PROBES) as ProbeName[];

interface Options extends ClusterOptions, Omit<ProbeOptions, 'only'> {
  only?: ProbeName[];
  formatter: keyof typeof FORMATS;
}

export function define(command: Command): void {
  addClusterOptions(command)
    .usage('[options] [PATH...]\n       seatrial probe --state FILE [options] -- COMMAND...')
    .argument('[PATH...]', 'case files, or folders of them (default: cases)')
    .option('--only <PROBE,...>', `some of ${ALL.join(', ')}`, probeNames)
    .option('--out <dir>', 'write a case that reproduces each finding')
    .option('--budget <n>', 'the most experiments to try', count, 3000)
    .option('-j, --jobs <n>', 'how many runs at once', count, DEFAULT_JOBS)
    .addOption(
      new Option('-F, --formatter <name>', 'the format of the report').choices(Object.keys(FORMATS)).default('text'),
    )
    .addOption(shardOption())
    .addHelpText(
      'after',
      '\nExamples:\n  seatrial probe cases/ --out findings/\n' +
        '  seatrial probe --state fleet.yaml --stamp configmap/platform/schema-version -- bash migrations/3',
    )
    .action(run);
}

async function run(operands: string[], options: Options): Promise<void> {
  const only = ALL.filter((name) => options.only?.includes(name) ?? true);
  const document = await withBackend(options.backend, async (backend) => {
    // commander drops the dashes, which are all that tells a command from a path.
    const find = process.argv.includes('--') ? commandSubjects : caseSubjects;
    return probe(await find(operands, options, backend), { ...options, only });
  });
  process.stdout.write(FORMATS[options.formatter](document));
  process.exitCode = exitCodeOf(document);
}

function commandSubjects(command: string[], options: Options, backend: Backend): Subject[] {
  const afterDashes = process.argv.length - process.argv.indexOf('--') - 1;
  if (command.length === 0) throw new InputError('the command to probe is missing after --');
  if (command.length > afterDashes) throw new InputError('give case files or a command after --, not both');
  const { stamp, attention } = options;
  if (attention !== undefined && stamp === undefined) throw new InputError('--attention needs --stamp');
  const spec = { script: { command }, cwd: process.cwd(), ...specOf(options) };
  const script = command.join(' ');
  return [
    {
      script,
      spec,
      state: stateOf(options),
      stamp: stamp === undefined ? undefined : parseStamp(stamp),
      attention,
      accept: [],
      backend,
    },
  ];
}

async function caseSubjects(paths: string[], options: Options, backend: Backend): Promise<Subject[]> {
  const { state, stamp, attention, jobs } = options;
  if (state ?? stamp ?? attention) {
    throw new InputError('--state, --stamp and --attention go with `-- COMMAND`; a case file has its own');
  }
  const given = paths.length > 0 ? paths : DEFAULT_PATHS;
  const cases = loadCases(findFiles(given)).filter(
    (testCase) => isScriptCase(testCase) && testCase.spec.skip === undefined,
  );
  if (cases.length === 0) throw new InputError(`there are no cases to probe in ${given.join(', ')}`);
  const flags = specOf(options);
  const subjects = await inParallel(cases, jobs, (testCase) => subjectsOf(testCase, backend));
  return subjects
    .flat()
    .map(({ spec, ...rest }) => ({ ...rest, spec: { ...spec, ...flags, env: { ...spec.env, ...flags.env } } }));
}

function probeNames(text: string, previous: ProbeName[] = []): ProbeName[] {
  const names = text.split(',').map((name) => name.trim());
  if (!names.every(isProbeName)) throw new InvalidArgumentError(`The probes are ${ALL.join(', ')}.`);
  return [...previous, ...names];
}
