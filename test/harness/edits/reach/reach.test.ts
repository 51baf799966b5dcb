import fs from 'node:fs';
import { expect, test } from 'vitest';
import { placesOf, reachOf } from '../../../../harness/edits/reach/reach.ts';
import { scriptsOfSpec } from '../../../../harness/edits/reach/spec-scripts.ts';
import { project } from '../../../project.ts';
import { bash, probing, release, STAMP, STAMPING, stampAt } from '../../commands/probe/probing.ts';

function reach(inline, ...lines) {
  const calls = lines.map((line) => line.split(' ')).map(([command, ...args]) => ({ command, args, targets: [] }));
  return reachOf(placesOf(scriptsOfSpec({ script: { inline } }), { calls }));
}

test.each([
  ['kubectl -n "$ns" delete pod "$name"', 'kubectl -n a delete pod b', 'kubectl -n a delete cm b'],
  ['kubectl label $all x=y', 'kubectl label cm/a cm/b x=y', 'kubectl label cm/a x=z'],
  ['k() { kubectl -n a "$@"; }; k delete pod b', 'kubectl -n a delete pod b', 'kubectl -n a get pod b'],
  ['retry() { "$@" || "$@"; }; retry helm uninstall "a-$x"', 'helm uninstall a-b', 'helm uninstall b-a'],
  ['ls | xargs -r kubectl delete cm', 'kubectl delete cm a b', 'kubectl delete pod a'],
  ['ls | xargs -I {} kubectl delete cm {} -n a', 'kubectl delete cm b -n a', 'kubectl delete cm b -n c'],
  ['"$KUBECTL" rollout restart deploy/a', 'kubectl rollout restart deploy/a', 'kubectl rollout status deploy/a'],
  ...[
    'oc delete cm a',
    'K="/usr/bin/oc"; $K delete cm a',
    'KC=$(command -v kubectl); "$KC" delete cm a',
    'sudo kubectl delete cm a',
    'run() { eval "$*"; }; run kubectl delete cm a',
    'eval "kubectl delete cm $name"',
    `timeout 9 bash -ec 'true; kubectl delete cm a'`,
    `bash <<'END'\nkubectl delete cm a\nEND`,
    `cat <<'END' | sh -e\nkubectl delete cm a\nEND`,
    'sh -s x <<END\nkubectl delete cm "\\$1"\nEND',
  ].map((script) => [script, 'kubectl delete cm a', 'kubectl delete pod a']),
])('%s is a write, which its own call reaches', (script, own, other) => {
  expect(reach(script, own).writes).toEqual({ ran: 1, total: 1 });
  expect(reach(script, other).unreached).toMatchObject([{ line: script.includes('END') ? 2 : 1 }]);
});

test.each([
  'echo kubectl delete pod a',
  `cat >notes <<'END'\nkubectl delete pod a\nEND`,
  `kubectl exec a -- sh -c 'kubectl delete pod a'`,
  'hint="run kubectl later"; echo "$hint" delete',
  'kubectl create cm a --dry-run=client',
  'kubectl rollout status deploy/delete',
  'unused() { helper; }; helper() { kubectl delete pod a; }',
])('%s has no write', (script) => expect(reach(script).writes.total).toBe(0));

test('a pipeline that builds its writes as text is one write', () => {
  const scripts = scriptsOfSpec({ script: { inline: `jq -r '"kubectl delete \\(.)"' | sh -ex` } });
  const calls = [{ command: 'kubectl', args: ['delete', 'cm/a'], effect: 'write', targets: [] }];
  expect(reachOf(placesOf(scripts, { calls })).writes).toEqual({ ran: 1, total: 1 });
  expect(reachOf(placesOf(scripts, { calls: [] })).unreached).toMatchObject([{ text: 'sh -ex' }]);
});

test('a call that fits two commands is credited to neither', () => {
  const found = reach('if a; then kubectl delete cm "$a"\nelse kubectl delete cm "$b"; fi', 'kubectl delete cm x');
  expect(found).toMatchObject({ writes: { ran: 0, total: 2 }, unreached: [], undecided: [{ line: 1 }, { line: 2 }] });
});

const MIGRATION = bash(
  '. "$(dirname "$0")/lib.sh"',
  'for each in $(kubectl get hr -n old -o name); do remove "$each"; done',
  STAMPING,
);
const LIBRARY = 'remove() {\n  kubectl delete -n old "$1"\n}\n';
const UNREACHED = [{ file: 'lib.sh', line: 2, text: 'kubectl delete -n old "$1"' }];

test('a probe that reaches only the stamp is inconclusive', async () => {
  const [idle, busy] = [probing(MIGRATION), probing(MIGRATION, [release('old/web', {})])];
  for (const { write } of [idle, busy]) write('lib.sh', LIBRARY);
  expect(await idle.probe('--only', 'rerun')).toMatchObject({
    exitCode: 3,
    inconclusive: [{ message: expect.stringContaining('no write but the stamp') }],
    reach: [{ lines: { ran: 4, total: 5 }, writes: { ran: 0, total: 1 }, unreached: UNREACHED }],
  });
  expect(await busy.probe('--only', 'rerun')).toMatchObject({ exitCode: 0, reach: [{ writes: { ran: 1, total: 1 } }] });
});

test.each(['echo yes | ./inner', 'timeout 9 bash inner', '"$(dirname "$0")/inner"'])(
  'the writes of a script count if it is started by %s',
  async (line) => {
    const { probe, write, folder } = probing(bash(line));
    write('inner', bash('if kubectl get cm old; then kubectl delete cm old; fi'));
    fs.chmodSync(`${folder}/inner`, 0o755);
    expect(await probe('--only', 'rerun')).toMatchObject({
      exitCode: 3,
      reach: [{ reads: { ran: 1 }, unreached: [{ file: 'inner', line: 3 }] }],
    });
  },
);

test('a rehearsal lists the writes that never ran, and runs the script itself, once', async () => {
  const { seatrial, read, folder } = project({
    migrate: `${MIGRATION}echo "$0" >>runs\n`,
    'lib.sh': LIBRARY,
    'state.json': { items: [stampAt('1'), release('a/web', {})] },
  });
  const flags = ['--state', 'state.json', '--stamp', STAMP, '--report', 'out.json', '--verbose'];
  const { stdout } = await seatrial(['rehearse', ...flags, '--', './migrate']);
  expect(stdout).toContain('never ran: lib.sh:2: kubectl delete');
  expect(JSON.parse(read('out.json')).clusters[0].migrations[0].reach.unreached).toEqual(UNREACHED);
  expect(read('runs')).toBe(`${fs.realpathSync(folder)}/migrate\n`);
});

test('a case notes a read of a type that is not served', async () => {
  const script = { inline: 'kubectl get widgets.example.com || true' };
  const { seatrial } = project({ 'a.case.yaml': { cases: [{ name: 'reads', script, expect: { exit: 0 } }] } });
  const { all, exitCode } = await seatrial(['run', 'a.case.yaml'], { all: true });
  expect([exitCode, all]).toEqual([0, expect.stringContaining('it reads widgets.example.com, which is not served')]);
});

test('an error about a marked copy names the script by its own path', async () => {
  const { seatrial, folder } = project({ 'migrate.sh': 'kubectl get cm\n' });
  const { stderr } = await seatrial(['draft', '--', './migrate.sh']);
  expect(stderr).toContain(`seatrial: ${folder}/migrate.sh has no run bit`);
});
