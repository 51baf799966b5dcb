import { dns1035LabelErrors } from '../names.ts';
import { numberAt, objectAt, objectsAt, textAt, textsAt, withDefaults, withValue, withValues } from '../paths.ts';
import { cause, invalid } from '../refusals.ts';
import type { Write } from '../request/write.ts';
import type { Json, JsonObject, KubeObject } from '../value.ts';
import { labelCauses } from './metadata.ts';
import { portCauses } from './pod-spec.ts';
import { changed, eachNamed, under, when, type Rules } from './rules.ts';

const ADDRESSING = ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'];

export const service: Rules = {
  name: dns1035LabelErrors,
  createOnUpdate: true,
  created: (object, write) => allocate(object, write),
  updated(object, old, write) {
    const [spec, was] = [objectAt(object, 'spec'), objectAt(old, 'spec')];
    const next = withValue(object, 'spec', dropUnneeded(keepAllocated(spec, was), was));
    return changed(next, old, 'spec') ? allocate(next, write) : next;
  },
  admit(object, old, write) {
    const address = textAt(object, 'spec.clusterIP');
    const others = neighbours(object, write);
    const taken = nodePorts(others);
    const causes = [
      ...when(
        !old &&
          address !== '' &&
          address !== 'None' &&
          others.some((other) => textAt(other, 'spec.clusterIP') === address),
        cause.invalid(
          'spec.clusterIPs',
          [address],
          `failed to allocate IP ${address}: provided IP is already allocated`,
        ),
      ),
      ...objectsAt(object, 'spec.ports').flatMap(({ nodePort }, i) =>
        when(
          nodePort && taken.has(nodePort) && !nodePorts(old ? [old] : []).has(nodePort),
          cause.invalid(`spec.ports[${i}].nodePort`, nodePort, 'provided port is already allocated'),
        ),
      ),
    ];
    if (causes.length > 0) throw invalid(write.type, object.metadata.name, causes.slice(0, 1));
  },
  validate(object) {
    const spec = objectAt(object, 'spec');
    const ports = objectsAt(spec, 'ports');
    return under('spec', [
      ...when(ports.length === 0 && spec.clusterIP !== 'None' && spec.type !== 'ExternalName', cause.required('ports')),
      ...when(
        spec.clusterIP === 'None' && hasNodePorts(spec),
        cause.invalid('clusterIPs[0]', 'None', `may not be set to 'None' for ${textAt(spec, 'type')} services`),
      ),
      ...when(spec.type === 'ExternalName' && !spec.externalName, cause.required('externalName')),
      ...eachNamed(spec, 'ports', (port) => [
        ...when(ports.length > 1 && !port.name, cause.required('name')),
        ...portCauses('port', port.port),
        ...portCauses('targetPort', port.targetPort),
        ...when(
          spec.type === 'ClusterIP' && port.nodePort,
          cause.forbidden('nodePort', "may not be used when `type` is 'ClusterIP'"),
        ),
      ]),
      ...labelCauses('selector', spec.selector),
    ]);
  },
  validateUpdate(object, old) {
    const [address, was] = [textAt(object, 'spec.clusterIP'), textAt(old, 'spec.clusterIP')];
    return when(
      address && was && address !== was,
      cause.invalid('spec.clusterIPs[0]', [address], 'may not change once set'),
    );
  },
};

/** A manifest without the address and node ports keeps those that the Service was given. */
function keepAllocated(spec: JsonObject, was: JsonObject): JsonObject {
  const addressed =
    spec.type === 'ExternalName'
      ? spec
      : withDefaults(spec, Object.fromEntries(ADDRESSING.map((key) => [key, was[key]])));
  if (!hasNodePorts(spec) || !spec.ports) return addressed;
  const before = (port: JsonObject) => objectsAt(was, 'ports').find(({ name }) => name === port.name)?.nodePort;
  return {
    ...addressed,
    ports: objectsAt(spec, 'ports').map((port) => withDefaults(port, { nodePort: before(port) })),
  };
}

/** A change of type clears what only the old type needed, unless the same write changes it. */
function dropUnneeded(spec: JsonObject, was: JsonObject): JsonObject {
  if (spec.type === was.type) return spec;
  const unneeded = [
    ...(spec.type === 'ExternalName' ? [...ADDRESSING, 'internalTrafficPolicy'] : []),
    ...(hasNodePorts(spec) || spec.externalIPs ? [] : ['externalTrafficPolicy']),
    ...(spec.type === 'LoadBalancer'
      ? []
      : ['allocateLoadBalancerNodePorts', 'loadBalancerClass', 'healthCheckNodePort']),
  ];
  const rest = withValues(
    spec,
    Object.fromEntries(unneeded.filter((key) => !changed(spec, was, key)).map((key) => [key, undefined])),
  );
  if (hasNodePorts(spec) || !hasNodePorts(was) || !spec.ports) return rest;
  return { ...rest, ports: objectsAt(spec, 'ports').map((port) => withValue(port, 'nodePort', undefined)) };
}

/** The server picks at random; here the number follows from the uid, so that a run can be repeated. */
function allocate(object: KubeObject, write: Write): KubeObject {
  const spec = objectAt(object, 'spec');
  if (spec.type === 'ExternalName') return object;
  const start = parseInt(object.metadata.uid?.slice(0, 4) ?? '', 16) || 0;
  const address = spec.clusterIP ?? textsAt(spec, 'clusterIPs')[0] ?? `10.96.${start >> 8}.${start & 255 || 2}`;
  const wanted = hasNodePorts(spec) && spec.allocateLoadBalancerNodePorts !== false && spec.ports;
  const taken = wanted ? nodePorts([object, ...neighbours(object, write)]) : new Set();
  let candidate = 30000 + (start % 2000);
  const withNodePort = (port: JsonObject) => {
    while (taken.has(candidate)) candidate++;
    return numberAt(port, 'nodePort') ? port : { ...port, nodePort: candidate++ };
  };
  return withDefaults(wanted ? withValue(object, 'spec.ports', objectsAt(spec, 'ports').map(withNodePort)) : object, {
    'spec.clusterIP': address,
    'spec.clusterIPs': [address],
    'spec.ipFamilies': address === 'None' && !spec.selector ? ['IPv4', 'IPv6'] : ['IPv4'],
    'spec.ipFamilyPolicy': address === 'None' && !spec.selector ? 'RequireDualStack' : 'SingleStack',
  });
}

function neighbours(object: KubeObject, { type, store }: Write): KubeObject[] {
  return store
    .list(type)
    .filter(
      ({ metadata }) => metadata.name !== object.metadata.name || metadata.namespace !== object.metadata.namespace,
    );
}

function nodePorts(services: KubeObject[]): Set<Json | undefined> {
  return new Set(services.flatMap((other) => objectsAt(other, 'spec.ports').map(({ nodePort }) => nodePort)));
}

function hasNodePorts({ type }: JsonObject): boolean {
  return type === 'NodePort' || type === 'LoadBalancer';
}
