import { REQUEST } from '../../cluster/rules/storage/claim-and-volume.ts';
import { ApiError } from '../../values/errors.ts';
import { equal, type KubeObject } from '../../values/json.ts';
import { isTerminating } from '../../values/object-metadata.ts';
import { phaseOf } from '../../values/object-status.ts';
import { textAt, valueAt } from '../../values/paths.ts';
import { type Controller, type ControllerContext, type Origin } from '../controller.ts';
import { builtInKind, Informer } from '../informer.ts';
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
import { claimRefTo, provisionedVolume } from './provision.ts';

/** The real controller looks at a pending claim again only this often, whatever happens to the volumes. */
const RESYNC_MS = 15_000;

/** Binds each claim to a volume, and has one made where none fits. */
export const binder: Controller = (context) => {
  const claims = new Binder(context);
  context.onWait((object) => builtInKind(object) === 'PersistentVolumeClaim' && claims.awaited(object));
  return (change, origin) => {
    const kind = claims.objects.update(change);
    const { before, after } = change;
    if (kind === 'PersistentVolumeClaim') claims.claimChanged(before, after, origin);
    if (kind === 'PersistentVolume') claims.volumeChanged(after ?? before, after !== undefined, origin);
    if (kind === 'StorageClass' && after && origin !== 'seed') claims.classAdded(after, origin);
  };
};

class Binder {
  readonly objects = new Informer('PersistentVolumeClaim', 'PersistentVolume', 'StorageClass');
  readonly #context: ControllerContext;
  readonly #write: Writer;
  readonly #pending = new Map<string, KubeObject>();
  /** The volumes that a claim could still get, by name. */
  readonly #unbound = new Map<string, KubeObject>();
  /** The claim that was last bound to a volume, by the volume's name. */
  readonly #holders = new Map<string, KubeObject>();
  /** Seeded claims that nothing has asked for yet. They bind to the state's volumes, but get no new one. */
  readonly #resting = new Set<string>();

  constructor(context: ControllerContext) {
    this.#context = context;
    this.#write = new Writer(context);
  }

  claimChanged(before: KubeObject | undefined, after: KubeObject | undefined, origin: Origin): void {
    if (before) this.#pending.delete(instanceKey(before));
    if (!after) return;
    if (phaseOf(after) === 'Bound') return void this.#holders.set(textAt(after, 'spec.volumeName'), after);
    this.#pending.set(instanceKey(after), after);
    if (origin === 'seed') this.#resting.add(instanceKey(after));
    const isAsked = before && (!equal(before.spec, after.spec) || selectedNodeOf(before) !== selectedNodeOf(after));
    if (isAsked) this.#demand(after, origin);
    else this.#wake(after, origin);
  }

  volumeChanged(volume: KubeObject, exists: boolean, origin: Origin): void {
    const { namespace, name, uid } = claimRefOf(volume);
    const claim = this.objects.get('PersistentVolumeClaim', name, namespace);
    const isUnbound = exists && (!uid || phaseOf(volume) === 'Pending');
    if (isUnbound) this.#unbound.set(volume.metadata.name, volume);
    else this.#unbound.delete(volume.metadata.name);
    // The claim that was bound to the volume binds to it again if it is free, and otherwise becomes Lost.
    const former = origin !== 'seed' && this.#holders.get(volume.metadata.name);
    if (former && (!exists || uid !== former.metadata.uid)) this.#wake(former, origin);
    if (!isUnbound) return;
    if (origin === 'seed') return claim && this.#wake(claim, origin);
    // A volume that is made for a claim has its uid from the start, and frees nothing for the others.
    if (uid && origin === 'volumes') return;
    for (const each of this.#pending.values()) this.#wake(each, origin, RESYNC_MS);
  }

  classAdded({ metadata }: KubeObject, origin: Origin): void {
    for (const claim of this.#pending.values()) if (classOf(claim) === metadata.name) this.#demand(claim, origin);
  }

  awaited(claim: KubeObject): void {
    if (this.#resting.has(instanceKey(claim))) this.#demand(claim, 'call');
  }

  #demand(claim: KubeObject, origin: Origin): void {
    this.#resting.delete(instanceKey(claim));
    this.#wake(claim, origin);
  }

  #wake(claim: KubeObject, origin: Origin, delayMs = volumeDelay(origin)): void {
    this.#context.schedule(claim, delayMs, () => {
      const latest = this.objects.latest(claim);
      if (!latest) return;
      if (textAt(latest, 'spec.volumeName')) this.#bindNamed(latest);
      else if (!isTerminating(latest)) this.#bindAny(latest);
    });
  }

  #bindNamed(claim: KubeObject): void {
    const name = textAt(claim, 'spec.volumeName');
    const volume = this.objects.get('PersistentVolume', name);
    const wasBound = phaseOf(claim) !== 'Pending';
    const isResting = this.#resting.has(instanceKey(claim));
    if (volume) {
      const isFree = !valueAt(volume, 'spec.claimRef');
      if (isFree ? wasBound || satisfies(volume, claim) : isReservedFor(volume, claim)) this.#bind(volume, claim);
      else if (wasBound) this.#lose(claim);
    } else if (this.objects.wasRemoved('PersistentVolume', name)) {
      if (wasBound) this.#lose(claim);
    } else if (!wasBound && !isResting && !this.#context.isKnown('persistentvolumes')) {
      const capacity = { storage: valueAt(claim, REQUEST) };
      this.#write.setStatus(claim, { phase: 'Bound', accessModes: valueAt(claim, 'spec.accessModes'), capacity });
    }
  }

  #bindAny(claim: KubeObject): void {
    if (phaseOf(claim) !== 'Pending') return;
    const storageClass = this.objects.get('StorageClass', classOf(claim));
    const isDelayed = waitsForConsumer(storageClass) && !selectedNodeOf(claim);
    const existing = bestVolume([...this.#unbound.values()], claim, isDelayed);
    if (existing) return this.#bind(existing, claim);
    if (isDelayed || this.#resting.has(instanceKey(claim))) return;
    const body = provisionedVolume(this.#context, claim, storageClass);
    const made = body && this.#write.create(body);
    if (made && !(made instanceof ApiError)) this.#bind(made, claim);
  }

  #bind(volume: KubeObject, claim: KubeObject): void {
    const write = this.#write;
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

  #lose(claim: KubeObject): void {
    this.#write.setStatus(claim, { phase: 'Lost', accessModes: undefined, capacity: undefined });
  }
}

const selectedNodeOf = (claim: KubeObject) => claim.metadata.annotations?.[SELECTED_NODE];
