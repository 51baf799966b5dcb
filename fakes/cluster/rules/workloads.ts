import { selects } from '../label-selector.ts';
import { dnsLabelErrors } from '../names.ts';
import { objectAt, objectsAt, textAt, valueAt, withValue, withValues } from '../paths.ts';
import { cause, type Cause } from '../refusals.ts';
import { at, entries, equal, type JsonObject, type KubeObject } from '../value.ts';
import { annotationCauses, labelCauses } from './metadata.ts';
import { podSpecCauses } from './pod-spec.ts';
import { changed, immutable, notNegative, under, when, type Rules } from './rules.ts';

const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';
const STATEFUL_SET_MUTABLE = [
  'replicas',
  'ordinals',
  'template',
  'updateStrategy',
  'revisionHistoryLimit',
  'persistentVolumeClaimRetentionPolicy',
  'minReadySeconds',
];

export const replicaSet: Rules = {
  generation: true,
  validate: workloadCauses,
  validateUpdate: (object, old) => immutable(object, old, 'spec.selector'),
};

export const deployment: Rules = {
  ...replicaSet,
  validate: (object) => [
    ...workloadCauses(object),
    ...when(
      valueAt(object, 'spec.strategy.type') === 'Recreate' && valueAt(object, 'spec.strategy.rollingUpdate'),
      cause.forbidden('spec.strategy.rollingUpdate', "may not be specified when strategy `type` is 'Recreate'"),
    ),
    ...when(
      !['Recreate', 'RollingUpdate'].includes(textAt(object, 'spec.strategy.type')),
      cause.unsupported('spec.strategy', valueAt(object, 'spec.strategy'), ['Recreate', 'RollingUpdate']),
    ),
  ],
};

export const daemonSet: Rules = {
  ...replicaSet,
  created: (object) => withTemplateGeneration(object, templateGeneration(object) || 1),
  updated: (object, old) =>
    withTemplateGeneration(object, templateGeneration(old) + Number(changed(object, old, 'spec.template'))),
};

export const statefulSet: Rules = {
  name: dnsLabelErrors,
  generation: true,
  validate: (object) => [
    ...when(
      valueAt(object, 'spec.updateStrategy.type') === 'OnDelete' &&
        valueAt(object, 'spec.updateStrategy.rollingUpdate'),
      cause.invalid(
        'spec.updateStrategy.rollingUpdate',
        valueAt(object, 'spec.updateStrategy.rollingUpdate'),
        "only allowed for updateStrategy 'RollingUpdate'",
      ),
    ),
    ...workloadCauses(object),
  ],
  validateUpdate(object, old) {
    const frozen = (of: KubeObject) =>
      entries(objectAt(of, 'spec')).filter(([key]) => !STATEFUL_SET_MUTABLE.includes(key));
    const names = STATEFUL_SET_MUTABLE.map((key) => `'${key}'`);
    const why = `updates to statefulset spec for fields other than ${names.slice(0, -1).join(', ')} and ${names.at(-1)} are forbidden`;
    const same = equal(Object.fromEntries(frozen(object)), Object.fromEntries(frozen(old)));
    return when(valueAt(old, 'spec.selector') && !same, cause.forbidden('spec', why));
  },
};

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
    const schedule = textAt(object, 'spec.schedule');
    const fields = schedule.trim().split(/\s+/);
    return [
      ...when(
        schedule && !/^(@|(CRON_)?TZ=)/.test(schedule) && fields.length !== 5,
        cause.invalid(
          'spec.schedule',
          schedule,
          `expected exactly 5 fields, found ${fields.length}: [${fields.join(' ')}]`,
        ),
      ),
      ...under('spec.jobTemplate.spec', jobCauses(objectAt(object, 'spec.jobTemplate.spec'))),
      ...when(
        object.metadata.name.length > 52,
        cause.invalid('metadata.name', object.metadata.name, 'must be no more than 52 characters'),
      ),
    ];
  },
};

function workloadCauses(object: KubeObject): Cause[] {
  const spec = objectAt(object, 'spec');
  const labels = valueAt(spec, 'template.metadata.labels');
  const policy = valueAt(spec, 'template.spec.restartPolicy');
  return under('spec', [
    ...notNegative(spec, 'replicas'),
    ...when(
      equal(spec.selector, {}),
      cause.invalid('selector', {}, `empty selector is invalid for ${object.kind.toLowerCase()}`),
    ),
    ...when(
      !selects(spec.selector, labels),
      cause.invalid('template.metadata.labels', labels, '`selector` does not match template `labels`'),
    ),
    ...templateCauses(spec),
    ...when(policy !== 'Always', cause.unsupported('template.spec.restartPolicy', policy, ['Always'])),
    ...notNegative(spec, 'minReadySeconds', 'revisionHistoryLimit'),
  ]);
}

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
    ...templateCauses(spec),
    ...when(restarts, cause.required('template.spec.restartPolicy', 'valid values: "OnFailure", "Never"')),
  ];
}

function templateCauses(spec: JsonObject): Cause[] {
  const claims = objectsAt(spec, 'volumeClaimTemplates').map((claim) => textAt(claim, 'metadata.name'));
  return under('template', [
    ...labelCauses('labels', valueAt(spec, 'template.metadata.labels')),
    ...annotationCauses('annotations', valueAt(spec, 'template.metadata.annotations')),
    ...under('spec', podSpecCauses(objectAt(spec, 'template.spec'), claims)),
  ]);
}

function templateGeneration(object: KubeObject): number {
  return Number(object.metadata.annotations?.[TEMPLATE_GENERATION] ?? 0);
}

function withTemplateGeneration(object: KubeObject, generation: number): KubeObject {
  if (!generation) return object;
  return withValue(object, 'metadata.annotations', {
    ...object.metadata.annotations,
    [TEMPLATE_GENERATION]: String(generation),
  });
}
