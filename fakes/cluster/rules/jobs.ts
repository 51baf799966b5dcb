import { objectAt, valueAt, withValue, withValues } from '../../values/paths.ts';
import { cause, type Cause } from '../refusals.ts';
import { at, equal, type JsonObject } from '../../values/json.ts';
import { spelled } from './fields.ts';
import { immutable, notNegative, under, when, type Rules } from './rules.ts';
import { scheduleErrors, timeZoneErrors } from './schedule.ts';
import { templateCauses } from './workloads.ts';

export const job: Rules = {
  generation: true,
  created(object) {
    if (valueAt(object, 'spec.manualSelector')) return object;
    const { name, uid } = object.metadata;
    const selected = { 'batch.kubernetes.io/controller-uid': uid };
    const own = objectAt(object, 'spec.template.metadata.labels');
    const labels = {
      ...selected,
      'batch.kubernetes.io/job-name': name,
      'controller-uid': uid,
      'job-name': name,
      ...own,
    };
    // A Job without labels shares its template's map, so it gets the generated labels too.
    const shared = !object.metadata.labels || equal(object.metadata.labels, own);
    return withValues(object, {
      'spec.selector.matchLabels': { ...selected, ...objectAt(object, 'spec.selector.matchLabels') },
      'spec.template.metadata.labels': labels,
      'metadata.labels': shared ? labels : object.metadata.labels,
    });
  },
  validate(object) {
    const generated =
      at(object.spec, 'selector', 'matchLabels', 'batch.kubernetes.io/controller-uid') === object.metadata.uid;
    return [
      ...under('spec', jobCauses(objectAt(object, 'spec'))),
      ...when(
        !generated && !valueAt(object, 'spec.manualSelector'),
        cause.invalid('spec.selector', valueAt(object, 'spec.selector'), '`selector` not auto-generated'),
      ),
    ];
  },
  validateUpdate(object, old) {
    // Until a suspended Job has started, it may still be told where to run.
    const waiting = valueAt(old, 'spec.suspend') && !valueAt(old, 'status.startTime');
    const movable = waiting
      ? ['metadata', 'spec.nodeSelector', 'spec.tolerations', 'spec.affinity', 'spec.schedulingGates']
      : [];
    const before = movable.reduce(
      (result, path) => withValue(result, `spec.template.${path}`, valueAt(object, `spec.template.${path}`)),
      old,
    );
    const completions = valueAt(old, 'spec.completionMode') === 'Indexed' ? [] : ['spec.completions'];
    const template = valueAt(old, 'spec.template.spec.containers') ? ['spec.template'] : [];
    return immutable(object, before, ...completions, 'spec.selector', ...template, 'spec.completionMode');
  },
};

export const cronJob: Rules = {
  generation: true,
  validate(object) {
    return [
      ...spelled(object, 'spec.schedule', scheduleErrors),
      ...notNegative(object, 'spec.startingDeadlineSeconds'),
      ...spelled(object, 'spec.timeZone', timeZoneErrors),
      ...under('spec.jobTemplate.spec', jobCauses(objectAt(object, 'spec.jobTemplate.spec'))),
      ...notNegative(object, 'spec.successfulJobsHistoryLimit', 'spec.failedJobsHistoryLimit'),
      ...when(
        object.metadata.name.length > 52,
        cause.invalid('metadata.name', object.metadata.name, 'must be no more than 52 characters'),
      ),
    ];
  },
};

function jobCauses(spec: JsonObject): Cause[] {
  const restarts = valueAt(spec, 'template.spec.restartPolicy') === 'Always';
  return [
    ...notNegative(
      spec,
      'parallelism',
      'completions',
      'activeDeadlineSeconds',
      'backoffLimit',
      'ttlSecondsAfterFinished',
    ),
    ...when(
      spec.completionMode === 'Indexed' && spec.completions === undefined,
      cause.required('completions', 'when completion mode is Indexed'),
    ),
    ...templateCauses(spec),
    ...when(restarts, cause.required('template.spec.restartPolicy', 'valid values: "OnFailure", "Never"')),
  ];
}
