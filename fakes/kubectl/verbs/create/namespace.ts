import { generator } from './generator.ts';

export const namespace = generator({
  summary: 'A Namespace',
  aliases: ['ns'],
  apiVersion: 'v1',
  kind: 'Namespace',
  fields: () => ({ spec: {}, status: {} }),
});
