import { conditionOf, endOf as endOfReleases } from '../outcome.ts';

const OWNER = 'kustomize.toolkit.fluxcd.io/name';

/** The labels and annotations that scenarios set. */
const MARK = /^(team|note|kustomize\.toolkit\.fluxcd\.io\/(prune|reconcile|ssa|force))$/;

/** How a scenario ends. `before` is the cluster at rest on the old revision. */
export function endOf(before, after, namespace) {
  const general = (text) => text.replaceAll(namespace, 'NS');
  const nameOf = ({ kind, metadata }) => general([kind, metadata.namespace, metadata.name].filter(Boolean).join('/'));
  const isCompared = ({ kind, metadata: { name } }) =>
    kind !== 'HelmRepository' && kind !== 'HelmChart' && name !== 'default' && name !== 'kube-root-ca.crt';
  const { left, anew, ready, lostClaims } = endOfReleases(before, after.filter(isCompared), namespace);
  const byName = new Map(after.map((object) => [nameOf(object).replace('/NS/', '/'), object]));
  const kustomizations = after.filter(({ kind }) => kind === 'Kustomization');
  const stateOf = (kustomization) => {
    const { status, reason } = conditionOf(kustomization, 'Ready') ?? {};
    const inventory = kustomization.status?.inventory?.entries.map(({ id, v }) => `${general(id)} ${v}`).sort();
    // Every root has the scenario's namespace.
    return { ready: status && `${status} ${reason}`, inventory: inventory?.filter((id) => id !== '_NS__Namespace v1') };
  };
  const failures = kustomizations.map((each) => conditionOf(each, 'Ready')).filter((each) => each?.status === 'False');
  const end = {
    objects: Object.fromEntries(left.map((name) => [name, fieldsOf(byName.get(name))])),
    anew,
    kustomizations: Object.fromEntries(kustomizations.map((each) => [each.metadata.name, stateOf(each)])),
    releases: ready,
    lostClaims,
    messages: failures.map(({ message }) =>
      message
        .replace(/\s+/g, ' ')
        .replace(/\/tmp\S*kustomization-\d+/g, '')
        .slice(0, 300),
    ),
  };
  return JSON.parse(general(JSON.stringify(end)));
}

function fieldsOf({ kind, metadata: { labels = {}, annotations = {} }, data, spec = {} }) {
  const marks = Object.entries({ ...labels, ...annotations }).filter(([key]) => MARK.test(key));
  return {
    owner: labels[OWNER],
    ...Object.fromEntries(marks.map(([key, value]) => [key.split('/').at(-1), value])),
    data,
    ...{ replicas: spec.replicas, size: spec.size ?? spec.resources?.requests.storage },
    version: kind === 'HelmRelease' ? spec.chart.spec.version : undefined,
  };
}

/** The part of an end that must agree. */
export const outcomeOf = ({ objects, anew, kustomizations, releases }) => ({ objects, anew, kustomizations, releases });
