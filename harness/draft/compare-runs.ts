import type { DraftRun } from './runner.ts';

/** Whether a run does all the work of another, and succeeds if that does. */
export function isNoWorse(run: DraftRun, than: DraftRun): boolean {
  return (run.isClean || !than.isClean) && [...than.work].every((each) => run.work.has(each));
}

/** Whether the script succeeds, and every write in it runs. */
export function isComplete({ isClean, sites, reached }: DraftRun): boolean {
  return isClean && sites.every((site) => !site.isWrite || reached.has(site));
}

/** A state on which the script succeeds beats any on which it fails. */
export function rank({ isClean, work }: DraftRun): number {
  return work.size + (isClean ? 1e6 : 0);
}
