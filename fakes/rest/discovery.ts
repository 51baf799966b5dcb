import { apiVersionOf, type ResourceType } from '../cluster/api.ts';
import { distinct, groupBy } from '../values/groups.ts';
import type { JsonObject } from '../values/json.ts';
import { SERVER_VERSION } from './version.ts';

/** The group and version that a path such as `/api/v1` or `/apis/apps/v1` asks about. */
export function groupVersionIn(path: string): string | undefined {
  return /^\/(?:api(?=\/v1$)|apis(?=\/[^/]+\/[^/]+$))\/(.+)/.exec(path)?.[1];
}

/** What the server says of itself at a path. Undefined for any other path, and for a group that is not served. */
export function discoveryAt(path: string, types: ResourceType[]): JsonObject | undefined {
  if (path === '/version') return SERVER_VERSION;
  if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
  if (path === '/apis') return { kind: 'APIGroupList', apiVersion: 'v1', groups: groupsOf(types) };
  const groupVersion = groupVersionIn(path);
  const own = types.filter((type) => apiVersionOf(type) === groupVersion);
  return groupVersion && own.length > 0 ? resourceList(groupVersion, own) : undefined;
}

export function resourceList(groupVersion: string, types: ResourceType[]): JsonObject {
  const resources = types.map(({ plural, singular, kind, namespaced, verbs }) => {
    return { name: plural, singularName: singular, kind, namespaced, verbs };
  });
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
}

function groupsOf(types: ResourceType[]): JsonObject[] {
  const named = distinct(types, apiVersionOf).filter(({ group }) => group !== '');
  return groupBy(named, ({ group }) => group).map((own) => {
    const versions = own.map((type) => ({ groupVersion: apiVersionOf(type), version: type.version }));
    return { name: own[0].group, versions, preferredVersion: versions[0] };
  });
}
