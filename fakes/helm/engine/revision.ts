import { NotModelled, unless } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { type Action, type ActionOptions, log } from './action.ts';
import { failureOf, HelmError, isFailure } from './errors.ts';
import { type Release, withStatus } from './release.ts';
import { render, renderCrds, type RenderOptions, type RenderTarget } from './render.ts';
import { manifestObjects, resourcesOf } from './resources.ts';
import { recordRevision, saveRevision, SYSTEM_LABELS } from './storage.ts';
import { create, creationError, sync } from './sync.ts';
import { timestamp } from './times.ts';

/** The options that install and upgrade share. */
export interface DeployOptions extends ActionOptions, RenderOptions {
  /** For the release's Secret. The value `null`, as text, removes a label. */
  labels?: Record<string, string>;
  /** What to do with the chart's `crds` folders. The default is `Skip`. */
  crds?: 'Skip' | 'Create' | 'CreateReplace';
  /** Gives the objects to apply for those in the `crds` folders. */
  editCrds?: (objects: KubeObject[]) => KubeObject[];
  /** For a caller that keeps the results of these two. */
  render?: typeof render;
  renderCrds?: typeof renderCrds;
}

/** Applies the chart's CRDs, and renders a pending revision that is not stored yet. `last` is the one before it. */
export async function newRevision(action: Action & DeployOptions, target: RenderTarget, last?: Release) {
  const apply_method = applyMethod(action, last);
  const folders =
    action.dryRun || (action.crds ?? 'Skip') === 'Skip' ? '' : await (action.renderCrds ?? renderCrds)(action, action);
  const crds = action.editCrds?.(manifestObjects(folders)) ?? manifestObjects(folders);
  if (action.crds === 'Create') createIfAbsent(action, crds, apply_method === 'ssa');
  else {
    const resources = resourcesOf(action, crds);
    sync({ ...action, forceReplace: true, forceConflicts: true }, resources, resources, apply_method === 'ssa');
  }
  const { notes, ...content } = await (action.render ?? render)(action, action, target);
  const { name, namespace, clock } = action;
  const info = {
    first_deployed: timestamp(clock),
    last_deployed: timestamp(clock),
    description: last ? 'Preparing upgrade' : 'Initial install underway',
    status: last ? 'pending-upgrade' : 'pending-install',
    notes,
  };
  return { name, info, ...content, version: target.revision, namespace, apply_method, labels: labelsOf(action, last) };
}

export function createIfAbsent(action: Action, objects: KubeObject[], isServerSide: boolean): void {
  for (const resource of resourcesOf(action, objects)) {
    const failure = failureOf(() => unless('AlreadyExists', () => create(action, resource, isServerSide)));
    if (failure) throw creationError(action, [failure.message]);
  }
}

/** How a new revision is applied. By default helm 4 keeps the method of `base`, and installs server-side. */
export function applyMethod(action: Action, base: Release | undefined): Release['apply_method'] {
  const { major, serverSide: choice = 'auto', forceReplace } = action;
  if (major === 3) return undefined;
  if (!['auto', 'true', 'false'].includes(choice))
    throw new HelmError(`invalid/unknown release server-side apply method: ${choice}`);
  const isServerSide = choice === 'auto' ? base === undefined || base.apply_method === 'ssa' : choice === 'true';
  if (isServerSide && base && forceReplace) {
    throw new NotModelled('--force-replace with server-side apply, which helm refuses');
  }
  return isServerSide ? 'ssa' : 'csa';
}

function labelsOf({ labels = {} }: DeployOptions, last?: Release): Record<string, string> {
  if (Object.keys(labels).some((key) => SYSTEM_LABELS.includes(key))) {
    throw new HelmError(
      `user supplied labels contains system reserved label name. System labels: [${SYSTEM_LABELS.join(' ')}]`,
    );
  }
  return Object.fromEntries(Object.entries({ ...last?.labels, ...labels }).filter(([, value]) => value !== 'null'));
}

/** Runs the steps of a pending revision, and records it as failed if one fails. */
export async function recordingFailure(
  action: Action,
  release: Release,
  title: 'Release' | 'Upgrade' | 'Rollback',
  steps: () => Promise<Release>,
): Promise<Release> {
  try {
    return await steps();
  } catch (error) {
    if (!isFailure(error)) throw error;
    const description = `${title} "${release.name}" failed: ${error.message}`;
    if (title === 'Upgrade') log(action, 'WARN', 'upgrade failed', { name: release.name, error: error.message });
    if (title === 'Rollback') log(action, 'WARN', description);
    const failed = withStatus(release, 'failed', description);
    if (title === 'Release') failureOf(() => saveRevision(action, failed));
    else recordRevision(action, failed);
    throw error;
  }
}
