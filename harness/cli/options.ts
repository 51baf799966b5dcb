import { type Command, InvalidArgumentError, Option } from 'commander';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { BackendName } from '../backends/open.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { parseStamp } from '../objects/stamp.ts';
import { mergeState, readState } from '../state/read.ts';

/** The flags that describe a cluster and how scripts run on it. */
export interface ClusterOptions extends Pick<
  AttemptSpec,
  'env' | 'shell' | 'jq' | 'tools' | 'namespace' | 'timeout' | 'maxCalls' | 'helmVersion'
> {
  state?: string[];
  stamp?: string;
  attention?: string;
  mount?: Record<string, string>;
  backend: BackendName;
}

export function addClusterOptions(command: Command): Command {
  return command
    .option('--state <file>', 'objects to start from: a file or folder of kubectl output (repeatable)', repeated)
    .option(
      '--stamp <configmap/NAMESPACE/NAME>',
      'the ConfigMap that says which migration runs next',
      (text) => (parseStamp(text), text),
    )
    .option('--attention <annotation>', "the stamp's needs-attention annotation")
    .option(
      '--env <K=V>',
      'set a variable; a bare K passes on yours (repeatable)',
      (text, env?: Record<string, string>) => ({
        ...env,
        ...pair(text.includes('=') ? text : `${text}=${process.env[text] ?? ''}`),
      }),
    )
    .option('--namespace <name>', 'the namespace of calls that name none (default: default)')
    .option('--shell <name>', 'what sh means: bash, dash, busybox or a path')
    .option('--jq <version>', 'what jq means: a version or a path')
    .option('--tools <a,b>', 'the only programs on PATH, beside the fakes', (text) => text.split(','))
    .option(
      '--mount <PATH=SOURCE>',
      'show a file or folder at an absolute path (repeatable)',
      (text, mounts?: Record<string, string>) => ({
        ...mounts,
        ...pair(text),
      }),
    )
    .option('--helm-version <3|4>', 'which helm to be (default: 4)', helmVersion)
    .option('--timeout <seconds>', 'the time limit of one run of a script', positive)
    .option('--max-calls <n>', 'the call budget of one run of a script', count)
    .addOption(backendOption());
}

export function backendOption(): Option {
  return new Option('--backend <name>', 'a fake cluster, or a real API server on loopback')
    .choices(['fake', 'real'])
    .default('fake');
}

export function stateOf({ state = [] }: ClusterOptions): KubeObject[] {
  return mergeState(state.flatMap(readState));
}

/** The part of an attempt's spec that the flags give. */
export function specOf(options: ClusterOptions): Omit<AttemptSpec, 'script'> {
  const { env, shell, jq, tools, mount: mounts, namespace, timeout, maxCalls, helmVersion } = options;
  const spec = { env, shell, jq, tools, mounts, namespace, timeout, maxCalls, helmVersion };
  return Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined));
}

export function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

export function helmVersion(text: string): number {
  if (text !== '3' && text !== '4') throw new InvalidArgumentError('Expected 3 or 4.');
  return Number(text);
}

function pair(text: string): Record<string, string> {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError('Expected a name, = and a value.');
  return { [key]: value };
}
