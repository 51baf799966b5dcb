import { dns1035LabelErrors, dnsSubdomainErrors } from '../../names.ts';
import { numberAt, objectAt, objectsAt, textAt, textsAt, valueAt, withValues } from '../../../values/paths.ts';
import { cause, invalid, type Cause } from '../../refusals.ts';
import { ipVersion } from '../../schema/formats.ts';
import type { JsonObject } from '../../../values/json.ts';
import { changed, eachNamed, under, when } from '../checks/causes.ts';
import { addressErrors, cidrErrors, eachSpelled, oneOf, portCauses, spelled } from '../checks/fields.ts';
import { labelCauses } from '../checks/metadata.ts';
import type { Rules } from '../rules.ts';
import {
  allocate,
  dropUnneeded,
  hasNodePorts,
  isExternal,
  keepAllocated,
  needsHealthCheck,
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
    const isUnbalanced = was.type === 'LoadBalancer' && spec.type !== was.type;
    const next = withValues(object, {
      spec: dropUnneeded(keepAllocated(spec, was), was),
      'status.loadBalancer': isUnbalanced ? {} : valueAt(object, 'status.loadBalancer'),
    });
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
      ...clusterAddressCauses(spec),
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
    const [spec, was] = [objectAt(object, 'spec'), objectAt(old, 'spec')];
    const staysBalanced = spec.type === 'LoadBalancer' && was.type === 'LoadBalancer';
    return under('spec', [
      ...when(
        spec.clusterIP && was.clusterIP && spec.clusterIP !== was.clusterIP,
        cause.invalid('clusterIPs[0]', [textAt(spec, 'clusterIP')], 'may not change once set'),
      ),
      ...when(
        staysBalanced && changed(spec, was, 'loadBalancerClass'),
        cause.invalid('loadBalancerClass', spec.loadBalancerClass, 'may not change once set'),
      ),
      ...when(
        needsHealthCheck(spec) && was.healthCheckNodePort && changed(spec, was, 'healthCheckNodePort'),
        cause.forbidden('healthCheckNodePort', 'field is immutable'),
      ),
    ]);
  },
};

function clusterAddressCauses(spec: JsonObject): Cause[] {
  const families = textsAt(spec, 'ipFamilies');
  return textsAt(spec, 'clusterIPs').flatMap((address, i) => {
    const [field, version, family] = [`clusterIPs[${i}]`, ipVersion(address), families[i]];
    if (address === 'None') return [];
    if (!version) return cause.malformed(field, address, addressErrors);
    const why = `expected an ${family} value as indicated by \`ipFamilies[${i}]\``;
    return when(family && family !== `IPv${version}`, cause.invalid(field, address, why));
  });
}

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
    ...eachSpelled(spec, 'externalIPs', addressErrors),
    ...eachSpelled(spec, 'loadBalancerSourceRanges', cidrErrors, 'LoadBalancerSourceRanges'),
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
    ...when(
      spec.healthCheckNodePort && !needsHealthCheck(spec),
      cause.invalid(
        'healthCheckNodePort',
        spec.healthCheckNodePort,
        "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'",
      ),
    ),
    ...oneOf(spec, 'trafficDistribution', ['PreferClose', 'PreferSameZone', 'PreferSameNode']),
    ...oneOf(spec, 'internalTrafficPolicy', ['Cluster', 'Local']),
    ...oneOf(spec, 'ipFamilyPolicy', ['PreferDualStack', 'RequireDualStack', 'SingleStack']),
  ];
}
