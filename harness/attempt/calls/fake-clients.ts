import type { Tool } from '../../../fakes/tool.ts';

const LOADERS = {
  kubectl: async () => (await import('../../../fakes/kubectl/kubectl.ts')).kubectl,
  helm: async () => (await import('../../../fakes/helm/helm.ts')).helm,
};

/** Loads a fake on its first call, so that a script that never runs helm does not wait for helm's code. */
export function fakeClient(command: 'kubectl' | 'helm'): Promise<Tool> {
  return LOADERS[command]();
}
