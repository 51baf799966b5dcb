import { type Cause, releaseBehind } from '../../../fakes/controllers/cause.ts';
import { type ClusterView, recordedView } from '../../../fakes/controllers/cluster-view.ts';
import { FLUX_GROUP, placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import { applierOf, isKustomization } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { controllerOf } from '../../../fakes/values/object-metadata.ts';
import { textAt } from '../../../fakes/values/paths.ts';
import { cached } from '../../system/cached.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import { hasFailed, isUpgrade, type Outcome } from '../../upgrade/outcome.ts';
import { type Observation, outcomesOf, type Setting } from '../check.ts';

const VIEWS = new WeakMap<KubeObject[], ClusterView>();

/** The cluster before and after a timeline, and what Flux has yet to do in it. */
export class Aftermath {
  readonly start: KubeObject[];
  readonly before: ClusterView;
  readonly now: ClusterView;
  readonly #timeline: Timeline;
  /** By the `NAMESPACE/NAME` of the HelmRelease. */
  readonly #outcomes: Map<string, Outcome>;

  constructor(timeline: Timeline, { knownTypes }: Setting) {
    const view = (objects: KubeObject[]) =>
      cached(VIEWS, objects, () => recordedView(objects, (type) => knownTypes.knows({ type })));
    // What a case's migrations do to a release's objects can be judged only after its upgrade.
    const start = (timeline.attempts.some(isUpgrade) && timeline.earlier[0]) || timeline;
    this.start = start.whole.before;
    this.before = view(this.start);
    this.now = view(timeline.whole.after);
    this.#timeline = timeline;
    this.#outcomes = new Map(outcomesOf(timeline).map((each) => [placeOf(each.release), each]));
  }

  /** The outcome of the release that holds an object. */
  outcomeOf({ metadata: { labels = {} } }: KubeObject): Outcome | undefined {
    return this.#outcomes.get(`${labels[`${FLUX_GROUP}/namespace`]}/${labels[`${FLUX_GROUP}/name`]}`);
  }

  /** Whether something that was not tried may yet write an object: its release, its Kustomization or its operator. */
  isUnsettled(object: KubeObject): boolean {
    const { labels = {}, annotations = {} } = object.metadata;
    const outcome = this.outcomeOf(object);
    if (this.#isUnderUnknownBase(outcome?.release ?? object)) return true;
    const isByScript = this.blame([object]).cause?.kind === 'call';
    if (outcome === undefined)
      return Boolean(
        labels[`${FLUX_GROUP}/name`] ??
        annotations['meta.helm.sh/release-name'] ??
        controllerOf(object) ??
        (isByScript && applierOf(object)),
      );
    const correctsDrift = textAt(outcome.release, 'spec.driftDetection.mode') === 'enabled';
    return ['untried', 'unselected'].includes(outcome.status) || (isByScript && correctsDrift);
  }

  /** What a Kustomization applies looks new if its old manifests are unknown, and so does all that is under that. */
  #isUnderUnknownBase(object: KubeObject): boolean {
    const { attempts, whole } = this.#timeline;
    const unknown = attempts
      .filter(isUpgrade)
      .flatMap(({ syncs = [] }) => syncs.filter(({ status }) => status === 'untried'));
    if (unknown.length === 0 || whole.before.some(({ metadata }) => metadata.uid === object.metadata.uid)) return false;
    const appliers = new Map(whole.after.filter(isKustomization).map((each) => [placeOf(each), applierOf(each)]));
    const above = new Set([applierOf(object)]);
    for (const place of above) above.add(appliers.get(place ?? ''));
    return unknown.some(({ release }) => above.has(placeOf(release)));
  }

  /** Why the first of some objects that has changed did so. Harm is final only after the upgrade, if there is one. */
  blame(objects: KubeObject[]): Pick<Observation, 'attempt' | 'cause'> {
    const timeline = this.#timeline;
    const changes = objects.map(
      (each) => timeline.deletionOf(each) ?? timeline.historyOf(each).findLast(({ cause }) => cause),
    );
    const { attempt, cause } = changes.find(Boolean) ?? {};
    return { attempt: timeline.attempts.find(isUpgrade) ?? attempt, cause };
  }

  /** The release for which Flux made a change, if it then failed. */
  failureBehind(cause: Cause | undefined): Outcome | undefined {
    const release = releaseBehind(cause);
    const outcome = release && this.#outcomes.get(placeOf(release));
    return outcome && hasFailed(outcome) ? outcome : undefined;
  }
}
