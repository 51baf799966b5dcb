import { refuse } from '../failure.ts';
import { checkMetadataEdit, METADATA_FLAGS, planMetadataEdit } from './metadata-edit.ts';
import { contradictions, readPair } from '../command-line/pairs.ts';
import type { Verb } from '../verb.ts';

export const annotate: Verb = {
  summary: 'Sets and removes annotations',
  ...METADATA_FLAGS,
  effect: 'write',
  manager: 'kubectl-annotate',
  check: (call) =>
    checkMetadataEdit(call, 'annotation', (changes) => {
      const keys = contradictions(changes.map(readPair)).join(', ');
      refuse([keys, `can not both modify and remove the following annotation(s) in the same command: ${keys}`]);
    }),
  plan: (call) =>
    planMetadataEdit(call, {
      field: 'annotations',
      refuseOverwrites(clashes) {
        const found = clashes
          .filter(([key]) => key !== 'kubernetes.io/change-cause')
          .map(([key, value]) => `'${key}' already has a value (${value})`)
          .join('; ');
        refuse([found, `--overwrite is false but found the following declared annotation(s): ${found}`]);
      },
      report: ({ saved }) => [saved, 'annotated'],
    }),
};
