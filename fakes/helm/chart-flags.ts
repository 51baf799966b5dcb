import { randomUUID } from 'node:crypto';
import { NotModelled } from '../values/errors.ts';
import type { Flags } from '../flags.ts';
import { bytesOrThrow } from '../tool.ts';
import type { Call, FlagWords } from './call.ts';
import { HelmError } from './engine/errors.ts';
import { requireHelm, type InputFile } from './engine/real-helm.ts';
import { mergeValues } from './engine/render.ts';
import type { DeployOptions } from './engine/revision.ts';

const SETTERS = ['set-json', 'set', 'set-string', 'set-literal'];

const VALUE_FLAGS = `-f,--values=slice --set-file=array ${SETTERS.map((name) => `--${name}=array`).join(' ')}`;

/** These say where to fetch a chart and whom to trust, which has no bearing on a local one. */
export const FETCH_FLAGS = `--ca-file=string --cert-file=string --devel --insecure-skip-tls-verify --key-file=string
  --keyring=string --pass-credentials --password=string --plain-http --username=string --version=string`;

/** Helm 3.15 calls these unknown and later releases of helm 3 take them, so for helm 3 there is no one answer. */
const AFTER_3_15 = '--hide-notes --skip-schema-validation --take-ownership';

export const UNMODELLED_CHART_FLAGS = {
  3: AFTER_3_15,
  both: '--dependency-update --enable-dns --post-renderer=string --post-renderer-args=array --repo=string --verify --render-subchart-notes',
} satisfies FlagWords;

/** The flags that install, upgrade and template have in common. */
export const DEPLOY_FLAGS = {
  both: `${VALUE_FLAGS} ${FETCH_FLAGS} --create-namespace --description=string --disable-openapi-validation -l,--labels=slice
    --no-hooks --skip-crds --timeout=duration --wait-for-jobs --atomic --force`,
  3: '--dry-run[=client] --wait',
  4: `--dry-run[=unset] --wait[=watcher] --force-conflicts --force-replace --rollback-on-failure ${AFTER_3_15}`,
} satisfies FlagWords;

/** Reads the release's name, chart, values and labels. */
export async function chartOptions(call: Call): Promise<DeployOptions> {
  const { flags } = call;
  const [name = '', chart = ''] = flags.args;
  const labels = flags.list('labels').map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  if (labels.some((pair) => pair.length < 2)) throw new NotModelled('a --labels that is not key=value');
  return {
    name,
    chart: await locateChart(call, chart),
    values: await mergeValues(call, ...(await valueArguments(call))),
    setters: setterArguments(flags).filter((setter) => !/=null(,|$)/i.test(setter)),
    skipSchemaValidation: flags.bool('skip-schema-validation'),
    labels: Object.fromEntries(labels),
  };
}

export function checkArguments({ flags }: Call): void {
  const surplus = flags.args.slice(2).join(', ');
  if (flags.args.length > 2) throw new HelmError(`expected at most two arguments, unexpected arguments: ${surplus}`);
}

/** The chart's path for the real helm, which every verb that takes a chart needs. */
export async function locateChart(call: Call, chart: string): Promise<string> {
  if ((await call.caller.read(chart)).kind === 'missing') {
    if (/^[./]/.test(chart)) throw new HelmError(`path "${chart}" not found`);
    throw new NotModelled(`a chart that is no local folder or archive, ${chart}`);
  }
  requireHelm(call);
  return call.caller.hostPath(chart);
}

/** The files that a call reads values from. */
export function inputPaths(flags: Flags): string[] {
  return [...flags.list('values'), ...fileSettings(flags).map(([, file]) => file)].map(devicePath);
}

function setterArguments(flags: Flags): string[] {
  return SETTERS.flatMap((name) => flags.list(name).map((value) => `--${name}=${value}`));
}

/** The call's value flags for a real helm, which gets a copy of each file: a path may be the caller's stdin or pipe. */
export async function valueArguments({ flags, caller }: Call): Promise<[args: string[], files: InputFile[]]> {
  const files: InputFile[] = [];
  const args = setterArguments(flags);
  for (const file of flags.list('values')) args.push(`--values=${await copy(file)}`);
  for (const [key, file] of fileSettings(flags)) args.push(`--set-file=${key}=${await copy(file)}`);
  return [args, files];

  async function copy(file: string): Promise<string> {
    if (/^\w+:\/\//.test(file)) throw new NotModelled(`values from a URL, ${file}`);
    const name = randomUUID();
    files.push([name, bytesOrThrow(await caller.read(devicePath(file)), file, HelmError), file]);
    return name;
  }
}

function fileSettings(flags: Flags): [key: string, file: string][] {
  return flags
    .list('set-file')
    .flatMap((value) =>
      [...value.matchAll(/([^=,]+)=([^,]*)/g)].map(([, key = '', file = '']): [string, string] => [key, file]),
    );
}

function devicePath(file: string): string {
  return file.trim() === '-' ? '/dev/stdin' : file;
}
