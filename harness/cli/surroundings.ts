import { type Command, InvalidArgumentError } from 'commander';
import type * as z from 'zod';
import { CONTROLLER_GROUPS } from '../../fakes/controllers/controller.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { BackendName } from '../backends/open.ts';
import { readKeys, shared } from '../case/project.ts';
import { surroundingsKeys } from '../case/schema/surroundings.ts';
import { attemptKeysOf, layered, type Surroundings, withAbsolutePaths } from '../case/surroundings.ts';
import { parseStamp } from '../objects/stamp.ts';
import { backendOption, count, helmVersion, repeated } from './options.ts';

export type SurroundingsOptions = z.output<typeof surroundingsKeys> & {
  with?: string[];
  mount?: Record<string, string>;
  backend: BackendName;
};

/** The flags that every command which runs scripts takes. Each beats `--with`, a case and seatrial.yaml. */
export function addSurroundingsOptions(command: Command): Command {
  return command
    .optionsGroup('Surroundings (these beat a case and seatrial.yaml):')
    .option('--with <FILE|YAML>', 'keys of seatrial.yaml, such as stubs and reactions (repeatable)', repeated)
    .option('--state <file>', 'objects to start from: a file or folder of kubectl output (repeatable)', repeated)
    .option('--fleet <path>', 'start from the cluster that these manifests of a Flux repository describe')
    .option('--offline', 'pull no chart for a fleet, and fetch nothing')
    .option('--stamp <configmap/NAMESPACE/NAME>', 'the ConfigMap that says which migration runs next', stamp)
    .option('--attention <annotation>', "the stamp's needs-attention annotation")
    .option('--warning-pattern <regex>', 'which lines of output are warnings (default: WARN or WARNING)', regExp)
    .option('--env <K=V>', 'set a variable; a bare K passes on yours (repeatable)', variables)
    .option('--stdin <text>', 'what the script reads from stdin, such as the answer to its prompt')
    .option('--controllers <a,b>', `all, none, or some of ${CONTROLLER_GROUPS.join(', ')}`, controllers)
    .option('--namespace <name>', 'the namespace of calls that name none (default: default)')
    .option('--service-account <NAMESPACE/NAME>', "run with only the rights that the state's roles give it", account)
    .option('--shell <name>', 'what sh means: bash, dash, busybox or a path')
    .option('--jq <version>', 'what jq means: a version or a path')
    .option('--tools <a,b>', 'the only programs on PATH, beside the fakes', (text) => text.split(','))
    .option('--mount <PATH=SOURCE>', 'show a file or folder at an absolute path (repeatable)', pairs)
    .option('--kubernetes-version <version>', "the cluster's version (default: the snapshot's, else v1.34)", version)
    .option('--helm-version <3|4>', 'which helm to be (default: 4)', helmVersion)
    .option('--timeout <seconds>', 'the time limit of one run of a script', positive)
    .option('--max-calls <n>', 'the call budget of one run of a script', count)
    .option('--show-secrets', 'leave the values of Secrets in reports and cases, which only you can then read')
    .addOption(backendOption());
}

/** What `--with` and the flags say. */
export function commandLineKeys(options: SurroundingsOptions): Surroundings {
  const flags = Object.entries({ ...options, mounts: options.mount }).filter(([key]) => key in surroundingsKeys.shape);
  return layered(
    ...(options.with ?? []).map((keys) => shared(readKeys(keys))),
    withAbsolutePaths(Object.fromEntries(flags), { folder: '.' }),
  );
}

function controllers(text: string): Surroundings['controllers'] {
  const { data } = surroundingsKeys.shape.controllers.safeParse(/^(all|none)$/.test(text) ? text : text.split(','));
  if (data === undefined)
    throw new InvalidArgumentError(`Expected all, none, or some of ${CONTROLLER_GROUPS.join(', ')}.`);
  return data;
}

function account(text: string): string {
  if (surroundingsKeys.shape.serviceAccount.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected NAMESPACE/NAME, or none.');
}

function version(text: string): string {
  const { error } = surroundingsKeys.shape.kubernetesVersion.safeParse(text);
  if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message}.`);
  return text;
}

function stamp(text: string): string {
  parseStamp(text);
  return text;
}

function regExp(text: string): string {
  try {
    return new RegExp(text).source;
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

function variables(text: string, previous?: Record<string, string>): Record<string, string> {
  return pairs(text.includes('=') ? text : `${text}=${process.env[text] ?? ''}`, previous);
}

function pairs(text: string, previous?: Record<string, string>): Record<string, string> {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError('Expected a name, = and a value.');
  return { ...previous, [key]: value };
}

/** How to run a command that the user typed: in the current folder, and in these surroundings. */
export function commandSpec(command: string[], keys: Surroundings): AttemptSpec {
  return { script: { command }, cwd: process.cwd(), ...attemptKeysOf(keys) };
}
