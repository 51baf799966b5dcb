import { sortedEntries } from '../../go/order.ts';
import { dnsSubdomainErrors } from '../names.ts';
import { numberAt, objectAt, objectsAt, textAt, valueAt } from '../paths.ts';
import { cause, type Cause } from '../refusals.ts';
import { parseQuantity } from '../schema/quantity.ts';
import { at, type Json, type JsonObject } from '../value.ts';
import { labelCauses } from './metadata.ts';
import { each, eachNamed, under, when } from './rules.ts';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];
const HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc'];

/** The mistakes in a pod's spec that patches tend to make. `claims` are volumes that a StatefulSet will add. */
export function podSpecCauses(spec: JsonObject, claims: string[] = []): Cause[] {
  const volumes = [...claims, ...objectsAt(spec, 'volumes').map((volume) => textAt(volume, 'name'))];
  const account = textAt(spec, 'serviceAccountName');
  return [
    ...eachNamed(spec, 'volumes', volumeCauses),
    ...when(!spec.containers, cause.required('containers')),
    ...['containers', 'initContainers'].flatMap((list) =>
      eachNamed(spec, list, (container) => containerCauses(container, volumes)),
    ),
    ...labelCauses('nodeSelector', spec.nodeSelector),
    ...(account ? cause.malformed('serviceAccountName', account, dnsSubdomainErrors) : []),
    ...each(spec, 'tolerations', tolerationCauses),
  ];
}

export function portCauses(field: string, port: Json | undefined): Cause[] {
  return when(
    typeof port === 'number' && (port < 1 || port > 65535),
    cause.invalid(field, port, 'must be between 1 and 65535, inclusive'),
  );
}

function volumeCauses(volume: JsonObject): Cause[] {
  const order = ['emptyDir', 'hostPath', 'secret', 'nfs', 'persistentVolumeClaim', 'downwardAPI', 'configMap'];
  const sources = [...new Set([...order, ...Object.keys(volume)])].filter((key) => key !== 'name' && volume[key]);
  return [
    ...sources.slice(1).map((key) => cause.forbidden(key, 'may not specify more than 1 volume type')),
    ...when(sources[0] === 'secret' && !valueAt(volume, 'secret.secretName'), cause.required('secret.secretName')),
    ...when(sources[0] === 'configMap' && !valueAt(volume, 'configMap.name'), cause.required('configMap.name')),
  ];
}

function containerCauses(container: JsonObject, volumes: string[]): Cause[] {
  const paths = objectsAt(container, 'volumeMounts').map(({ mountPath }) => mountPath);
  return [
    ...when(!container.image, cause.required('image')),
    ...each(container, 'ports', ({ containerPort }) =>
      containerPort ? portCauses('containerPort', containerPort) : [],
    ),
    ...each(container, 'env', ({ value, valueFrom }) =>
      when(value && valueFrom, cause.invalid('valueFrom', '', 'may not be specified when `value` is not empty')),
    ),
    ...each(container, 'volumeMounts', (mount, i) => [
      ...when(!volumes.includes(textAt(mount, 'name')), cause.notFound('name', mount.name)),
      ...when(paths.indexOf(mount.mountPath) < i, cause.invalid('mountPath', mount.mountPath, 'must be unique')),
    ]),
    ...sortedEntries(valueAt(container, 'resources.requests')).flatMap(([name, request]) => {
      const limit = textAt(at(container.resources, 'limits', name), '');
      const over = (parseQuantity(textAt(request, '')) ?? 0n) > (parseQuantity(limit) ?? Infinity);
      return when(
        over,
        cause.invalid('resources.requests', request, `must be less than or equal to ${name} limit of ${limit}`),
      );
    }),
    ...PROBES.filter((probe) => container[probe]).flatMap((probe) =>
      under(probe, probeCauses(objectAt(container, probe))),
    ),
  ];
}

function probeCauses(probe: JsonObject): Cause[] {
  const [first, ...more] = HANDLERS.filter((handler) => probe[handler]);
  if (!first) return [cause.required('', 'must specify a handler type')];
  return [
    ...portCauses(`${first}.port`, numberAt(probe, `${first}.port`)),
    ...more.map((handler) => cause.forbidden(handler, 'may not specify more than 1 handler type')),
  ];
}

function tolerationCauses({ key, operator = '', value, effect = '', tolerationSeconds }: JsonObject): Cause[] {
  return [
    ...when(
      !key && operator !== 'Exists',
      cause.invalid(
        'operator',
        operator,
        'operator must be Exists when `key` is empty, which means "match all values and all keys"',
      ),
    ),
    ...when(
      tolerationSeconds !== undefined && effect !== 'NoExecute',
      cause.invalid('effect', effect, "effect must be 'NoExecute' when `tolerationSeconds` is set"),
    ),
    ...when(
      operator === 'Exists' && value,
      cause.invalid('operator', value, "value must be empty when `operator` is 'Exists'"),
    ),
  ];
}
