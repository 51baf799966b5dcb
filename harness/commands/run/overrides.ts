import path from 'node:path';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { type Case, withProofs } from '../../case/case.ts';

export type Overrides = Pick<AttemptSpec, 'shell' | 'jq' | 'helmVersion'>;

/** The cases with the command line's choices in place of their own. A matrix that is overridden shrinks to one case. */
export function withOverrides(cases: Case[], { shell, jq, helmVersion }: Overrides): Case[] {
  const overridden = cases.map((testCase) => {
    let { name, spec } = testCase;
    for (const [key, choice] of [
      ['jq', jq],
      ['shell', shell],
    ] as const) {
      if (choice === undefined) continue;
      name = name.replace(` [${key} ${spec[key]}]`, '');
      spec = { ...spec, [key]: choice.includes('/') ? path.resolve(choice) : choice };
    }
    return { ...testCase, name, spec: { ...spec, ...(helmVersion && { helmVersion }) } };
  });
  return withProofs([
    ...new Map(overridden.map((testCase) => [`${testCase.locate([])} ${testCase.name}`, testCase])).values(),
  ]);
}
