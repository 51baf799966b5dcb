import { parseDocuments } from '../../../../fakes/encoding/documents.ts';
import { attempt } from '../../../../harness/attempt/attempt.ts';
import { leastRolesText } from '../../../../harness/attempt/rights/least-roles.ts';
import { withTrial } from '../../../../harness/attempt/trial.ts';
import { fakeBackend } from '../../../../harness/backends/fake/backend.ts';
import { stateOf } from '../../../fakes/refusals/fixtures.ts';

const state = stateOf({ run: 'helm cm web node-@' }, 'a');
const inline = `set -e
  kubectl get nodes -o name
  kubectl scale deploy/web --replicas=2
  kubectl rollout status deploy/web --watch=false --timeout=2m
  kubectl get sa ghost --ignore-not-found
  echo '{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"new"}}' | kubectl apply --server-side -f -
  kubectl create role reader --verb=get --resource=pods
  kubectl create rolebinding reader --role=reader --user=u
  helm uninstall r`;

export const play = (backend, keys) =>
  withTrial(backend, { state }, (trial) =>
    attempt(trial, { script: { inline }, namespace: 'a', timeout: 170, ...keys }),
  );

export async function neededRoles(backend = fakeBackend) {
  return parseDocuments(leastRolesText(await play(backend), { serviceAccount: 'a/hook' })).filter(Boolean);
}

/** For each rule, the roles without it. */
export function withOneRuleLess(roles) {
  return roles.flatMap((role) =>
    (role.rules ?? []).map((rule) => ({
      rule,
      roles: roles.map((each) =>
        each === role ? { ...role, rules: role.rules.filter((other) => other !== rule) } : each,
      ),
    })),
  );
}

/** Expects the least roles to be enough on a backend, and to have no rule too many. */
export async function proveLeast(backend, expect) {
  const roles = await neededRoles();
  const { exit, stderr } = await play(backend, { serviceAccount: 'a/hook', roles });
  expect({ exit, stderr }).toEqual({ exit: 0, stderr: '' });
  const fewer = withOneRuleLess(roles);
  expect(fewer.length).toBeGreaterThan(8);
  for (const { rule, roles } of fewer) {
    const { exit } = await play(backend, { serviceAccount: 'a/hook', roles });
    expect(exit, JSON.stringify(rule)).not.toBe(0);
  }
}
