import { bash, claim, deployment, object, STAMPING, WORK } from './probing.ts';

const web = [deployment('a/web')];
const NEW_IMAGE = 'kubectl set image deploy/web main=app:2 -n a';
const ROLLOUT = 'kubectl rollout status deploy/web -n a --timeout 60s';
const owner = object('ConfigMap', 'a/owner', {}, { uid: 'owner-uid' });
const owned = claim('a/data', {
  ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: 'owner-uid' }],
});
const data = claim('a/data');
const bound = [
  { ...data, spec: { ...data.spec, volumeName: 'disk' }, status: { phase: 'Bound' } },
  {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: 'disk' },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Gi' },
      csi: { driver: 'disk.example.com', volumeHandle: 'disk' },
      claimRef: { namespace: 'a', name: 'data' },
      persistentVolumeReclaimPolicy: 'Delete',
    },
    status: { phase: 'Bound' },
  },
];
const DELETE_CLAIM = 'kubectl delete pvc data -n a --ignore-not-found --wait=false';
const RETAIN = `kubectl patch pv disk -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`;
const DELETE_OWNER = 'kubectl delete cm owner -n a --ignore-not-found';

/** Pairs as in pairs.ts, about scripts that controllers answer. */
export const CONTROLLER_PAIRS = [
  {
    probe: 'stall',
    bug: 'goes on when a deletion does not end',
    items: [claim('a/data')],
    script: (hole) => bash(`kubectl delete pvc data -n a --ignore-not-found ${hole}`, STAMPING),
    faulty: '--timeout 30s || true',
    mended: '--timeout 30s',
    otherFixes: [`--timeout 30s || kubectl patch pvc data -n a -p '{"metadata":{"finalizers":null}}'`],
    says: /PersistentVolumeClaim\/a\/data never goes away for `kubectl delete.*stamps with the work undone/,
  },
  {
    probe: 'stall',
    bug: 'ignores a rollout that does not finish',
    isNarrow: true,
    items: web,
    script: (hole) => bash(NEW_IMAGE, `${ROLLOUT} ${hole}`, STAMPING),
    faulty: '|| true',
    mended: '',
    says: /Deployment\/a\/web never changes for `kubectl rollout status.*stamps with the work undone/,
  },
  {
    probe: 'stall',
    bug: 'ignores only the second of two rollouts',
    isNarrow: true,
    items: web,
    script: (hole) =>
      bash(NEW_IMAGE, ROLLOUT, 'kubectl scale deploy/web -n a --replicas 3', `${ROLLOUT} ${hole}`, STAMPING),
    faulty: '|| true',
    mended: '',
    says: /stamps with the work undone/,
  },
  {
    probe: 'stall',
    bug: 'falls out of its polling loop',
    isNarrow: true,
    items: web,
    script: (hole) =>
      bash(
        'kubectl scale deploy/web -n a --replicas 0',
        'for _ in 1 2 3 4 5; do pods=$(kubectl get pods -n a -l app=web -o name); [[ -n $pods ]] || break; sleep 5; done',
        hole,
        'kubectl create configmap moved -n a',
        STAMPING,
      ),
    faulty: '',
    mended: '[[ -z $pods ]]',
    says: /a Pod never goes away for `kubectl get pods.*stamps with the work undone/,
  },
  {
    probe: 'stall',
    bug: 'skips the wait when it is retried',
    isNarrow: true,
    items: web,
    script: (hole) =>
      bash(
        `image=$(kubectl get deploy web -n a -o 'jsonpath={..image}')`,
        `if [[ $image != app:2 ]]; then ${NEW_IMAGE}; ${hole}`,
        STAMPING,
      ),
    faulty: `${ROLLOUT}; fi`,
    mended: `fi; ${ROLLOUT}`,
    says: /a retry stamps with the work undone/,
  },
  {
    probe: 'fault',
    bug: 'loses a claim that it never names, in a fleet',
    isNarrow: true,
    items: [...Array.from({ length: 8 }, (_, i) => claim(`a/other-${i}`)), owner, owned],
    script: (hole) => bash(`kubectl annotate cm owner -n a --overwrite retired=yes ${hole}`, STAMPING),
    faulty: `|| { ${DELETE_OWNER}; kubectl create cm owner -n a; kubectl annotate cm owner -n a retired=yes; }`,
    mended: '',
    says: /PersistentVolumeClaim\/a\/data/,
  },
  {
    probe: 'fault',
    bug: 'makes a claim anew when it cannot read it',
    isNarrow: true,
    items: [claim('a/data')],
    script: (hole) => bash(`kubectl get pvc data -n a ${hole}`, WORK, STAMPING),
    faulty: `|| { kubectl delete pvc data -n a; kubectl create -f - <<<'${JSON.stringify(claim('a/data'))}'; }`,
    mended: '',
    says: /PersistentVolumeClaim\/a\/data.*metadata.uid/,
  },
  {
    probe: 'kill',
    bug: 'deletes a claim a moment before it protects the volume',
    isNarrow: true,
    items: bound,
    script: (hole) => bash(hole, STAMPING),
    faulty: `${DELETE_CLAIM}; ${RETAIN} || true`,
    mended: `${RETAIN}; ${DELETE_CLAIM}`,
    says: /killed after `kubectl delete pvc data.*PersistentVolume\/disk/,
  },
];
