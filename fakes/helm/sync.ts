import { describeKind, type Written } from '../cluster/api.ts';
import { ApiError, NotModelled, unless } from '../values/errors.ts';
import { threeWayPatch } from '../cluster/patch/three-way.ts';
import { at, entries, equal, isObject, type Json, type JsonObject, type KubeObject } from '../values/json.ts';
import { HelmError, isFailure, log, prefixed, type Call } from './call.ts';
import { owned, ownershipProblems } from './ownership.ts';
import type { Release } from './release.ts';
import { KEEP_POLICY, keyOf, live, manifestObjects, resourcesOf, type Resource } from './resources.ts';
import { MANAGER } from './storage.ts';

/** The objects that a release wants, marked as its own. */
export function targetsOf(call: Call, release: Release): Resource[] {
  return resourcesOf(
    call,
    manifestObjects(release.manifest).map((object) => owned(object, release)),
  );
}

/** Those of a release's new objects that are already there. It may take over only those marked as its own. */
export function adoptable(call: Call, release: Release, fresh: Resource[]): Resource[] {
  return fresh.filter((resource) => {
    const existing = live(call, resource);
    const problems = existing && !call.flags.bool('take-ownership') ? ownershipProblems(existing, release) : [];
    if (problems.length === 0) return existing !== undefined;
    throw new HelmError(
      `${resource.type.kind} "${resource.name}" in namespace "${resource.namespace ?? ''}" exists and cannot be imported ` +
        `into the current release: invalid ownership metadata; ${problems.join('; ')}`,
    );
  });
}

export function create(call: Call, resource: Resource, isServerSide: boolean): void {
  const { type, namespace, object } = resource;
  warn(call, isServerSide ? apply(call, resource) : call.api.create(type, namespace, object, MANAGER));
}

/** Helm tries every object of a first install, and reports the failures together. */
export function createAll(call: Call, resources: Resource[], isServerSide: boolean): void {
  const failures = resources.flatMap((resource) => failureOf(() => create(call, resource, isServerSide)));
  if (failures.length === 0) return;
  if (call.major === 4) throw new HelmError(failures.join('\n'));
  const count = failures.length === 1 ? '1 error' : `${failures.length} errors`;
  throw new HelmError(`${count} occurred:\n${failures.map((failure) => `\t* ${failure}\n`).join('')}\n`);
}

/** Takes the cluster from the objects of one revision to those of the next. */
export function sync(call: Call, originals: Resource[], targets: Resource[], isServerSide: boolean): void {
  const before = new Map(originals.map((resource) => [keyOf(resource), resource]));
  const failures: string[] = [];
  for (const target of targets) {
    const [existing, original] = [live(call, target), before.get(keyOf(target))];
    if (existing === undefined) {
      prefixed('failed to create resource', () => create(call, target, isServerSide));
      continue;
    }
    if (original === undefined && call.major === 3)
      throw new HelmError(`no ${target.type.kind} with the name "${target.name}" found`);
    if (original === undefined) {
      const which = { namespace: target.namespace ?? '', name: target.name, kind: target.type.kind };
      log(
        call,
        'WARN',
        'resource exists on cluster but not in original release, using cluster state as baseline',
        which,
      );
    }
    const write = () =>
      isServerSide ? apply(call, target) : update(call, original?.object ?? existing, target, existing);
    failures.push(...failureOf(() => warn(call, write())));
  }
  if (failures.length > 0) throw new HelmError(failures.join(' && '));
  for (const target of targets) before.delete(keyOf(target));
  // Here the policy of the live object counts, where uninstall reads that of the manifest.
  for (const dropped of before.values()) {
    if (at(live(call, dropped), 'metadata', 'annotations', KEEP_POLICY) !== 'keep') remove(call, dropped);
  }
}

export function remove(
  { api }: Call,
  resource: Resource,
  propagation: 'Background' | 'Foreground' | 'Orphan' = 'Background',
): void {
  unless('NotFound', () => api.delete(resource, { propagation }));
}

function failureOf(write: () => void): string[] {
  try {
    write();
    return [];
  } catch (error) {
    if (isFailure(error)) return [error.message];
    throw error;
  }
}

function update(
  { api, flags }: Call,
  original: KubeObject,
  target: Resource,
  existing: KubeObject,
): Written | undefined {
  const { type, object } = target;
  if (flags.bool('force') || flags.bool('force-replace')) {
    const body = { ...object, metadata: { ...object.metadata, resourceVersion: existing.metadata.resourceVersion } };
    return prefixed('failed to replace object', () => api.update(target, body, MANAGER));
  }
  // Helm compares only its own two manifests of a custom resource, so it does not undo what others changed there.
  const isAdopted = original === object && flags.bool('take-ownership');
  const patch =
    type.custom && !isAdopted ? mergePatch(original, object) : threeWayPatch(type, original, object, existing).body;
  if (entries(patch).length === 0) return undefined;
  const request = () => api.patch(target, type.custom ? 'merge' : 'strategic', patch, MANAGER);
  return prefixed(`cannot patch "${target.name}" with kind ${type.kind}`, request);
}

function mergePatch(from: JsonObject, to: JsonObject): JsonObject {
  const removed = entries(from).filter(([key]) => at(to, key) === undefined);
  const changed = entries(to).filter(([key, value]) => !equal(at(from, key), value));
  return Object.fromEntries([
    ...removed.map(([key]): [string, Json] => [key, null]),
    ...changed.map(([key, value]): [string, Json] => {
      const old = at(from, key);
      return [key, isObject(old) && isObject(value) ? mergePatch(old, value) : value];
    }),
  ]);
}

function apply({ api, flags }: Call, resource: Resource): Written {
  const { type, namespace = '', name, object } = resource;
  try {
    return api.patch(resource, 'apply', object, {
      ...MANAGER,
      force: flags.bool('force-conflicts'),
      fieldValidation: 'Strict',
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (/conflicts? with "helm"/.test(error.message))
      throw new NotModelled("helm's change from client-side to server-side apply");
    const what = error.reason === 'Conflict' ? 'conflict occurred while applying' : 'server-side apply failed for';
    throw new HelmError(`${what} object ${namespace}/${name} ${describeKind(type)}: ${error.message}`);
  }
}

function warn({ stderr, major }: Call, written: Written | undefined): void {
  for (const warning of written?.warnings ?? [])
    stderr(major === 3 ? `${warning}\n` : `${JSON.stringify(`Warning: ${warning}`)}\n`);
}
