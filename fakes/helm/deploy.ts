import { NotModelled } from '../values/errors.ts';
import { HelmError, isFailure, log, type Call, type FlagWords } from './call.ts';
import { withStatus, type Release } from './release.ts';
import { saveRevision, SYSTEM_LABELS } from './storage.ts';
import { VALUE_FLAGS } from './value-flags.ts';
import { AFTER_3_15, FETCH_FLAGS } from './helm-session.ts';

/** The flags that install, upgrade and template have in common. */
export const DEPLOY_FLAGS = {
  both: `${VALUE_FLAGS} ${FETCH_FLAGS} --create-namespace --description=string --disable-openapi-validation -l,--labels=slice
    --no-hooks --skip-crds --timeout=duration --wait-for-jobs --atomic --force`,
  3: '--dry-run[=client] --wait',
  4: `--dry-run[=unset] --wait[=watcher] --force-conflicts --force-replace --rollback-on-failure ${AFTER_3_15}`,
} satisfies FlagWords;

const RENAMED = { atomic: 'rollback-on-failure', force: 'force-replace' };

export function warnOfRenamedFlags({ flags, major, stderr }: Call): void {
  for (const [old, name] of Object.entries(RENAMED)) {
    if (major === 4 && flags.has(old)) stderr(`Flag --${old} has been deprecated, use --${name} instead\n`);
  }
}

/** How a new revision is applied. Helm 4 goes on as the revision that it builds on did, or else starts server-side. */
export function applyMethod({ flags, major }: Call, base: Release | undefined): Release['apply_method'] {
  if (major === 3) return undefined;
  const choice = flags.string('server-side', 'auto');
  if (!['auto', 'true', 'false'].includes(choice))
    throw new HelmError(`invalid/unknown release server-side apply method: ${choice}`);
  const isServerSide = choice === 'auto' ? base === undefined || base.apply_method === 'ssa' : choice === 'true';
  if (isServerSide && base && (flags.bool('force') || flags.bool('force-replace'))) {
    throw new NotModelled('--force-replace with server-side apply, which helm refuses');
  }
  return isServerSide ? 'ssa' : 'csa';
}

/** The labels of `--labels` over those that the release has. The value `null` removes one. */
export function labelsOf({ flags }: Call, kept: Record<string, string> = {}): Record<string, string> {
  const given = flags.list('labels').map((pair) => pair.split(/=(.*)/s, 2) as [string, string?]);
  if (given.some(([, value]) => value === undefined)) throw new NotModelled('a --labels that is not key=value');
  if (given.some(([key]) => SYSTEM_LABELS.includes(key))) {
    throw new HelmError(
      `user supplied labels contains system reserved label name. System labels: [${SYSTEM_LABELS.join(' ')}]`,
    );
  }
  const labels = Object.entries({ ...kept, ...Object.fromEntries(given) } as Record<string, string>);
  return Object.fromEntries(labels.filter(([, value]) => value !== 'null'));
}

/** Runs the steps of a pending revision, and records it as failed if one fails. */
export async function orFail(
  call: Call,
  release: Release,
  action: 'Release' | 'Upgrade' | 'Rollback',
  steps: () => Promise<Release>,
): Promise<Release> {
  try {
    return await steps();
  } catch (error) {
    if (!isFailure(error)) throw error;
    const undoing = ['atomic', 'rollback-on-failure', 'cleanup-on-fail'].find((name) => call.flags.bool(name));
    if (undoing) throw new NotModelled(`what --${undoing} undoes after this failure: ${error.message}`);
    const description = `${action} "${release.name}" failed: ${error.message}`;
    if (action === 'Upgrade') log(call, 'WARN', 'upgrade failed', { name: release.name, error: error.message });
    if (action === 'Rollback') log(call, 'WARN', description);
    saveRevision(call, withStatus(release, 'failed', description));
    throw error;
  }
}
