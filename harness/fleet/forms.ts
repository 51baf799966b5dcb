import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { mergeMaps } from '../../fakes/controllers/flux/values.ts';
import { at, entries, isObject, type JsonObject, type KubeObject, unlessEmpty } from '../../fakes/values/json.ts';
import { objectAt, textAt, textsAt } from '../../fakes/values/paths.ts';
import type { Repository } from '../charts/repository.ts';
import { entriesOf, isFile, isFolder, isWithin, realPath } from '../system/files.ts';
import { readText } from '../system/read-file.ts';
import { broken } from './kustomization.ts';
import { faultsOf, type Manifest, manifestsIn } from './manifests.ts';
import type { Broken, Built, FleetSpec } from './revision.ts';
import { decrypted, withStandIns } from './sops.ts';
import type { Checkout } from './sources.ts';

export const OWN_SOURCE = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
const LAST_LINES = 10;

/** What the root applies, in the forms that need no flux. */
export interface Given {
  build: Built | Broken;
  named?: Repository['named'];
  /** The manifests as they were written, for the lines of later errors. */
  written?: { shown: string; text: string };
}

/** `start` is `fleetStart(spec)` from the root of the repository. Undefined for a folder, which flux builds. */
export async function givenBy(spec: FleetSpec, start: string, checkout: Checkout): Promise<Given | undefined> {
  const file = path.join(checkout.folder, start);
  const [empty, isThere] = [{ build: { objects: [], unfetched: [] } }, fs.existsSync(file)];
  if (!isWithin(realPath(file), checkout.folder)) return empty;
  if (typeof spec !== 'string' && 'command' in spec) {
    // A new folder may hold only the command, which reads the rest of the repository.
    fs.mkdirSync(file, { recursive: true });
    const given = await runCommand(spec.command, start, checkout);
    return isThere || 'objects' in given.build ? given : empty;
  }
  if (!isThere) return empty;
  if (typeof spec !== 'string') return { build: rootRelease(spec, start, checkout) };
  if (isFolder(file)) return undefined;
  const [text, errors] = [readText(file), []];
  return { build: checked(manifestsIn(start, text, errors), errors), written: { shown: start, text } };
}

function checked(manifests: Manifest[], errors: string[]): Built | Broken {
  const all = [...errors, ...faultsOf(manifests)];
  return all.length > 0
    ? broken(all)
    : {
        objects: manifests.map(({ object }) => withStandIns(decrypted(object))),
        unfetched: [],
        defaultNamespace: 'default',
      };
}

function rootRelease(
  spec: Extract<FleetSpec, { chart: string }>,
  chart: string,
  { folder, top, untracked = new Set() }: Checkout,
): Built | Broken {
  const { name = path.basename(spec.chart), namespace = 'default', values: given = [] } = spec;
  const errors: string[] = [];
  const layers = [given].flat().flatMap((each): JsonObject[] => {
    if (typeof each !== 'string') return [each as JsonObject];
    const real = realPath(each);
    const isOurs = isWithin(real, top) && ![...untracked].some((ignored) => isWithin(real, path.join(top, ignored)));
    const shown = isOurs ? path.relative(top, real) : each;
    const file = path.resolve(folder, shown);
    // The change may be the one that adds the file.
    if (folder !== top && isOurs && !(isFile(file) && isWithin(realPath(file), folder))) return [];
    const documents = manifestsIn(shown, readText(file), errors);
    for (const document of documents)
      if (!isObject(document.object)) errors.push(`${document.placeOf()}: values must be a map`);
    return documents.map(({ object }) => decrypted(object));
  });
  if (errors.length > 0) return broken(errors);
  const release: KubeObject = {
    ...{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name, namespace } },
    spec: {
      interval: '10m',
      chart: { spec: { chart: `./${chart}`, reconcileStrategy: 'Revision', sourceRef: OWN_SOURCE } },
      values: layers.reduce(mergeMaps, {}),
    },
  };
  return { objects: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, release], unfetched: [] };
}

async function runCommand(command: string | string[], start: string, checkout: Checkout): Promise<Given> {
  const [cwd, line] = [path.join(checkout.folder, start), [command].flat().join(' ')];
  const [program = '', ...args] = typeof command === 'string' ? ['sh', '-c', command] : command;
  if (checkout.folder !== checkout.top) copyScripts([...args, ...line.split(/[\s'";|&()<>]+/)], start, checkout);
  const ran = await execa(program, args, {
    cwd,
    env: { KUBECONFIG: '/dev/null', PWD: cwd },
    stdin: 'ignore',
    reject: false,
  });
  const where = checkout.prefix ? `at ${checkout.prefix.slice(0, -1)}` : 'in the working tree';
  if (ran.failed) {
    const said = (ran.stderr || ran.stdout || ran.originalMessage || '').replaceAll(`${checkout.folder}/`, '');
    const how = ran.signal ?? ran.code ?? `exit ${ran.exitCode}`;
    const lines = said.match(/.+/g)?.slice(-LAST_LINES) ?? [];
    return { build: broken([[`fleet.command: \`${line}\` failed ${where} (${how})`, ...lines].join('\n  ')]) };
  }
  const [shown, errors] = [`the output of \`${line}\` ${where}`, [] as string[]];
  const documents = manifestsIn(shown, ran.stdout, errors);
  const lists = documents.filter(({ object }) => at(object, 'charts') !== undefined && !at(object, 'kind'));
  const fromTop = (file: string) => path.relative(checkout.folder, path.resolve(cwd, file));
  const named = lists.flatMap((list) =>
    entries(objectAt(list.object, 'charts')).map(([key, value]) => {
      const chart = typeof value === 'string' ? value : textAt(value, 'chart');
      const valuesFiles = unlessEmpty(textsAt(value, 'valuesFiles').map(fromTop));
      if (!chart)
        errors.push(`${list.placeOf(['charts', key])}: the chart of ${key} must be a path, or {chart, valuesFiles}`);
      return [key, { chart: fromTop(chart), valuesFiles }] as const;
    }),
  );
  const manifests = documents.filter((each) => !lists.includes(each));
  return { build: checked(manifests, errors), named: Object.fromEntries(named), written: { shown, text: ran.stdout } };
}

/**
 * Gives an old checkout the command's scripts that it lacks, with those beside them that they load. They run from there, so that
 * one which looks for files near itself finds the old ones.
 */
function copyScripts(words: string[], start: string, { top, folder }: Checkout): void {
  const isScript = (file: string) =>
    isFile(file) &&
    !/\.(ya?ml|json)$/.test(file) &&
    (/\.(sh|bash|py|rb|pl|[cm]?[jt]s|jq|awk|go)$/.test(file) || (fs.statSync(file).mode & 0o100) > 0);
  const old = (file: string) => path.join(folder, path.relative(top, file));
  const scripts = [...new Set(words.map((word) => path.resolve(top, start, word)))].filter(
    (file) => isWithin(file, top) && isScript(file),
  );
  const beside = scripts.flatMap((file) => {
    const named = entriesOf(path.dirname(file)).filter(({ name }) =>
      fs.readFileSync(file).includes(path.parse(name).name),
    );
    return named.map(({ name }) => path.join(path.dirname(file), name));
  });
  for (const file of [...scripts, ...beside].filter(isScript))
    if (!fs.existsSync(old(file)) && isWithin(realPath(old(file)), folder))
      fs.cpSync(file, old(file), { dereference: true });
}
