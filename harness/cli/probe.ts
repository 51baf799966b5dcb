import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseYaml } from '../../fakes/encoding/yaml-read.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { Backend } from '../attempt/backend.ts';
import { withBackend } from '../backends/open.ts';
import { type Case, runsScript } from '../case/case.ts';
import { filesRead, inputsOfCase, inputsOfKeys } from '../case/inputs.ts';
import { loadCases } from '../case/load/case-file.ts';
import { DEFAULT_PATHS, findFiles } from '../case/load/find-files.ts';
import { readProject } from '../case/project.ts';
import { startState } from '../case/start-state.ts';
import { controlOf, layered, type Surroundings } from '../case/surroundings.ts';
import { forProbing, subjectsOf } from '../commands/probe/case-subjects.ts';
import type { Subject } from '../commands/probe/clean-run/subject.ts';
import { onDraft } from '../commands/probe/drafted.ts';
import { holdsJobs, jobCases } from '../commands/probe/job-cases.ts';
import { probe, type ProbeOptions } from '../commands/probe/probe.ts';
import { isProbeName, type ProbeName, PROBES } from '../commands/probe/probes/table.ts';
import { exitCodeOf } from '../commands/probe/report/document.ts';
import { FORMATS } from '../commands/probe/report/formats.ts';
import { stampOf } from '../objects/stamp.ts';
import { divisionOf } from '../shard/division.ts';
import { type Shard, shardOption } from '../shard/shard.ts';
import { maskOf } from '../state/secrets/secret-mask.ts';
import { isFile } from '../system/files.ts';
import { DEFAULT_JOBS } from '../system/jobs.ts';
import { codeOf, isScript } from '../system/named-files.ts';
import { parseFile } from '../system/read-file.ts';
import { jsonObject } from '../system/schema-parts.ts';
import { validate } from '../system/validate.ts';
import { reserveOutputs, writeFile } from '../system/write-file.ts';
import { commandAfterDashes, count, reportOption } from './options.ts';
import { addSurroundingsOptions, commandLineKeys, commandSpec, type SurroundingsOptions } from './surroundings.ts';

const ALL = Object.keys(PROBES) as ProbeName[];
const EXAMPLES = `
Examples:
  seatrial probe cases/ --out findings/
  seatrial probe charts/app --values hooks-on.yaml
  seatrial probe -- bash migrations/3
  seatrial probe --state fleet.yaml --stamp configmap/platform/schema-version -- bash migrations/3`;

interface Options extends SurroundingsOptions, Omit<ProbeOptions, 'only' | 'shard'> {
  shard?: Shard;
  only?: ProbeName[];
  values?: string;
  formatter: keyof typeof FORMATS;
  report?: [file: string, format: keyof typeof FORMATS][];
}

export function define(command: Command): void {
  command
    .usage('[options] [PATH...]\n       seatrial probe [options] -- COMMAND...')
    .argument('[PATH...]', 'case files or folders of them, charts, or manifests of Jobs (default: cases)')
    .option('-f, --values <file>', "a chart's values")
    .option('--only <PROBE,...>', `some of ${ALL.join(', ')}`, probeNames)
    .option('-o, --out <folder>', 'write a case that reproduces each finding')
    .option('--budget <n>', 'the most experiments to try', count, 3000)
    .option('-j, --jobs <n>', 'how many runs at once', count, DEFAULT_JOBS)
    .addOption(
      new Option('-F, --formatter <name>', 'the format of the report').choices(Object.keys(FORMATS)).default('text'),
    )
    .addOption(reportOption({ text: '.txt', json: '.json' }))
    .addOption(shardOption())
    .addHelpText('after', EXAMPLES)
    .action(run);
  addSurroundingsOptions(command);
}

async function run(operands: string[], options: Options): Promise<void> {
  const only = ALL.filter((name) => options.only?.includes(name) ?? true);
  const commandLine = commandLineKeys(options);
  const command = commandAfterDashes(operands, 'case files');
  const cases = command ? [] : await casesToProbe(operands, commandLine, options.values);
  const keys = layered(readProject(), commandLine);
  const reports = (options.report ?? []).map(([file]) => file);
  const inputs = () => [
    inputsOfKeys({ ...keys, charts: undefined }, command ?? [options.values ?? []].flat()),
    ...cases.map(inputsOfCase),
  ];
  await reserveOutputs(reports, () => filesRead(inputs()));
  const shard = await divisionOf(options, command ? [command, keys] : cases.map(({ spec }) => spec), inputs);
  const document = await withBackend(options.backend, async (backend) => {
    const subjects = command
      ? [await commandSubject(command, keys, backend)]
      : await subjectsOf(cases, options.jobs, backend);
    return probe(subjects, { ...options, only, shard });
  });
  process.stdout.write(FORMATS[options.formatter](document));
  for (const [file, format] of options.report ?? []) writeFile(file, FORMATS[format](document));
  process.exitCode = exitCodeOf(document);
}

async function commandSubject(command: string[], keys: Surroundings, backend: Backend): Promise<Subject> {
  const { attention, warningPattern } = keys;
  const stamp = stampOf(keys);
  if (attention !== undefined && stamp === undefined) throw new InputError('--attention needs --stamp');
  const spec = { ...commandSpec(command, keys), reactions: keys.reactions?.map(forProbing) };
  const read = await startState(keys);
  const start = { state: read.objects, read, control: controlOf(keys, read, 'all') };
  const judging = { stamp, attention, warningPattern, accept: [] };
  const subject = { script: command.join(' '), spec, ...start, ...judging, backend, mask: maskOf(read.objects, keys) };
  return keys.state !== undefined || keys.fleet ? subject : onDraft(subject, keys);
}

async function casesToProbe(paths: string[], commandLine: Surroundings, values?: string): Promise<Case[]> {
  if (
    paths.some(
      (file) =>
        isFile(file) && !/\.(ya?ml|json|tgz)$/.test(file) && (commandLine.state ?? isScript(file, codeOf(file))),
    )
  )
    throw new InputError('to probe a script, put `--` before it: seatrial probe [options] -- COMMAND');
  const given = paths.length > 0 ? paths : DEFAULT_PATHS;
  const [jobs, others] = [given.filter(holdsJobs), paths.length > 0 ? given.filter((file) => !holdsJobs(file)) : given];
  const cases = loadCases(findFiles(others), commandLine).filter(runsScript);
  const chartValues =
    values === undefined ? {} : validate(jsonObject, parseFile(values, parseYaml) ?? {}, () => values);
  for (const file of jobs) cases.push(...(await jobCases(file, chartValues, commandLine)));
  if (cases.length === 0) throw new InputError(`there are no cases to probe in ${given.join(', ')}`);
  return cases;
}

function probeNames(text: string, previous: ProbeName[] = []): ProbeName[] {
  const names = text.split(',').map((name) => name.trim());
  if (!names.every(isProbeName)) throw new InvalidArgumentError(`The probes are ${ALL.join(', ')}.`);
  return [...previous, ...names];
}
