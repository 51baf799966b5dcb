export type { Json, KubeObject } from '../fakes/values/json.ts';
export { type CaseOutcome, runCases } from './api/run-cases.ts';
export { run, type Run, type RunOptions, type RunSpec } from './api/run.ts';
export type { ExpectationSpec as Expectation } from './case/schema/expect.ts';
