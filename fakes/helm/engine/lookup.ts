import { type Api, apiVersionOf, find, type ResourceType } from '../../cluster/api.ts';
import { discoveryAt, groupVersionIn, resourceList } from '../../rest/discovery.ts';
import { parsePath, pathOf } from '../../rest/paths.ts';
import type { Reader } from '../../rest/read-only-server.ts';
import type { KubeObject } from '../../values/json.ts';
import type { Context, Lookup } from './action.ts';

/** Answers the real helm from a cluster. `extra` is a type that helm must find, though the cluster lacks it. */
export function lookupReader(context: Context, extra: ResourceType): Reader {
  const { api, imply, onLookup } = context;
  const types = api.types.all();
  let apiVersion = '';
  return (path, query) => {
    const asked = parsePath(path);
    const type = asked && types.find((each) => pathOf(each) === pathOf(asked.type));
    if (type) {
      const { namespace, name } = asked;
      const objects = lookUp(api, { type, namespace, name });
      onLookup?.({ apiVersion: apiVersionOf(type), type, namespace, name, objects });
      const list = { apiVersion: apiVersionOf(type), kind: `${type.kind}List`, metadata: {}, items: objects };
      return name === undefined ? list : objects[0];
    }
    apiVersion = groupVersionIn(path) ?? apiVersion;
    const body = discoveryAt(path, [...types, extra]);
    // Discovery has a timeout. Without one, helm is asking for a kind that it did not find in the last group.
    if (!body || (path === '/api' && !query.has('timeout'))) onLookup?.({ apiVersion, objects: [] });
    return body ?? (imply && groupVersionIn(path) ? resourceList(apiVersion, []) : undefined);
  };
}

export function lookUp(api: Api, { type, namespace, name }: Pick<Lookup, 'type' | 'namespace' | 'name'>): KubeObject[] {
  if (type === undefined) return [];
  return name === undefined ? api.list(type, { namespace }) : [find(api, { type, namespace, name }) ?? []].flat();
}
