import { CONTEXT } from '../../../fakes/tool.ts';
import type { Server } from './server.ts';

/** The text of a kubeconfig for the server's admin. `url` is the server's own, or that of a proxy for it. */
export function kubeconfigFor(
  { client, tls }: Server,
  url: string,
  { namespace, otherContexts = [] }: { namespace?: string; otherContexts?: string[] } = {},
): string {
  const name = CONTEXT;
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server: url, 'certificate-authority-data': btoa(tls.cert) } }],
    users: [{ name, user: { token: client.token } }],
    contexts: [name, ...otherContexts].map((each) => ({
      name: each,
      context: { cluster: name, user: name, namespace },
    })),
  });
}
