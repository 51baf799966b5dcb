import { isHelmRelease, placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { equal, type KubeObject } from '../../fakes/values/json.ts';
import { counted, firstLines } from '../../fakes/values/text.ts';
import { cached } from '../system/cached.ts';
import { inParallel } from '../system/jobs.ts';
import { warn } from '../system/warn.ts';
import type { Side } from './load.ts';
import { MissingChart } from './pin.ts';
import type { UpgradePlan } from './plan.ts';
import { ReleaseCharts } from './release-charts.ts';
import type { FindObject } from './repository.ts';

type Sides = Partial<Record<Side, { release: KubeObject; missing?: MissingChart }>>;

/** A pull mostly waits for the network. */
const LEAST_JOBS = 4;

/** Gets the charts of the HelmReleases in both fleets, and lists all that are missing in one warning. */
export async function pullAhead(
  plan: UpgradePlan,
  sides: Record<Side, { objects: KubeObject[]; find: FindObject }>,
  jobs: number,
): Promise<void> {
  const charts = new ReleaseCharts(plan);
  const releases = new Map<string, Sides>();
  for (const side of ['old', 'new'] as const) {
    const { objects, find } = sides[side];
    await inParallel(objects.filter(isHelmRelease), Math.max(jobs, LEAST_JOBS), async (release) => {
      const both = cached(releases, placeOf(release), (): Sides => ({}));
      // Any other error comes again when Flux gets to the release.
      const got = await charts[`${side}Chart`](find, release).catch((error: unknown) => error);
      both[side] = { release, missing: got instanceof MissingChart ? got : undefined };
    });
  }
  const all = [...releases].map(([place, { old, new: next }]) => ({
    place,
    isTouched: !equal(old?.release.spec, next?.release.spec) || old?.missing?.identity !== next?.missing?.identity,
    messages: new Set([old, next].flatMap((each) => each?.missing?.message ?? [])),
  }));
  const needs = new Map<string, string[]>();
  for (const { place, isTouched, messages } of all.sort((a, b) => Number(b.isTouched) - Number(a.isTouched)))
    for (const message of messages)
      cached(needs, message, () => []).push(isTouched ? `${place}, which changes` : place);
  const lines = [...needs].map(([message, places]) => `\n  ${message} (for ${firstLines(places, 2).join('; ')})`);
  if (lines.length > 0)
    warn(
      `${counted(lines.length, 'chart is', 'charts are')} missing. Only a release that changes needs its own:${lines.join('')}`,
    );
}
