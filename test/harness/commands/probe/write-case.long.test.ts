import { expect, test } from 'vitest';
import { bash, claim, deployment, object, probing, STAMPING } from './probing.ts';

const RBAC = 'rbac.authorization.k8s.io';
const CREATE = 'kubectl create configmap done -n a';
const rights = [
  object('ServiceAccount', 'a/hook'),
  {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRole',
    metadata: { name: 'hook' },
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['*'] }],
  },
  {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'hook' },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'hook' },
    subjects: [{ kind: 'ServiceAccount', namespace: 'a', name: 'hook' }],
  },
];
const orphan = claim('a/data', { ownerReferences: [{ apiVersion: 'v1', kind: 'Secret', name: 'gone', uid: 'gone' }] });
const header = { version: 1, types: ['secrets', 'configmaps', 'persistentvolumeclaims'] };
const IS_COLLECTED = '! kubectl get pvc data -n a || exit 0';
const NEVER_READY =
  'kubectl scale deploy/web -n a --replicas 3; ! kubectl wait deploy/web -n a --for jsonpath={.status.readyReplicas}=3 || exit 0';

// Each script gets as far as its bug only in the surroundings that it is given.
test.each([
  ['complete', IS_COLLECTED, [orphan], { complete: true }],
  ["a snapshot's header", IS_COLLECTED, [orphan], {}, header],
  ['a type whose objects it drops', IS_COLLECTED, [orphan, object('Secret', 'a/other')], {}],
  ['stalled', NEVER_READY, [deployment('a/web')], { stalled: ['deploy/a/web'] }],
  ['no entry for an object that it drops', ':', [deployment('a/web')], { stalled: ['deploy/a/web'] }],
  ['failing', NEVER_READY, [deployment('a/web')], { failing: ['deploy/a/web'] }],
  ['serviceAccount', '! kubectl get secrets -n a || exit 0', rights, { serviceAccount: 'a/hook' }],
])('the case of a finding carries %s', async (_, guard, items, keys, seatrial) => {
  const project = probing(bash(guard, CREATE, STAMPING), items);
  project.write('state.json', { ...JSON.parse(project.read('state.json')), seatrial });
  const { findings } = await project.probe('--only', 'rerun', '--out', 'found', '--with', JSON.stringify(keys));
  expect(findings).toMatchObject([{ outcome: 'it fails' }]);
  expect(await project.seatrial(['run', 'found'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('already exists'),
  });
  project.write('migrate', bash(guard, `${CREATE} || true`, STAMPING));
  expect(await project.seatrial(['run', 'found'])).toMatchObject({ exitCode: 0 });
});

test('the case of a finding keeps the owner of an object that it keeps', async () => {
  const owner = object('Secret', 'a/gone', {}, { uid: 'gone' });
  const project = probing(bash('kubectl delete pvc data -n a --timeout 9s || true', STAMPING), [owner, orphan]);
  const { findings } = await project.probe('--only', 'stall', '--out', 'found');
  expect(project.read(findings[0].repro)).toMatch(/^ +- apiVersion: v1\n +kind: Secret\n +metadata:/m);
});

test("a later attempt's script is probed on all that the controllers have made", async () => {
  const project = probing(bash(`[[ -z $(kubectl get pods -n a -o name) ]] || ${CREATE}`), []);
  const setUp = { script: { inline: `kubectl create -f - <<'E'\n${JSON.stringify(deployment('a/web'))}\nE` } };
  project.write('cases/m.case.yaml', {
    cases: [
      { name: 'm', controllers: 'all', state: [object('Secret', 'a/s')], attempts: [setUp, { script: '../migrate' }] },
    ],
  });
  expect((await project.json(['--only', 'rerun'])).findings).toMatchObject([{ outcome: 'it fails' }]);
});
