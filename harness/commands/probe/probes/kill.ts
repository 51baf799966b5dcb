import { type Call, isWrite } from '../../../attempt/calls/call.ts';
import type { Fault } from '../../../attempt/spec.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { distinctCalls } from '../sample/distinct-calls.ts';
import type { Probe, Verdict } from '../experiments/experiment.ts';
import { judgeRetry } from '../experiments/recovery.ts';

/** Sends SIGKILL after each write, and in the middle of each of helm's, so that no trap runs. */
export const kill: Probe = (sample) =>
  distinctCalls(sample)
    .filter(({ call }) => call.effect === 'write')
    .flatMap(({ key, at, site, what, ...about }) =>
      momentsOf(about.call).map((moment) => ({
        ...about,
        key: `${sample.mix} ${key}${moment === 'after' ? '' : ` ${moment}`}`,
        what: 'the script is killed',
        how: `${moment} ${what}`,
        run: (clean) => run(clean, { ...at, kill: moment }),
      })),
    );

function momentsOf({ command, accesses }: Call): NonNullable<Fault['kill']>[] {
  return command === 'helm' && accesses.some(isWrite) ? ['after', 'during'] : ['after'];
}

function run(clean: CleanRun, fault: Fault): Promise<Verdict | undefined> {
  return clean.withCluster(async (script) => {
    const killed = await script({ faults: [fault] });
    const isComplete = clean.isStamped(killed) && clean.differenceOf(killed.after).length === 0;
    return isComplete ? undefined : judgeRetry(clean, fault, await script());
  });
}
