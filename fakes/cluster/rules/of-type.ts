import type { ResourceType } from '../api.ts';
import { pathSegmentErrors } from '../names.ts';
import { numberAt } from '../../values/paths.ts';
import { cause } from '../refusals.ts';
import { configMap, secret } from './config.ts';
import { crd } from './crd.ts';
import { shareCauses, within } from './fields.ts';
import { cronJob, job } from './jobs.ts';
import { namespace } from './namespace.ts';
import { ingress, networkPolicy } from './network.ts';
import { node } from './node.ts';
import { pod } from './pod.ts';
import { binding, role } from './rbac.ts';
import { changed, immutable, when, type Rules } from './rules.ts';
import { selectorCauses } from './selector.ts';
import { service } from './service.ts';
import { claim, storageClass, volume } from './storage.ts';
import { webhooks } from './webhooks.ts';
import { daemonSet, deployment, replicaSet, statefulSet } from './workloads.ts';

const VERSIONED: Rules = { generation: true };
const CUSTOM: Rules = { generation: true, conditional: true };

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
  Namespace: namespace,
  NetworkPolicy: networkPolicy,
  Node: node,
  PersistentVolume: volume,
  PersistentVolumeClaim: claim,
  Pod: pod,
  PodDisruptionBudget: {
    ...CUSTOM,
    name: pathSegmentErrors,
    validate: (object) =>
      within(object, 'spec', (spec) => [
        ...when(
          spec.minAvailable !== undefined && spec.maxUnavailable !== undefined,
          cause.invalid('', spec, 'minAvailable and maxUnavailable cannot be both set'),
        ),
        ...shareCauses(spec, 'minAvailable'),
        ...shareCauses(spec, 'maxUnavailable'),
        ...selectorCauses(spec, 'selector'),
      ]),
  },
  PodTemplate: VERSIONED,
  PriorityClass: {
    ...VERSIONED,
    validate: (object) =>
      when(
        (numberAt(object, 'value') ?? 0) > 1e9 && !object.metadata.name?.startsWith('system-'),
        cause.forbidden('value', 'maximum allowed value of a user defined priority is 1000000000'),
      ),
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
