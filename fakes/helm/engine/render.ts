import { apiVersionOf } from '../../cluster/api.ts';
import { NotModelled } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { goJson } from '../../go/json.ts';
import type { Context } from './action.ts';
import { callsLookup, LOOKUP_TRAP, readChart, withLookupsTrapped } from './chart-files.ts';
import { chartRecord, type Reported } from './chart-record.ts';
import { HelmError } from './errors.ts';
import { hookOf } from './hooks.ts';
import { runHelm, type InputFile } from './real-helm.ts';
import type { Release } from './release.ts';

const KUBE_VERSION = 'v1.34.3';

// `helm template` always renders revision 1, claims API versions that servers have dropped, and shows neither the notes
// nor the chart. So the copy of the chart gets two more templates. Helm runs the deepest first and the shallowest last.
const PROLOGUE = `templates/${'z/'.repeat(40)}prologue.yaml`;
const REPORT = 'templates/!report.yaml';

const prologue = (revision: number, apiVersions: number) => `
{{- define "seatrial.capabilities" }}
  {{- $_ := set .chart "Capabilities" .capabilities }}
  {{- range .chart.Subcharts }}{{ template "seatrial.capabilities" dict "chart" . "capabilities" $.capabilities }}{{ end }}
{{- end }}
{{- $_ := set .Release "Revision" ${revision} }}
{{- with .Capabilities }}
  {{- $served := slice .APIVersions (sub (len .APIVersions) ${apiVersions}) }}
  {{- $capabilities := dict "KubeVersion" .KubeVersion "HelmVersion" .HelmVersion "APIVersions" $served }}
  {{- template "seatrial.capabilities" dict "chart" $ "capabilities" $capabilities }}
{{- end }}`;

/** A kind that helm does not know is sorted after the manifest, and so stands between it and the hooks. */
const report = (facts: string) => `kind: "~"\nreport: {{ dict ${facts} | toJson | b64enc }}\n`;
const REPORTED = /^---\n# Source: .*\nkind: "~"\nreport: (.*)\n+/m;

export interface RenderOptions {
  /** The release's name. */
  name: string;
  /** The path of a chart's folder or archive. */
  chart: string;
  values: JsonObject;
  /** Helm's `--set` arguments, if some values came from them. Their numbers are integers, and all others are floats. */
  setters?: string[];
  skipSchemaValidation?: boolean;
}

export interface RenderTarget {
  revision: number;
  isUpgrade?: boolean;
  /** Used in place of the chart's own values. */
  defaults?: JsonObject;
  /** Use the capabilities that helm assumes when it asks no cluster. */
  isOffline?: boolean;
}

interface Rendered extends Pick<Release, 'chart' | 'config' | 'manifest' | 'hooks'> {
  notes: string | undefined;
  /** The manifests in the chart's `crds` folders. */
  crds: string;
}

/** What helm's `-f` and `--set` arguments come to, read by helm itself on a chart with no values of its own. */
export async function mergeValues(context: Context, args: string[], files: InputFile[]): Promise<JsonObject> {
  if (args.length === 0) return {};
  const chart: InputFile[] = [
    ['blank/Chart.yaml', 'apiVersion: v2\nname: blank\nversion: 0.0.0\n'],
    [`blank/${REPORT}`, report('"values" .Values')],
  ];
  return reported(await runHelm(context, ['template', ...args, 'blank', './blank'], [...files, ...chart])).values;
}

/** Renders a chart as an install or an upgrade in this cluster would. */
export async function render(
  context: Context,
  { name, chart, values: config, setters = [], skipSchemaValidation }: RenderOptions,
  { revision, isUpgrade = false, defaults, isOffline }: RenderTarget,
): Promise<Rendered> {
  if (callsLookup(goJson(config))) throw new NotModelled('values that may call lookup through tpl');
  const files = await readChart(chart);
  const served = [
    ...new Set(context.api.types.all().flatMap((type) => [apiVersionOf(type), `${apiVersionOf(type)}/${type.kind}`])),
  ];
  const notes = files.has('templates/NOTES.txt') ? '(include (print .Template.BasePath "/NOTES.txt") .)' : '""';
  const copy = withLookupsTrapped(files);
  copy.push([PROLOGUE, isOffline ? '' : prologue(revision, served.length)]);
  copy.push([REPORT, report(`"chart" .Chart "values" .Values "notes" ${notes}`)]);
  if (defaults) copy.push(['values.yaml', goJson(defaults)]);
  const inputs = copy.map(([file, content]): InputFile => [`chart/${file}`, content]);
  const args = [
    ...['template', `--is-upgrade=${isUpgrade}`, '--include-crds', '--values=config.json', ...setters],
    ...(isOffline ? [] : [`--kube-version=${KUBE_VERSION}`, `--api-versions=${served.join(',')}`]),
    ...(skipSchemaValidation ? ['--skip-schema-validation'] : []),
    ...['--', name, './chart'],
  ];
  const output = await runHelm(context, args, [...inputs, ['config.json', goJson(config)]]).catch((error: unknown) => {
    if (!(error instanceof HelmError)) throw error;
    if (error.message.includes(LOOKUP_TRAP)) throw new NotModelled('a chart that calls lookup');
    throw new HelmError(error.message.replace(/\n\nUse --debug flag.*$/, ''));
  });
  const data = reported(output);
  const [before = '', , after = ''] = output.split(REPORTED);
  const isCrd = (section: string) => /^---\n# Source: (?:[^/\n]+\/charts\/)*(?:[^/\n]+\/)?crds\//.test(section);
  const hooks = sections(after).flatMap((section) => {
    const [, source = '', manifest = ''] = /^---\n# Source: ([^\n]*)\n(.*)\n$/s.exec(section) ?? [];
    return hookOf(context, source, manifest);
  });
  return {
    chart: chartRecord(files, data, config, defaults),
    config: Object.keys(config).length > 0 ? config : undefined,
    manifest:
      sections(before)
        .filter((section) => !isCrd(section))
        .join('') || undefined,
    hooks: hooks.length > 0 ? hooks : undefined,
    notes: data.notes.replaceAll('<no value>', '') || undefined,
    crds: sections(before).filter(isCrd).join(''),
  };
}

function sections(manifest: string): string[] {
  return manifest.split(/^(?=---\n# Source: )/m);
}

function reported(output: string): Reported {
  const [, report] = REPORTED.exec(output) ?? [];
  if (report === undefined) throw new NotModelled(`a chart whose .helmignore hides ${REPORT}`);
  return JSON.parse(Buffer.from(report, 'base64').toString()) as Reported;
}
