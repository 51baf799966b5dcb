import path from 'node:path';
import { apiVersionOf, type Discovery, type ResourceType } from '../../cluster/api.ts';
import { goJson } from '../../go/json.ts';
import { serveReadOnly } from '../../rest/read-only-server.ts';
import { SERVER_VERSION } from '../../rest/version.ts';
import { NotModelled } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Context } from './action.ts';
import { chartRecord, type Reported } from './chart-record.ts';
import { HelmError, RenderError } from './errors.ts';
import { hookOf } from './hooks.ts';
import { hasWord, type LoadedChart, withChart } from './loaded-chart.ts';
import { lookupReader } from './lookup.ts';
import { type InputFile, runHelm } from './real-helm.ts';
import type { Release } from './release.ts';

// `helm template` always renders revision 1, claims API versions that servers have dropped, and shows neither the notes
// nor the chart. So the copy of the chart gets two more templates. Helm runs the deepest first and the shallowest last.
const PROLOGUE = `templates/${'z/'.repeat(40)}prologue.yaml`;
const REPORT = 'templates/!report.yaml';
/** Among the API versions, it stands between helm's own and the cluster's. */
const DIVIDER = 'seatrial';
const KUBE_VERSION = `--kube-version=${SERVER_VERSION.gitVersion}`;

const prologue = (revision: number, isUpgrade: boolean) => `
{{- define "seatrial.capabilities" }}
  {{- $_ := set .chart "Capabilities" .capabilities }}
  {{- range .chart.Subcharts }}{{ template "seatrial.capabilities" dict "chart" . "capabilities" $.capabilities }}{{ end }}
{{- end }}
{{- $_ := set .Release "Revision" ${revision} }}
{{- $_ := set .Release "IsUpgrade" ${isUpgrade} }}
{{- $_ := set .Release "IsInstall" ${!isUpgrade} }}
{{- $all := .Capabilities }}
{{- range $i, $version := $all.APIVersions }}{{ if eq $version "${DIVIDER}" }}
  {{- $served := slice $all.APIVersions (add1 $i) }}
  {{- $capabilities := dict "KubeVersion" $all.KubeVersion "HelmVersion" $all.HelmVersion "APIVersions" $served }}
  {{- template "seatrial.capabilities" dict "chart" $ "capabilities" $capabilities }}
{{- end }}{{ end }}`;

/** A kind that helm does not know is sorted after the manifest, and so stands between it and the hooks. */
const report = (facts: string) => `kind: "~"\napiVersion: v1\nreport: {{ dict ${facts} | toJson | b64enc }}\n`;
const REPORTED = /^---\n# Source: .*\nkind: "~"\napiVersion: v1\nreport: (.*)\n+/m;
/** With a server to ask, helm 4 checks that it serves each kind of the manifest, so the report's too. */
const REPORT_TYPE = { group: '', version: 'v1', kind: '~', plural: '~', singular: '~', verbs: ['get'] } as ResourceType;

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
    [`blank/${REPORT}`, report('"values" .Values')],
  ];
  return reported(await runHelm(context, ['template', ...args, 'blank', './blank'], { files: [...files, ...chart] }))
    .values;
}

/** Renders a chart as an install or an upgrade in this cluster would. */
export function render(context: Context, options: RenderOptions, target: RenderTarget): Promise<Rendered> {
  const { revision, isUpgrade = false, defaults, isOffline } = target;
  return withChart(options.chart, async (chart) => {
    const config = options.values;
    const uses = (word: string) => chart.mentions(word) || hasWord(goJson([config, defaults ?? null]), word);
    const notes = chart.files.has('templates/NOTES.txt') ? '(include (print .Template.BasePath "/NOTES.txt") .)' : '""';
    const copy = await chart.copyWith([
      [PROLOGUE, prologue(uses('Revision') ? revision : 1, isUpgrade)],
      [REPORT, report(`"chart" .Chart "values" .Values "notes" ${notes}`)],
      ...(defaults ? [['values.yaml', goJson(defaults)] satisfies [string, string]] : []),
    ]);
    const run = (more: string[], server?: string) => {
      const served = uses('Capabilities') ? [`--api-versions=${DIVIDER},${servedVersions(context.api.types)}`] : [];
      // As an upgrade, helm asks the server for nothing but the lookups. The prologue says which it really is.
      return template(
        context,
        options,
        copy,
        ['--is-upgrade', ...(isOffline ? [] : [KUBE_VERSION, ...served]), ...more],
        server,
      );
    };
    const output = await (uses('lookup') && options.dryRun !== 'client' ? withLookups(context, run) : run([]));
    const data = reported(output);
    const [manifest = '', , rest = ''] = output.split(REPORTED);
    const hooks = sections(rest).flatMap((section) => {
      const [, source = '', text = ''] = /^---\n# Source: ([^\n]*)\n(.*)\n$/s.exec(section) ?? [];
      return hookOf(context, source, text);
    });
    return {
      chart: chartRecord(chart.files, data, config, defaults),
      config: Object.keys(config).length > 0 ? config : undefined,
      manifest: manifest || undefined,
      hooks: hooks.length > 0 ? hooks : undefined,
      notes: data.notes.replaceAll('<no value>', '') || undefined,
    };
  });
}

/** The manifests in the `crds` folders of a chart, and of the subcharts that its values turn on. */
export function renderCrds(context: Context, options: RenderOptions): Promise<string> {
  return withChart(options.chart, async (chart) => {
    if (![...chart.files.keys()].some((name) => /^(charts\/[^/]+\/)*crds\//.test(name))) return '';
    const copy = await chart.copyWith([], /^(charts\/[^/]+\/)*(templates\/|values\.schema\.json$)/);
    return template(context, options, copy, ['--include-crds', KUBE_VERSION]);
  });
}

/** What `.Capabilities.APIVersions` holds. */
export function servedVersions(types: Discovery): string {
  return [...new Set(types.all().flatMap((type) => [apiVersionOf(type), `${apiVersionOf(type)}/${type.kind}`]))].join();
}

/** Runs `helm template` with the flags and the server that let `lookup` read the cluster. */
export async function withLookups(
  context: Context,
  run: (args: string[], server: string) => Promise<string>,
): Promise<string> {
  try {
    return await serveReadOnly(lookupReader(context, REPORT_TYPE), (url) =>
      run(['--dry-run=server', '--disable-openapi-validation'], url),
    );
  } catch (error) {
    const unserved = [...String(error).matchAll(/no matches for kind "(.+?)" in version "(.+?)"/g)];
    const implied = unserved.filter(([, kind = '', apiVersion = '']) => context.imply?.(apiVersion, kind));
    if (implied.length > 0) return withLookups(context, run);
    throw unserved.length > 0 ? new HelmError((error as Error).message) : error;
  }
}

async function template(context: Context, options: RenderOptions, chart: string, args: string[], server?: string) {
  const { name, values, setters = [], skipSchemaValidation } = options;
  const flags = [...args, '--values=-', ...setters, ...(skipSchemaValidation ? ['--skip-schema-validation'] : [])];
  try {
    return await runHelm(context, ['template', ...flags, '--', name, chart], {
      stdin: goJson(values),
      server,
      home: path.dirname(chart),
    });
  } catch (error) {
    if (!(error instanceof HelmError)) throw error;
    throw new RenderError(error.message.replace(/\n\nUse --debug flag.*$/, '').replaceAll(chart, './chart'));
  }
}

/** A manifest's documents, each with the lines that helm puts before it. */
export function sections(manifest: string): string[] {
  return manifest.split(/^(?=---\n# Source: )/m);
}

function reported(output: string): Reported {
  const [, report] = REPORTED.exec(output) ?? [];
  if (report === undefined) throw new NotModelled(`a chart whose .helmignore hides ${REPORT}`);
  return JSON.parse(Buffer.from(report, 'base64').toString()) as Reported;
}
