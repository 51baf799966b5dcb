import { isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { textAt } from '../../../fakes/values/paths.ts';
import type { FoundScript } from '../script-source.ts';

/** The account of a pod, if the state or the pod's own manifest defines it, and the roles of that manifest. */
export function podAccount(
  podSpec: Json | undefined,
  documents: Json[],
  state: KubeObject[],
  namespace = 'default',
): Pick<FoundScript, 'serviceAccount' | 'roles'> {
  const name = textAt(podSpec, 'serviceAccountName') || textAt(podSpec, 'serviceAccount') || 'default';
  const namespaceOf = (object: Json) => textAt(object, 'metadata.namespace') || namespace;
  const isDefined = [...documents, ...state].some(
    (each) =>
      textAt(each, 'kind') === 'ServiceAccount' &&
      textAt(each, 'metadata.name') === name &&
      namespaceOf(each) === namespace,
  );
  const roles = (documents.filter(isObject) as KubeObject[])
    .filter(({ kind, metadata }) => /^(Cluster)?Role(Binding)?$/.test(kind) && isObject(metadata))
    .map((role) => ({
      ...role,
      metadata: { ...role.metadata, namespace: role.kind.startsWith('Role') ? namespaceOf(role) : undefined },
    }));
  return { ...(isDefined && { serviceAccount: `${namespace}/${name}` }), ...(roles.length > 0 && { roles }) };
}
