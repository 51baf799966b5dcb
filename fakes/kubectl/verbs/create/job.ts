import { NotModelled } from '../../../cluster/errors.ts';
import { at, type JsonObject } from '../../../cluster/value.ts';
import { refuse } from '../../failure.ts';
import { readTypeArgs, resolveType } from '../../type-args.ts';
import { fetch } from '../../visit.ts';
import { generator, unlessEmpty } from './generator.ts';

export const job = generator({
  summary: 'A Job from an image or from a CronJob',
  flags: '--from=string --image=string',
  apiVersion: 'batch/v1',
  kind: 'Job',
  failure: 'failed to create job: ',
  check: ({ flags, args }) =>
    refuse(
      [!flags.string('image') === !flags.string('from'), 'either --image or --from must be specified'],
      [flags.string('from') && args.length > 1, 'cannot specify --from and command'],
    ),
  fields({ flags, args }, name) {
    if (flags.string('from') !== '') return {};
    const container = { name, image: flags.string('image'), command: unlessEmpty(args.slice(1)), resources: {} };
    return {
      spec: { template: { metadata: {}, spec: { containers: [container], restartPolicy: 'Never' } } },
      status: {},
    };
  },
  fromCluster({ flags, namespace }, { api }) {
    if (flags.string('from') === '') return undefined;
    const { pairs, problem } = readTypeArgs([flags.string('from')], api.types);
    const [spelling = flags.string('from'), name] = pairs[0] ?? [];
    refuse([problem, problem ?? '']);
    const type = resolveType(spelling, api.types);
    refuse([name === undefined, 'resource(s) were provided, but no name was specified']);
    const owner = fetch(api, { type, namespace, name: name ?? '' });
    if (owner.kind !== 'CronJob') throw new NotModelled(`create job --from a ${owner.kind}`);
    const { labels, annotations } = (at(owner, 'spec', 'jobTemplate', 'metadata') ?? {}) as Record<string, JsonObject>;
    return {
      metadata: {
        labels,
        annotations: { 'cronjob.kubernetes.io/instantiate': 'manual', ...annotations },
        ownerReferences: [{ apiVersion: 'batch/v1', kind: 'CronJob', name, uid: owner.metadata.uid, controller: true }],
      },
      spec: at(owner, 'spec', 'jobTemplate', 'spec'),
      status: {},
    };
  },
});
