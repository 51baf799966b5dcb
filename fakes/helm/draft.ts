import path from 'node:path';
import { apiVersionOf } from '../cluster/api.ts';
import { NotModelled } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';
import { goJson } from '../go/json.ts';
import { HelmError, type Call } from './call.ts';
import { callsLookup, copyChart, LOOKUP_TRAP, writeFiles } from './chart-copy.ts';
import { chartRecord, type Seen } from './chart-record.ts';
import { hookOf } from './hooks.ts';
import type { Release } from './release.ts';
import { setterArguments } from './value-flags.ts';
import type { HelmSession } from './helm-session.ts';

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

export interface Order {
  name: string;
  revision: number;
  isUpgrade: boolean;
  config: JsonObject;
  /** In place of the chart's own values. */
  defaults?: JsonObject;
  /** With the capabilities that helm assumes when it asks no cluster. */
  isOffline?: boolean;
}

interface Draft extends Pick<Release, 'chart' | 'config' | 'manifest' | 'hooks'> {
  notes: string | undefined;
  /** The manifests in the chart's `crds` folders. */
  crds: string;
}

/** What the call's `-f` and `--set` flags come to, read by helm itself on a chart with no values of its own. */
export async function suppliedValues(session: HelmSession): Promise<JsonObject> {
  if (session.values.length === 0) return {};
  const folder = path.join(session.scratch, 'blank');
  await writeFiles(folder, [
    ['Chart.yaml', 'apiVersion: v2\nname: blank\nversion: 0.0.0\n'],
    [REPORT, report('"values" .Values')],
  ]);
  return reported(await session.run(['template', ...session.values, 'blank', folder])).values;
}

/** Renders the call's chart as an install or an upgrade in this cluster would. */
export async function draft(
  call: Call,
  session: HelmSession,
  { name, revision, isUpgrade, config, defaults, isOffline }: Order,
): Promise<Draft> {
  if (callsLookup(goJson(config))) throw new NotModelled('values that may call lookup through tpl');
  const { folder, files } = await copyChart(session);
  const served = [
    ...new Set(call.api.types.all().flatMap((type) => [apiVersionOf(type), `${apiVersionOf(type)}/${type.kind}`])),
  ];
  const notes = files.has('templates/NOTES.txt') ? '(include (print .Template.BasePath "/NOTES.txt") .)' : '""';
  await writeFiles(session.scratch, [['config.json', goJson(config)]]);
  await writeFiles(folder, [
    [PROLOGUE, isOffline ? '' : prologue(revision, served.length)],
    [REPORT, report(`"chart" .Chart "values" .Values "notes" ${notes}`)],
  ]);
  if (defaults) await writeFiles(folder, [['values.yaml', goJson(defaults)]]);
  const output = await session
    .run([
      'template',
      ...(isOffline ? [] : [`--kube-version=${KUBE_VERSION}`, `--api-versions=${served.join(',')}`]),
      ...[`--is-upgrade=${isUpgrade}`, '--include-crds'],
      ...(call.flags.bool('skip-schema-validation') ? ['--skip-schema-validation'] : []),
      // A number from a file is a float to a template and one from --set an integer, so those are set once more.
      ...['--values=config.json', ...setterArguments(call).filter((setter) => !/=null(,|$)/i.test(setter))],
      ...['--', name, folder],
    ])
    .catch((error: unknown) => {
      if (!(error instanceof HelmError)) throw error;
      if (error.message.includes(LOOKUP_TRAP)) throw new NotModelled('a chart that calls lookup');
      throw new HelmError(error.message.replace(/\n\nUse --debug flag.*$/, ''));
    });
  const facts = reported(output);
  const [before = '', , after = ''] = output.split(REPORTED);
  const isCrd = (section: string) => /^---\n# Source: (?:[^/\n]+\/charts\/)*(?:[^/\n]+\/)?crds\//.test(section);
  const hooks = sections(after).flatMap((section) => {
    const [, source = '', manifest = ''] = /^---\n# Source: ([^\n]*)\n(.*)\n$/s.exec(section) ?? [];
    return hookOf(call, source, manifest);
  });
  return {
    chart: chartRecord(files, facts, config, defaults),
    config: Object.keys(config).length > 0 ? config : undefined,
    manifest:
      sections(before)
        .filter((section) => !isCrd(section))
        .join('') || undefined,
    hooks: hooks.length > 0 ? hooks : undefined,
    notes: facts.notes.replaceAll('<no value>', '') || undefined,
    crds: sections(before).filter(isCrd).join(''),
  };
}

function sections(manifest: string): string[] {
  return manifest.split(/^(?=---\n# Source: )/m);
}

function reported(output: string): Seen & { notes: string } {
  const [, report] = REPORTED.exec(output) ?? [];
  if (report === undefined) throw new NotModelled(`a chart whose .helmignore hides ${REPORT}`);
  return JSON.parse(Buffer.from(report, 'base64').toString()) as Seen & { notes: string };
}
