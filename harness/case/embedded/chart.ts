import path from 'node:path';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { parseDocuments } from '../../../fakes/encoding/documents.ts';
import type { Context } from '../../../fakes/helm/engine/action.ts';
import { HelmError } from '../../../fakes/helm/engine/errors.ts';
import { LoadedChart } from '../../../fakes/helm/engine/loaded-chart.ts';
import { inHelmFolder } from '../../../fakes/helm/engine/real-helm.ts';
import { render } from '../../../fakes/helm/engine/render.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { VirtualClock } from '../../attempt/clock.ts';
import { ChartLoader } from '../../charts/load.ts';
import { KnownTypes } from '../../state/known-types.ts';
import { findHelm } from '../../system/helm-program.ts';
import { namingFile, shownPath } from '../../system/read-file.ts';
import { ImpliedKinds } from '../../upgrade/implied-kinds.ts';
import type { ChartSource, FoundScript, ScriptContext } from '../schema/script.ts';
import { fromDocuments } from './manifest.ts';

export async function fromChart(source: ChartSource, around: ScriptContext): Promise<FoundScript> {
  const documents = await chartDocuments(source, around);
  return fromDocuments(documents, source, around, shownPath(around.view.file(source.chart)));
}

export async function chartDocuments(source: ChartSource, around: ScriptContext) {
  const chart = around.view.file(source.chart);
  const where = shownPath(chart);
  const context = helmOnState(around);
  if (context.realHelm() === undefined) throw new InputError(`${where}: rendering a chart needs a real helm on PATH`);
  const { release: name = 'release-name', values = {}, upgrade: isUpgrade } = source;
  const files = await new ChartLoader().filesOf({ path: chart, shown: where });
  const target = { revision: isUpgrade ? 2 : 1, isUpgrade, isOffline: !around.server?.kubernetesVersion };
  const rendering = inHelmFolder(context, (folder) =>
    render(context, { name, chart: new LoadedChart(files, folder), values }, target),
  );
  const { manifest = '', hooks = [] } = await rendering.catch((error: unknown) => {
    throw error instanceof HelmError ? new InputError(`${where}: helm template failed: ${error.message}`) : error;
  });

  // helm heads each document with its template's path, which starts with the chart's name.
  const texts = [
    ...manifest.split(/^---\n(?=# Source: )/m),
    ...hooks.map((hook) => `# Source: ${hook.path}\n${hook.manifest}\n`),
  ];
  return texts.flatMap((text) => {
    const file = path.join(chart, /^# Source: [^/]+\/(.*)/.exec(text)?.[1] ?? '');
    const rendered = namingFile(`${shownPath(file)}, as rendered`, () => parseDocuments(text));
    return rendered.map((value) => ({ value, file, lineOf: () => 1 }));
  });
}

/** A helm whose `lookup` reads the case's state. Many hooks are rendered only if it finds something to migrate. */
function helmOnState({ state, server, namespace = 'default', helmVersion: major = 4 }: ScriptContext): Context {
  const clock = new VirtualClock(Date.now());
  const api = new Cluster(state, clock.now, server);
  const known = new KnownTypes({ objects: state, headers: [], dumped: state, complete: false }, api.types);
  return {
    api,
    clock,
    major,
    namespace,
    storageNamespace: namespace,
    fieldManager: 'helm',
    warn: () => {},
    realHelm: () => findHelm(major),
    imply: new ImpliedKinds(state, known).implier(api),
  };
}
