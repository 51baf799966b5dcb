import { goJson } from '../../go/json.ts';
import { byBytes } from '../../go/order.ts';
import { quote } from '../../go/quote.ts';
import { apiVersionOf, describeKind, type ResourceType, type WriteOptions } from '../api.ts';
import { ApiError } from '../../values/errors.ts';
import { objectAt, textAt, valueAt, withValue } from '../../values/paths.ts';
import { badRequest, unclassified } from '../refusals.ts';
import type { Write } from '../request/write.ts';
import { schemaOf } from '../schema/of-type.ts';
import { at, equal, isObject, type Json, type JsonObject, type KubeObject } from '../../values/json.ts';
import { misfits, spellStep } from './check.ts';
import { LAST_APPLIED, lastAppliedConfig } from './last-applied.ts';
import { dropAbandoned, overlay } from './merge.ts';
import { isSameOwner, withOwners, type Owner } from './owners.ts';
import { fieldsOf, stepsOf, type OwnedPath } from './parts.ts';
import { asOpponent, claimedOwners } from './presume.ts';
import { changesOf, ownable, ownedBy, ownerFor, release } from './track.ts';

/** Server-side apply: the live object with the configuration merged in and its owners brought up to date. */
export function serverSideApply(
  write: Write,
  live: KubeObject | undefined,
  body: Json,
  options: WriteOptions,
): JsonObject {
  const config = checked(write, body);
  if (live && write.type.custom) checkLive(write, live);
  const schema = schemaOf(write.type);
  const applier = ownerFor(write, 'Apply');
  const tracked = live && (live.metadata.managedFields ? live : ownedBy('before-first-apply', write, live));
  const owners = tracked ? claimedOwners(write, tracked, options) : [];
  const last = owners.find((owner) => isSameOwner(owner, applier));
  const others = owners.filter((owner) => owner !== last);

  const named = new Set(fieldsOf(schema, config));
  const merged = overlay(schema, live, config);
  const keepsAll = !last || [...last.fields].every((path) => named.has(path));
  const owned = () => [...named, ...others.flatMap(({ fields }) => [...fields])];
  const object = (keepsAll ? merged : dropAbandoned(schema, merged, last.fields, owned())) as JsonObject;
  const rest = live && others.length > 0 ? takeFrom(others, write, { live, config, object }, options) : [];

  const time = live && equal(live, object) ? (last?.time ?? '') : applier.time;
  const fields = ownable(write, named);
  const isAsLast = fields.length === last?.fields.size && fields.every((path) => last.fields.has(path));
  return withOwners(refreshLastApplied(write, object, config), [
    ...rest,
    { ...applier, time, fields: isAsLast ? last.fields : new Set(fields) },
  ]);
}

/** The other owners, without the fields that an apply changes. Unless it is forced, it may change none of theirs. */
function takeFrom(
  others: Owner[],
  write: Write,
  { live, config, object }: { live: KubeObject; config: JsonObject; object: JsonObject },
  { force }: WriteOptions,
): Owner[] {
  const changes = changesOf(write, live, object);
  changes.set = new Set(ownable(write, changes.set));
  if (!force) {
    const opponents = others.map((owner) => asOpponent(write, owner, { live, config, changed: changes.set }));
    refuseConflicts(opponents, changes.set, adoptable(write, live));
  }
  return release(others, changes);
}

function checked({ type }: Write, config: Json): JsonObject {
  if (!isObject(config)) throw badRequest('error decoding YAML: the configuration is not an object');
  const apiVersion = apiVersionOf(type);
  if (config.apiVersion !== apiVersion || config.kind !== type.kind) {
    const given = textAt(config, 'apiVersion');
    throw badRequest(`invalid object type: ${given.includes('/') ? '' : '/'}${given}, Kind=${textAt(config, 'kind')}`);
  }
  if (valueAt(config, 'metadata.managedFields')) throw badRequest('metadata.managedFields must be nil');
  refuseMisfits(type, config, 'patch', misfits(schemaOf(type), config));
  return config;
}

/** Once a CRD has changed the type of a field, nothing can be applied to an object that still has the old one. */
function checkLive({ type }: Write, live: KubeObject): void {
  const wrongTypes = misfits(schemaOf(type), live).filter((why) => why.includes(': expected '));
  refuseMisfits(type, live, 'live', wrongTypes);
}

function refuseMisfits(type: ResourceType, object: JsonObject, side: string, [first, ...more]: string[]): void {
  if (first === undefined) return;
  const why = more.length === 0 ? first : ['errors:', first, ...more].join('\n  ');
  const what = `${textAt(object, 'metadata.namespace')}/${textAt(object, 'metadata.name')}; ${describeKind(type)}`;
  throw unclassified(`failed to create typed ${side} object (${what}): ${why}`);
}

/** kubectl may take over, without a conflict, the fields that still are as its last client-side apply left them. */
function adoptable(write: Write, live: KubeObject): Set<OwnedPath> {
  const applied = write.manager === 'kubectl' && lastAppliedConfig(live);
  if (!applied) return new Set();
  const { set, removed } = changesOf(write, applied, live);
  return new Set(fieldsOf(schemaOf(write.type), applied).filter((path) => !set.has(path) && !removed.has(path)));
}

function lastAppliedOf({ manager }: Write, object: JsonObject | undefined): string | undefined {
  const annotation = at(object, 'metadata', 'annotations', LAST_APPLIED);
  return manager === 'kubectl' && typeof annotation === 'string' ? annotation : undefined;
}

/** The server keeps the annotation current, so that one can go back to client-side apply. */
function refreshLastApplied(write: Write, object: JsonObject, config: JsonObject): JsonObject {
  if (!lastAppliedOf(write, object)) return object;
  const annotated = (target: JsonObject, text: string | undefined) =>
    withValue(target, 'metadata.annotations', { ...objectAt(target, 'metadata.annotations'), [LAST_APPLIED]: text });
  return annotated(object, `${goJson(lastAppliedOf(write, config) ? annotated(config, undefined) : config)}\n`);
}

function refuseConflicts(owners: Owner[], changed: Set<OwnedPath>, allowed: Set<OwnedPath>): void {
  const conflicts = owners
    .sort((a, b) => byBytes(a.manager, b.manager))
    .flatMap((owner) => {
      const paths = [...owner.fields].filter((path) => changed.has(path) && !allowed.has(path)).map(stepsOf);
      const fields = paths.sort(leavesFirst).map((steps) => steps.map(spellStep).join(''));
      return fields.length > 0 ? { who: spellOwner(owner), fields } : [];
    });
  const causes = conflicts.flatMap(({ who, fields }) =>
    fields.map((field) => ({ field, message: `conflict with ${who}` })),
  );
  const [first, second] = causes;
  if (!first) return;
  const lines = conflicts.flatMap(({ who, fields }) => [
    `conflicts with ${who}:`,
    ...fields.map((field) => `- ${field}`),
  ]);
  const what = second
    ? `${causes.length} conflicts: ${lines.join('\n')}`
    : `1 conflict: ${first.message}: ${first.field}`;
  throw new ApiError('Conflict', `Apply failed with ${what}`, { causes });
}

function spellOwner({ manager, subresource, operation, apiVersion }: Owner): string {
  const through = subresource ? ` with subresource ${quote(subresource)}` : '';
  return `${quote(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}

/** At each level the server lists the fields that end there before it goes deeper. */
function leavesFirst(a: string[], b: string[]): number {
  const fork = a.findIndex((name, i) => name !== b[i] || i === a.length - 1 || i === b.length - 1);
  return Number(fork < a.length - 1) - Number(fork < b.length - 1) || byBytes(a[fork] ?? '', b[fork] ?? '');
}
