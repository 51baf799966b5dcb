import type { Flag } from '../../../fakes/flags.ts';
import { flagsOf as helmFlags } from '../../../fakes/helm/helm.ts';
import { UNMODELLED_VERBS, VERBS as HELM_VERBS } from '../../../fakes/helm/verbs.ts';
import { flagsOf as kubectlFlags } from '../../../fakes/kubectl/command-line/command.ts';
import { VERBS as KUBECTL_VERBS } from '../../../fakes/kubectl/verb-table.ts';
import type { Meaning } from '../../../fakes/tool.ts';

const SENDS_PAYLOAD = /^(annotate|apply|cordon|create|label|patch|replace|scale|set|taint|uncordon)\b/;

/** What the calls of one verb can be like. */
export interface VerbProfile {
  command: 'kubectl' | 'helm';
  name: string;
  /** Of a call that is no dry run. */
  effect: Meaning['effect'];
  hasPayload: boolean;
  flags: () => Flag[];
  /** It also takes flags that are not listed, or runs a program that does. */
  hasOtherFlags: boolean;
}

export const VERB_PROFILES: VerbProfile[] = [
  ...Object.entries(KUBECTL_VERBS).map(([name, verb]) => ({
    command: 'kubectl' as const,
    // Whatever is created, the verb is `create`.
    name: name.replace(/^create .*/, 'create'),
    effect: verb.effect,
    hasPayload: SENDS_PAYLOAD.test(name),
    flags: () => kubectlFlags(verb),
    hasOtherFlags: verb.hasOtherFlags === true || name === 'exec',
  })),
  ...[...HELM_VERBS.keys(), ...UNMODELLED_VERBS].map((name) => {
    const verb = HELM_VERBS.get(name);
    return {
      command: 'helm' as const,
      name,
      effect: verb?.effect ?? (name === 'test' ? 'write' : 'none'),
      hasPayload: false,
      flags: () => [...helmFlags(verb, 4), ...helmFlags(verb, 3)],
      hasOtherFlags: verb === undefined,
    };
  }),
];
