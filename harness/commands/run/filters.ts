import { spawnSync } from 'node:child_process';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Case } from '../../case/case.ts';

export interface Filters {
  filter?: string;
  negativeFilter?: string;
  filterTags?: string[];
}

// bats matches with bash's =~, so bash is asked: JavaScript's dialect has \d but no [[:digit:]].
const MATCH_NAMES = `
[[ '' =~ $1 ]]; (($? < 2)) || exit 2
while IFS= read -rd '' name; do [[ $name =~ $1 ]]; printf %d $?; done`;

/** The cases that bats would choose, if they were its tests. */
export function filterCases(cases: Case[], { filter, negativeFilter, filterTags }: Filters): Case[] {
  const names = cases.map(({ name }) => name);
  const wanted = filter ? matches('--filter', filter, names) : undefined;
  const unwanted = negativeFilter ? matches('--negative-filter', negativeFilter, names) : undefined;
  return cases.filter(
    ({ spec: { tags = [] } }, i) =>
      (wanted?.[i] ?? true) && !unwanted?.[i] && (filterTags?.some((list) => hasTags(tags, list)) ?? true),
  );
}

function matches(flag: string, pattern: string, names: string[]): boolean[] {
  const input = names.map((name) => `${name.replaceAll('\0', '')}\0`).join('');
  const { error, status, stdout } = spawnSync('bash', ['-c', MATCH_NAMES, 'bash', pattern], { input });
  if (status === 2) throw new InputError(`${flag}: ${pattern} is no valid POSIX extended regular expression`);
  if (status !== 0) throw new InputError(`${flag} needs bash: ${error?.message ?? `it exited with ${status}`}`);
  return [...stdout.toString()].map((digit) => digit === '0');
}

/** An empty list asks for the cases that have no tags. */
function hasTags(tags: string[], list: string): boolean {
  const terms = list
    .split(',')
    .map((term) => term.trim())
    .filter(Boolean);
  if (terms.length === 0) return tags.length === 0;
  return terms.every((term) => (term.startsWith('!') ? !tags.includes(term.slice(1).trim()) : tags.includes(term)));
}
