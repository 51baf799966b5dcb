import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import { renderChart } from '../../../fakes/helm/engine/real-helm.ts';
import { findHelm } from '../../system/programs.ts';
import { namingFile, shownPath } from '../../system/read-file.ts';
import type { ChartSource, FoundScript, ScriptContext } from '../script-source.ts';
import { fromDocuments } from './manifest.ts';

export async function fromChart(source: ChartSource, around: ScriptContext): Promise<FoundScript> {
  const chart = around.view.file(source.chart);
  const where = shownPath(chart);
  const helm = findHelm(around.helmVersion ?? 4);
  if (helm === undefined) throw new InputError(`${where}: rendering a chart needs a real helm on PATH`);
  const { release: name = 'release-name', values = {} } = source;
  const { exit, stdout, stderr } = await renderChart({
    helm,
    chart,
    name,
    namespace: around.namespace ?? 'default',
    values,
  });
  if (exit !== 0) throw new InputError(`${where}: helm template failed: ${stderr.trim()}`);

  // helm heads each document with its template's path, which starts with the chart's name.
  const documents = stdout.split(/^---\n(?=# Source: )/m).flatMap((text) => {
    const file = path.join(chart, /^# Source: [^/]+\/(.*)/.exec(text)?.[1] ?? '');
    const rendered = namingFile(`${shownPath(file)}, as rendered`, () => parseYamlWithLines(text));
    return rendered.map(({ value }) => ({ value, file, lineOf: () => 1 }));
  });
  return fromDocuments(documents, source, around, where);
}
