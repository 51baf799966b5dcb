import { REQUEST } from '../../cluster/rules/storage/claim-and-volume.ts';
import { ApiError } from '../../values/errors.ts';
import { equal, type JsonObject, type KubeObject } from '../../values/json.ts';
import { isTerminating } from '../../values/object-metadata.ts';
import { phaseOf } from '../../values/object-status.ts';
import { textAt, valueAt } from '../../values/paths.ts';
import { ASSUMED_DRIVER } from '../../values/unknown.ts';
import { type Controller, type ControllerContext, type Origin, revisit } from '../controller.ts';
import { builtInKind, typeFields } from '../informer.ts';
import { instanceKey } from '../object-index.ts';
import { adding, Writer } from '../writer.ts';
import {
  bestVolume,
  BOUND_BY_CONTROLLER,
  claimRefOf,
  classOf,
  isReservedFor,
  satisfies,
  SELECTED_NODE,
  volumeDelay,
  waitsForConsumer,
} from './match.ts';

/** The real controller looks at a pending claim again only this often, whatever happens to the volumes. */
const RESYNC_MS = 15_000;

/** Stands in for a StorageClass that the state does not hold. `Delete` is the default of every class. */
const ASSUMED_CLASS = { provisioner: ASSUMED_DRIVER, reclaimPolicy: 'Delete' };

/** Binds each claim to a volume, and has one made where none fits. */
export const binder: Controller = (context) => {
  const { objects } = context;
  const write = new Writer(context);
  const pending = new Map<string, KubeObject>();
  /** The volumes that a claim could still get, by name. */
  const unbound = new Map<string, KubeObject>();
  /** The claim that was last bound to a volume, by the volume's name. */
  const holders = new Map<string, KubeObject>();
  /** Seeded claims that nothing has asked for yet. They bind to the state's volumes, but get no new one. */
  const resting = new Set<string>();

  function claimChanged(before: KubeObject | undefined, after: KubeObject | undefined, origin: Origin): void {
    if (before) pending.delete(instanceKey(before));
    if (!after) return;
    if (phaseOf(after) === 'Bound') return void holders.set(textAt(after, 'spec.volumeName'), after);
    pending.set(instanceKey(after), after);
    if (origin === 'seed') resting.add(instanceKey(after));
    const isAsked = before && (!equal(before.spec, after.spec) || selectedNodeOf(before) !== selectedNodeOf(after));
    if (isAsked) demand(after, origin);
    else wake(after, origin);
  }

  function volumeChanged(volume: KubeObject, exists: boolean, origin: Origin): void {
    const { namespace, name, uid } = claimRefOf(volume);
    const claim = objects.get('PersistentVolumeClaim', name, namespace);
    const isUnbound = exists && (!uid || phaseOf(volume) === 'Pending');
    if (isUnbound) unbound.set(volume.metadata.name, volume);
    else unbound.delete(volume.metadata.name);
    // The claim that was bound to the volume binds to it again if it is free, and otherwise becomes Lost.
    const former = origin !== 'seed' && holders.get(volume.metadata.name);
    if (former && (!exists || uid !== former.metadata.uid)) wake(former, origin);
    if (!isUnbound) return;
    if (origin === 'seed') return claim && wake(claim, origin);
    // A volume that is made for a claim has its uid from the start, and frees nothing for the others.
    if (uid && origin === 'volumes') return;
    for (const each of pending.values()) wake(each, origin, RESYNC_MS);
  }

  function classAdded({ metadata }: KubeObject, origin: Origin): void {
    for (const claim of pending.values()) if (classOf(claim) === metadata.name) demand(claim, origin);
  }

  function demand(claim: KubeObject, origin: Origin): void {
    resting.delete(instanceKey(claim));
    wake(claim, origin);
  }

  function wake(claim: KubeObject, origin: Origin, delayMs = volumeDelay(origin)): void {
    revisit(context, claim, delayMs, (latest) => {
      if (textAt(latest, 'spec.volumeName')) bindNamed(latest);
      else if (!isTerminating(latest)) bindAny(latest);
    });
  }

  function bindNamed(claim: KubeObject): void {
    const name = textAt(claim, 'spec.volumeName');
    const volume = objects.get('PersistentVolume', name);
    const wasBound = phaseOf(claim) !== 'Pending';
    const isResting = resting.has(instanceKey(claim));
    if (volume) {
      const isFree = !valueAt(volume, 'spec.claimRef');
      if (isFree ? wasBound || satisfies(volume, claim) : isReservedFor(volume, claim)) bind(volume, claim);
      else if (wasBound) lose(claim);
    } else if (objects.wasRemoved('PersistentVolume', name)) {
      if (wasBound) lose(claim);
    } else if (!wasBound && !isResting && !context.isKnown('persistentvolumes')) {
      const capacity = { storage: valueAt(claim, REQUEST) };
      write.setStatus(claim, { phase: 'Bound', accessModes: valueAt(claim, 'spec.accessModes'), capacity });
    }
  }

  function bindAny(claim: KubeObject): void {
    if (phaseOf(claim) !== 'Pending') return;
    const storageClass = objects.get('StorageClass', classOf(claim));
    const isDelayed = waitsForConsumer(storageClass) && !selectedNodeOf(claim);
    const existing = bestVolume([...unbound.values()], claim, isDelayed);
    if (existing) return bind(existing, claim);
    if (isDelayed || resting.has(instanceKey(claim))) return;
    const body = provisionedVolume(context, claim, storageClass);
    const made = body && write.create(body);
    if (made && !(made instanceof ApiError)) bind(made, claim);
  }

  function bind(volume: KubeObject, claim: KubeObject): void {
    const byController = (object: KubeObject, path: string) =>
      valueAt(object, path) ? {} : { [BOUND_BY_CONTROLLER]: 'yes' };
    if (!textAt(volume, 'spec.claimRef.uid')) {
      const marks = adding(volume, 'annotations', byController(volume, 'spec.claimRef'));
      write.update(volume, { 'spec.claimRef': claimRefTo(claim), ...marks });
    }
    if (phaseOf(volume) !== 'Bound') write.setStatus(volume, { phase: 'Bound', lastPhaseTransitionTime: write.time });
    if (phaseOf(claim) === 'Bound') return;
    const marks = { 'pv.kubernetes.io/bind-completed': 'yes', ...byController(claim, 'spec.volumeName') };
    write.update(claim, { 'spec.volumeName': volume.metadata.name, ...adding(claim, 'annotations', marks) });
    const [accessModes, capacity] = [valueAt(volume, 'spec.accessModes'), valueAt(volume, 'spec.capacity')];
    write.setStatus(claim, { phase: 'Bound', accessModes, capacity });
  }

  function lose(claim: KubeObject): void {
    write.setStatus(claim, { phase: 'Lost', accessModes: undefined, capacity: undefined });
  }

  context.onWait((object) => resting.has(instanceKey(object)) && demand(object, 'call'));
  return ({ before, after }, origin) => {
    const kind = builtInKind(after ?? before);
    if (kind === 'PersistentVolumeClaim') claimChanged(before, after, origin);
    if (kind === 'PersistentVolume') volumeChanged(after ?? before, after !== undefined, origin);
    if (kind === 'StorageClass' && after && origin !== 'seed') classAdded(after, origin);
  };
};

const selectedNodeOf = (claim: KubeObject) => claim.metadata.annotations?.[SELECTED_NODE];

/** The volume that a claim's driver would make. Undefined if the claim has no driver. */
function provisionedVolume(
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

function claimRefTo({ apiVersion, kind, metadata }: KubeObject): JsonObject {
  const { name, namespace, resourceVersion, uid } = metadata;
  return { apiVersion, kind, name, namespace, resourceVersion, uid };
}
