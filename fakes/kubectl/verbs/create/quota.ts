import { readAmounts } from '../../command-line/amounts.ts';
import { generator, unlessEmpty } from './generator.ts';

export const quota = generator({
  summary: 'A ResourceQuota, which nothing enforces',
  aliases: ['resourcequota'],
  flags: '--hard=string',
  unmodelledFlags: '--scopes=string',
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  failure: 'failed to create quota: ',
  fields: ({ flags }) => ({ spec: { hard: unlessEmpty(readAmounts(flags.string('hard'))) }, status: {} }),
});
