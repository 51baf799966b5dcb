import type { KubeObject } from '../../values/json.ts';
import { ASSUMED } from '../../values/unknown.ts';
import { type Controller, isCore } from '../controller.ts';
import { Writer } from '../writer.ts';

/** What Kubernetes puts in every namespace. */
export function defaultsIn(namespace: string): KubeObject[] {
  const metadata = (name: string) => ({ name, namespace, annotations: { [ASSUMED]: 'true' } });
  // Charts only pass it on, so it is no `unknownValue`, which would cost each of them more renders.
  const data = { 'ca.crt': '-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n' };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadata('default') },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('kube-root-ca.crt'), data },
  ];
}

/** The server refuses those that are there already, and those of a namespace that is going. */
export const namespaceDefaults: Controller = (context) => {
  const write = new Writer(context);
  return ({ before, after }) => {
    if (before || !after || !isCore(after, 'Namespace')) return;
    context.schedule(after, 0, () => defaultsIn(after.metadata.name).forEach((object) => write.create(object)));
  };
};
