import type { Api } from '../../fakes/cluster/api.ts';
import { NAMESPACES } from '../../fakes/cluster/types/built-in.ts';
import { hasReason } from '../../fakes/values/errors.ts';

/** An old chart is installed already in the real cluster, so the namespaces that it writes to are there too. */
export function implyingNamespaces(api: Api, bookkeeper: Api): Api {
  function inNamespace<T>(name: string | undefined, write: () => T): T {
    try {
      return write();
    } catch (error) {
      if (!hasReason(error, 'NotFound') || error.details.kind !== 'namespaces') throw error;
      bookkeeper.create(NAMESPACES, undefined, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      return write();
    }
  }
  return {
    ...api,
    create: (type, namespace, ...rest) => inNamespace(namespace, () => api.create(type, namespace, ...rest)),
    patch: (address, ...rest) => inNamespace(address.namespace, () => api.patch(address, ...rest)),
  };
}
