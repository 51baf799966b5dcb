/** Why an attempt cannot count as a pass, even if the script succeeded. */
export interface Problem {
  kind:
    | 'not-modelled'
    | 'missing-tool'
    | 'timeout'
    | 'call-budget'
    | 'output-limit'
    | 'unfired'
    | 'reaction'
    | 'no-watch'
    | 'upgrade';
  message: string;
  /** A later attempt on the same cluster may still settle it. */
  isPending?: boolean;
}
