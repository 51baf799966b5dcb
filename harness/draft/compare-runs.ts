import type { CallSite } from '../edits/reach/call-sites.ts';
import { writesStamp } from '../edits/reach/reach.ts';
import type { DraftRun } from './runner.ts';

/** Whether a run does all the work of another, and succeeds if that does. */
export function isNoWorse(run: DraftRun, than: DraftRun): boolean {
  // A script that finds nothing to do often stamps in a branch of its own. To leave that branch is no loss.
  return (run.isClean || !than.isClean) && [...than.work].every((each) => run.work.has(each) || isStamping(each, than));
}

function isStamping(work: CallSite | string, { stamp, inOrder }: DraftRun): boolean {
  if (typeof work === 'string' || !stamp || !work.context.includes(stamp.name)) return false;
  return inOrder.some((call) => writesStamp(call, stamp) && work.matches(call));
}

/** Whether the script succeeds, and every write in it runs. */
export function isComplete({ isClean, sites, reached }: DraftRun): boolean {
  return isClean && sites.every((site) => !site.isWrite || reached.has(site));
}

/** A state on which the script succeeds beats any on which it fails. */
export function rank({ isClean, work }: DraftRun): number {
  return work.size + (isClean ? 1e6 : 0);
}
