import { at, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { textAt } from '../../../fakes/values/paths.ts';
import { objectName } from '../../objects/reference.ts';
import type { FoundScript } from '../schema/script.ts';

/** A pod's spec, the object that holds it, and where that goes. */
interface Pod {
  spec: Json | undefined;
  owner: Json;
  namespace?: string;
}

/** The account of a pod, if the state or the pod's own manifest defines it, and the roles of that manifest. */
export function podAccount(
  { spec, owner, namespace = 'default' }: Pod,
  documents: Json[],
  state: KubeObject[],
): Pick<FoundScript, 'serviceAccount' | 'roles'> {
  const name = textAt(spec, 'serviceAccountName') || textAt(spec, 'serviceAccount') || 'default';
  const own = (documents.filter(isObject) as KubeObject[])
    .filter(({ kind, metadata }) => /^(ServiceAccount|(Cluster)?Role(Binding)?)$/.test(kind) && isObject(metadata))
    .map((object) => {
      const home = object.kind.startsWith('Cluster') ? undefined : object.metadata.namespace || namespace;
      return { ...object, metadata: { ...object.metadata, namespace: home } };
    });
  const names = new Set(state.map(objectName));
  const account = `ServiceAccount/${namespace}/${name}`;
  const isDefined = names.has(account) || own.some((object) => objectName(object) === account);

  // helm applies a chart's ordinary objects after its pre- hooks. Until then the old ones count, or there are none.
  const events = eventsOf(owner);
  const isEarly = events.length > 0 && events.every((event) => event.startsWith('pre-'));
  const comesLater = (role: KubeObject) =>
    isEarly && eventsOf(role).length === 0 && (events.join() === 'pre-install' || names.has(objectName(role)));
  const roles = own.filter((object) => object.kind !== 'ServiceAccount' && !comesLater(object));
  return { ...(isDefined && { serviceAccount: `${namespace}/${name}` }), ...(roles.length > 0 && { roles }) };
}

function eventsOf(object: Json): string[] {
  const events = at(object, 'metadata', 'annotations', 'helm.sh/hook');
  return typeof events === 'string' ? events.split(',').map((event) => event.trim()) : [];
}
