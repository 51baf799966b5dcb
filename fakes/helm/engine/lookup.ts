import { type Api, apiVersionOf, find, type ResourceType } from '../../cluster/api.ts';
import { crdOf } from '../../cluster/types/crd.ts';
import { isImplied } from '../../cluster/types/implied.ts';
import { discoveryOf, groupVersionIn, resourceList } from '../../rest/discovery.ts';
import { parsePath, pathOf } from '../../rest/paths.ts';
import { type Reader, serveReadOnly } from '../../rest/read-only-server.ts';
import type { KubeObject } from '../../values/json.ts';
import type { Context, Lookup } from './action.ts';

/** Runs the real helm with the flags and the server that show it the cluster: its discovery, and perhaps its objects. */
export function serveCluster<T>(
  context: Context,
  showsObjects: boolean,
  run: (args: string[], server: string) => Promise<T>,
): Promise<T> {
  return serveReadOnly(lookupReader(context, showsObjects), (url) => run(['--disable-openapi-validation'], url));
}

function lookupReader(context: Context, showsObjects: boolean): Reader {
  const { api, imply, onLookup } = context;
  const types = showsObjects ? api.types.all() : [];
  const discovery = discoveryOf(api.types);
  let apiVersion = '';
  return (path, query, accept) => {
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
    const body = discovery(path, accept);
    // Discovery has a timeout. Without one, helm is asking for a kind that it did not find in the last group.
    if (!body || (path === '/api' && !query.has('timeout'))) onLookup?.({ apiVersion, objects: [] });
    return body ?? (imply && groupVersionIn(path) ? resourceList(apiVersion, []) : undefined);
  };
}

export function lookUp(api: Api, { type, namespace, name }: Pick<Lookup, 'type' | 'namespace' | 'name'>): KubeObject[] {
  if (type === undefined) return [];
  // A kind that has no CRD here is only guessed to have namespaces, and the chart knows better.
  if (name && !namespace && type.namespaced && isGuessed(api, type))
    return api.list(type, { fieldSelector: `metadata.name=${name}` }).slice(0, 1);
  return name === undefined ? api.list(type, { namespace }) : [find(api, { type, namespace, name }) ?? []].flat();
}

function isGuessed(api: Api, type: ResourceType): boolean {
  const crd = crdOf(api, type);
  return crd !== undefined && isImplied(crd);
}
