import { type Cause, chainOf, objectsBehind, type Reason, type SyncCause } from '../../fakes/controllers/cause.ts';
import { nameOf } from '../../fakes/controllers/controller.ts';
import { isKustomization, KUSTOMIZE_GROUP } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { KEEP_POLICY } from '../../fakes/helm/engine/resources.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { kubectlOn, patchCommand } from './commands.ts';

const KEEP = `${KEEP_POLICY}=keep`;
const SPEC_FIELDS = { storageNamespace: 'storageNamespace', namespace: 'targetNamespace', name: 'releaseName' };

/**
 * How to avoid the deletion of an object: a command to run before it, wherever one does that. The mend nearest to the
 * start of the chain saves the most.
 */
export function mendOf(cause: Cause | undefined, deleted: KubeObject | undefined): string | undefined {
  let [subject, mend]: [KubeObject | undefined, string | undefined] = [deleted, undefined];
  for (const step of chainOf(cause)) {
    mend = (subject && mendAt(step, subject)) ?? mend;
    // The object that a step leads to is the one that the next step deleted or changed.
    if (!(step.because && 'dropsKeep' in step.because)) [subject] = objectsBehind({ ...step, because: undefined });
  }
  return mend;
}

/** `subject` is the object to which this step happened. */
function mendAt(cause: Cause, subject: KubeObject): string | undefined {
  // Flux applies every release as one field manager. Annotating again with the same value would not add an owner.
  if ('dropsKeep' in cause)
    return `give ${nameOf(subject)} ${KEEP_POLICY}: keep in its new place too, since an apply without it takes it off`;
  const withoutOwners = patchCommand(subject, { metadata: { ownerReferences: null } });
  switch (cause.kind) {
    case 'owner': {
      const isByName = cause.because?.kind === 'call' && cause.because.call.verb === 'delete';
      return isByName ? kubectlOn('delete', cause.object, '--cascade=orphan') : withoutOwners;
    }
    case 'call':
      return cause.because?.kind === 'hook-run' ? 'change the hook, or turn it off in the values' : undefined;
    case 'missing-owner':
      return withoutOwners;
    case 'namespace':
      return `keep ${nameOf(cause.object)}: neither --cascade=orphan nor helm's keep policy saves what is in it`;
    case 'crd':
      return `keep ${nameOf(cause.object)}: nothing saves the objects of its type`;
    case 'reclaimed':
      return patchCommand(cause.volume, { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
    case 'workload': {
      const retain = { spec: { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Retain' } } };
      return cause.deletesClaims ? patchCommand(cause.object, retain) : undefined;
    }
    case 'prune':
    case 'rollback':
      return kubectlOn('annotate', subject, KEEP, '--overwrite');
    case 'sync':
      return syncMend(cause, subject);
    case 'hook':
      return `helm deletes a hook before it makes it again, so make ${nameOf(subject)} an object that is no hook`;
    case 'uninstall':
      return uninstallMend(cause.release, cause.reason, subject);
    default:
      return undefined;
  }
}

/** Flux takes off what kubectl sets on an object that it applies, so the manifests have to say it. */
function syncMend({ action, object }: SyncCause, subject: KubeObject): string | undefined {
  if (action === 'apply') return undefined;
  if (action === 'replace') return `leave the immutable fields of ${nameOf(subject)} as they are, or turn force off`;
  if (action === 'finalize') return patchCommand(object, { spec: { deletionPolicy: 'Orphan' } });
  const setting = isKustomization(subject)
    ? 'spec.deletionPolicy: Orphan'
    : `the annotation ${KUSTOMIZE_GROUP}/prune: disabled`;
  return `keep ${nameOf(subject)}, or first give it ${setting} in a change of its own`;
}

/** An uninstall reads the policy from the stored manifest, so annotating the live object saves nothing. */
function uninstallMend(release: KubeObject, reason: Reason, subject: KubeObject): string {
  if (reason.kind === 'deleted') return patchCommand(release, { spec: { suspend: true } });
  if (reason.kind === 'failed') return patchCommand(release, { spec: { [reason.operation]: { remediation: null } } });
  if (reason.field === 'chart' && reason.major === 3)
    return `keep the chart's name, or first release a chart that gives ${nameOf(subject)} ${KEEP_POLICY}: keep`;
  if (reason.field === 'chart')
    return patchCommand(release, { spec: { upgrade: { chartNameChangeStrategy: 'InPlaceUpdate' } } });
  return (
    `leave spec.${SPEC_FIELDS[reason.field]} of ${nameOf(release)} as it is, ` +
    `or first release a chart that gives ${nameOf(subject)} ${KEEP_POLICY}: keep`
  );
}
