import { unescape } from 'node:querystring';
import type { ResourceType } from '../cluster/api.ts';

/** What an API path names: the objects of a type, one object, or a subresource of one. */
export interface ApiPath {
  type: Pick<ResourceType, 'group' | 'version' | 'plural'>;
  namespace?: string;
  name?: string;
  subresource?: string;
}

// `namespaces/x/status` is a namespace's subresource, where `namespaces/x/pods` is a list.
const PATH =
  /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:\/namespaces\/([^/]+)(?!\/(?:status|finalize)$))?\/([^/]+)(?:\/([^/]+)(?:\/(.+))?)?$/;

/** Reads a path without its query. Undefined for one that names no objects, such as `/version` or `/apis/apps/v1`. */
export function parsePath(path: string): ApiPath | undefined {
  const parts = PATH.exec(path)?.map((part: string | undefined) => part && unescape(part));
  const [, group = '', version, namespace, plural, name, subresource] = parts ?? [];
  return version && plural ? { type: { group, version, plural }, namespace, name, subresource } : undefined;
}

export function pathOf({ group, version, plural }: ApiPath['type'], namespace?: string, name?: string): string {
  const parts = [...(namespace ? ['namespaces', namespace] : []), plural, ...(name ? [name] : [])];
  return `${group === '' ? '/api' : `/apis/${group}`}/${version}/${parts.map(encodeURIComponent).join('/')}`;
}
