import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { releaseObjects } from '../../../fakes/helm/seed.ts';
import { project } from '../../project.ts';

const SEED = {
  name: 'cart',
  namespace: 'shop',
  appVersion: '7.10',
  revision: 3,
  values: { size: 2 },
  manifest: [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'cart' } },
  ],
};

/** Runs a script in a cluster that has the seeded release, beside a chart `c` with these templates. */
export function run(script, { templates = {}, options = [] } = {}) {
  const files = Object.entries(templates).map(([name, text]) => [`c/templates/${name}`, text]);
  const { seatrial } = project({
    'state.json': stringifyJson({ items: releaseObjects(SEED) }),
    'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
    ...Object.fromEntries(files),
  });
  return seatrial(['exec', '--state=state.json', ...options, '--', 'bash', '-ec', script]);
}

export const SEED_SCRIPT = `helm list -n shop -o json | jq -r '.[] | [.name, .revision, .status, .chart, .app_version] | join(" ")'
  helm get values cart -n shop -o json
  kubectl get cm/settings clusterrole/cart -n shop -o jsonpath='{.items[*].metadata.namespace}{"\\n"}'
  helm uninstall cart -n shop
  kubectl get cm/settings clusterrole/cart -n shop --ignore-not-found`;
export const SEED_OUTPUT = 'cart 3 deployed cart-0.1.0 7.10\n{"size":2}\nshop\nrelease "cart" uninstalled';
