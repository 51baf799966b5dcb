import fs from 'node:fs/promises';
import path from 'node:path';
import { goJson } from '../../go/json.ts';
import { serverVersion } from '../../rest/version.ts';
import { NotModelled } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Context } from './action.ts';
import { chartRecord, type Reported } from './chart-record.ts';
import { HelmError, RenderError } from './errors.ts';
import { hookOf } from './hooks.ts';
import { hasWord, type LoadedChart, withChart } from './loaded-chart.ts';
import { serveCluster } from './lookup.ts';
import { inHelmFolder, type InputFile, runHelm } from './real-helm.ts';
import type { Release } from './release.ts';

// `helm template` always renders revision 1, and shows neither the notes nor the chart. So the copy of the chart gets two
// more templates, which report them. Helm runs the deepest first and the shallowest last.
const EPILOGUE = 'templates/!epilogue.yaml';
const NOTES = `{{- $name := print .Template.BasePath "/NOTES.txt" }}{{ $_ := set .Template "Name" $name }}`;

/** A kind that helm does not know is sorted after the manifest, and so stands between it and the hooks. */
const report = (facts: string) => `kind: "~"\napiVersion: v1\nreport: "{{ dict ${facts} | toJson | b64enc }}"\n`;
const UNFETCHED = /^(failing loading "http|Get "http|Could not read schema from HTTP).*/m;
const REPORTS = /^---\n# Source: .*\nkind: "~"\napiVersion: v1\nreport: "(.*)"\n+/gm;

export const SCHEMAS = /^(charts\/[^/]+\/)*values\.schema\.json$/;

export interface RenderOptions {
  /** The release's name. */
  name: string;
  /** The path of a chart's folder or archive, or a chart that is loaded already. */
  chart: string | LoadedChart;
  values: JsonObject;
  /** Helm's `--set` arguments, if some values came from them. Their numbers are integers, and all others are floats. */
  setters?: string[];
  skipSchemaValidation?: boolean;
  /** In a dry run on the client, `lookup` finds nothing. */
  dryRun?: 'client' | 'server';
}

export interface RenderTarget {
  revision: number;
  isUpgrade?: boolean;
  /** Used in place of the chart's own values. */
  defaults?: JsonObject;
  /** Use the capabilities that helm assumes when it asks no cluster. */
  isOffline?: boolean;
}

export interface Rendered extends Pick<Release, 'chart' | 'config' | 'manifest' | 'hooks'> {
  notes: string | undefined;
}

/** What helm's `-f` and `--set` arguments come to, read by helm itself on a chart with no values of its own. */
export async function mergeValues(context: Context, args: string[], files: InputFile[]): Promise<JsonObject> {
  if (args.length === 0) return {};
  const chart: InputFile[] = [
    ['blank/Chart.yaml', 'apiVersion: v2\nname: blank\nversion: 0.0.0\n'],
    [`blank/${EPILOGUE}`, report('"values" .Values')],
  ];
  return reported(await runHelm(context, ['template', ...args, 'blank', './blank'], { files: [...files, ...chart] }))
    .values;
}

/** Renders a chart as an install or an upgrade in this cluster would. */
export function render(context: Context, options: RenderOptions, target: RenderTarget): Promise<Rendered> {
  const { revision, isUpgrade = false, defaults, isOffline } = target;
  return withChart(context, options.chart, async (chart) => {
    const config = options.values;
    const given = goJson([config, defaults ?? null]);
    const uses = (word: string) => chart.mentions(word) || hasWord(given, word);
    // Only later releases of helm 3 have --skip-schema-validation.
    const copy = await chart.copyWith(
      [
        ...reporters(chart, uses('Revision') ? revision : 1),
        ...(defaults ? [['values.yaml', goJson(defaults)] satisfies [string, string]] : []),
      ],
      options.skipSchemaValidation ? SCHEMAS : undefined,
    );
    const run = (more: string[], server?: string) =>
      documents(context, options, copy, [...(isUpgrade ? ['--is-upgrade'] : []), ...more], server);
    const looksUp = uses('lookup') && options.dryRun !== 'client';
    const asksServer = looksUp || (!isOffline && (uses('Capabilities') || hasKubeVersion(chart)));
    // Without a server, helm claims API versions that servers have dropped.
    const flags = ['--skip-crds', ...(context.major === 4 ? [] : ['--validate'])];
    if (context.major === 4 || looksUp) flags.push('--dry-run=server');
    const output = await (asksServer
      ? serveCluster(context, looksUp, (more, url) => run([...flags, ...more], url))
      : run([]));
    const data = reported(output);
    const parts = output.split(REPORTS);
    const [manifest = '', rest = ''] = [parts[0], parts.at(-1)];
    const hooks = sections(rest).flatMap((section) => {
      const [, source = '', text = ''] = /^---\n# Source: ([^\n]*)\n(.*)\n$/s.exec(section) ?? [];
      return hookOf(context, source, text);
    });
    return {
      chart: chartRecord(chart, data, config, defaults),
      config: Object.keys(config).length > 0 ? config : undefined,
      manifest: manifest || undefined,
      hooks: hooks.length > 0 ? hooks : undefined,
      notes: data.notes.replaceAll('<no value>', '') || undefined,
    };
  });
}

function reporters({ files }: LoadedChart, revision: number): [name: string, text: string][] {
  const depth = [...files.keys()].reduce((most, name) => Math.max(most, name.split('/').length), 0);
  const prologue = `{{- $_ := set .Release "Revision" ${revision} }}\n${report('"chart" .Chart "values" .Values')}`;
  const epilogue = files.has('templates/NOTES.txt')
    ? `${NOTES}\n${report('"notes" (include $name .)')}`
    : report('"notes" ""');
  return [
    [`templates/${'z/'.repeat(depth)}prologue.yaml`, prologue],
    [EPILOGUE, epilogue],
  ];
}

function hasKubeVersion({ files }: LoadedChart): boolean {
  return /kubeVersion/i.test(files.get('Chart.yaml')?.toString() ?? '');
}

export function hasCrds({ files }: LoadedChart): boolean {
  return [...files.keys()].some((name) => /^(charts\/[^/]+\/)*crds\//.test(name));
}

/** The manifests in the `crds` folders of a chart, and of the subcharts that its values turn on. */
export function renderCrds(context: Context, options: RenderOptions): Promise<string> {
  return withChart(context, options.chart, async (chart) => {
    if (!hasCrds(chart)) return '';
    const copy = await chart.copyWith([], /^(charts\/[^/]+\/)*(templates\/|values\.schema\.json$)/);
    const { gitVersion } = serverVersion(context.api.types.server);
    return template(context, options, copy, ['--include-crds', `--kube-version=${gitVersion}`]);
  });
}

/**
 * The manifest and then the hooks. With a server, helm fails on a kind of its manifest that is not served, which is for
 * the caller to judge. What helm writes to a folder is not in that manifest.
 */
function documents(context: Context, options: RenderOptions, chart: string, args: string[], server?: string) {
  if (server === undefined) return template(context, options, chart, args);
  return inHelmFolder(context, async (folder) => {
    const log = await template(context, options, chart, [...args, `--output-dir=${folder}`], server);
    const written = [...log.matchAll(/^wrote (.*)$/gm)].map(([, file = '']) => file);
    const read = async (file: string) => [file, sections(await fs.readFile(file, 'utf8'))] as const;
    const left = new Map(await Promise.all([...new Set(written)].map(read)));
    return written.map((file) => left.get(file)?.shift()).join('');
  });
}

async function template(context: Context, options: RenderOptions, chart: string, args: string[], server?: string) {
  const { name, values, setters = [] } = options;
  const flags = [...args, '--values=-', ...setters];
  try {
    return await runHelm(context, ['template', ...flags, '--', name, chart], {
      stdin: goJson(values),
      server,
      home: path.dirname(chart),
    });
  } catch (error) {
    if (!(error instanceof HelmError)) throw error;
    const [unfetched] = UNFETCHED.exec(error.message) ?? [];
    if (unfetched && error.message.includes('schema'))
      throw new NotModelled(`a schema that helm cannot fetch: ${unfetched}`);
    throw new RenderError(error.message.replace(/\n\nUse --debug flag.*$/, '').replaceAll(chart, './chart'));
  }
}

/** A manifest's documents, each with the lines that helm puts before it. */
export function sections(manifest: string): string[] {
  return manifest.split(/^(?=---\n# Source: )/m);
}

function reported(output: string): Reported {
  const reports = [...output.matchAll(REPORTS)].map(([, text = '']) => Buffer.from(text, 'base64').toString());
  if (reports.length === 0) throw new NotModelled(`a chart whose .helmignore hides ${EPILOGUE}`);
  if (reports.includes('')) throw new NotModelled('values that JSON cannot hold');
  return Object.assign({}, ...reports.map((text) => JSON.parse(text) as JsonObject)) as Reported;
}
