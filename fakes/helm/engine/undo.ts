import type { Action } from './action.ts';
import { HelmError, isFailure, prefixed } from './errors.ts';
import { rollBackRelease } from './rollback.ts';
import { revisionsOf } from './storage.ts';
import { uninstallRelease } from './uninstall.ts';

/** Rethrows the failure of an install. With `rollsBack`, the release is uninstalled first. */
export async function undoInstall(action: Action, name: string, error: unknown): Promise<never> {
  if (!action.rollsBack || !isFailure(error)) throw error;
  const failed = `an error occurred while uninstalling the release. original install error: ${error.message}`;
  await prefixed(failed, () => uninstallRelease(action, { name, wait: action.major === 4 ? action.wait : undefined }));
  throw undone(action, name, 'uninstalled', error);
}

/** Rethrows the failure of an upgrade. With `rollsBack`, the last revision that worked comes back first. */
export async function undoUpgrade(action: Action, name: string, error: unknown): Promise<never> {
  if (!action.rollsBack || !isFailure(error)) throw error;
  const original = `original upgrade error: ${error.message}`;
  const revisions = prefixed(`an error occurred while finding last successful release. ${original}`, () =>
    revisionsOf(action, name),
  );
  const revision = revisions.findLast(({ info }) => /^(deployed|superseded)$/.test(info.status))?.version;
  if (revision === undefined)
    throw new HelmError(`unable to find a previously successful release when attempting to rollback. ${original}`);
  await prefixed(`an error occurred while rolling back the release. ${original}`, () =>
    rollBackRelease(action, { name, revision, maxHistory: undefined }),
  );
  throw undone(action, name, 'rolled back', error);
}

function undone({ major }: Action, name: string, how: string, error: Error): HelmError {
  const flag = major === 3 ? 'atomic' : 'rollback-on-failure';
  return new HelmError(`release ${name} failed, and has been ${how} due to ${flag} being set: ${error.message}`);
}
