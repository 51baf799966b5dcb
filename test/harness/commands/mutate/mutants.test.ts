import { expect, test } from 'vitest';
import { Effects } from '../../../../harness/commands/mutate/effects.ts';
import { mutantsOf } from '../../../../harness/commands/mutate/mutants.ts';
import { fileScript } from '../../../../harness/edits/shell/shell-script.ts';
import { newSyntaxError } from '../../../../harness/edits/shell/syntax-error.ts';
import { Tree } from '../../../../harness/edits/shell/syntax.ts';

const LIBRARY = new Tree(`
k() { kubectl -n ops "$@"; }
mark() { echo "$1" | kubectl apply -f -; }
die() { echo "$1"; exit 1; }
again() { again; }`);

function edits(mutator, script, hasStamp = true) {
  const source = fileScript('script', script);
  const effects = new Effects({ trees: [source.tree, LIBRARY], stubbed: new Set(['docker']), hasStamp });
  return mutantsOf(source, effects).flatMap(({ described, text }) => (described.mutator === mutator ? [text] : []));
}

test.each([
  ['drop-errexit', 'set -euo pipefail', ['set -uo pipefail']],
  [
    'drop-errexit',
    'set -e; set -o errexit -x; set +e; set -- -e',
    [':; set -o errexit -x; set +e; set -- -e', 'set -e; set -x; set +e; set -- -e'],
  ],
  ['drop-errexit', '#!/bin/sh -e\nx', ['#!/bin/sh\nx']],
  ['drop-pipefail', 'set -euo pipefail', ['set -eu']],
  ['drop-pipefail', 'set -e -o pipefail # set -o pipefail', ['set -e # set -o pipefail']],
  ['ignore-failure', 'a=$(k get x | jq .)', ['a=$(k get x | jq .) || true']],
  ['ignore-failure', 'k apply <<E\nx\nE', ['k apply <<E || true\nx\nE']],
  ['ignore-failure', 'echo a; b=1; local c=$(x); if y; then :; fi; z || true; z || die no; z &', []],
  ['delete-write', 'kubectl -n get-it patch x; kubectl get delete', [':; kubectl get delete']],
  ['delete-write', 'k get x; k delete x; again', ['k get x; :; again']],
  ['delete-write', 'kubectl create x --dry-run=client | kubectl apply -f -', [':']],
  ['delete-write', 'mark 2; echo kubectl delete x', [':; echo kubectl delete x']],
  ['delete-write', '"$HELM" uninstall x', [':']],
  ['delete-write', "kubectl apply -f - <<'E'\nx\nE", [": <<'E'\nx\nE"]],
  ['delete-write', 'a=$(docker ps); docker stop', ['a=$(docker ps); :']],
  ['delete-write', 'echo a >f; echo b >/dev/null', [':; echo b >/dev/null']],
  ['delete-warning', 'echo a; echo b >&2', ['echo a; :']],
  ['delete-warning', 'echo "WARNING: a"; x 2>&1', [':; x 2>&1']],
  ['delete-exit', 'exit 0; x || exit 1', ['exit 0; x || :']],
  ['delete-exit', 'x || die "exit 1"', ['x || :']],
  ['invert-test', '[ a ] && [[ b ]]', ['! [ a ] && [[ b ]]', '[ a ] && ! [[ b ]]']],
  ['invert-test', 'if ! x | y; then (( i++ )); fi', ['if x | y; then (( i++ )); fi']],
  ['invert-test', 'while read -r a; do echo "[ a ]"; done', []],
  ['stamp-first', 'set -e\nk patch x\nmark 2\necho done', ['set -e\nmark 2\nk patch x\necho done']],
  ['stamp-first', 'k get x\nk apply <<E\nv\nE\n', ['k apply <<E\nv\nE\nk get x\n']],
  ['stamp-first', 'mark 2', []],
  [
    'jq-swap-comparison',
    `jq --arg a '1 == 1' '.a < "x == \\(.b != 1)" # ==' '=='`,
    [
      `jq --arg a '1 == 1' '.a >= "x == \\(.b != 1)" # ==' '=='`,
      `jq --arg a '1 == 1' '.a < "x == \\(.b == 1)" # ==' '=='`,
    ],
  ],
  ['jq-swap-comparison', 'jq -r ".a == \\"$b == \\""', ['jq -r ".a != \\"$b == \\""']],
  ['jq-swap-comparison', `P='. >= 1'; jq "$P"; jq -f 'a==b'`, [`P='. < 1'; jq "$P"; jq -f 'a==b'`]],
  [
    'jq-drop-select',
    `jq '.select | select(f(")")) | select(.a).b'`,
    [`jq '.select | . | select(.a).b'`, `jq '.select | select(f(")")) | (.).b'`],
  ],
  ['jq-drop-select', `jq 'select(.a == "'"$x"'")'`, [`jq '.'`]],
  ['jq-drop-default', `jq '.a // {end: 1} | .b //= "http://x"'`, [`jq '.a | .b //= "http://x"'`]],
  [
    'jq-drop-default',
    `jq '[.a // if . then 1 else 2 end, "\\(.b // "x")"]'`,
    [`jq '[.a, "\\(.b // "x")"]'`, `jq '[.a // if . then 1 else 2 end, "\\(.b)"]'`],
  ],
  ['jq-drop-default', `jq '.a // .b // 1'`, [`jq '.a // 1'`, `jq '.a // .b'`]],
])('%s of %j', (mutator, script, expected) => {
  expect(edits(mutator, script)).toEqual(expected);
});

test('the diff of a moved line shows what it has moved past', () => {
  const source = fileScript('script', 'k patch x\nk patch y\nmark 2');
  const effects = new Effects({ trees: [source.tree, LIBRARY], stubbed: new Set(), hasStamp: true });
  const { described } = mutantsOf(source, effects).find((each) => each.described.mutator === 'stamp-first');
  expect(described.diff).toBe('+mark 2\n k patch x\n k patch y\n-mark 2');
});

test('a last write is no stamp where nothing says so', () => {
  expect(edits('stamp-first', 'k patch x\nk patch y', false)).toEqual([]);
});

test('only what an edit breaks counts as its syntax error', async () => {
  const error = (before, after) => newSyntaxError(new Tree(before), after);
  expect(await error('a=$(if x; then y; fi)', 'a=$(if x; then y)')).toBeTruthy();
  expect(await error(`jq '$a | f(1)?'`, `jq '$a | f('`)).toBeUndefined();
  expect(await error(`jq '$a | .b'`, `jq '$a |'`)).toContain('syntax error');
  expect(await error(`jq '$a | .b'`, `jq '$a | error'`)).toBeUndefined();
});
