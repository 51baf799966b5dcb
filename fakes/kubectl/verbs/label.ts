import { labelValueErrors } from '../../cluster/names.ts';
import { equal } from '../../values/json.ts';
import { goJson } from '../../go/json.ts';
import { quote } from '../../go/quote.ts';
import { Failure, Failures, refuse } from '../failure.ts';
import { checkMetadataEdit, METADATA_FLAGS, planMetadataEdit, type Edited } from './metadata-edit.ts';
import { contradictions, readPair } from '../command-line/pairs.ts';
import type { Verb } from '../verb.ts';

export const label: Verb = {
  summary: 'Sets and removes labels',
  ...METADATA_FLAGS,
  effect: 'write',
  manager: 'kubectl-label',
  check: (call) => checkMetadataEdit(call, 'label', checkLabels),
  plan: (call) =>
    planMetadataEdit(call, {
      field: 'labels',
      noteAbsent: (keys, world) => keys.forEach((key) => world.stdout(`label ${quote(key)} not found.\n`)),
      refuseOverwrites(clashes) {
        const messages = clashes.map(
          ([key, value]) => `'${key}' already has a value (${value}), and --overwrite is false`,
        );
        if (messages.length > 0) throw new Failures(messages.map((message) => new Failure(message)));
      },
      report: (edited) => [edited.after, operationOf(edited)],
    }),
};

function checkLabels(changes: string[]): void {
  for (const change of changes) {
    const value = readPair(change)[1] ?? '';
    const problems = labelValueErrors(value);
    refuse(
      [value.includes('='), `invalid label spec: ${change}`],
      [problems.length > 0, `invalid label value: ${quote(change)}: ${problems.join(';')}`],
    );
  }
  refuse([
    contradictions(changes.map(readPair)).length > 0,
    'can not both modify and remove a label in the same command',
  ]);
}

/** kubectl detects a change by the length of the object's JSON, and even an empty `labels` adds to that. */
function operationOf({ before, after, overwrite }: Edited): string {
  if (equal(before, after)) return 'not labeled';
  return !overwrite && goJson(after.metadata).length < goJson(before.metadata ?? {}).length ? 'unlabeled' : 'labeled';
}
