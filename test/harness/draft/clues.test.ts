import { expect, test } from 'vitest';
import { dottedPath } from '../../../fakes/values/paths.ts';
import { exampleOf } from '../../../harness/draft/clues/patterns.ts';
import { jqFields } from '../../../harness/draft/clues/jq-fields.ts';
import { callFields } from '../../../harness/draft/clues/call-fields.ts';

const shown = (clues) => clues.map(({ path, wanted }) => [dottedPath(path), ...Object.values(wanted ?? {})].join(' '));

test.each([
  ['.items[] | select(.spec.a == "x") | .metadata.name', 'items[0].spec.a x'],
  ['.items[] as $o | $o.spec.n > 2', 'items[0].spec.n 3'],
  ['.spec.refs // [] | map(select(.kind == $kind))', 'spec.refs[0].kind Secret'],
  ['.metadata.labels["a.b/c"] | startswith("v1")', "metadata.labels['a.b/c'] ^v1"],
  ['.groups |= with_entries(.value |= if has("old") then 1 else . end)', 'groups.example.old'],
  ['"\\(.spec.host):\\(.spec."the port")"', "spec['the port']"],
  ['def f: if . == "a" then f else . end; .spec.size |= f', 'spec.size a'],
  ['any(.items[]; .status.ok == true)', 'items[0].status.ok true'],
])('jq %s reads %s', (program, field) => expect(shown(jqFields(program, { kind: 'Secret' }))).toContain(field));

test.each(['.spec.fresh = 1', '.spec | has("fresh") | not'])('jq %s does not ask for the field', (program) =>
  expect(shown(jqFields(program))).not.toContain('spec.fresh'),
);

test.each(['(', '"\\(', '.[', 'if . then', ') ] end', '. as', '{a:', 'f(;'])('broken jq %s ends', (program) =>
  expect(jqFields(program).filter(({ wanted }) => wanted)).toEqual([]),
);

test.each([
  ['jsonpath={range .items[*]}{.metadata.labels.a\\.b}{"\\n"}{end}', "items[0].metadata.labels['a.b']"],
  ['jsonpath={.status.conditions[?(@.type=="Ready")].status}', 'status.conditions[0].type Ready'],
  ['custom-columns=A:.spec.a,B:spec.b', 'spec.b'],
  ['go-template={{range .items}}{{index .data "a.conf"}}{{end}}', "items[0].data['a.conf']"],
])('-o %s reads %s', (format, field) => expect(shown(callFields({ args: ['-o', format] }))).toContain(field));

test.each(['^tenant-', '\\.ovn\\.io$', '^(a|b)-[0-9]+$', ':[0-9]+\\.\\d{2}$', '^.*-db$', 'plain', '^v1(beta)?$'])(
  'the example of %s matches it',
  (pattern) => expect(exampleOf(pattern, 'example-1')).toMatch(new RegExp(pattern)),
);
