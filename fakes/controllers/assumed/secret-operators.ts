import { splitApiVersion } from '../../cluster/api.ts';
import { entries, type KubeObject } from '../../values/json.ts';
import { objectAt, objectsAt, textAt, textsAt, valueAt } from '../../values/paths.ts';
import { unknownValue } from '../../values/unknown.ts';

/** What a custom resource says of a Secret that its operator makes. */
export interface DeclaredSecret {
  name: string;
  keys?: string[];
  /** By key, a Go template of its value. */
  templates?: Record<string, unknown>;
  type?: string;
  annotations?: Record<string, string>;
  /** It outlives the custom resource. */
  isUnowned?: boolean;
  /** The operator only adds to a Secret that another has made. */
  isMerged?: boolean;
}

const TLS = { keys: ['tls.crt', 'tls.key'], type: 'kubernetes.io/tls' };
const ownName = ({ metadata }: KubeObject): DeclaredSecret[] => [{ name: metadata.name }];
const vault = (maker: KubeObject): DeclaredSecret[] => [
  { name: textAt(maker, 'spec.destination.name'), isMerged: valueAt(maker, 'spec.destination.create') !== true },
];

/** By `KIND.GROUP`. */
const OPERATORS: Record<string, (maker: KubeObject) => DeclaredSecret[]> = {
  'ExternalSecret.external-secrets.io': (maker) => {
    const [target, template] = [objectAt(maker, 'spec.target'), objectAt(maker, 'spec.target.template')];
    const isReplaced = (template.data ?? template.templateFrom) && template.mergePolicy !== 'Merge';
    const keys = isReplaced ? [] : objectsAt(maker, 'spec.data').map((each) => textAt(each, 'secretKey'));
    const [name, policy] = [textAt(target, 'name') || maker.metadata.name, textAt(target, 'creationPolicy') || 'Owner'];
    const secret = { name, keys, templates: objectAt(template, 'data'), type: textAt(template, 'type') };
    return policy === 'None' ? [] : [{ ...secret, isUnowned: policy !== 'Owner', isMerged: policy === 'Merge' }];
  },
  'SealedSecret.bitnami.com': (maker) => [
    {
      ...{ name: maker.metadata.name, keys: Object.keys(objectAt(maker, 'spec.encryptedData')) },
      ...{ templates: objectAt(maker, 'spec.template.data'), type: textAt(maker, 'spec.template.type') },
    },
  ],
  'Certificate.cert-manager.io': (maker) => {
    const annotations = { 'cert-manager.io/alt-names': textsAt(maker, 'spec.dnsNames').join() };
    return [{ name: textAt(maker, 'spec.secretName'), ...TLS, annotations, isUnowned: true }];
  },
  'BucketAccess.objectstorage.k8s.io': (maker) => [
    { name: textAt(maker, 'spec.credentialsSecretName'), keys: ['BucketInfo'], isUnowned: true },
  ],
  'Cluster.postgresql.cnpg.io': (maker) =>
    entries(objectAt(maker, 'spec.bootstrap')).some(([, method]) => textAt(method, 'secret.name'))
      ? []
      : [{ name: `${maker.metadata.name}-app`, keys: ['username', 'password'], type: 'kubernetes.io/basic-auth' }],
  'ObjectBucketClaim.objectbucket.io': ({ metadata: { name } }) => [
    { name, keys: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'] },
  ],
  'OnePasswordItem.onepassword.com': ownName,
  'VaultStaticSecret.secrets.hashicorp.com': vault,
  'VaultDynamicSecret.secrets.hashicorp.com': vault,
};

export function declaredSecrets(maker: KubeObject): DeclaredSecret[] {
  return OPERATORS[`${maker.kind}.${splitApiVersion(maker.apiVersion).group}`]?.(maker) ?? [];
}

/** A Secret's `data`. A template keeps its plain text, such as the keys of a values.yaml, unless it has branches. */
export function dataOf({ keys = [], templates = {} }: Omit<DeclaredSecret, 'name'>): Record<string, string> {
  const filled = Object.entries(templates).map(([key, text]) =>
    typeof text !== 'string' || /\{\{-?\s*(if|range|with)\b/.test(text)
      ? [key, unknownValue(key)]
      : [key, text.replace(/\{\{.*?\}\}/gs, (action) => unknownValue(/\.(\w+)/.exec(action)?.[1] ?? key))],
  );
  const all = [...keys.map((key) => [key, unknownValue(key)]), ...filled] as [string, string][];
  return Object.fromEntries(all.map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}
