import { graceOf, msToStop } from '../../../../fakes/controllers/deletion/kubelet.ts';
import { pathOf } from '../../../../fakes/rest/paths.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { VirtualClock } from '../../../attempt/clock.ts';
import { type Client, ignoring } from '../client.ts';

const PODS = { group: '', version: 'v1', plural: 'pods' };

/** Stands in for the kubelets, in ending deleted pods. A real kubectl waits in real time, so either clock counts. */
export class Kubelet {
  readonly #client: Client;
  readonly #clock: VirtualClock;
  readonly #catchUp: () => Promise<void>;
  /** By uid: when a pod will have stopped. */
  readonly #stopsAt = new Map<string | undefined, { real: number; virtual: number }>();

  /** `catchUp` is called when a pod has stopped by the virtual clock. */
  constructor(client: Client, clock: VirtualClock, catchUp: () => Promise<void>) {
    this.#client = client;
    this.#clock = clock;
    this.#catchUp = catchUp;
  }

  /** The deleted pods that are still there, and whether each has had the time to stop. */
  async deletedPods(): Promise<{ pod: KubeObject; hasStopped: boolean }[]> {
    const pods = await this.#client.read(`${pathOf(PODS)}?fieldSelector=spec.nodeName!=`);
    return pods.filter(graceOf).map((pod) => {
      const { real, virtual } = this.#stopsAt.get(pod.metadata.uid) ?? this.#startStopping(pod);
      return { pod, hasStopped: Date.now() >= real || this.#clock.now() >= virtual };
    });
  }

  async end({ metadata: { namespace, name, uid } }: KubeObject): Promise<void> {
    const options = { gracePeriodSeconds: 0, preconditions: { uid } };
    await this.#client.send('DELETE', pathOf(PODS, namespace, name), options).catch(ignoring('NotFound', 'Conflict'));
  }

  #startStopping(pod: KubeObject) {
    const ms = msToStop(pod);
    const times = { real: Date.now() + ms, virtual: this.#clock.now() + ms };
    const isFirst = ![...this.#stopsAt.values()].some(({ virtual }) => virtual === times.virtual);
    if (isFirst) this.#clock.after(ms, this.#catchUp);
    this.#stopsAt.set(pod.metadata.uid, times);
    return times;
  }
}
