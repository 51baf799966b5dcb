const VERBS = {
  kubectl:
    'annotate api-resources api-versions apply attach auth autoscale certificate cluster-info config cordon cp create debug delete describe diff drain edit events exec explain expose get kustomize label logs patch port-forward proxy replace rollout run scale set taint top uncordon version wait',
  helm: 'dependency get history install list pull registry repo rollback search show status template test uninstall upgrade version',
};

/** Whether any call could have this verb. */
export function isVerb(verb: string, command?: 'kubectl' | 'helm'): boolean {
  return (command ? [VERBS[command]] : Object.values(VERBS)).some((names) =>
    names.split(' ').includes(verb.split(' ')[0] ?? ''),
  );
}
