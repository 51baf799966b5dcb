import type { ControllerGroup } from '../../../../fakes/controllers/controller.ts';
import type { JsonObject } from '../../../../fakes/values/json.ts';
import { textAt } from '../../../../fakes/values/paths.ts';

export const CANARY = 'seatrial-canary';

export interface RealGroup {
  /** kube-controller-manager's names for them. */
  controllers: string[];
  /** An object that one of them must act on. Once it has, it has been through the work that was queued before. */
  canary: { path: string; body: JsonObject; isDone: (object: JsonObject | undefined) => boolean };
  note?: string;
}

const MISSING_OWNER = { apiVersion: 'v1', kind: 'Namespace', name: CANARY, uid: CANARY };

/** The groups that the real backend can run. The others need nodes, or programs from outside Kubernetes. */
export const REAL_GROUPS: Partial<Record<ControllerGroup, RealGroup>> = {
  deletion: {
    controllers: [
      'garbage-collector-controller',
      'namespace-controller',
      'persistentvolumeclaim-protection-controller',
      'persistentvolume-protection-controller',
    ],
    canary: {
      path: '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases',
      body: { metadata: { name: CANARY, ownerReferences: [MISSING_OWNER] } },
      isDone: (lease) => lease === undefined,
    },
  },
  volumes: {
    controllers: ['persistentvolume-binder-controller'],
    canary: {
      path: '/api/v1/persistentvolumes',
      body: {
        metadata: { name: CANARY },
        spec: {
          storageClassName: CANARY,
          accessModes: ['ReadWriteOnce'],
          capacity: { storage: '1' },
          csi: { driver: CANARY, volumeHandle: CANARY },
        },
      },
      isDone: (volume) => textAt(volume, 'status.phase') === 'Available',
    },
    note: 'the real backend has no storage driver: it binds and releases volumes, but provisions and deletes none',
  },
};
