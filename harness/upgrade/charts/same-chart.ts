import { parseYaml } from '../../../fakes/encoding/yaml-read.ts';
import type { Release } from '../../../fakes/helm/engine/release.ts';
import { at, equal, isObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../../fakes/values/paths.ts';
import type { Chart } from './load.ts';

/** A release's Secret holds these apart from the other files, or not at all. */
const NOT_AMONG_FILES = /^(Chart\.(yaml|lock)|values\.(yaml|schema\.json))$/;

export function isRenamed(chart: Chart, last: Release): boolean {
  return last.chart?.metadata?.name !== chart.name;
}

/**
 * Whether a release's last revision was made from a chart. Flux adds the source's revision to a chart's version, so a
 * chart with other files is another chart. Without the `old` chart, the revision's own copy of it has to show that.
 */
export function isSameChart(chart: Chart, old: Chart | undefined, last: Release): boolean {
  const bare = (version = '') => version.replace(/\+.*/, '');
  if (isRenamed(chart, last) || bare(last.chart?.metadata?.version) !== bare(chart.version)) return false;
  return old ? old.digest === chart.digest : hasSameMetadata(chart, last) && hasSameFiles(chart, last);
}

function hasSameMetadata({ metadata }: Chart, { chart }: Release): boolean {
  const keys = Object.keys({ ...(isObject(metadata) && metadata), ...chart?.metadata }).filter(
    (key) => key !== 'version',
  );
  return keys.every((key) => equal(at(metadata, key), at(chart?.metadata, key)));
}

/** What the Secret does not hold, such as subcharts, counts as changed. A needless upgrade changes nothing. */
function hasSameFiles({ loaded }: Chart, { chart }: Release): boolean {
  const base64Of = (name: string) => loaded.files.get(name)?.toString('base64') ?? '';
  const files = [...objectsAt(chart, 'templates'), ...objectsAt(chart, 'files')];
  const stored = new Set(files.map(({ name }) => name));
  // `.helmignore` may have kept any other file out of the Secret, and only `.Files` could read one.
  const matters = (name: string) =>
    /^(templates|charts|crds)\//.test(name) || (loaded.mentions('Files') && !NOT_AMONG_FILES.test(name));
  return (
    files.every((file) => textAt(file, 'data') === base64Of(textAt(file, 'name'))) &&
    [...loaded.files.keys()].filter(matters).every((name) => stored.has(name)) &&
    textAt(chart, 'schema') === base64Of('values.schema.json') &&
    equal(chart?.values ?? {}, parseYaml(loaded.files.get('values.yaml')?.toString() ?? '') ?? {})
  );
}
