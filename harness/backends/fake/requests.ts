import { type Address, type Api, typeName, type WriteOptions, type Written } from '../../../fakes/cluster/api.ts';
import { at, type KubeObject } from '../../../fakes/values/json.ts';
import type { Access, ClusterCall } from '../../attempt/cluster-call.ts';

/** Runs a fake client's call against an API. */
export async function answerCall(api: Api, call: ClusterCall): Promise<number> {
  return call.invocation.run({ ...call, api: watched(api, (access) => call.accessed(access)) });
}

/** Wraps an API so that each request is reported. */
function watched(api: Api, report: (access: Access) => void): Api {
  function request<T>(access: Omit<Access, 'objects'>, send: () => T, objectsOf: (result: T) => KubeObject[]): T {
    let objects: KubeObject[] = [];
    try {
      const result = send();
      objects = objectsOf(result);
      return result;
    } finally {
      report({ ...access, objects });
    }
  }
  const place = ({ type, namespace, name }: Partial<Address> & Pick<Address, 'type'>) => ({
    type: typeName(type),
    namespace: type.namespaced ? namespace : undefined,
    name,
  });
  const write = (address: Parameters<typeof place>[0], options: WriteOptions | undefined, send: () => Written) =>
    options?.dryRun ? send() : request({ action: 'write', ...place(address) }, send, ({ object }) => [object]);

  return {
    types: api.types,
    get: (address, subresource) =>
      request({ action: 'get', ...place(address) }, () => api.get(address, subresource), Array.of),
    list(type, options = {}) {
      const { namespace, labelSelector: selector, fieldSelector } = options;
      const access = { action: 'list' as const, ...place({ type, namespace }), selector, fieldSelector };
      return request(access, () => api.list(type, options), Array.from<KubeObject>);
    },
    create(type, namespace, body, options) {
      const name = at(body, 'metadata', 'name') as string | undefined;
      return write({ type, namespace, name }, options, () => api.create(type, namespace, body, options));
    },
    update: (address, body, options) => write(address, options, () => api.update(address, body, options)),
    patch: (address, kind, body, options) => write(address, options, () => api.patch(address, kind, body, options)),
    delete(address, options) {
      const send = () => api.delete(address, options);
      return options?.dryRun ? send() : request({ action: 'delete', ...place(address) }, send, Array.of);
    },
  };
}
