import { find, splitApiVersion, typeName } from '../cluster/api.ts';
import { BUILT_IN_TYPES } from '../cluster/types/built-in.ts';
import { stringifyJson } from '../encoding/json.ts';
import { innerMap } from '../values/groups.ts';
import type { Json, JsonObject, KubeObject } from '../values/json.ts';
import { objectAt, objectsAt, textAt, textsAt } from '../values/paths.ts';
import type { ControllerContext } from './controller.ts';

const TYPES = new Map(BUILT_IN_TYPES.map((type) => [type.kind, type]));
const GROUPS = new Set(BUILT_IN_TYPES.map(({ group }) => group));

/** Custom resources that only describe routes, rules and the like. No operator makes pods or Secrets for them. */
const INERT_KINDS =
  /^(Helm(Release|Chart)|\w+(Route|Monitor|Rule|Policy|Repository|Dashboard|Autoscaler)|Middleware|VirtualService|ScaledObject|Probe)$/;

/** A cluster at one moment, whether it is live or a record. `kind` is a built-in one. */
export interface ClusterView {
  get(kind: string, name: string, namespace?: string): KubeObject | undefined;
  list(kind: string, namespace?: string): KubeObject[];
  inNamespace(namespace: string): KubeObject[];
  /** Whether an object of this kind that is not here is not in the real cluster either. */
  isKnown(kind: string): boolean;
}

/** `isKnown` takes a `typeName`. */
export function recordedView(objects: KubeObject[], isKnown: (type: string) => boolean): ClusterView {
  const groups = new Map<string, Map<string, KubeObject>>();
  for (const object of objects) {
    const { namespace = '', name } = object.metadata;
    innerMap(groups, namespace).set(`${object.apiVersion}/${object.kind}/${name}`, object);
    if (!isCustom(object)) innerMap(groups, `${object.kind}/${namespace}`).set(name, object);
  }
  const all = (key: string) => [...(groups.get(key)?.values() ?? [])];
  return {
    get: (kind, name, namespace = '') => groups.get(`${kind}/${namespace}`)?.get(name),
    list: (kind, namespace = '') => all(`${kind}/${namespace}`),
    inNamespace: all,
    isKnown: (kind) => isKnown(typeName(TYPES.get(kind)!)),
  };
}

export function liveView(context: ControllerContext): ClusterView {
  const { api } = context;
  const typeOf = (kind: string) => api.types.resolve(typeName(TYPES.get(kind)!))!;
  return {
    get: (kind, name, namespace) => find(api, { type: typeOf(kind), namespace, name }),
    list: (kind, namespace) => api.list(typeOf(kind), { namespace }),
    inNamespace: (namespace) => context.inNamespace(namespace),
    isKnown: (kind) => context.isKnown(typeName(TYPES.get(kind)!)),
  };
}

function isCustom({ apiVersion }: KubeObject): boolean {
  return !GROUPS.has(splitApiVersion(apiVersion).group);
}

/** A custom resource whose operator, which does not run here, may make other objects. */
export function isOperated(object: KubeObject): boolean {
  return isCustom(object) && !INERT_KINDS.test(object.kind);
}

/** Whether an operator may make an object of this name: it is named after the custom resource, or in its spec. */
export function mayMake(maker: KubeObject, name: string): boolean {
  return isOperated(maker) && (name.includes(maker.metadata.name) || mentions(maker, name));
}

export function mentions({ spec = {} }: KubeObject, name: string): boolean {
  return stringifyJson(spec).includes(`"${name}"`);
}

/** Whether the account of a pod template has a Role among some objects that allows a verb on a core type. */
export function isGranted(template: Json | undefined, verb: string, plural: string, objects: KubeObject[]): boolean {
  const account = textAt(template, 'spec.serviceAccountName') || 'default';
  const has = (rule: JsonObject, key: string, word: string) =>
    textsAt(rule, key).some((each) => [word, '*'].includes(each));
  const allows = (role: KubeObject) =>
    objectsAt(role, 'rules').some((rule) => has(rule, 'verbs', verb) && has(rule, 'resources', plural));
  return objects
    .filter((binding) => objectsAt(binding, 'subjects').some(({ name }) => name === account))
    .map((binding) => objectAt(binding, 'roleRef'))
    .some(({ kind, name }) =>
      objects.some((role) => role.kind === kind && role.metadata.name === name && allows(role)),
    );
}
