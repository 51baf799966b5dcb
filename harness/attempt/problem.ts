/** Why an attempt proves nothing, whatever the script made of it. */
export interface Problem {
  kind: 'not-modelled' | 'missing-tool' | 'timeout' | 'call-budget' | 'output-limit' | 'unfired' | 'reaction';
  message: string;
}
