import { CONTROLLER_GROUPS, type ControllerGroup } from '../../../fakes/controllers/controller.ts';
import type { AttemptSpec } from '../spec.ts';
import { type Call, commandLine } from './call.ts';

/** What to do about a wait that nothing ended, given the controllers that ran. */
export function waitAdvice(running: ControllerGroup[]): string {
  return running.length < CONTROLLER_GROUPS.length
    ? 'set `controllers: all`, or add a reaction'
    : 'none of the `controllers` does it, so add a reaction';
}

/** A note for each wait that ran into its timeout. The script's own error does not say that nothing could end it. */
export function unmetWaitNotes(calls: Call[], running: ControllerGroup[], { stalled = [] }: AttemptSpec): string[] {
  const advice =
    stalled.length > 0 && running.length > 0 ? 'that is meant, if `stalled` names it' : waitAdvice(running);
  const waits = new Set(calls.filter(({ unmetWait }) => unmetWait).map(commandLine));
  return [...waits].slice(0, 5).map((wait) => `${wait} waited for something that never happened (${advice})`);
}
