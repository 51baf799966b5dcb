import { generator, unlessEmpty } from './generator.ts';

export const priorityClass = generator({
  summary: 'A PriorityClass',
  aliases: ['pc'],
  flags: '--description=string --global-default --preemption-policy=string --value=int',
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  failure: 'failed to create priorityclass: ',
  fields: ({ flags }) => ({
    value: flags.int('value'),
    globalDefault: flags.bool('global-default') || undefined,
    description: unlessEmpty(flags.string('description')),
    preemptionPolicy: flags.string('preemption-policy', 'PreemptLowerPriority'),
  }),
});
