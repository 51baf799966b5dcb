import type { Structs } from '../notation.ts';

export const PLATFORM_STRUCTS: Structs = {
  Role: '...Object rules!:[]PolicyRule',
  ClusterRole: '...Role aggregationRule:any',
  PolicyRule: 'verbs!:[] apiGroups,resources,resourceNames,nonResourceURLs:[]',
  RoleBinding: '...Object subjects:[]Subject roleRef!:RoleRef',
  ClusterRoleBinding: '...RoleBinding',
  RoleRef: '^ apiGroup!=rbac.authorization.k8s.io kind! name*',
  Subject: '^ kind!:(ServiceAccount|User|Group) apiGroup name* namespace',

  StorageClass: `...Object provisioner* parameters:{} reclaimPolicy?:(Delete|Retain)=Delete mountOptions:[]
    allowVolumeExpansion?:bool volumeBindingMode?:(Immediate|WaitForFirstConsumer)=Immediate allowedTopologies:[]any`,
  CSINode: '... ...Object spec!:CSINodeSpec',
  CSINodeSpec: 'drivers!:[name]any',
  CSIDriver: '... ...Object spec!:CSIDriverSpec',
  CSIDriverSpec: `... attachRequired?:bool=true podInfoOnMount,storageCapacity,requiresRepublish,seLinuxMount?:bool=false
    fsGroupPolicy?=ReadWriteOnceWithFSType`,
  PriorityClass:
    '...Object value!:int globalDefault:bool description preemptionPolicy?:(PreemptLowerPriority|Never)=PreemptLowerPriority',
  Lease: '...Object spec!:LeaseSpec',
  LeaseSpec: `holderIdentity,strategy,preferredHolder? leaseDurationSeconds,leaseTransitions?:int
    acquireTime,renewTime:microtime`,

  Ingress: '...Object spec!:IngressSpec status!:IngressStatus',
  IngressSpec: 'ingressClassName? defaultBackend:IngressBackend tls:[]IngressTLS rules:[]IngressRule',
  IngressTLS: 'hosts:[] secretName',
  IngressRule: 'host http:HTTPIngressRuleValue',
  HTTPIngressRuleValue: 'paths*:[]HTTPIngressPath',
  HTTPIngressPath: 'path pathType?:(Exact|ImplementationSpecific|Prefix) backend!:IngressBackend',
  IngressBackend: 'service:IngressServiceBackend resource:any^',
  IngressServiceBackend: 'name* port!:ServiceBackendPort',
  ServiceBackendPort: '^ name number:int',
  IngressStatus: 'loadBalancer!:any',
  NetworkPolicy: '...Object spec!:NetworkPolicySpec',
  NetworkPolicySpec:
    'podSelector!:LabelSelector ingress:[]NetworkPolicyIngressRule egress:[]NetworkPolicyEgressRule policyTypes:[](Ingress|Egress)',
  NetworkPolicyIngressRule: 'ports:[]NetworkPolicyPort from:[]any',
  NetworkPolicyEgressRule: 'ports:[]NetworkPolicyPort to:[]any',
  NetworkPolicyPort: 'protocol?:(TCP|UDP|SCTP)=TCP port:intOrString endPort?:int',

  ValidatingWebhookConfiguration: '...Object webhooks:[name]ValidatingWebhook',
  MutatingWebhookConfiguration: '...Object webhooks:[name]MutatingWebhook',
  ValidatingWebhook: `name* clientConfig!:WebhookClientConfig rules:[]RuleWithOperations failurePolicy?:(Fail|Ignore)=Fail
    matchPolicy?:(Equivalent|Exact)=Equivalent namespaceSelector,objectSelector:LabelSelector={} sideEffects?
    timeoutSeconds?:int=10 admissionReviewVersions!:[] matchConditions:[name]any`,
  MutatingWebhook: '...ValidatingWebhook reinvocationPolicy?:(IfNeeded|Never)=Never',
  WebhookClientConfig: 'url? service:ServiceReference caBundle:bytes',
  ServiceReference: 'namespace,name! path? port?:int=443',
  RuleWithOperations:
    'operations:[](*|CONNECT|CREATE|DELETE|UPDATE) apiGroups,apiVersions,resources:[] scope?:(*|Cluster|Namespaced)=*',
  ValidatingAdmissionPolicy: '... ...Object spec!:ValidatingAdmissionPolicySpec status!:any',
  ValidatingAdmissionPolicySpec: '... failurePolicy?=Fail matchConditions,variables:[name]any',
  APIService: '... ...Object status!:OpenStatus',

  CustomResourceDefinition: '...Object spec!:CustomResourceDefinitionSpec status!:CustomResourceDefinitionStatus',
  CustomResourceDefinitionSpec: `group* names!:CustomResourceDefinitionNames scope*:(Cluster|Namespaced)
    versions!:[]CustomResourceDefinitionVersion conversion:CustomResourceConversion={} preserveUnknownFields:bool`,
  CustomResourceDefinitionNames: 'plural,kind! singular,listKind shortNames,categories:[]',
  CustomResourceDefinitionVersion: `name! served,storage!:bool deprecated:bool deprecationWarning? schema,subresources:any
    additionalPrinterColumns:[]CustomResourceColumnDefinition selectableFields:[]any`,
  CustomResourceColumnDefinition: 'name,type! format,description priority:int jsonPath!',
  CustomResourceConversion: 'strategy!:(None|Webhook)=None webhook:WebhookConversion',
  WebhookConversion: 'clientConfig:WebhookClientConfig conversionReviewVersions!:[]',
  CustomResourceDefinitionStatus: `conditions!:[]BriefCondition acceptedNames!:CustomResourceDefinitionNames
    storedVersions!:[]`,
};
