import { expect, test } from 'vitest';
import { run } from '../../../../harness/index.ts';
import { project } from '../../../project.ts';

const rbac = (kind, rest) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata: { name: 'hook' },
  ...rest,
});
const ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'hook', namespace: 'edge' } };
const ROLES = [
  rbac('Role', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }),
  rbac('RoleBinding', {
    roleRef: { kind: 'Role', name: 'hook' },
    subjects: [{ kind: 'ServiceAccount', name: 'hook' }],
  }),
];
const containers = [
  { name: 'main', command: ['sh', '-c', 'kubectl auth can-i get pods; kubectl auth can-i list pods'] },
];
const JOB = {
  kind: 'Job',
  metadata: { name: 'j', namespace: 'edge' },
  spec: { template: { spec: { serviceAccountName: 'hook', containers } } },
};

const hook = (object, event) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { 'helm.sh/hook': event } },
});
const OLD_ROLE = {
  ...ROLES[0],
  metadata: { name: 'hook', namespace: 'edge' },
  rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }],
};

test.each([
  ['its manifest defines it', [ACCOUNT, ...ROLES], {}, 'yes no'],
  ['the state defines it', ROLES, { state: [ACCOUNT] }, 'yes no'],
  ['the state has an older role', [ACCOUNT, ...ROLES], { state: [OLD_ROLE] }, 'yes no'],
  ['its hook runs before the new role is applied', [ACCOUNT, ...ROLES], { state: [OLD_ROLE] }, 'no yes', 'pre-upgrade'],
  ['its hook runs before any role is applied', [ACCOUNT, ...ROLES], {}, 'no no', 'pre-install'],
  [
    'its roles are hooks too',
    [ACCOUNT, ...ROLES.map((role) => hook(role, 'pre-install'))],
    {},
    'yes no',
    'pre-install',
  ],
  ['it has no roles', [ACCOUNT], {}, 'no no'],
  ['nothing defines it', ROLES, {}, 'yes yes'],
  ['only another namespace has it', [{ ...ACCOUNT, metadata: { name: 'hook', namespace: 'x' } }], {}, 'yes yes'],
  ['the case names another', [ACCOUNT, ...ROLES], { serviceAccount: 'edge/other' }, 'no no'],
  ['the case names none', [ACCOUNT, ...ROLES], { serviceAccount: 'none' }, 'yes yes'],
])("a Job's account, when %s", async (_, objects, keys, answers, event = 'post-upgrade') => {
  const scratch = project({
    'job.yaml': [...objects, hook(JOB, event)].map((each) => `---\n${JSON.stringify(each)}\n`).join(''),
  });
  const { stdout } = await run({ script: { manifest: 'job.yaml' }, ...keys }, scratch);
  expect(stdout.trim().replace('\n', ' ')).toBe(answers);
});
