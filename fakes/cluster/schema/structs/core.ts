import type { Structs } from '../notation.ts';

export const CORE_STRUCTS: Structs = {
  Object: 'kind,apiVersion metadata!:ObjectMeta',
  OpenObject: '... ...Object',
  ObjectMeta: `name,generateName,namespace,selfLink,uid,resourceVersion generation:long
    creationTimestamp,deletionTimestamp:time deletionGracePeriodSeconds?:long labels,annotations:{}
    ownerReferences:[uid]OwnerReference finalizers:[set] managedFields:[]any`,
  OwnerReference: '^ apiVersion,kind,name,uid! controller,blockOwnerDeletion?:bool',
  LabelSelector: '^ matchLabels:{} matchExpressions:[]LabelSelectorRequirement',
  LabelSelectorRequirement: 'key,operator! values:[]',
  LocalObjectReference: '^ name',
  ObjectReference: '^ kind,namespace,name,uid,apiVersion,resourceVersion,fieldPath',
  Condition: 'type,status! observedGeneration:long lastTransitionTime!:time reason,message!',
  BriefCondition: 'type,status! lastTransitionTime!:time reason,message',
  ProbedCondition: '...BriefCondition lastProbeTime!:time',
  OpenStatus: '... conditions:[type]any',
  Scale: '...Object spec!:ScaleSpec status!:ScaleStatus',
  ScaleSpec: 'replicas:int',
  ScaleStatus: 'replicas!:int selector',

  ConfigMap: '...Object immutable?:bool data:{} binaryData:{}bytes',
  Secret: '...Object immutable?:bool data:{}bytes stringData:{} type=Opaque',
  Namespace: '...Object spec!:NamespaceSpec status!:NamespaceStatus',
  NamespaceSpec: 'finalizers:[]',
  NamespaceStatus: 'phase=Active conditions:[type]BriefCondition',
  ServiceAccount: `...Object secrets:[name]ObjectReference imagePullSecrets:[]LocalObjectReference
    automountServiceAccountToken?:bool`,
  ResourceQuota: '...Object spec!:ResourceQuotaSpec status!:ResourceQuotaStatus',
  ResourceQuotaSpec: 'hard:{}quantity scopes:[] scopeSelector:any^',
  ResourceQuotaStatus: 'hard,used:{}quantity',
  LimitRange: '...Object spec!:LimitRangeSpec',
  LimitRangeSpec: 'limits!:[]LimitRangeItem',
  LimitRangeItem: 'type! max,min,default,defaultRequest,maxLimitRequestRatio:{}quantity',
  Endpoints: '...Object subsets:[]EndpointSubset',
  EndpointSubset: 'addresses,notReadyAddresses:[]any ports:[]EndpointPort',
  EndpointPort: 'name port!:int protocol=TCP appProtocol?',

  Service: '...Object spec!:ServiceSpec status!:ServiceStatus',
  ServiceSpec: `ports:[port,protocol]ServicePort selector:{}^ clusterIP,loadBalancerIP,externalName,externalTrafficPolicy
    clusterIPs,externalIPs,loadBalancerSourceRanges,ipFamilies:[] healthCheckNodePort:int publishNotReadyAddresses:bool
    type:(ClusterIP|ExternalName|LoadBalancer|NodePort)=ClusterIP sessionAffinity:(ClientIP|None)=None
    sessionAffinityConfig:any allocateLoadBalancerNodePorts?:bool
    ipFamilyPolicy,loadBalancerClass,internalTrafficPolicy,trafficDistribution?`,
  ServicePort: 'name protocol:(SCTP|TCP|UDP)=TCP appProtocol? port!:int targetPort!:intOrString nodePort:int',
  ServiceStatus: 'loadBalancer!:any conditions:[type]Condition',

  PersistentVolume: '...Object spec!:PersistentVolumeSpec status!:PersistentVolumeStatus',
  PersistentVolumeSpec: `capacity:{}quantity ...Storage local:any csi:CSIPersistentVolumeSource accessModes:[]
    claimRef:ClaimReference persistentVolumeReclaimPolicy:(Delete|Recycle|Retain)=Retain storageClassName mountOptions:[]
    volumeMode?:(Block|Filesystem)=Filesystem nodeAffinity:any volumeAttributesClassName?`,
  ClaimReference: 'kind,namespace,name,uid,apiVersion,resourceVersion,fieldPath',
  CSIPersistentVolumeSource: `driver,volumeHandle* readOnly:bool fsType volumeAttributes:{}
    controllerPublishSecretRef,nodeStageSecretRef,nodePublishSecretRef,controllerExpandSecretRef,nodeExpandSecretRef:any^`,
  PersistentVolumeStatus: 'phase=Pending message,reason lastPhaseTransitionTime:time',
  PersistentVolumeClaim: '...Object spec!:PersistentVolumeClaimSpec status!:PersistentVolumeClaimStatus',
  PersistentVolumeClaimSpec: `accessModes:[] selector:LabelSelector resources!:VolumeResourceRequirements volumeName
    storageClassName,volumeAttributesClassName? volumeMode?:(Block|Filesystem)=Filesystem
    dataSource:TypedLocalObjectReference dataSourceRef:TypedObjectReference`,
  TypedLocalObjectReference: '^ apiGroup? kind,name!',
  TypedObjectReference: 'apiGroup? kind,name! namespace?',
  VolumeResourceRequirements: 'limits,requests:{}quantity',
  PersistentVolumeClaimStatus: `phase=Pending accessModes:[] capacity,allocatedResources:{}quantity
    conditions:[type]ProbedCondition allocatedResourceStatuses:{} currentVolumeAttributesClassName? modifyVolumeStatus:any`,

  Node: '...Object spec!:NodeSpec status!:NodeStatus',
  NodeSpec: 'podCIDR,providerID,externalID podCIDRs:[set] unschedulable:bool taints:[]Taint configSource:any',
  Taint: 'key! value effect! timeAdded:time',
  NodeStatus: `capacity,allocatable:{}quantity phase conditions:[type]NodeCondition addresses:[type]any
    daemonEndpoints!:NodeDaemonEndpoints nodeInfo!:NodeSystemInfo images,volumesAttached,runtimeHandlers:[]any
    volumesInUse:[] config,features:any`,
  NodeCondition: '...BriefCondition lastHeartbeatTime!:time',
  NodeDaemonEndpoints: 'kubeletEndpoint!:DaemonEndpoint',
  DaemonEndpoint: 'Port!:int',
  NodeSystemInfo: `machineID,systemUUID,bootID,kernelVersion,osImage,containerRuntimeVersion!
    kubeletVersion,kubeProxyVersion,operatingSystem,architecture! swap:any`,
};
