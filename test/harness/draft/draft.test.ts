import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../../project.ts';
import { bash, STAMPING } from '../commands/probe/probing.ts';

async function drafted(script, files = {}, ...flags) {
  const scratch = project({ migrate: script, ...files });
  const result = await scratch.seatrial(['draft', ...flags, '--', './migrate']);
  const ofKind = (wanted) => parse(result.stdout).items.filter(({ kind }) => kind === wanted);
  return { ...scratch, ...result, ofKind };
}

test('a draft has two of what is listed, with the names and values that the script looks for', async () => {
  const { ofKind, stdout, stderr, exitCode, write, seatrial } = await drafted(
    bash(
      `for each in $(kubectl get hr -n apps -l tier=db -o name | grep /mysql-); do`,
      `  version=$(kubectl get -n apps "$each" -o 'jsonpath={.spec.values.version}')`,
      `  case $version in v5*) kubectl label -n apps "$each" old=yes ;; esac`,
      'done',
    ),
  );
  const release = {
    metadata: { namespace: 'apps', name: expect.stringMatching(/^mysql-/), labels: { tier: 'db' } },
    spec: { values: { version: expect.stringMatching(/^v5/) } },
  };
  expect(ofKind('HelmRelease')).toMatchObject([release, release]);
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/no sandbox[^]*1 of 1 write ran/)]);
  write('state.yaml', stdout);
  const ran = await seatrial(['exec', '--state', 'state.yaml', '--', './migrate']);
  expect(ran.stdout.match(/labeled/g)).toHaveLength(2);
  expect((await seatrial(['draft', '--', './migrate'])).stdout).toBe(stdout);
});

test('it leaves out what makes a script skip its work, and says what it cannot reach', async () => {
  const { ofKind, stderr } = await drafted(
    bash('kubectl get cm done -n a || kubectl delete secret old -n a', '[ -z "${NEVER-}" ] || kubectl delete ns a'),
  );
  expect([ofKind('ConfigMap').length, ofKind('Secret').length]).toEqual([0, 1]);
  expect(stderr).toContain('never ran: migrate:4: kubectl delete ns a');
});

test("it uses the repository's CRDs and values", async () => {
  const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.acme.io}
spec:
  group: acme.io
  scope: Cluster
  names: {kind: WIDget, plural: widgets, shortNames: [wd]}
  versions:
    - name: v2
      storage: true
      schema: {openAPIV3Schema: {properties: {spec: {properties: {mode: {enum: [fast]}}}}}}
`;
  const { ofKind } = await drafted(
    bash(`kubectl get wd a -o 'jsonpath={.spec.mode}'`, 'kubectl get hr b -o json | jq .spec.values.db.class'),
    { 'crds/widget.yaml': crd, 'chart/values.yaml': 'db:\n  class: local\n' },
  );
  expect(ofKind('WIDget')).toMatchObject([{ apiVersion: 'acme.io/v2', spec: { mode: 'fast' } }]);
  expect(ofKind('HelmRelease')).toMatchObject([{ spec: { values: { db: { class: 'local' } } } }]);
});

const STAMP_ANEW = 'kubectl create cm version --from-literal version=2 --dry-run=client -o yaml | kubectl apply -f -';

test.each([
  [
    'stamps early if it has nothing to do',
    [
      `kubectl get cm old || { ${STAMP_ANEW}; exit; }`,
      `[ "$(kubectl get cm old -o 'jsonpath={.data.mode}')" = old ] || { ${STAMP_ANEW}; exit; }`,
      'kubectl delete cm old',
      STAMP_ANEW,
    ],
  ],
  [
    'needs a field to be absent',
    [
      'kubectl get crd widgets.acme.io || exit 0',
      `for name in $(kubectl get widgets.acme.io -o json | jq -r '.items[] | select(.spec.old != null and .spec.new == null) | .metadata.name'); do`,
      '  kubectl label widgets.acme.io "$name" moved=yes',
      'done',
    ],
  ],
  [
    'searches text by cutting a pattern off it',
    [
      `names=$(kubectl get svc -o 'jsonpath={.items[*].metadata.name}')`,
      '[ -n "$names" ] && [ -z "${names##*gateway*}" ] || exit 0',
      'kubectl delete svc --all',
    ],
  ],
  [
    'lists namespaces beside one that it writes to',
    [
      'kubectl create cm journal -n system',
      'for name in $(kubectl get ns -o name | grep /tenant-); do kubectl label "$name" a=b; done',
    ],
  ],
  [
    "reads a release's app version",
    [`helm list -n a -o json | jq -r '.[] | select(.app_version != "") | .name' | xargs -r helm uninstall -n a`],
  ],
  [
    'gives jq an option with an operand',
    [`[ -z "$(kubectl get cm a -o json | jq --indent 1 'select(.data.mode == "old")')" ] || kubectl delete cm a`],
  ],
  [
    'takes a prefix off a name, and puts it back',
    [
      `for name in $(kubectl get hr -n a -o 'jsonpath={.items[*].metadata.name}'); do`,
      '  short=${name#db-}',
      '  if kubectl get sts "db-$short" -n a; then kubectl delete sts "db-$short" -n a; fi',
      '  if kubectl get cm settings -n a; then kubectl delete secret old -n a; fi',
      'done',
    ],
  ],
  [
    'looks into JSON text',
    [`kubectl get cm a -o json | jq -e '.data.page | fromjson | .mode == "old"' || exit 0`, 'kubectl delete cm a'],
  ],
  [
    'looks into JSON text in a Secret',
    [
      `kubectl get secret a -o json | jq -e '.data.c | @base64d | fromjson | .mode == "old"' || exit 0`,
      'kubectl delete secret a',
    ],
  ],
  [
    'gives jq a field that holds JSON text',
    [
      `kubectl get cm a -o 'jsonpath={.data.page}' | jq -e '.mode == "old"' | grep true || exit 0`,
      'kubectl delete cm a',
    ],
  ],
  [
    'searches the names that jq prints',
    [
      `for each in $(kubectl get cm -o json | jq -r '.items[].metadata.name' | grep old); do kubectl delete cm "$each"; done`,
    ],
  ],
  [
    'searches another field that jq prints',
    [`if kubectl get cm a -o json | jq -r .data.url | grep -q legacy; then kubectl delete cm a; fi`],
  ],
  [
    'picks objects by their owner',
    [
      `kubectl get cm -o json | jq -r '.items[] | select(.metadata.ownerReferences[].kind == "Site") | .metadata.name' | xargs -r kubectl delete cm`,
    ],
  ],
  [
    'is a here-document',
    [`bash <<'END'`, `[ "$(kubectl get cm a -o 'jsonpath={.data.mode}')" != old ] || kubectl delete cm a`, 'END'],
  ],
  [
    'keeps a number in an annotation',
    [
      `n=$(kubectl get deploy a -o 'jsonpath={.metadata.annotations.acme\\.io/replicas}')`,
      'kubectl scale deploy a --replicas "$n"',
    ],
  ],
])('every write runs in a script that %s', async (_, lines) => {
  const { exitCode, stderr } = await drafted(bash(...lines));
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/ ([1-9]) of \1 writes? ran/)]);
});

test('a section that jq searches as text stays a map', async () => {
  const { ofKind } = await drafted(bash(`kubectl get widgets.acme.io a -o json | jq '.spec | tostring | test("old")'`));
  expect(ofKind('Widget')[0].spec).toEqual({});
});

test('a value that one object is tested for is not given to another with the same text', async () => {
  const replicas = (type) => `${type}=$(kubectl get ${type} a -o 'jsonpath={.spec.replicas}')`;
  const { ofKind } = await drafted(
    bash(replicas('deploy'), replicas('sts'), '[ "$deploy" != 0 ] || kubectl delete deploy a'),
  );
  expect([...ofKind('Deployment'), ...ofKind('StatefulSet')].map(({ spec }) => spec.replicas)).toEqual([0, 1]);
});

test('it supplies nothing that a loop waits to see gone', async () => {
  const loop = 'while [ -n "$(kubectl get pods -l app=old -o name)" ]; do sleep 1; done';
  const { exitCode, stderr } = await drafted(bash(loop, 'kubectl delete cm a'), {}, '--budget', '3');
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('1 object in 2 runs')]);
});

test.each([
  ['redises.acme.io', 'Redis'],
  ['meshes.acme.io', 'Mesh'],
  ['databases.acme.io', 'Database'],
  ['caches.acme.io', 'Cache'],
  ['ip-pools.acme.io', 'IpPool'],
  ['gatewayclass.acme.io', 'Gatewayclass'],
  ['httpcaches.acme.io', 'HTTPCache'],
  ['dnses.acme.io', 'DNS'],
  ['vminstances.acme.io', 'VMInstance'],
])('with no CRD, %s is a %s', async (type, kind) => {
  const script = bash('# Deletes the old VMInstance. Caches go too.', `kubectl delete ${type} old -n a`);
  const { ofKind } = await drafted(script, { 'examples.yaml': 'kind: HTTPCache\n---\nkind: DNS\n' });
  expect(ofKind(kind)).toMatchObject([{ metadata: { name: 'old' } }]);
});

test('a type that is named without its group gets that of the manifest which the script writes', async () => {
  const manifest = 'apiVersion: acme.io/v2\nkind: Widget\nmetadata: {name: a}';
  const { ofKind, exitCode } = await drafted(
    bash('kubectl delete widget a', `kubectl create -f - <<E\n${manifest}\nE`),
  );
  expect([exitCode, ofKind('Widget')]).toMatchObject([0, [{ apiVersion: 'acme.io/v2' }]]);
});

test('the CRDs that answer a list have kinds of their own, which a server would accept', async () => {
  const { ofKind } = await drafted(bash('kubectl label crd --all a=b'));
  const kinds = ofKind('CustomResourceDefinition').map(({ spec }) => spec.names.kind);
  expect(kinds).toEqual(['Example1', 'Example3']);
});

test('a long run costs no more of the budget while it gets further before it fails', async () => {
  const script = bash(
    'for _ in {1..44}; do sleep 1; done',
    'for name in a b c d e; do kubectl label cm $name x=y; done',
  );
  const { exitCode, ofKind } = await drafted(script, {}, '--budget', '7');
  expect([exitCode, ofKind('ConfigMap').length]).toEqual([0, 5]);
});

test('a script that never succeeds is inconclusive, and a budget stops the search', async () => {
  const { exitCode, stderr } = await drafted(bash('kubectl delete cm a'), {}, '--budget', '1');
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/budget of 1[^]*inconclusive.*exits 1/)]);
});

async function probed(script, only) {
  const { seatrial } = project({ migrate: script });
  const { stdout, exitCode } = await seatrial(['probe', '-F', 'json', '--only', only, '--', './migrate']);
  return { exitCode, ...JSON.parse(stdout) };
}

test('a probe with no state drafts one, which its findings carry', async () => {
  const { findings, notes, exitCode } = await probed(bash('kubectl delete secret old -n a', STAMPING), 'rerun');
  expect([exitCode, notes[0]]).toEqual([1, expect.stringContaining('was drafted')]);
  expect(findings[0].draft.state).toContainEqual(expect.objectContaining({ kind: 'Secret' }));
});

test('a finding on a draft that the server refuses is only a warning', async () => {
  const script = bash(`kubectl patch deploy a -p '{"spec":{"replicas":-1}}' || true`, 'kubectl delete secret old');
  expect(await probed(script, 'rerun')).toMatchObject({
    exitCode: 3,
    findings: [{ severity: 'warning', draft: { doubt: expect.stringContaining('refuses') } }],
  });
});

test('an odd shape of a type with no schema is only a warning', async () => {
  const script = bash(
    `for name in $(kubectl get widgets.acme.io -n a -o json | jq -r '.items[] | select(.spec.db.on) | .metadata.name'); do`,
    '  kubectl label widgets.acme.io -n a "$name" --overwrite a=b',
    'done',
  );
  const { findings, exitCode } = await probed(script, 'shapes');
  expect([exitCode, findings[0]]).toMatchObject([0, { draft: { doubt: expect.stringContaining('no schema') } }]);
});

test('a helm release is drafted', async () => {
  const { ofKind, exitCode } = await drafted(bash('helm uninstall old -n a'));
  expect([exitCode, ofKind('Secret')]).toMatchObject([0, [{ metadata: { namespace: 'a', labels: { name: 'old' } } }]]);
});

test('a probe is inconclusive if no draft works', async () => {
  expect(await probed(bash('kubectl create cm a', 'exit 1'), 'rerun')).toMatchObject({
    exitCode: 3,
    findings: [],
    reach: [{ writes: { ran: 1 } }],
  });
});
