import { quote } from '../go/quote.ts';
import { show } from '../go/value.ts';
import { typeName } from './api.ts';
import { badRequest } from './refusals.ts';
import type { ServedType } from './types/served.ts';
import { at, type KubeObject } from '../values/json.ts';

// `label=path` where the two differ, and `:zero` where an absent field does not read as empty.
const SELECTABLE: Record<string, string> = {
  pods: `spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName spec.hostNetwork:false
    spec.host=spec.nodeName status.phase status.podIP status.podIPs=none status.nominatedNodeName`,
  events: `involvedObject.kind involvedObject.namespace involvedObject.name involvedObject.uid involvedObject.apiVersion
    involvedObject.resourceVersion involvedObject.fieldPath reason reportingComponent source=source.component type`,
  namespaces: 'status.phase',
  nodes: 'spec.unschedulable:false',
  replicationcontrollers: 'status.replicas:0',
  secrets: 'type',
  services: 'spec.clusterIP spec.type',
  'replicasets.apps': 'status.replicas:0',
  'jobs.batch': 'status.successful=status.succeeded:0',
  'certificatesigningrequests.certificates.k8s.io': 'spec.signerName',
  'resourceslices.resource.k8s.io': 'spec.nodeName spec.driver',
};

/** Parses a field selector. Each type allows only a few fields. */
export function fieldMatcher(type: ServedType, selector: string): (object: KubeObject) => boolean {
  const terms = (selector.match(/(?:\\.?|[^,\\])+/gs) ?? []).sort().map((term) => {
    const [, label = '', operator, value = ''] = /^(.*?)(!=|==|=)(.*)$/s.exec(term) ?? [];
    if (!operator) throw badRequest(`invalid selector: '${selector}'; can't understand '${term}'`);
    return { label, negated: operator === '!=', value: unescape(value) };
  });
  const tests = terms
    .filter(({ label, value }) => label !== '' || value !== '')
    .map((term) => ({ ...term, read: reader(type, term.label) }));
  return (object) => tests.every(({ read, value, negated }) => (read(object) === value) !== negated);
}

function reader(type: ServedType, label: string): (object: KubeObject) => string {
  const own = type.custom ? type.selectableFields : SELECTABLE[typeName(type)]?.split(/\s+/);
  const hasNamespace = type.namespaced || own === undefined;
  for (const field of ['metadata.name', ...(hasNamespace ? ['metadata.namespace'] : []), ...(own ?? [])]) {
    const [names = '', zero = ''] = field.split(':');
    const [name = '', path = name] = names.split('=');
    const keys = path.split('.');
    if (name === label) return (object) => show(at(object, ...keys) ?? zero);
  }
  if (!own)
    throw badRequest(`${quote(label)} is not a known field selector: only "metadata.name", "metadata.namespace"`);
  throw badRequest(
    `field label ${type.kind === 'Job' ? `${quote(label)} not supported for Job` : `not supported: ${label}`}`,
  );
}

function unescape(value: string): string {
  return value.replace(/\\(.?)|=/gs, (whole, sign?: string) => {
    if (sign === undefined) throw badRequest('invalid field selector: unescaped character in value: 61');
    if (!/[\\,=]/.test(sign)) throw badRequest(`invalid field selector: invalid escape sequence: ${whole}`);
    return sign;
  });
}
