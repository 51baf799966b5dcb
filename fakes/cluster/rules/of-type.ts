import type { ResourceType } from '../api.ts';
import { pathSegmentErrors } from '../names.ts';
import { at } from '../../values/json.ts';
import { numberAt, textAt } from '../../values/paths.ts';
import { cause } from '../refusals.ts';
import { configMap, secret } from './config.ts';
import { crd } from './extensions/crd.ts';
import { oneOf, shareCauses, within } from './checks/fields.ts';
import { cronJob, job } from './workloads/jobs.ts';
import { namespace } from './namespace.ts';
import { ingress, networkPolicy } from './network/ingress-and-policy.ts';
import { node } from './node.ts';
import { pod } from './pods/pod.ts';
import { priorityClass } from './pods/priority.ts';
import { binding, role } from './rbac.ts';
import { fixed, immutable, when, type Rules } from './rules.ts';
import { selectorCauses } from './checks/selector.ts';
import { service } from './network/service.ts';
import { attributesClass, csiDriver, storageClass } from './storage/classes-and-drivers.ts';
import { claim, volume } from './storage/claim-and-volume.ts';
import { webhooks } from './extensions/webhooks.ts';
import { daemonSet, deployment, replicaSet, statefulSet } from './workloads/apps.ts';

const VERSIONED: Rules = { generation: true };
const CUSTOM: Rules = { generation: true, conditional: true };

const autoscaler: Rules = {
  validate({ spec }) {
    const [least = 1, most = 0] = [numberAt(spec, 'minReplicas'), numberAt(spec, 'maxReplicas')];
    const apiVersion = textAt(spec, 'scaleTargetRef.apiVersion');
    return [
      ...when(least < 1, cause.invalid('spec.minReplicas', least, 'must be greater than or equal to 1')),
      ...when(most < 1, cause.invalid('spec.maxReplicas', most, 'must be greater than 0')),
      ...when(most < least, cause.invalid('spec.maxReplicas', most, 'must be greater than or equal to `minReplicas`')),
      ...['kind', 'name']
        .filter((key) => !at(spec, 'scaleTargetRef', key))
        .map((key) => cause.required(`spec.scaleTargetRef.${key}`)),
      ...when(
        !apiVersion.includes('/') && at(spec, 'scaleTargetRef', 'kind') !== 'ReplicationController',
        cause.invalid('spec.scaleTargetRef.apiVersion', apiVersion, 'apiVersion must specify API group'),
      ),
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
  CSIDriver: csiDriver,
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
        ...oneOf(spec, 'unhealthyPodEvictionPolicy', ['AlwaysAllow', 'IfHealthyBudget']),
      ]),
  },
  PodTemplate: VERSIONED,
  PriorityClass: priorityClass,
  PriorityLevelConfiguration: VERSIONED,
  ReplicaSet: replicaSet,
  ReplicationController: VERSIONED,
  ResourceQuota: { validateUpdate: (object, old) => fixed(object, old, 'spec.scopes') },
  Role: role,
  RoleBinding: binding,
  RuntimeClass: { validateUpdate: (object, old) => immutable(object, old, 'handler') },
  Secret: secret,
  Service: service,
  StatefulSet: statefulSet,
  StorageClass: storageClass,
  ValidatingAdmissionPolicy: CUSTOM,
  ValidatingAdmissionPolicyBinding: CUSTOM,
  ValidatingWebhookConfiguration: webhooks,
  VolumeAttachment: { validateUpdate: (object, old) => immutable(object, old, 'spec') },
  VolumeAttributesClass: attributesClass,
};

export function rulesOf({ custom, kind }: ResourceType): Rules {
  return custom ? CUSTOM : (RULES[kind] ?? {});
}
