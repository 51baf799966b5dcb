import fs from 'node:fs';
import path from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { withBackend } from '../backends/open.ts';
import { filesRead, inputsOfKeys } from '../case/inputs.ts';
import { readProject } from '../case/project.ts';
import { attemptKeysOf, layered, type Surroundings, withoutUndefined } from '../case/surroundings.ts';
import { parsePattern } from '../checks/accept.ts';
import { FINDING_TYPES, GATES, typeOf } from '../checks/table.ts';
import { EMPTY_CHAIN, isEmptyChain, readChain, scriptsOf } from '../commands/rehearse/input/chain.ts';
import { type ChartFlags, chartsOf, filtersOf } from '../commands/rehearse/input/chart-flags.ts';
import { type ClusterFiles, clusterFilesOf, fileName } from '../commands/rehearse/input/cluster-files.ts';
import type { RehearsalPlan } from '../commands/rehearse/plan.ts';
import { rehearse, unrehearsed } from '../commands/rehearse/rehearse.ts';
import { EXTENSIONS, type Format, formatsOf } from '../commands/rehearse/report/formats.ts';
import { overallVerdict } from '../commands/rehearse/report/summary/summary.ts';
import type { ClusterReport } from '../commands/rehearse/result/document.ts';
import { withUnusedEntries } from '../commands/rehearse/result/findings.ts';
import { EXIT_CODES } from '../commands/rehearse/result/verdict.ts';
import { hasColour } from '../report/reporters/table.ts';
import { divisionOf } from '../shard/division.ts';
import { inShard, type Shard, shardOption } from '../shard/shard.ts';
import { readState } from '../state/read.ts';
import { stateText } from '../state/snapshot.ts';
import { DEFAULT_JOBS, inParallel } from '../system/jobs.ts';
import { progress } from '../system/progress.ts';
import { OWNER_ONLY, reserveOutputs, writeFile } from '../system/write-file.ts';
import { planFleet } from '../upgrade/plan.ts';
import { commandAfterDashes, count, repeated, reportOption } from './options.ts';
import { addSurroundingsOptions, commandLineKeys, type SurroundingsOptions } from './surroundings.ts';

const EXAMPLE = `
Examples:
  seatrial rehearse --fleet clusters/prod --base main
  seatrial rehearse migrations --state staging.json --stamp configmap/platform/schema-version --report staging.html
  seatrial rehearse --state staging.json --new-charts charts --base v1.4.0
  seatrial rehearse --fail-on delete --cluster snapshots/*.json
  seatrial rehearse --state staging.json -- ./upgrade.sh`;

type PlanOptions = Pick<RehearsalPlan, 'from' | 'to' | 'retries' | 'runner' | 'bisect' | 'out' | 'jobs'>;

interface Options extends SurroundingsOptions, ChartFlags, PlanOptions {
  cluster?: string[];
  failOn?: string[];
  formatter: Format;
  verbose?: boolean;
  report?: [file: string, format: Format][];
  saveState?: string;
  shard?: Shard;
}

export function define(command: Command): void {
  command
    .usage('[options] [DIR | -- COMMAND...]')
    .argument('[DIR...]', 'the folder of numbered migrations (default: `migrations` of seatrial.yaml)')
    .option('--cluster <[NAME=]FILE...>', 'several clusters, a snapshot each; --state is then added to every one')
    .option('--from <n>', 'start at this migration, whatever the stamp reads', wholeNumber)
    .option('--to <n>', 'stop when the stamp reads this (default: after the last migration)', wholeNumber)
    .option('--retries <n>', "retry a failed migration, as a Job's backoffLimit does", wholeNumber, 0)
    .option('--runner <script>', "run the project's own runner instead of each migration")
    .option('--fail-on <a,b>', `also fail on any of: ${GATES.join(', ')}`, gates)
    .option('--new-charts <path>', 'then let Flux upgrade the releases to the charts here (repeatable)', repeated)
    .option('--old-charts <path>', 'the charts that the releases have now (repeatable)', repeated)
    .option('--base <revision>', 'the git revision that has shipped: of --fleet, --new-charts and the migrations')
    .option('-l, --selector <labels>', 'upgrade only the releases with these labels (repeatable)', repeated)
    .option('--chart-name <name>', 'upgrade only the releases of this chart or chartRef (repeatable)', repeated)
    .option('--accept <FINDING=OBJECT>', 'this finding is meant, as in orphan=pvc/shop/* (repeatable)', acceptances)
    .option(
      '--accept-loss <TYPE/NAMESPACE/NAME>',
      'this loss of data is meant; * stands for any text (repeatable)',
      losses,
    )
    .option('--no-bisect', 'do not search for the releases that make a migration abort, and write no cases')
    .option(
      '-o, --out <folder>',
      'where to write the cases that reproduce an abort, a loss or a failed release',
      '.seatrial/rehearse',
    )
    .addOption(new Option('-F, --formatter <name>', 'what to print').choices(Object.keys(EXTENSIONS)).default('text'))
    .option('--verbose', 'print every change, notice and mend, in place of the short text report')
    .addOption(reportOption(EXTENSIONS))
    .option('--save-state <file>', 'write the cluster afterwards, for --state; with --cluster, a folder of them')
    .option('-j, --jobs <n>', 'how many clusters, renders or runs of a search at once', count, DEFAULT_JOBS)
    .addOption(shardOption())
    .addHelpText('after', EXAMPLE)
    .action(run);
  addSurroundingsOptions(command);
}

async function run(operands: string[], options: Options): Promise<void> {
  const { failOn: gates = [], cluster = [], verbose } = options;
  const commandLine = commandLineKeys(options);
  const keys = layered<Surroundings>(readProject(), commandLine, { charts: chartsOf(options) });
  const filters = filtersOf(options);
  const selects = filters[0] && ((release: KubeObject) => filters.some(({ matches }) => matches(release)));
  // `--base` alone compares only the migrations.
  const isForCharts = (key: string) => key !== 'base' || (operands.length === 0 && !keys.migrations);
  const hasCharts =
    Boolean(keys.fleet) || selects !== undefined || Object.keys(withoutUndefined(keys.charts ?? {})).some(isForCharts);
  const chain =
    hasCharts && operands.length === 0 && !keys.migrations ? EMPTY_CHAIN : chainOf(operands, keys.migrations);
  checkUsage(options, keys, chain, hasCharts);
  const shared = (cluster.length > 0 ? commandLine : keys).state ?? [];
  const given = () => readState({ ...keys, state: shared }).objects;
  // A pull request's comment should name the file and the line.
  const withReports = (error: unknown) => {
    if (keys.fleet)
      writeReports([unrehearsed(clusterFilesOf([], [], keys.fleet)[0]!, error)], { report: options.report });
    throw error;
  };
  const upgrade = hasCharts
    ? { ...(await planFleet(keys, given, options.jobs).catch(withReports)), selects }
    : undefined;
  const { state, showSecrets = false, ...surroundings } = keys;
  const settings = { ...options, ...surroundings, fleet: keys.fleet, chain, upgrade, filters, gates, showSecrets };
  const all = clusterFilesOf(cluster, shared, keys.fleet);
  const words = [...scriptsOf(chain), options.runner ?? ''];
  const inputsWith = (state: ClusterFiles['state']) => [
    inputsOfKeys({ ...keys, state }, words, 'command' in chain ? undefined : []),
  ];
  const shard = await divisionOf(options, [all.map(({ name }) => name).sort(), words, keys], () => inputsWith(shared));
  const sources = all.filter(({ name }) => inShard(shard, name));
  const outputs = [...(options.report ?? []).map(([file]) => file), ...sources.map((each) => stateFile(each, options))];
  await reserveOutputs(outputs, () => filesRead(inputsWith(all.flatMap(({ state }) => state))));
  const bar = progress(0, 'rehearse');
  const own = await withBackend(options.backend, (backend) => {
    const plan = { ...settings, backend, spec: attemptKeysOf(keys), progress: bar };
    return inParallel(sources, options.jobs, (source) => rehearseSource(source, plan, options));
  }).finally(() => bar.done());
  const reports = shard ? own : withUnusedEntries(own);

  process.stdout.write(formatsOf(reports, { hasColour: hasColour(), verbose, shard })[options.formatter]());
  writeReports(reports, { ...options, shard });
  process.exitCode = EXIT_CODES[overallVerdict(reports)];
}

function writeReports(
  reports: ClusterReport[],
  { report = [], ...options }: Pick<Options, 'report' | 'verbose' | 'shard'>,
): void {
  for (const [file, format] of report) writeFile(file, formatsOf(reports, { ...options, hasColour: false })[format]());
}

async function rehearseSource(source: ClusterFiles, plan: RehearsalPlan, options: Options): Promise<ClusterReport> {
  try {
    const { report, timeline, header } = await rehearse(source, plan);
    const file = stateFile(source, options);
    if (file) writeFile(file, stateText(timeline.whole.after, header), OWNER_ONLY);
    return report;
  } catch (error) {
    if (options.cluster === undefined) throw error;
    return unrehearsed(source, error);
  }
}

function stateFile({ name }: ClusterFiles, { cluster, saveState }: Options): string | undefined {
  return saveState && cluster ? path.join(saveState, `${fileName(name)}.json`) : saveState;
}

function chainOf(operands: string[], migrations: string | undefined): RehearsalPlan['chain'] {
  const [folder = migrations, ...more] = operands;
  const command = commandAfterDashes(operands, 'a folder');
  const isFolder = more.length === 0 && fs.statSync(folder ?? '', { throwIfNoEntry: false })?.isDirectory();
  if (command && !isFolder) return { command };
  if (folder === undefined || more.length > 0)
    throw new InputError(
      'give one folder of migrations, a command after --, --fleet, --new-charts, or `migrations` in seatrial.yaml',
    );
  return readChain(folder);
}

function checkUsage(options: Options, keys: Surroundings, chain: RehearsalPlan['chain'], hasCharts: boolean): void {
  const [{ from, to, runner, failOn = [] }, { stamp, attention, fleet, charts }] = [options, keys];
  // Only a hook may come to need a fleet's mounts, and that is late in the run.
  const [unmountable] = fleet ? inputsOfKeys(keys).mounts.filter((source) => !fs.existsSync(source)) : [];
  const isCommand = 'command' in chain;
  const isEmpty = !isCommand && isEmptyChain(chain);
  const needingCharts = failOn.find((type) => typeOf({ type }).needsCharts);
  const faults: [unknown, string][] = [
    [isEmpty && (from ?? to ?? runner) !== undefined, '--from, --to and --runner need a folder of migrations'],
    [
      !isCommand && !isEmpty && !stamp && from === undefined && !(fleet && charts?.base),
      'say where to start, with --stamp configmap/NAMESPACE/NAME or --from N',
    ],
    [isCommand && !stamp && (from ?? to) !== undefined, 'with a command, --from and --to need --stamp'],
    [
      isEmpty && fleet && !charts?.base && !charts?.new,
      'nothing changes in this fleet: give the revision that has shipped, as in --base main',
    ],
    [isCommand && runner, 'give --runner or a command after --, not both'],
    [(from ?? 0) > (to ?? Infinity), `--from ${from} is past --to ${to}`],
    [
      attention !== undefined && stamp === undefined,
      '--attention names an annotation of the stamp, so it needs --stamp',
    ],
    [failOn.includes('attention') && !attention, '--fail-on attention could never fail without --attention ANNOTATION'],
    [needingCharts && !hasCharts, `--fail-on ${needingCharts} could never fail without --new-charts`],
    [
      failOn.includes('edited-migration') && !charts?.base,
      '--fail-on edited-migration could never fail without --base',
    ],
    [runner !== undefined && !fs.existsSync(runner), `${runner}: no such file`],
    [unmountable, `cannot mount ${unmountable}: no such file or folder`],
  ];
  for (const [isAtFault, message] of faults) if (isAtFault) throw new InputError(message);
}

function acceptances(text: string, previous: Options['accept'] = []): Options['accept'] {
  const pattern = parsePattern(text);
  if (!FINDING_TYPES.has(pattern.finding))
    throw new InvalidArgumentError(`Expected one of ${[...FINDING_TYPES.keys()].join(', ')}, then = and an object.`);
  return [...previous, { ...pattern, reason: '--accept' }];
}

function losses(object: string, previous: Options['acceptLoss'] = []): Options['acceptLoss'] {
  return [...previous, { object, reason: '--accept-loss' }];
}

function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

function gates(text: string, previous: string[] = []): string[] {
  const named = text.split(',').map((word) => GATES.find((gate) => gate === word.trim()));
  if (!named.every((gate) => gate !== undefined))
    throw new InvalidArgumentError(`Expected some of ${GATES.join(', ')}.`);
  return [...previous, ...named];
}
