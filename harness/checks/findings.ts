import { objectsBehind, releaseBehind } from '../../fakes/controllers/cause.ts';
import { nameOf } from '../../fakes/controllers/controller.ts';
import { isHelmRelease, placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { distinct } from '../../fakes/values/groups.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { firstLines } from '../../fakes/values/text.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { identity } from '../objects/reference.ts';
import { mendOf } from '../timeline/mends.ts';
import { Timeline } from '../timeline/timeline.ts';
import { type Cure, isUpgrade, type UpgradeAttempt } from '../upgrade/outcome.ts';
import {
  type Check,
  type Condition,
  type Finding,
  type FindingType,
  INCONCLUSIVE,
  type Observation,
  type Setting,
} from './check.ts';
import { CHECKS, typeOf } from './table.ts';

const CONDITIONS = {
  'old-charts': 'if Flux applies the new values to the old chart, before the new chart arrives',
  'new-charts': 'if Flux applies the new chart before the migrations are done',
  prompt: 'if Flux reacts at once to each change',
  resynced: 'if Flux applies the old manifests again after the migrations, which undoes what kubectl has set',
  late: 'if Flux reacts only when a migration waits for it',
};

const PUBLISH_LATER = 'publish the charts after the migrations, or keep the release suspended until they are done';

/** Has to come between the upgrade and `findingsOf`. */
export async function prepareChecks(upgrade: UpgradeAttempt): Promise<UpgradeAttempt> {
  for (const schedule of [upgrade, ...upgrade.alternatives])
    for (const check of CHECKS) await check.prepare?.(schedule);
  return upgrade;
}

/** Runs checks on a timeline. If its last attempt is the upgrade, they also look for harm on Flux's other schedules. */
export function findingsOf(timeline: Timeline, setting: Setting, checks = CHECKS): Finding[] {
  const found = runChecks(checks, timeline, setting);
  const last = timeline.attempts.at(-1);
  if (last === undefined || !isUpgrade(last)) return found;

  const serious = checks.filter(({ severity }) => severity !== 'notice');
  const seriousIn = (attempts: Attempt[], earlier: Attempt[] = []) =>
    runChecks(serious, new Timeline(attempts, earlier), setting).filter(isSerious);
  const add = (finding: Finding, condition: Condition) => {
    const mend = finding.type === 'data-loss' && condition.kind === 'new-charts' ? PUBLISH_LATER : finding.mend;
    found.push({ ...finding, attempt: last, condition, mend });
  };
  for (const other of last.alternatives) {
    const { prompt, cures } = other;
    const theirs = prompt
      ? seriousIn([...prompt.migrations, other])
      : seriousIn([...timeline.attempts.slice(0, -1), other], timeline.earlier);
    if (cures) {
      // The same release may then fail for another reason. What only a cure leaves in doubt is for the rehearsal that has it.
      const fullKey = (each: Finding) => (each.cause ? keyOf(each) : `${keyOf(each)}\n${each.message}`);
      for (const finding of lackedBy(found, theirs, fullKey))
        if (typeOf(finding).severity === 'error') add(finding, { kind: 'cured', releases: curedFor(finding, cures) });
      continue;
    }
    for (const finding of prompt?.failed ? [] : lackedBy(theirs, found.filter(isSerious)))
      finding.condition ??= prompt ? { kind: 'late' } : orderOf(finding, last);
    // A case has judged its earlier attempts already.
    const judged = prompt && timeline.earlier.length > 0 ? seriousIn(timeline.earlier) : [];
    for (const finding of lackedBy([...found, ...judged], theirs))
      add(finding, prompt ? paceOf(finding, prompt) : orderOf(finding, other));
  }
  return found;
}

function lackedBy(known: Finding[], findings: Finding[], key = keyOf): Finding[] {
  const keys = new Set(known.map(key));
  return findings.filter((each) => !keys.has(key(each)));
}

/** A finding that a command makes itself, of a check that has no `run`. */
export function findingOf(check: FindingType & Pick<Check, 'name'>, observation: Observation): Finding {
  const {
    type = check.type,
    cause,
    mend = check.severity === 'error' ? mendOf(cause, observation.objects[0]) : undefined,
  } = observation;
  return { ...observation, type, check: check.name ?? check.type, mend };
}

/** Its message, with its condition and its details. */
export function findingText({ message, condition, details = [] }: Finding): string {
  const all = [...(condition ? [conditionText(condition)] : []), ...details];
  return all.length > 0 ? `${message} (${all.join('; ')})` : message;
}

export function conditionText(condition: Condition): string {
  if (condition.kind === 'cured')
    return `once this is mended: the upgrade of ${firstLines(condition.releases.map(placeOf), 3).join(', ')}`;
  if (condition.kind !== 'order') return CONDITIONS[condition.kind];
  const { race } = condition;
  return race
    ? `if Flux takes ${race.first} before ${race.second}, and nothing orders them`
    : 'in one of the orders in which Flux may take the releases';
}

function runChecks(checks: Check[], timeline: Timeline, setting: Setting): Finding[] {
  return checks.flatMap((check) => (check.run?.(timeline, setting) ?? []).map((each) => findingOf(check, each)));
}

/** Equal for the same finding on two schedules, on which its cause may differ. */
function keyOf({ check, objects, message }: Finding): string {
  return [check, ...(objects.length > 0 ? objects.map(identity) : [message])].join('\n');
}

function orderOf({ objects, cause }: Finding, { races }: UpgradeAttempt): Condition {
  const involved = [...objects, ...objectsBehind(cause)];
  const names = new Set(involved.map((each) => (isHelmRelease(each) ? placeOf(each) : nameOf(each))));
  const own = races.filter(({ first, second }) => names.has(first) || names.has(second));
  const [nearest] = involved.flatMap((each) => own.filter(({ object }) => object === identity(each)));
  return { kind: 'order', race: nearest ?? own[0] };
}

/** The cured releases that a finding is about, or else all of them. */
function curedFor({ objects, cause }: Finding, cures: Cure[]): KubeObject[] {
  const cured = distinct(
    cures.map(({ release }) => release),
    placeOf,
  );
  const involved = [...objects, ...objectsBehind(cause)];
  const names = new Set(involved.filter(isHelmRelease).map(placeOf));
  const own = cured.filter((release) => names.has(placeOf(release)));
  const near = cured.filter(({ metadata }) => involved.some((each) => each.metadata.namespace === metadata.namespace));
  return [own, near].find(({ length }) => length > 0) ?? cured;
}

function paceOf(
  { type, cause }: Finding,
  { isOnNewCharts, isResynced }: NonNullable<UpgradeAttempt['prompt']>,
): Condition {
  if (isResynced) return { kind: 'resynced' };
  if (isOnNewCharts) return { kind: 'new-charts' };
  return { kind: type === INCONCLUSIVE.type || releaseBehind(cause) ? 'old-charts' : 'prompt' };
}

function isSerious(finding: Finding): boolean {
  return typeOf(finding).severity !== 'notice';
}
