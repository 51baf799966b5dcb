import type { Structs } from '../notation.ts';

export const POD_STRUCTS: Structs = {
  Pod: '...Object spec!:PodSpec status!:PodStatus',
  PodTemplate: '...Object template!:PodTemplateSpec',
  PodTemplateSpec: 'metadata!:ObjectMeta spec!:PodSpec',
  PodSpec: `volumes:[name]Volume+ initContainers:[name]Container containers!:[name]Container ephemeralContainers:[name]any
    restartPolicy:(Always|OnFailure|Never)=Always terminationGracePeriodSeconds?:long=30 activeDeadlineSeconds?:long
    dnsPolicy:(ClusterFirstWithHostNet|ClusterFirst|Default|None)=ClusterFirst nodeSelector:{}^
    serviceAccountName,serviceAccount,nodeName,hostname,subdomain,priorityClassName hostNetwork,hostPID,hostIPC:bool
    automountServiceAccountToken,shareProcessNamespace,enableServiceLinks,setHostnameAsFQDN,hostUsers?:bool
    securityContext:PodSecurityContext={} imagePullSecrets:[name]LocalObjectReference affinity:Affinity
    schedulerName=default-scheduler tolerations:[]Toleration hostAliases:[ip]any priority?:int dnsConfig,os:any
    readinessGates:[]any runtimeClassName,preemptionPolicy,hostnameOverride? overhead:{}quantity
    topologySpreadConstraints:[topologyKey,whenUnsatisfiable]TopologySpreadConstraint schedulingGates:[name]any resourceClaims:[name]any+
    resources:ResourceRequirements`,
  PodStatus: `observedGeneration:long phase,message,reason,nominatedNodeName,hostIP,podIP,qosClass,resize startTime:time
    conditions:[type]PodCondition hostIPs,podIPs:[ip]any resourceClaimStatuses:[name]any+ extendedResourceClaimStatus:any
    initContainerStatuses,containerStatuses,ephemeralContainerStatuses:[]ContainerStatus`,
  PodCondition: '...ProbedCondition observedGeneration:long',
  ContainerStatus: '... name,image,imageID! state,lastState!:any ready!:bool restartCount!:int',
  Affinity: 'nodeAffinity:NodeAffinity podAffinity,podAntiAffinity:PodAffinity',
  NodeAffinity: `requiredDuringSchedulingIgnoredDuringExecution:NodeSelector
    preferredDuringSchedulingIgnoredDuringExecution:[]PreferredSchedulingTerm`,
  NodeSelector: '^ nodeSelectorTerms!:[]NodeSelectorTerm',
  NodeSelectorTerm: '^ matchExpressions,matchFields:[]NodeSelectorRequirement',
  NodeSelectorRequirement: '...LabelSelectorRequirement',
  PreferredSchedulingTerm: 'weight!:int preference!:NodeSelectorTerm',
  PodAffinity: `requiredDuringSchedulingIgnoredDuringExecution:[]PodAffinityTerm
    preferredDuringSchedulingIgnoredDuringExecution:[]WeightedPodAffinityTerm`,
  PodAffinityTerm: `labelSelector:LabelSelector namespaces:[] topologyKey! namespaceSelector:LabelSelector
    matchLabelKeys,mismatchLabelKeys:[]`,
  WeightedPodAffinityTerm: 'weight!:int podAffinityTerm!:PodAffinityTerm',
  TopologySpreadConstraint: `maxSkew!:int topologyKey! whenUnsatisfiable!:(DoNotSchedule|ScheduleAnyway)
    labelSelector:LabelSelector minDomains?:int nodeAffinityPolicy,nodeTaintsPolicy?:(Honor|Ignore) matchLabelKeys:[]`,
  Toleration:
    'key operator:(Equal|Exists) value effect:(NoSchedule|PreferNoSchedule|NoExecute) tolerationSeconds?:long',
  Identity: `runAsUser,runAsGroup?:long runAsNonRoot?:bool seLinuxOptions,windowsOptions,seccompProfile,appArmorProfile:any`,
  PodSecurityContext: `...Identity supplementalGroups:[]long fsGroup?:long sysctls:[]any
    supplementalGroupsPolicy? fsGroupChangePolicy?:(Always|OnRootMismatch) seLinuxChangePolicy?`,
  SecurityContext: `...Identity capabilities:Capabilities procMount?
    privileged,readOnlyRootFilesystem,allowPrivilegeEscalation?:bool`,
  Capabilities: 'add,drop:[]',

  Container: `name* image command,args:[] workingDir ports:[containerPort,protocol]ContainerPort envFrom:[]EnvFromSource
    env:[name]EnvVar resources!:ResourceRequirements resizePolicy,restartPolicyRules:[]any restartPolicy?
    volumeMounts:[mountPath]VolumeMount volumeDevices:[devicePath]any livenessProbe,readinessProbe,startupProbe:Probe
    lifecycle:Lifecycle terminationMessagePath=/dev/termination-log
    terminationMessagePolicy:(File|FallbackToLogsOnError)=File imagePullPolicy:(Always|IfNotPresent|Never)
    securityContext:SecurityContext stdin,stdinOnce,tty:bool`,
  ContainerPort: 'name hostPort:int containerPort*:int protocol:(SCTP|TCP|UDP)=TCP hostIP',
  EnvVar: 'name* value valueFrom:EnvVarSource',
  EnvVarSource: `fieldRef:ObjectFieldSelector resourceFieldRef:ResourceFieldSelector
    configMapKeyRef,secretKeyRef:KeySelector fileKeyRef:any^`,
  EnvFromSource: 'prefix configMapRef,secretRef:OptionalReference',
  OptionalReference: 'name optional?:bool',
  KeySelector: '^ ...OptionalReference key*',
  ObjectFieldSelector: '^ apiVersion=v1 fieldPath*',
  ResourceFieldSelector: '^ containerName resource* divisor!:quantity',
  ResourceRequirements: 'limits,requests:{}quantity claims:[]any',
  VolumeMount: 'name* readOnly:bool recursiveReadOnly,mountPropagation? mountPath* subPath,subPathExpr',
  Handler: 'exec:ExecAction httpGet:HTTPGetAction tcpSocket:TCPSocketAction',
  Probe: `...Handler grpc:GRPCAction initialDelaySeconds:int timeoutSeconds,successThreshold:int=1 periodSeconds:int=10
    failureThreshold:int=3 terminationGracePeriodSeconds?:long`,
  Lifecycle: 'postStart,preStop:LifecycleHandler stopSignal?',
  LifecycleHandler: '...Handler sleep:any',
  ExecAction: 'command:[]',
  HTTPGetAction: 'path=/ port!:intOrString host scheme:(HTTP|HTTPS)=HTTP httpHeaders:[]any',
  TCPSocketAction: 'port!:intOrString host',
  GRPCAction: 'port!:int service!',

  Storage: `hostPath:HostPathVolumeSource awsElasticBlockStore,azureDisk,azureFile,cephfs,cinder,fc,flexVolume,flocker:any
    gcePersistentDisk,glusterfs,iscsi,nfs,photonPersistentDisk,portworxVolume,quobyte,rbd,scaleIO,storageos,vsphereVolume:any`,
  Volume: `name* ...Storage emptyDir:EmptyDirVolumeSource secret:SecretVolumeSource configMap:ConfigMapVolumeSource
    persistentVolumeClaim:PersistentVolumeClaimVolumeSource downwardAPI:DownwardAPIVolumeSource
    projected:ProjectedVolumeSource ephemeral:EphemeralVolumeSource csi,gitRepo,image:any`,
  HostPathVolumeSource: 'path* type?:(|BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket)=',
  EmptyDirVolumeSource: 'medium sizeLimit:quantity',
  Files: 'items:[]KeyToPath defaultMode?:int=420 optional?:bool',
  SecretVolumeSource: 'secretName ...Files',
  ConfigMapVolumeSource: 'name ...Files',
  KeyToPath: 'key,path* mode?:int',
  PersistentVolumeClaimVolumeSource: 'claimName* readOnly:bool',
  DownwardAPIVolumeSource: '...DownwardAPIProjection defaultMode?:int=420',
  DownwardAPIProjection: 'items:[]DownwardAPIVolumeFile',
  DownwardAPIVolumeFile: 'path* fieldRef:ObjectFieldSelector resourceFieldRef:ResourceFieldSelector mode?:int',
  ProjectedVolumeSource: 'sources!:[]VolumeProjection defaultMode?:int=420',
  VolumeProjection: '... downwardAPI:DownwardAPIProjection serviceAccountToken:ServiceAccountTokenProjection',
  ServiceAccountTokenProjection: 'audience expirationSeconds?:long=3600 path*',
  EphemeralVolumeSource: 'volumeClaimTemplate:PersistentVolumeClaimTemplate',
  PersistentVolumeClaimTemplate: 'metadata!:ObjectMeta spec!:PersistentVolumeClaimSpec',
};
