import { bash, probing, release, STAMPING } from './probing.ts';

const CARELESS = bash(
  `for place in $(kubectl get hr -A -o 'jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}'); do`,
  '  kubectl label hr "${place#*/}" -n "${place%/*}" --overwrite tier=app',
  'done',
  'kubectl delete secret old -n system --ignore-not-found || true',
  STAMPING,
);
export const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'system', name: 'old' } };
export const careless = () => probing(CARELESS, [release('a/web', {}), release('b/api', { big: true }), secret]);
