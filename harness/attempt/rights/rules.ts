import { selects } from '../../../fakes/cluster/label-selector.ts';
import type { ApiRequest } from '../../../fakes/tool.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textsAt } from '../../../fakes/values/paths.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export const rbacType = (kind: string) => ({ group: RBAC_GROUP, version: 'v1', plural: `${kind.toLowerCase()}s` });

/** Whether one rule of a role allows a request. */
export function allows(rule: JsonObject, request: ApiRequest): boolean {
  const { verb, type, path = '', name = '', subresource } = request;
  const has = (key: string, ...wanted: string[]) => textsAt(rule, key).some((it) => it === '*' || wanted.includes(it));
  if (!has('verbs', verb)) return false;
  if (type === undefined) {
    const isUnder = (url: string) => url.endsWith('*') && path.startsWith(url.replace(/\*+$/, ''));
    return textsAt(rule, 'nonResourceURLs').some((url) => url === path || isUnder(url));
  }
  const names = textsAt(rule, 'resourceNames');
  return (
    has('apiGroups', type.group) &&
    has('resources', resourceOf(request), ...(subresource ? [`*/${subresource}`] : [])) &&
    (names.length === 0 || names.includes(name))
  );
}

/** A role's rules, with those of the ClusterRoles that it aggregates. */
export function rulesOf(role: KubeObject, clusterRoles: () => KubeObject[]): JsonObject[] {
  const parts = new Set([role]);
  for (const part of parts) {
    for (const selector of objectsAt(part, 'aggregationRule.clusterRoleSelectors'))
      for (const other of clusterRoles()) if (selects(selector, other.metadata.labels)) parts.add(other);
  }
  return [...parts].flatMap((part) => objectsAt(part, 'rules'));
}

/** Each single right that some rules give, as the request that would need it. */
export function rightsIn(rules: JsonObject[]): ApiRequest[] {
  return rules.flatMap((rule) => {
    const names = textsAt(rule, 'resourceNames');
    const objects = textsAt(rule, 'apiGroups').flatMap((group) =>
      textsAt(rule, 'resources').flatMap((resource) => {
        const [plural = '', subresource] = resource.split(/\/(.*)/);
        const type = { group, version: '', plural };
        return (names.length > 0 ? names : [undefined]).map((name) => ({ type, subresource, name }));
      }),
    );
    const subjects = [...objects, ...textsAt(rule, 'nonResourceURLs').map((path) => ({ path }))];
    return subjects.flatMap((subject) => textsAt(rule, 'verbs').map((verb) => ({ verb, ...subject })));
  });
}

/** `deployments/scale`, as a rule spells it. */
export function resourceOf({ type, subresource }: ApiRequest): string {
  return [type?.plural, subresource].filter(Boolean).join('/');
}

/** The namespace whose bindings count. A request for a namespace is taken to be inside it. */
export function scopeOf({ verb, type, namespace, name }: ApiRequest): string | undefined {
  const isForNamespace = type?.group === '' && type.plural === 'namespaces' && verb !== 'list' && verb !== 'watch';
  return namespace ?? (isForNamespace ? name : undefined);
}

/** The name that a list or a watch counts as asking for: the one that its field selector demands. */
export function nameIn(fieldSelector: string | null | undefined): string | undefined {
  return /(?:^|,)metadata\.name==?([^,]+)/.exec(fieldSelector ?? '')?.[1];
}
