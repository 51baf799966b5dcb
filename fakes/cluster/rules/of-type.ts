import type { ResourceType } from '../api.ts';
import {
  dnsLabelErrors,
  dnsSubdomainErrors,
  labelValueErrors,
  pathSegmentErrors,
  qualifiedNameErrors,
} from '../names.ts';
import { numberAt, objectsAt, textAt, textsAt, valueAt, withValue } from '../paths.ts';
import { cause } from '../refusals.ts';
import { configMap, secret } from './config.ts';
import { crd } from './crd.ts';
import { pod } from './pod.ts';
import { binding, role } from './rbac.ts';
import { changed, each, immutable, when, type Rules } from './rules.ts';
import { service } from './service.ts';
import { claim, storageClass, volume } from './storage.ts';
import { cronJob, daemonSet, deployment, job, replicaSet, statefulSet } from './workloads.ts';

const NOT_READY = 'node.kubernetes.io/not-ready';
const VERSIONED: Rules = { generation: true };
const CUSTOM: Rules = { generation: true, conditional: true };

const webhooks: Rules = {
  ...CUSTOM,
  validate: (object) =>
    each(object, 'webhooks', ({ sideEffects, clientConfig, admissionReviewVersions }) => [
      ...when(!sideEffects, cause.required('sideEffects', 'must specify one of None, NoneOnDryRun')),
      ...when(
        !valueAt(clientConfig, 'url') === !valueAt(clientConfig, 'service'),
        cause.required('clientConfig', 'exactly one of url or service is required'),
      ),
      ...when(!admissionReviewVersions, cause.required('admissionReviewVersions', 'must specify one of v1, v1beta1')),
    ]),
};

const autoscaler: Rules = {
  validate({ spec }) {
    const [least = 1, most = 0] = [numberAt(spec, 'minReplicas'), numberAt(spec, 'maxReplicas')];
    return [
      ...when(least < 1, cause.invalid('spec.minReplicas', least, 'must be greater than or equal to 1')),
      ...when(most < 1, cause.invalid('spec.maxReplicas', most, 'must be greater than 0')),
      ...when(most < least, cause.invalid('spec.maxReplicas', most, 'must be greater than or equal to `minReplicas`')),
    ];
  },
};

const ingress: Rules = {
  generation: true,
  validate: (object) =>
    each(object, 'spec.rules', (rule) => [
      ...(rule.host
        ? cause.malformed('host', textAt(rule, 'host'), (host) => dnsSubdomainErrors(host.replace(/^\*\./, '')))
        : []),
      ...each(rule, 'http.paths', ({ pathType }) =>
        when(!pathType, cause.required('pathType', 'pathType must be specified')),
      ),
    ]),
};

const RULES: Record<string, Rules> = {
  APIService: { name: pathSegmentErrors },
  CertificateSigningRequest: { name: pathSegmentErrors },
  ClusterRole: role,
  ClusterRoleBinding: binding,
  ConfigMap: configMap,
  CronJob: cronJob,
  CustomResourceDefinition: crd,
  DaemonSet: daemonSet,
  Deployment: deployment,
  Endpoints: { createOnUpdate: true },
  EndpointSlice: { ...VERSIONED, validateUpdate: (object, old) => immutable(object, old, 'addressType') },
  Event: { name: pathSegmentErrors, createOnUpdate: true },
  FlowSchema: VERSIONED,
  HorizontalPodAutoscaler: autoscaler,
  Ingress: ingress,
  IngressClass: { ...VERSIONED, validateUpdate: (object, old) => immutable(object, old, 'spec.controller') },
  IPAddress: { name: pathSegmentErrors },
  Job: job,
  Lease: { createOnUpdate: true, conditional: true },
  LimitRange: { createOnUpdate: true },
  MutatingWebhookConfiguration: webhooks,
  Namespace: {
    name: dnsLabelErrors,
    created: (object) =>
      withValue(object, 'spec.finalizers', [...new Set([...textsAt(object, 'spec.finalizers'), 'kubernetes'])]),
    // Only the finalize subresource changes these.
    updated: (object, old) => withValue(object, 'spec', old.spec),
  },
  NetworkPolicy: VERSIONED,
  Node: {
    // Admission keeps pods off a new Node until its kubelet has reported.
    created(object, { seed }) {
      const taints = objectsAt(object, 'spec.taints');
      return seed || taints.some(({ key }) => key === NOT_READY)
        ? object
        : withValue(object, 'spec.taints', [...taints, { key: NOT_READY, effect: 'NoSchedule' }]);
    },
    validate: (object) =>
      each(object, 'spec.taints', (taint) => [
        ...cause.malformed('key', textAt(taint, 'key'), qualifiedNameErrors),
        ...cause.malformed('value', textAt(taint, 'value'), labelValueErrors),
        ...when(!taint.effect, cause.required('effect')),
      ]),
  },
  PersistentVolume: volume,
  PersistentVolumeClaim: claim,
  Pod: pod,
  PodDisruptionBudget: {
    ...CUSTOM,
    name: pathSegmentErrors,
    validate: ({ spec }) =>
      when(
        ['minAvailable', 'maxUnavailable'].every((key) => valueAt(spec, key) !== undefined),
        cause.invalid('spec', spec, 'minAvailable and maxUnavailable cannot be both set'),
      ),
  },
  PodTemplate: VERSIONED,
  PriorityClass: {
    ...VERSIONED,
    validateUpdate: (object, old) =>
      when(changed(object, old, 'value'), cause.forbidden('value', 'may not be changed in an update.')),
  },
  PriorityLevelConfiguration: VERSIONED,
  ReplicaSet: replicaSet,
  ReplicationController: VERSIONED,
  Role: role,
  RoleBinding: binding,
  Secret: secret,
  Service: service,
  StatefulSet: statefulSet,
  StorageClass: storageClass,
  ValidatingAdmissionPolicy: CUSTOM,
  ValidatingAdmissionPolicyBinding: CUSTOM,
  ValidatingWebhookConfiguration: webhooks,
};

export function rulesOf({ custom, kind }: ResourceType): Rules {
  return custom ? CUSTOM : (RULES[kind] ?? {});
}
