import { quote } from '../../go/quote.ts';
import { objectAt, textsAt, valueAt } from '../../values/paths.ts';
import { unqualifiedFinalizers } from '../rules/checks/metadata.ts';
import { CLASS } from '../rules/network/ingress-and-policy.ts';
import { POD_SPECS } from '../rules/pods/pod-spec.ts';
import { OLD_CLASS } from '../rules/storage/claim-and-volume.ts';
import { at, type KubeObject } from '../../values/json.ts';
import type { Write } from './write.ts';

const FINALIZER_ADVICE =
  'prefer a domain-qualified finalizer name to avoid accidental conflicts with other finalizer writers';
const NODE_LABELS = new Map([
  ['beta.kubernetes.io/arch', 'v1.14; use "kubernetes.io/arch"'],
  ['beta.kubernetes.io/os', 'v1.14; use "kubernetes.io/os"'],
  ['beta.kubernetes.io/instance-type', 'v1.17; use "node.kubernetes.io/instance-type"'],
  ['failure-domain.beta.kubernetes.io/region', 'v1.17; use "topology.kubernetes.io/region"'],
  ['failure-domain.beta.kubernetes.io/zone', 'v1.17; use "topology.kubernetes.io/zone"'],
]);

/** What the server says of a write that it lets through. */
export function warningsAbout({ type }: Write, object: KubeObject, old?: KubeObject): string[] {
  if (type.custom) return finalizerWarnings(object, old);
  const annotated = (key: string) => at(object.metadata.annotations, key) !== undefined;
  if (type.kind === 'PersistentVolumeClaim' && annotated(OLD_CLASS))
    return [`metadata.annotations[${OLD_CLASS}]: deprecated since v1.8; use "storageClassName" attribute instead`];
  if (type.kind === 'Ingress' && !old && annotated(CLASS) && !valueAt(object, 'spec.ingressClassName'))
    return [`annotation "${CLASS}" is deprecated, please use 'spec.ingressClassName' instead`];
  const isNews = !old || (type.kind !== 'Pod' && old.metadata.generation !== object.metadata.generation);
  const path = POD_SPECS.get(type.kind);
  if (!isNews || !path) return [];
  return Object.keys(objectAt(object, `${path}.nodeSelector`))
    .filter((key) => NODE_LABELS.has(key))
    .map((key) => `${path}.nodeSelector[${key}]: deprecated since ${NODE_LABELS.get(key)} instead`);
}

function finalizerWarnings(object: KubeObject, old: KubeObject | undefined): string[] {
  const had = textsAt(old, 'metadata.finalizers');
  return unqualifiedFinalizers(object)
    .filter((name) => !had.includes(name))
    .map((name) => `metadata.finalizers: ${quote(name)}: ${FINALIZER_ADVICE}`);
}
