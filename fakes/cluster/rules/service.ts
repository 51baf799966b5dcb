import { dns1035LabelErrors, dnsSubdomainErrors } from '../names.ts';
import { numberAt, objectAt, objectsAt, textAt, textsAt, withValue } from '../../values/paths.ts';
import { cause, invalid, type Cause } from '../refusals.ts';
import type { JsonObject } from '../../values/json.ts';
import { oneOf, portCauses, spelled } from './fields.ts';
import { labelCauses } from './metadata.ts';
import { changed, eachNamed, under, when, type Rules } from './rules.ts';
import {
  allocate,
  dropUnneeded,
  hasNodePorts,
  isExternal,
  keepAllocated,
  neighbours,
  nodePorts,
} from './service-allocation.ts';

const OUT_OF_RANGE = 'provided port is not in the valid range. The range of valid ports is 30000-32767';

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
    for (const [i, port] of objectsAt(object, 'spec.ports').entries()) {
      const nodePort = numberAt(port, 'nodePort');
      if (!nodePort || (nodePort >= 30000 && nodePort <= 32767) || nodePorts(old ? [old] : []).has(nodePort)) continue;
      causes.push(cause.invalid(`spec.ports[${i}].nodePort`, nodePort, OUT_OF_RANGE));
    }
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
      ...spelled(spec, 'externalName', (name) => dnsSubdomainErrors(name.replace(/\.$/, ''))),
      ...eachNamed(spec, 'ports', (port) => [
        ...when(ports.length > 1 && !port.name, cause.required('name')),
        ...portCauses(port, 'port'),
        ...portCauses(port, 'targetPort'),
        ...when(
          spec.type === 'ClusterIP' && port.nodePort,
          cause.forbidden('nodePort', "may not be used when `type` is 'ClusterIP'"),
        ),
      ]),
      ...labelCauses('selector', spec.selector),
      ...repeatedPorts(ports),
      ...exposureCauses(spec),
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

function repeatedPorts(ports: JsonObject[]): Cause[] {
  return ports.flatMap(({ port, protocol }, i) =>
    when(
      ports.findIndex((other) => other.port === port && other.protocol === protocol) < i,
      cause.duplicate(`ports[${i}]`, {
        Name: '',
        Protocol: protocol,
        AppProtocol: null,
        Port: port,
        TargetPort: 0,
        NodePort: 0,
      }),
    ),
  );
}

function exposureCauses(spec: JsonObject): Cause[] {
  const policy = spec.externalTrafficPolicy;
  return [
    ...textsAt(spec, 'externalIPs').flatMap((address, i) =>
      when(
        !/^(\d+\.){3}\d+$|^[\da-f.]*:[\da-f:.]+$/i.test(address),
        cause.invalid(`externalIPs[${i}]`, address, 'must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)'),
      ),
    ),
    ...['loadBalancerSourceRanges', 'allocateLoadBalancerNodePorts', 'loadBalancerClass']
      .filter((key) => spec[key] !== undefined && spec.type !== 'LoadBalancer')
      .map((key) =>
        cause.forbidden(
          key.replace('loadBalancerSource', 'LoadBalancerSource'),
          "may only be used when `type` is 'LoadBalancer'",
        ),
      ),
    ...when(
      policy && !isExternal(spec),
      cause.invalid('externalTrafficPolicy', policy, 'may only be set for externally-accessible services'),
    ),
    ...oneOf(spec, 'externalTrafficPolicy', ['Cluster', 'Local']),
    ...oneOf(spec, 'internalTrafficPolicy', ['Cluster', 'Local']),
    ...oneOf(spec, 'ipFamilyPolicy', ['PreferDualStack', 'RequireDualStack', 'SingleStack']),
  ];
}
