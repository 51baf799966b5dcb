import { pathSegmentErrors } from '../../names.ts';
import { at } from '../../../values/json.ts';
import { numberAt, textAt } from '../../../values/paths.ts';
import { cause } from '../../refusals.ts';
import { when } from '../checks/causes.ts';
import { oneOf, shareCauses, within } from '../checks/fields.ts';
import type { Rules } from '../rules.ts';
import { selectorCauses } from '../checks/selector.ts';

export const autoscaler: Rules = {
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

export const disruptionBudget: Rules = {
  generation: true,
  conditional: true,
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
};
