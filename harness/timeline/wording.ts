import {
  type Cause,
  chainOf,
  type HookCause,
  type HookObstacle,
  type Reason,
  type Remark,
  type SyncCause,
  type WorkloadAction,
} from '../../fakes/controllers/cause.ts';
import { nameOf } from '../../fakes/controllers/controller.ts';
import { placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { commandLine } from '../attempt/calls/call.ts';

const FIELDS = {
  storageNamespace: 'storage namespace',
  namespace: 'target namespace',
  name: 'release name',
  chart: "chart's name",
};
const ACTIONS: Record<WorkloadAction, string> = {
  make: 'made for',
  replace: 'replaced by',
  shrink: 'no longer wanted by',
  'scale-down': 'scaled down with',
  'trim-history': 'beyond the history of',
  select: 'selected by',
};

const SYNCS: Record<SyncCause['action'], (name: string) => string> = {
  apply: (name) => `applied by ${name}`,
  prune: (name) => `pruned by ${name}, whose manifests no longer have it`,
  replace: (name) => `replaced by ${name}, since it cannot be changed and force is set`,
  finalize: (name) => `pruned with ${name}`,
};

/** Why a hook was not run, and what would let it run. */
export const OBSTACLES: Record<HookObstacle['kind'], [why: string, mend: string]> = {
  entrypoint: ['it starts the entrypoint of', 'name it under `entrypoints`, and give its files with `mounts`'],
  program: ['it needs the program', 'answer it with a stub, or give it with `mounts`'],
  call: ['seatrial does not model', 'answer the call with a stub'],
  file: ['it needs something of its image, and says', 'give what its image holds with `mounts`'],
  volume: ['seatrial cannot fill its volume', 'check the hook by hand'],
  state: ['it depends on what the state lacks:', 'add that to the state'],
  wait: ['it waits for something that no controller here does, in', 'answer the call with a stub'],
  limit: ['it was', 'raise the limit'],
  sandbox: ['it cannot be confined:', 'run seatrial where bubblewrap works'],
};

/** A chain of causes as reports show it: `owned by Cluster/shop/db`, `pruned by the upgrade of shop/app: …`. */
export function causeSteps(cause: Cause | undefined): string[] {
  return chainOf(cause).map((each) => {
    const step = stepText(each);
    return 'dropsKeep' in each ? `its keep was dropped when it was ${step}` : step;
  });
}

/** It does not name the release, so that equal remarks can be grouped. */
export function remarkText(remark: Remark): string {
  switch (remark.kind) {
    case 'hook-not-run': {
      const { obstacle } = remark;
      const why = obstacle ? `: ${OBSTACLES[obstacle.kind][0]} ${obstacle.what}` : '';
      return `${hookText(remark)} is not run${remark.hasBegun ? ' to its end' : ''}, and is taken to succeed${why}`;
    }
    case 'unseen-type':
      return `the snapshot lacks ${remark.type}, which this ${remark.release?.kind === 'Kustomization' ? 'Kustomization' : 'release'} holds`;
    case 'unseen-release':
      return {
        remote: 'Flux uninstalls a release, but it is in another cluster',
        unreadable: 'Flux uninstalls a release, but its Secret cannot be read',
        unknown: 'Flux uninstalls a release, but the snapshot lacks secrets, which say what it holds',
        absent: 'the state has no Secret of this release, so Flux uninstalls nothing',
      }[remark.secret];
    case 'unseen-manifests':
      return 'it now builds other manifests and prunes what they lack, and the state does not show them';
    case 'uninstall-fails':
      return `Flux cannot uninstall the release: ${remark.error}`;
    case 'uninstalled-to-remedy':
      return reasonText(remark.reason, 'uninstall');
  }
}

export function hookText({ event, hook }: Pick<HookCause, 'event' | 'hook'>): string {
  return `the ${event} hook ${hook.kind} ${textAt(hook, 'metadata.generateName') || hook.metadata.name}`;
}

function stepText(cause: Cause): string {
  const name = 'release' in cause ? placeOf(cause.release) : 'object' in cause && cause.object && nameOf(cause.object);
  switch (cause.kind) {
    case 'call':
      return `${cause.isDeletion ? 'deleted' : 'changed'} by ${commandLine(cause.call)}`;
    case 'hook-run':
      return `run by ${hookText(cause)}${name ? ` of ${name}` : ''}`;
    case 'deleted-in-state':
      return 'already being deleted in the state';
    case 'owner':
      return `owned by ${name}${cause.isLate ? ' when that was deleted' : ''}`;
    case 'missing-owner': {
      const [kind, owner, uid] = ['kind', 'name', 'uid'].map((key) => textAt(cause.reference, key));
      return `owned by ${kind} ${owner} with uid ${uid}, which does not exist`;
    }
    case 'orphaned':
      return `orphaned by ${name}`;
    case 'namespace':
      return `in ${name}`;
    case 'crd':
      return `defined by ${name}`;
    case 'expired':
      return `past the ttlSecondsAfterFinished of ${name}`;
    case 'reclaimed':
      return name
        ? `reclaimed after ${name}`
        : 'reclaimed, since its policy is Delete and its claimRef names a claim that is gone';
    case 'workload':
      return `${ACTIONS[cause.action]} ${name}`;
    case 'apply':
      return `applied by the ${cause.operation} of ${name}`;
    case 'prune': {
      const { chartVersion } = cause;
      const why = chartVersion ? `chart ${chartVersion} no longer has it` : 'the new values no longer render it';
      return `pruned by the upgrade of ${name}: ${why}, and it lacks keep`;
    }
    case 'sync':
      return SYNCS[cause.action](nameOf(cause.object));
    case 'hook':
      return `deleted as a hook of ${name}`;
    case 'uninstall':
      return `uninstalled with the release ${name}: ${reasonText(cause.reason, cause.kind)}`;
    case 'rollback':
      return `rolled back with the release ${name}: ${reasonText(cause.reason, cause.kind)}`;
  }
}

function reasonText(reason: Reason, strategy: 'uninstall' | 'rollback'): string {
  if (reason.kind === 'deleted') return 'its HelmRelease is deleted';
  if (reason.kind === 'failed')
    return `its ${reason.operation} fails (${reason.error}), and its remediation is to ${strategy}`;
  return `its ${FIELDS[reason.field]} changes from ${reason.from} to ${reason.to}`;
}
