import { apiVersionOf } from '../../fakes/cluster/api.ts';
import { decode } from '../../fakes/cluster/schema/decode.ts';
import type { Problems } from '../../fakes/cluster/schema/go-struct.ts';
import { schemaOf } from '../../fakes/cluster/schema/of-type.ts';
import { BUILT_IN_TYPES } from '../../fakes/cluster/types/built-in.ts';
import { typesOf } from '../../fakes/cluster/types/crd.ts';
import { HELM_RELEASE_CRD } from '../../fakes/cluster/types/implied.ts';
import { crdsOf, isOfType } from '../../fakes/cluster/types/seed.ts';
import type { ServedType } from '../../fakes/cluster/types/served.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { distinct, groupBy } from '../../fakes/values/groups.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { firstLines } from '../../fakes/values/text.ts';
import { groupOf, objectName } from '../objects/reference.ts';
import { warn } from '../system/warn.ts';

const KNOWN_TYPES = [...BUILT_IN_TYPES, ...typesOf(HELM_RELEASE_CRD)];
/** Cases share the objects of their fixtures, and each object is checked once. */
const checked = new WeakSet<KubeObject>();

export function isClusterScoped(object: KubeObject): boolean {
  return KNOWN_TYPES.some((type) => !type.namespaced && isOfType(object, type));
}

export function isKnownKind(kind: string): boolean {
  return KNOWN_TYPES.some((type) => type.kind === kind);
}

/** Checks the kinds and fields of hand-written objects, which have no uid. A slip would hide an object or drop a field. */
export function checkKinds(objects: KubeObject[]): void {
  const written = objects.filter((object) => !checked.has(object) && !object.metadata.uid);
  if (written.length === 0) return;
  const types = [...crdsOf(objects).given.flatMap(typesOf), ...KNOWN_TYPES];
  const groups = groupBy(written, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
  for (const group of groups) {
    const [example] = group;
    const own = types.filter((type) => isOfType(example, type));
    const type = own.find((each) => apiVersionOf(each) === example.apiVersion);
    if (own.length === 0) checkUnknown(example, types, objects);
    else if (type) checkFields(group, type);
    else if (own[0]?.custom === false)
      warn(
        `the state's ${objectName(example)} is of ${example.apiVersion}, and is served as ${apiVersionOf(own[0])} with no field converted`,
      );
  }
  for (const object of written) checked.add(object);
}

/** An unknown kind implies a type of its own, which is wrong if a known one was meant. */
function checkUnknown(object: KubeObject, types: ServedType[], objects: KubeObject[]): void {
  const [group, kind] = [groupOf(object), object.kind.toLowerCase()];
  const about = `the state's ${objectName(object)} is a ${object.kind} of ${object.apiVersion}`;
  const alike = types.filter((type) => [type.kind.toLowerCase(), type.plural].includes(kind));
  // The group of a CRD has a dot.
  const meant = alike.find((type) => type.group === group) ?? (group.includes('.') ? undefined : alike[0]);
  if (meant)
    throw new InputError(
      `${about}, where no script would find it; write apiVersion: ${apiVersionOf(meant)} and kind: ${meant.kind}`,
    );
  const twin = objects.find(
    (other) => other.kind !== object.kind && other.kind.toLowerCase() === kind && groupOf(other) === group,
  );
  if (twin) throw new InputError(`${about}, and ${objectName(twin)} spells that kind differently`);
  const custom = alike.find((type) => type.custom);
  if (custom) warn(`${about}, which is another type than the ${custom.kind} of ${apiVersionOf(custom)}`);
  else if (!group.includes('.')) warn(`${about}, which Kubernetes does not have`);
}

function checkFields(objects: KubeObject[], type: ServedType): void {
  const decoded = objects.map((object) => ({ name: objectName(object), problems: decode(schemaOf(type), object) }));
  const warnOf = (what: string, textsOf: (problems: Problems) => string[]) => {
    const found = decoded.flatMap(({ name, problems }) => textsOf(problems).map((text) => ({ name, text })));
    const examples = distinct(found, ({ text }) => text).map(({ name, text }) => `${text} (${name})`);
    if (examples.length > 0) warn(`the state has ${what}: ${firstLines(examples, 5).join(', ')}`);
  };
  warnOf(`fields that a ${type.kind} cannot hold, which are dropped`, ({ unknown }) => unknown);
  warnOf('values that no server would hold', ({ malformed }) => malformed.map(({ message }) => message));
}
