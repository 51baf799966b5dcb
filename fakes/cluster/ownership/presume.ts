import { at, isObject, type JsonObject, type KubeObject } from '../../values/json.ts';
import { controllerOf } from '../../values/object-metadata.ts';
import type { WriteOptions } from '../api.ts';
import { hasRealUid } from '../identity.ts';
import type { Write } from '../request/write.ts';
import { decode } from '../schema/decode.ts';
import { schemaOf } from '../schema/of-type.ts';
import { lastAppliedConfig, LAST_APPLIED_FIELD } from './last-applied.ts';
import { dropAbandoned } from './merge.ts';
import { isSameOwner, ownersOf, withOwners, type Owner } from './owners.ts';
import { fieldsOf, type OwnedPath } from './parts.ts';
import { changesOf, ownedBy, ownerFor } from './track.ts';

// kubectl leaves managedFields out of what it prints, so most states do not say who owns a field. The marks that tools
// put on their objects do. A presumed owner holds all fields, but conflicts only where the real owner surely would.

const PRESUMED = 'presumed:';
/** Owns the fields of a hand-written object, as on the real backend. */
const SEEDER = 'seatrial';
const UNKNOWN = 'unknown';
const CONTROLLER = 'controller';
const MARKS = [
  { manager: 'helm-controller', path: ['labels', 'helm.toolkit.fluxcd.io/name'] },
  { manager: 'helm', path: ['annotations', 'meta.helm.sh/release-name'] },
  { manager: 'kustomize-controller', path: ['labels', 'kustomize.toolkit.fluxcd.io/name'] },
];

/** A seed without `managedFields`, with the owners that can be told from the rest of it. */
export function withPresumedOwners(write: Write, seed: KubeObject): KubeObject {
  const isControlled = controllerOf(seed) !== undefined;
  const marked = markedBy(seed);
  const config = marked ? undefined : lastAppliedConfig(seed);
  if (!marked && !config && !hasRealUid(write.type, seed)) return ownedBy(SEEDER, write, seed);
  const owned = ownedBy(PRESUMED + (marked ?? (isControlled ? CONTROLLER : UNKNOWN)), write, seed);
  if (!config) return owned;
  const client = ownerFor({ ...write, manager: 'kubectl-client-side-apply', subresource: '' }, 'Update');
  return withOwners(seed, handOver(write, owned, client, { config, isCurrent: true }, [LAST_APPLIED_FIELD]));
}

/** The owners of an object, once an applier has claimed what it says that it applied last. */
export function claimedOwners(write: Write, live: KubeObject, { lastApplied, force }: WriteOptions): Owner[] {
  const owners = ownersOf(live);
  const presumed = owners.map(presumedManager).find(Boolean);
  const mayClaim = lastApplied && presumed && (presumed === write.manager || force);
  return mayClaim ? handOver(write, live, ownerFor(write, 'Apply'), lastApplied) : owners;
}

/** An owner as an apply meets it. A presumed one is left with those of the changed fields that surely are another's. */
export function asOpponent(
  write: Write,
  owner: Owner,
  apply: { live: KubeObject; config: JsonObject; changed: Set<OwnedPath> },
): Owner {
  const manager = presumedManager(owner);
  if (!manager) return owner;
  // An object without marks may be anyone's, save a tool's that marks all that it applies.
  const isAnothers = manager === UNKNOWN ? markedBy(apply.config) === write.manager : manager !== write.manager;
  const contested = isAnothers ? [...apply.changed].filter((path) => owner.fields.has(path)) : [];
  return { ...owner, manager, fields: new Set(contested.filter((path) => !isDefault(write, apply.live, path))) };
}

/** Gives an heir the presumed fields that its configuration names. One that has changed since is someone else's. */
function handOver(
  write: Write,
  live: KubeObject,
  heir: Omit<Owner, 'fields'>,
  { config, isCurrent }: NonNullable<WriteOptions['lastApplied']>,
  more: OwnedPath[] = [],
): Owner[] {
  const [schema, owners] = [schemaOf(write.type), ownersOf(live)];
  const presumed = owners.find(presumedManager);
  if (!presumed) return owners;
  const named = new Set([...fieldsOf(schema, config), ...more].filter((path) => presumed.fields.has(path)));
  const changed = isCurrent ? changesOf(write, decode(schema, config).object, live).set : new Set();
  const isDrifted = (path: OwnedPath) => changed.has(path) && !more.includes(path);
  const own = owners.find((owner) => isSameOwner(owner, heir));
  return [
    ...owners.filter((owner) => owner !== presumed && owner !== own),
    { ...presumed, fields: new Set([...presumed.fields].filter((path) => !named.has(path))) },
    { ...presumed, manager: UNKNOWN, fields: new Set([...named].filter(isDrifted)) },
    { ...heir, ...own, fields: new Set([...(own?.fields ?? []), ...[...named].filter((path) => !isDrifted(path))]) },
  ];
}

/** Whether the server would fill the field in as it is. Then nobody needs to have written it. */
function isDefault(write: Write, live: KubeObject, path: OwnedPath): boolean {
  const schema = schemaOf(write.type);
  const without = dropAbandoned(schema, live, [path], []);
  const { set, removed } = changesOf(write, live, decode(schema, isObject(without) ? without : {}).object);
  return !set.has(path) && !removed.has(path);
}

function markedBy({ metadata }: JsonObject): string | undefined {
  return MARKS.find(({ path }) => at(metadata, ...path) !== undefined)?.manager;
}

function presumedManager({ manager }: Owner): string | undefined {
  return manager.startsWith(PRESUMED) ? manager.slice(PRESUMED.length) : undefined;
}
