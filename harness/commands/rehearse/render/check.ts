import { createHash } from 'node:crypto';
import type { Json, KubeObject } from '../../../../fakes/values/json.ts';
import { DocumentError, parseDocuments } from '../../../../fakes/encoding/documents.ts';
import { goJson } from '../../../../fakes/go/json.ts';
import { renderChart } from '../../../../fakes/helm/engine/real-helm.ts';
import { inParallel } from '../../../system/jobs.ts';
import { objectName } from '../../../objects/reference.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { ClusterReport, Observation } from '../document.ts';
import type { KnownTypes } from '../../../state/known-types.ts';
import type { RehearsalPlan } from '../plan.ts';
import { isHelmRelease } from '../../../objects/releases.ts';
import type { RenderPlan } from './plan.ts';
import { valuesReader, type Values } from './values.ts';
import { compareVersions, versionsIn, type Version } from './versions.ts';

type Render = { versions: Version[] } | Exclude<Values, { values: Json }>;
type Remark = Pick<Observation, 'type' | 'message'>;

/** Renders the old chart on each release's values as they were, and the new chart on them as they will be. */
export async function checkRenders(
  before: KubeObject[],
  after: KubeObject[],
  knownTypes: KnownTypes,
  { helm, oldChart, newChart, selects }: RenderPlan,
  { jobs, progress }: Pick<RehearsalPlan, 'jobs' | 'progress'>,
): Promise<{ observations: Observation[]; counts: ClusterReport['render'] }> {
  const formers = new Map(before.filter(isHelmRelease).map((release) => [objectName(release), release]));
  const pairs = after
    .filter((release) => isHelmRelease(release) && !release.metadata.deletionTimestamp)
    .map((release) => ({ release, former: formers.get(objectName(release)) }))
    .filter(({ release, former }) => selects(release) || (former && selects(former)));

  const renders = new Map<string, Promise<Render>>();
  function renderer(chart: string, objects: KubeObject[]): (release: KubeObject) => Promise<Render> {
    const valuesOf = valuesReader(objects, knownTypes);
    return (release) => {
      const read = valuesOf(release);
      if (!('values' in read)) return Promise.resolve(read);
      const key = createHash('sha256')
        .update(`${chart}\0${goJson(read.values)}`)
        .digest('base64');
      const result = renders.get(key) ?? render(helm, chart, release, read.values);
      renders.set(key, result);
      return result;
    };
  }
  const [renderOld, renderNew] = [renderer(oldChart, before), renderer(newChart, after)];

  let hasRendered = false;
  progress.grow(pairs.length);
  const rows = await inParallel(pairs, jobs, async ({ release, former }) => {
    const [old, next] = [former && (await renderOld(former)), await renderNew(release)];
    hasRendered ||= old === undefined || !('error' in old);
    progress.tick();
    return compare(old, next).map((remark) => ({ ...remark, name: objectName(release) }));
  });
  const observations = groupBy(rows.flat(), ({ type, message }) => `${type} ${message}`).map((alike): Observation => ({
    type: alike[0].type,
    message: alike[0].message,
    objects: alike.map(({ name }) => name),
  }));
  const doubt =
    pairs.length === 0 ? 'the render check selects no release' : 'the old chart renders none of the selected releases';
  if (!hasRendered) observations.push({ type: 'inconclusive', message: doubt, objects: [] });
  return { observations, counts: { releases: pairs.length, renders: renders.size } };
}

async function render(helm: string, chart: string, { metadata, spec }: KubeObject, values: Json): Promise<Render> {
  const { releaseName, targetNamespace } = (spec ?? {}) as Record<string, Json | undefined>;
  // Flux shortens a name that is too long for helm.
  const name = (typeof releaseName === 'string' ? releaseName : metadata.name).slice(0, 53).replace(/[.-]+$/, '');
  const namespace = typeof targetNamespace === 'string' ? targetNamespace : (metadata.namespace ?? 'default');
  const { exit, stdout, stderr } = await renderChart({ helm, chart, name, namespace, values });
  if (exit !== 0) {
    const [, error] = /^Error: (.*)/ms.exec(stderr) ?? [];
    if (error === undefined) return { unknown: 'helm template was stopped' };
    return {
      error: error
        .replace(/Use --debug.*|\S*seatrial-helm-\w+\//gs, '')
        .replace(/\s+/g, ' ')
        .trim(),
    };
  }
  try {
    return { versions: versionsIn(parseDocuments(stdout)) };
  } catch (failure) {
    if (!(failure instanceof DocumentError)) throw failure;
    return { error: `the manifest is no YAML: ${failure.message}` };
  }
}

function compare(old: Render | undefined, next: Render): Remark[] {
  if ('unknown' in next) return [{ type: 'inconclusive', message: `not rendered: ${next.unknown}` }];
  if (old && 'unknown' in old) return [{ type: 'inconclusive', message: `not rendered: ${old.unknown}` }];
  if ('error' in next) {
    const wasBroken = old !== undefined && 'error' in old;
    return [
      wasBroken
        ? { type: 'note', message: `renders with neither chart: ${next.error}` }
        : { type: 'render', message: next.error },
    ];
  }
  if (old === undefined) return [];
  if ('error' in old)
    return [{ type: 'note', message: `renders only with the new chart; the old one says: ${old.error}` }];
  return compareVersions(old.versions, next.versions).map(({ message, isDowngrade }) => ({
    type: isDowngrade ? 'downgrade' : 'image',
    message,
  }));
}
