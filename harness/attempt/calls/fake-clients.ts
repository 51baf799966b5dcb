import type { Tool } from '../../../fakes/tool.ts';

/** Each is loaded by its first call: a script that never runs helm does not pay for it. */
export const TOOLS: Record<'kubectl' | 'helm', () => Promise<Tool>> = {
  kubectl: once(async () => (await import('../../../fakes/kubectl/kubectl.ts')).kubectl),
  helm: once(async () => (await import('../../../fakes/helm/helm.ts')).helm),
};

function once(load: () => Promise<Tool>): () => Promise<Tool> {
  let tool: Promise<Tool> | undefined;
  return () => (tool ??= load());
}
