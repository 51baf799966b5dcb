import { UNMODELLED_VERBS, VERBS as HELM_VERBS } from '../../fakes/helm/verbs.ts';
import { VERBS as KUBECTL_VERBS } from '../../fakes/kubectl/verb-table.ts';

const VERBS = {
  // Whatever is created, the verb is `create`.
  kubectl: Object.keys(KUBECTL_VERBS).filter((name) => !name.startsWith('create ')),
  helm: [...HELM_VERBS.keys(), ...UNMODELLED_VERBS],
};

/** Whether any call could have this verb. */
export function isVerb(verb: string, command?: 'kubectl' | 'helm'): boolean {
  return (command ? VERBS[command] : Object.values(VERBS).flat()).includes(verb);
}
