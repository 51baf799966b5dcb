import { expect, test } from 'vitest';
import { bash, deployment, object, probing, release, STAMP, STAMPING } from './probing.ts';

const READY = { status: { conditions: [{ type: 'Ready', status: 'True' }] } };
const LABEL = 'kubectl label hr web -n a --overwrite go=yes';
const WAIT = 'kubectl wait hr/web -n a --for condition=Ready --timeout 60s';
const IS_READY = `[[ $(kubectl get hr web -n a -o 'jsonpath={.status.conditions[0].status}') == True ]]`;

function withCase(lines, keys, items = [release('a/web', {})]) {
  const project = probing(bash(...lines), items);
  project.write('cases/m.case.yaml', {
    cases: [{ name: 'm', script: '../migrate', state: '../state.json', stamp: STAMP, ...keys }],
  });
  return project;
}

const becomesReady = (delay) => ({ reactions: [{ after: { verb: 'label' }, delay, patch: READY }] });

test.each([
  ['a wait that it ignores', [LABEL, `${WAIT} || true`, STAMPING], 5],
  ['a loop that the reaction ends at once', [LABEL, `for _ in 1 2; do ${IS_READY} && break; sleep 5; done`, STAMPING]],
  ['one look after a sleep', [LABEL, 'sleep 9', `! ${IS_READY} || kubectl create cm done -n a`, STAMPING], 5],
  ['a wait after the stamp', [LABEL, STAMPING, WAIT], 5],
])('stall withholds a reaction from %s', async (_, lines, delay) => {
  const project = withCase(lines, becomesReady(delay));
  const { findings } = await project.json(['--only', 'stall', '--out', 'found']);
  expect(findings).toMatchObject([{ severity: 'error', outcome: 'the script stamps with the work undone' }]);
  expect(await project.seatrial(['run', 'found'])).toMatchObject({ exitCode: 1 });
  project.write('migrate', bash(LABEL, WAIT, STAMPING));
  expect(await project.seatrial(['run', 'found'])).toMatchObject({ exitCode: 0 });
});

test.each([
  ['stops when its wait times out', [LABEL, WAIT]],
  ['polls for good', [LABEL, `until ${IS_READY}; do sleep 5; done`]],
  ['only looks', [LABEL, 'sleep 9', 'kubectl get hr web -n a']],
])('stall passes a script that %s', async (_, lines) => {
  const report = await withCase([...lines, STAMPING], becomesReady(5)).json(['--only', 'stall']);
  expect(report).toMatchObject({ exitCode: 0, findings: [], tried: { stall: 1 } });
});

test('stall passes a script that waits for good in one call', async () => {
  const project = probing(bash('kubectl delete namespace a || true', STAMPING), [object('Secret', 'a/old')]);
  expect(await project.probe('--only', 'stall')).toMatchObject({ exitCode: 0, findings: [], tried: { stall: 1 } });
});

test("stall finds a script that ignores helm's wait", async () => {
  const app = deployment('a/web');
  const manifest = (replicas) => [{ ...app, spec: { ...app.spec, replicas } }];
  const state = [
    { stamp: '1' },
    { helm: 'a/app', revision: 1, status: 'superseded', manifest: manifest(1) },
    { helm: 'a/app', revision: 2, manifest: manifest(2) },
  ];
  const findings = async (rest) => {
    const project = withCase([`helm rollback app 1 -n a --wait ${rest}`, STAMPING], { state, controllers: 'all' });
    return project.json(['--only', 'stall']);
  };
  expect(await findings('|| true')).toMatchObject({
    findings: [{ outcome: 'the script stamps with the work undone' }],
  });
  expect(await findings('')).toMatchObject({ exitCode: 0, findings: [] });
});

test('stall only warns of a script that asks for attention', async () => {
  const note = 'kubectl annotate cm version -n system todo=a/web';
  const project = withCase([LABEL, `${WAIT} || ${note}`, STAMPING], { ...becomesReady(5), attention: 'todo' });
  expect(await project.json(['--only', 'stall'])).toMatchObject({ exitCode: 0, findings: [{ severity: 'warning' }] });
});

test('a retry comes after a back-off, also where a reaction is delayed', async () => {
  const reactions = [{ after: { verb: 'rollout restart' }, delay: 5, patch: { status: { observedGeneration: 9 } } }];
  const lines = ['kubectl rollout restart deploy/web -n a', STAMPING];
  const report = await withCase(lines, { reactions }, [deployment('a/web')]).json(['--only', 'kill,rerun']);
  expect(report).toMatchObject({ exitCode: 0, findings: [], tried: { kill: 2 } });
});

test('the case of a finding retries after the same back-off', async () => {
  const restart = 'kubectl rollout restart deploy/web -n a';
  const project = withCase([restart, 'kubectl create cm done -n a', STAMPING], {}, [deployment('a/web')]);
  await project.json(['--only', 'rerun', '--out', 'found']);
  expect((await project.seatrial(['run', 'found'])).stdout).toContain('already exists');
  project.write('migrate', bash(restart, STAMPING));
  expect(await project.seatrial(['run', 'found'])).toMatchObject({ exitCode: 0 });
});
