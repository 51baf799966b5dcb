import { generator } from './generator.ts';

export const serviceAccount = generator({
  summary: 'A ServiceAccount',
  aliases: ['sa'],
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  failure: 'failed to create serviceaccount: ',
  fields: () => ({}),
});
