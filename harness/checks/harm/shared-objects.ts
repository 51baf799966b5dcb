import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import { entries, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { dottedPath, objectAt } from '../../../fakes/values/paths.ts';
import { firstLines, listed } from '../../../fakes/values/text.ts';
import { compareValues } from '../../objects/compare.ts';
import { deployedSecrets, fluxReleases, renderedIn } from '../../objects/helm-releases.ts';
import { byIdentity, identity, objectName } from '../../objects/reference.ts';
import { hasFailed } from '../../upgrade/outcome.ts';
import { type Check, countingObjects, outcomesOf } from '../check.ts';

/** The labels and annotations that only say which release and chart an object is from. */
const MARKS =
  /^((meta\.)?helm\.sh\/|helm\.toolkit\.fluxcd\.io\/|app\.kubernetes\.io\/(managed-by|instance|version)$|(chart|release|heritage)$)/;

export const sharedObjects: Check = {
  type: 'shared-object',
  severity: 'error',
  title: 'Shared objects',
  label: 'Shared',
  summary: 'Two releases now render one object differently, so each upgrade undoes the other.',
  advice: 'Let only one release render it.',
  needsCharts: true,
  clause: countingObjects('object is shared by releases', 'objects are shared by releases'),
  run(timeline) {
    const outcomes = outcomesOf(timeline);
    if (!outcomes.some((each) => 'current' in each)) return [];
    // A release that has not reached its new chart may be about to give the object up.
    const behind = outcomes.filter((each) => hasFailed(each) || ['untried', 'unselected'].includes(each.status));
    const ignored = fluxReleases(behind.map(({ release }) => release));
    const live = byIdentity(timeline.whole.after);
    const conflicts = conflictsIn(timeline.whole.after, live, ignored);
    const old = conflicts.size > 0 ? conflictsIn(timeline.whole.before, live, ignored) : conflicts;
    return [...conflicts]
      .filter(([object]) => !old.has(object))
      .map(([object, { releases, field }]) => {
        const { attempt, cause } = timeline.historyOf(object).findLast((each) => each.cause) ?? {};
        const name = objectName(object);
        const message = `${name} is rendered by ${listed(firstLines(releases, 3))}, which differ in ${field}: the last to upgrade wins`;
        const mend = `give ${name} a name of its own in each release, or leave it out of all but one`;
        return { message, objects: [object], attempt: attempt ?? outcomes[0]?.attempt, cause, mend };
      });
  },
};

/** The live objects on which the deployed releases of a cluster disagree. */
function conflictsIn(cluster: KubeObject[], live: Map<string, KubeObject>, ignored: Set<string>) {
  const managed = fluxReleases(cluster);
  const renders = [...deployedSecrets(cluster)]
    .filter(([release]) => managed.has(release) && !ignored.has(release))
    .flatMap(([release, secret]) => renderedIn(secret, live).map((each) => ({ release, ...each })));
  const conflicts = new Map<KubeObject, { releases: string[]; field: string }>();
  for (const all of groupBy(renders, ({ object }) => identity(object))) {
    const [first, ...others] = distinct(all, ({ release }) => release);
    const [change] = others.flatMap(({ rendered }) => compareValues(content(first!.rendered), content(rendered)));
    const releases = [first!, ...others].map(({ release }) => release).sort();
    if (change) conflicts.set(first!.object, { releases, field: dottedPath(change.path) });
  }
  return conflicts;
}

function content({ apiVersion: _version, metadata, ...rest }: KubeObject): JsonObject {
  const own = (map: string) => Object.fromEntries(entries(objectAt(metadata, map)).filter(([key]) => !MARKS.test(key)));
  return { ...rest, metadata: { labels: own('labels'), annotations: own('annotations') } };
}
