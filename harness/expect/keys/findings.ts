import { firstLines } from '../../../fakes/values/text.ts';
import { findingMatcher, type FindingPattern, patternText, withAcceptances } from '../../checks/accept.ts';
import { type Check, type Finding, INCONCLUSIVE } from '../../checks/check.ts';
import { dataLoss } from '../../checks/data-loss.ts';
import { blindSpots } from '../../checks/doubts/blind-spots.ts';
import { problems } from '../../checks/doubts/problems.ts';
import { swallowedErrors } from '../../checks/doubts/swallowed-errors.ts';
import { conditionText, findingsOf, findingText } from '../../checks/findings.ts';
import { render, upgradeFails } from '../../checks/releases.ts';
import { CHECKS, typeOf } from '../../checks/table.ts';
import { objectName } from '../../objects/reference.ts';
import { Timeline } from '../../timeline/timeline.ts';
import { causeSteps } from '../../timeline/wording.ts';
import { neverExisted } from '../cannot-fail/existence.ts';
import { type Evidence, type Failure, inconclusive, mismatch } from '../failure.ts';

/** The checks that can fail a case, or leave it in doubt. */
const SERIOUS_CHECKS = CHECKS.filter(({ severity }) => severity !== 'notice');

/** What some checks find in an attempt. The findings that the case accepts are marked. */
export function findingsIn(evidence: Evidence, checks: Check[]): Finding[] {
  const { attempt, earlier, accept, stamp, attention, warningPattern, hasCharts } = evidence;
  const setting = { stamp, attention, warningPattern, hasCharts, knownTypes: evidence.knownTypes() };
  const isMeant = (check: Check) => evidence.isDisturbed && (check === swallowedErrors || check === blindSpots);
  const found = findingsOf(
    new Timeline([attempt], earlier),
    setting,
    checks.filter((check) => !isMeant(check)),
  );
  return withAcceptances(found, accept, attempt.types).findings;
}

/** The serious checks, and those that can give a finding that some patterns name. */
export function checksFor(patterns: FindingPattern[]): Check[] {
  const isNamed = ({ type }: Check) => patterns.some(({ finding }) => finding === type);
  return CHECKS.filter((check) => SERIOUS_CHECKS.includes(check) || isNamed(check));
}

/** Each pattern names some finding, and each error or doubt that is not accepted has a pattern. */
export function checkFindings(patterns: FindingPattern[], evidence: Evidence): Failure[] {
  const { attempt, expectation = {}, isNegated } = evidence;
  const findings = findingsIn(evidence, checksFor(patterns));
  const matchers = patterns.map((pattern) => findingMatcher(pattern, attempt.types));
  const serious = findings.filter((each) => typeOf(each).severity !== 'notice');
  const actual = serious.map(({ type, objects }) => [type, ...objects.map(objectName)].join(' ')).join('\n') || 'none';

  const missing = patterns.flatMap((pattern, i): Failure[] => {
    // A doubt that may hide the finding is not the finding.
    if (findings.some((each) => each.type === pattern.finding && matchers[i]!(each))) return [];
    if (pattern.object && neverExisted(pattern.object, evidence))
      return [inconclusive([i], `${pattern.object} never existed`)];
    return [mismatch([i], `there is no finding ${patternText(pattern)}`, patterns.map(patternText).join('\n'), actual)];
  });
  // `lost` and `failed` say themselves which of their findings are expected.
  const hasOwnKey = ({ type, hides, check }: Finding) =>
    check === problems.name ||
    (expectation.lost !== undefined && [type, hides].includes(dataLoss.type)) ||
    (expectation.failed !== undefined && [upgradeFails.type, render.type].includes(type));
  const others = serious.filter(
    (each) => each.accepted === undefined && !hasOwnKey(each) && !matchers.some((matches) => matches(each)),
  );
  // `.not` of a finding says that this one is not made, so it must not pass because another one is.
  const counted = isNegated && patterns.length > 0 ? others.filter(({ type }) => type === INCONCLUSIVE.type) : others;
  return [...counted.map(failureOf), ...missing];
}

/** A finding that a case does not expect. */
export function failureOf(finding: Finding): Failure {
  const { type, objects, condition, cause, mend } = finding;
  const names = firstLines(objects.map(objectName), 3).join(', ');
  const when = condition ? ` ${conditionText(condition)}` : '';
  const chain = cause ? [[names, ...causeSteps(cause)].join(' <- ')] : [];
  if (type === dataLoss.type) return { path: [], message: `${names} is lost${when}`, causes: chain, mend };
  if (type === upgradeFails.type || type === render.type)
    return { path: [], message: `the upgrade of ${names} fails${when}`, causes: [finding.message] };

  const message = [finding.message.startsWith(`${names}: `) ? '' : names, findingText(finding)]
    .filter(Boolean)
    .join(': ');
  if (type === INCONCLUSIVE.type) return { ...inconclusive([], message), mend };
  return { path: [], message: `${type}: ${message}`, causes: chain, mend };
}
