import path from 'node:path';
import { chainOf } from '../../../../fakes/controllers/cause.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import { equal } from '../../../../fakes/values/json.ts';
import { type Finding, NOTE } from '../../../checks/check.ts';
import { findingOf, findingText } from '../../../checks/findings.ts';
import { failure } from '../../../checks/migrations.ts';
import { CHECKS, typeOf } from '../../../checks/table.ts';
import { identity } from '../../../objects/reference.ts';
import { saveCase } from '../../../repro/save-case.ts';
import { isUpgrade } from '../../../upgrade/outcome.ts';
import { fileName } from '../input/cluster-files.ts';
import { FindingCase, type Rehearsed } from './finding-case.ts';
import { involvedIn, isInvolvedIn, smallestCase } from './small-state.ts';

const MOST_CASES = 4;

/** Gives each error that a check has found the case that reproduces it: one case for each different cause. */
export async function withRepros(findings: Finding[], rehearsed: Rehearsed): Promise<Finding[]> {
  const checked = new Set(
    CHECKS.flatMap((check) => (check.run && check.type !== failure.type ? (check.name ?? check.type) : [])),
  );
  const troubles = findings.filter((each) => checked.has(each.check) && typeOf(each).severity !== 'notice');
  const troubled = new Set(troubles.flatMap(({ objects }) => objects.map(identity)));
  // The upgrade of a fleet cannot be cut down to a state, and the repository reproduces it.
  const isOfFleet = ({ attempt }: Finding) => rehearsed.plan.fleet && (!attempt || isUpgrade(attempt));
  const errors = troubles.filter(
    (each) => typeOf(each).severity === 'error' && each.accepted === undefined && !isOfFleet(each),
  );
  const repros = new Map<Finding, string | undefined>();
  const notes: Finding[] = [];

  const knockOnsLast = errors.toSorted((a, b) => Number(a.isKnockOn ?? false) - Number(b.isKnockOn ?? false));
  for (const [i, alike] of groupBy(knockOnsLast, causeKind).slice(0, MOST_CASES).entries()) {
    const [first] = alike;
    const found = await writeCase(first, troubled, i + 1, rehearsed);
    if (found) for (const finding of alike) repros.set(finding, found.file);
    else notes.push(findingOf(NOTE, { message: 'no small case reproduces this finding', objects: first.objects }));
  }
  return [...findings.map((each) => (repros.has(each) ? { ...each, repro: repros.get(each) } : each)), ...notes];
}

/** Equal for findings that differ only in the names of their objects. */
function causeKind(finding: Finding): string {
  const { type, attempt, cause, message } = finding;
  const names = new Set(involvedIn(finding).flatMap(({ metadata }) => [metadata.namespace, metadata.name]));
  const steps = chainOf(cause).map((each) => [
    each.kind,
    'object' in each && each.object?.kind,
    'reason' in each && each.reason.kind,
  ]);
  // The error of helm or of the server is all that is known of a failure.
  const error = cause ? '' : message.replace(/[\w.-]+/g, (word) => (names.has(word) ? '' : word));
  return JSON.stringify([type, attempt?.name, steps, error]);
}

async function writeCase(
  finding: Finding,
  troubled: Set<string>,
  number: number,
  rehearsed: Rehearsed,
): Promise<{ file?: string } | undefined> {
  const { plan, mask, cluster, given, seed } = rehearsed;
  const findingCase = new FindingCase(finding, rehearsed);
  const isNamed = isInvolvedIn(finding);
  // A case with no upgrade installs no old chart, so its state holds what they installed.
  const objects = findingCase.isOfUpgrade ? given : seed;
  // The objects of other findings would keep the case red after this one is mended.
  const source = objects.filter((object) => isNamed(object) || !troubled.has(identity(object)));
  const keys = await smallestCase(findingCase, finding, source, rehearsed);
  if (keys === undefined) return undefined;

  const state = mask.state(keys.state);
  const needsSecrets = !equal(state, keys.state) && !(await findingCase.replay({ ...keys, state })).shows;
  const comment = [
    `Fails until this is mended: ${findingText(finding)}`,
    finding.mend && `To mend it: ${finding.mend}`,
    findingCase.isOfUpgrade && 'If the mend is a new migration, give it an attempt before the upgrade.',
    needsSecrets && 'It needs a Secret value that was left out: rehearse with --show-secrets.',
  ];
  const file = path.join(plan.out, `${fileName(`${cluster}-${finding.type}-${number}`)}.case.yaml`);
  return { file: saveCase(file, {}, keys, comment.filter(Boolean).join('\n'), mask) };
}
