import { typeName } from '../../../fakes/cluster/api.ts';
import { type ApiPath, parsePath, pathOf } from '../../../fakes/rest/paths.ts';
import { at, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import type { Access } from '../../attempt/cluster-call.ts';
import { type Client, objectsIn } from './client.ts';

/** A request for objects, as its URL puts it. */
type Route = ApiPath & { query: URLSearchParams };

const REVIEW_GROUPS = new Set(['authentication.k8s.io', 'authorization.k8s.io']);

/** Undefined for a request that is not logged as an access: discovery, reviews, dry runs, watches and the further pages of a list. */
export function routeOf({ pathname, searchParams: query }: URL): Route | undefined {
  const path = parsePath(pathname);
  if (!path || REVIEW_GROUPS.has(path.type.group) || path.subresource === 'log') return undefined;
  return ['dryRun', 'watch', 'continue'].some((key) => query.get(key)) ? undefined : { ...path, query };
}

export interface Exchange {
  method: string;
  route: Route;
  /** Sends the request on to the server. */
  forward(): Promise<{ isOk: boolean; answer: JsonObject }>;
}

/** Forwards a request and says what it came to. Objects are read anew, since the answer may be a table or a page. */
export async function accessOf(client: Client, exchange: Exchange, ownFieldSelector?: string): Promise<Access> {
  const { method, route } = exchange;
  const { type, namespace, query } = route;
  const selector = query.get('labelSelector') || undefined;
  const fields = query.get('fieldSelector') || undefined;
  // kubectl waits for one object by listing it. That is logged as a get, not as a list that matched nothing.
  const awaited = fields === ownFieldSelector ? undefined : /^metadata\.name=([^,]+)$/.exec(fields ?? '')?.[1];
  const filter = new URLSearchParams({ labelSelector: selector ?? '', fieldSelector: fields ?? '' });
  const read = () => client.read(`${pathOf(type, namespace, route.name)}?${filter.toString()}`).catch(() => []);

  const before = method === 'DELETE' ? await read() : [];
  const { isOk, answer } = await exchange.forward();
  const created = method === 'POST' ? (at(answer, 'metadata', 'name') ?? at(answer, 'details', 'name')) : undefined;
  const name = route.name ?? awaited ?? (created as string | undefined);

  let objects: KubeObject[] = [];
  if (isOk && method === 'DELETE') objects = before;
  else if (isOk) objects = method === 'GET' || route.subresource ? await read() : objectsIn(answer);

  const action = method === 'GET' ? (name ? 'get' : 'list') : method === 'DELETE' ? 'delete' : 'write';
  const fieldSelector = awaited ? undefined : fields;
  return { action, type: typeName(type), namespace, name, selector, fieldSelector, objects };
}
