import { REQUEST } from '../../cluster/rules/storage/claim-and-volume.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { textAt, valueAt } from '../../values/paths.ts';
import type { ControllerContext } from '../controller.ts';
import { typeFields } from '../informer.ts';
import { classOf } from './match.ts';

/** Stands in for a StorageClass that the state does not hold. `Delete` is the default of every class. */
const ASSUMED_CLASS = { provisioner: 'assumed.seatrial.dev', reclaimPolicy: 'Delete' };

/** The volume that a claim's driver would make. Undefined if the claim has no driver. */
export function provisionedVolume(
  context: ControllerContext,
  claim: KubeObject,
  found: KubeObject | undefined,
): KubeObject | undefined {
  const mayHaveClass =
    !context.isKnown('storageclasses.storage.k8s.io') && valueAt(claim, 'spec.storageClassName') !== '';
  const storageClass: JsonObject | undefined = found ?? (mayHaveClass ? ASSUMED_CLASS : undefined);
  const provisioner = textAt(storageClass, 'provisioner');
  if (!storageClass || provisioner === 'kubernetes.io/no-provisioner' || valueAt(claim, 'spec.selector'))
    return undefined;
  const name = `pvc-${claim.metadata.uid}`;
  return {
    ...typeFields('PersistentVolume'),
    metadata: { name, annotations: { 'pv.kubernetes.io/provisioned-by': provisioner } },
    spec: {
      accessModes: valueAt(claim, 'spec.accessModes') ?? ['ReadWriteOnce'],
      capacity: { storage: valueAt(claim, REQUEST) ?? '1Gi' },
      claimRef: claimRefTo(claim),
      csi: { driver: provisioner.replaceAll('/', '.') || ASSUMED_CLASS.provisioner, volumeHandle: name },
      mountOptions: storageClass.mountOptions,
      persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
      storageClassName: classOf(claim),
      volumeMode: valueAt(claim, 'spec.volumeMode'),
    },
  };
}

export function claimRefTo({ apiVersion, kind, metadata }: KubeObject): JsonObject {
  const { name, namespace, resourceVersion, uid } = metadata;
  return { apiVersion, kind, name, namespace, resourceVersion, uid };
}
