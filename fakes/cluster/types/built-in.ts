import { splitApiVersion } from '../api.ts';
import { ALL_VERBS, guessPlural, type ServedType } from './served.ts';

// What a 1.34 server serves, in discovery's order. After the kind: `*` for cluster scope, short names,
// `@category`, `/subresource`, and `=verbs` where a type does not have them all.
const TYPES: Record<string, string> = {
  v1: `Binding =create; ComponentStatus * cs =get,list; ConfigMap cm; Endpoints ep; Event ev; LimitRange limits;
    Namespace * ns /finalize /status =create,delete,get,list,patch,update,watch; Node * no /proxy /status;
    PersistentVolumeClaim pvc /status; PersistentVolume * pv /status;
    Pod po @all /attach /binding /ephemeralcontainers /eviction /exec /log /portforward /proxy /resize /status;
    PodTemplate; ReplicationController rc @all /scale /status; ResourceQuota quota /status; Secret;
    ServiceAccount sa /token; Service svc @all /proxy /status`,
  'apiregistration.k8s.io/v1': 'APIService * @api-extensions /status',
  'apps/v1': `ControllerRevision; DaemonSet ds @all /status; Deployment deploy @all /scale /status;
    ReplicaSet rs @all /scale /status; StatefulSet sts @all /scale /status`,
  'events.k8s.io/v1': 'Event ev',
  'authentication.k8s.io/v1': 'SelfSubjectReview * =create; TokenReview * =create',
  'authorization.k8s.io/v1': `LocalSubjectAccessReview =create; SelfSubjectAccessReview * =create;
    SelfSubjectRulesReview * =create; SubjectAccessReview * =create`,
  'autoscaling/v2': 'HorizontalPodAutoscaler hpa @all /status',
  'autoscaling/v1': 'HorizontalPodAutoscaler hpa @all /status',
  'batch/v1': 'CronJob cj @all /status; Job @all /status',
  'certificates.k8s.io/v1': 'CertificateSigningRequest * csr /approval /status',
  'networking.k8s.io/v1':
    'IngressClass *; Ingress ing /status; IPAddress * ip; NetworkPolicy netpol; ServiceCIDR * /status',
  'policy/v1': 'PodDisruptionBudget pdb /status',
  'rbac.authorization.k8s.io/v1': 'ClusterRoleBinding *; ClusterRole *; RoleBinding; Role',
  'storage.k8s.io/v1': `CSIDriver *; CSINode *; CSIStorageCapacity; StorageClass * sc; VolumeAttachment * /status;
    VolumeAttributesClass * vac`,
  'admissionregistration.k8s.io/v1': `MutatingWebhookConfiguration * @api-extensions;
    ValidatingAdmissionPolicy * @api-extensions /status; ValidatingAdmissionPolicyBinding * @api-extensions;
    ValidatingWebhookConfiguration * @api-extensions`,
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition * crd crds @api-extensions /status',
  'scheduling.k8s.io/v1': 'PriorityClass * pc',
  'coordination.k8s.io/v1': 'Lease',
  'node.k8s.io/v1': 'RuntimeClass *',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'resource.k8s.io/v1': 'DeviceClass *; ResourceClaim /status; ResourceClaimTemplate; ResourceSlice *',
  'flowcontrol.apiserver.k8s.io/v1': 'FlowSchema * /status; PriorityLevelConfiguration * /status',
};

const DEPRECATIONS: Record<string, string> = {
  ComponentStatus: 'v1 ComponentStatus is deprecated in v1.19+',
  Endpoints: 'v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice',
};

export const BUILT_IN_TYPES = Object.entries(TYPES).flatMap(([apiVersion, rows]) =>
  rows.split(/;\s+/).map((row) => builtIn(apiVersion, row)),
);

export const NAMESPACES = BUILT_IN_TYPES.find(({ kind }) => kind === 'Namespace')!;
export const BUDGETS = BUILT_IN_TYPES.find(({ kind }) => kind === 'PodDisruptionBudget')!;
export const CRDS = BUILT_IN_TYPES.find(({ kind }) => kind === 'CustomResourceDefinition')!;

function builtIn(apiVersion: string, row: string): ServedType {
  const [kind = '', ...words] = row.split(' ');
  const after = (sign: string) => words.filter((word) => word.startsWith(sign)).map((word) => word.slice(1));
  return {
    ...splitApiVersion(apiVersion),
    kind,
    plural: guessPlural(kind),
    singular: kind.toLowerCase(),
    shortNames: words.filter((word) => /^\w/.test(word)),
    categories: after('@'),
    namespaced: !words.includes('*'),
    verbs: after('=')[0]?.split(',') ?? ALL_VERBS,
    subresources: after('/'),
    custom: false,
    deprecation: DEPRECATIONS[kind],
  };
}
