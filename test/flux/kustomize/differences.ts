/** What Flux does and a rehearsal does not, and the scenarios that show it. The findings must be right all the same. */
export const DIFFERENCES = {
  // A rehearsal reports the failure and goes on, so that it hides no loss.
  'a Kustomization that waits for a workload in vain is not ready, and holds up those that depend on it': [
    'a dependency waits for a Deployment that never gets ready',
    'a health check names a Deployment that is pruned',
    'a health check names nothing, and pruning comes before it',
  ],
  // A rehearsal cannot know that no one has made it by hand.
  'an optional ConfigMap that the repository lacks gives no variables': [
    'a default is not filled in where there are no variables',
  ],
};
