import { isDeepStrictEqual } from 'node:util';
import type { Attempt } from '../../../attempt/attempt.ts';
import { type Call, isClusterCommand, isWrite as writes } from '../../../attempt/calls/call.ts';
import type { Fault } from '../../../attempt/spec.ts';
import { type CallSite, callSitesOf } from '../../../edits/reach/call-sites.ts';
import { scriptsOfSpec } from '../../../edits/reach/spec-scripts.ts';
import type { Change } from '../../../objects/compare.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { Endless } from '../clean-run/run-script.ts';
import { anyOf, finished } from '../experiments/allowed-ends.ts';
import { HELD_BACK, type Probe, type Verdict } from '../experiments/experiment.ts';
import { judgeRetry, recoveryCase } from '../experiments/recovery.ts';
import { distinctCalls } from '../sample/distinct-calls.ts';

const NO_WEBHOOK = 'Post "https://webhook.system.svc:443/?timeout=10s": service "webhook" not found';
/** A script that makes this many more calls than the clean run is taken to retry for good. */
const MOST_TRIES = 500;

/** Fails each call once, in each way that it can fail. */
export const fault: Probe = (sample) =>
  distinctCalls(sample).flatMap(({ key, at, site, ...about }) =>
    failuresOf(about.call).map(([how, failure]) => ({
      ...about,
      key: `${sample.mix} ${key} ${how}`,
      how,
      run: (clean) => run(clean, { ...at, ...failure }, site),
    })),
  );

function failuresOf(call: Call): [string, Omit<Fault, 'call'>][] {
  const isWrite = call.effect === 'write';
  const outage = isWrite
    ? `Internal error occurred: failed calling webhook "validate.example.com": failed to call webhook: ${NO_WEBHOOK}`
    : `conversion webhook failed: ${NO_WEBHOOK}`;
  const prefix = call.command === 'helm' ? 'Error' : `Error from server${isWrite ? ' (InternalError)' : ''}`;
  const failures: [string, Omit<Fault, 'call'>][] = [['fails with a transient error', { error: 'unavailable' }]];
  const takesEffect = isWrite && (call.stubbed || call.accesses.some(writes));
  if (takesEffect || isClusterCommand(call.command))
    failures.push(['fails with an error that says "not found"', { message: `${prefix}: ${outage}` }]);
  if (takesEffect) failures.push(['is applied but its reply is lost', { error: 'reply-lost' }]);
  return failures;
}

/** If the script repeats the call, it is also failed for good: a loop that runs out of tries may just go on. */
async function run(clean: CleanRun, failure: Fault, site: string): Promise<Verdict | undefined> {
  let isRepeated = false;
  const verdict = await judge(clean, failure, site, ({ calls }) => {
    const struck = calls.find((call) => call.fault !== undefined);
    const count = (all: Call[]) =>
      all.filter((call) => call.verb === struck?.verb && isDeepStrictEqual(call.targets, struck.targets)).length;
    isRepeated = count(calls) > count(clean.attempt.calls);
  });
  if (verdict || !isRepeated || failure.error !== 'unavailable') return verdict;
  try {
    const lasting = await judge(clean, { ...failure, always: true }, site);
    return lasting && { ...lasting, outcome: `${lasting.outcome}, if the call keeps failing` };
  } catch (error) {
    if (error instanceof Endless) return undefined;
    throw error;
  }
}

function judge(
  clean: CleanRun,
  failure: Fault,
  site: string,
  onAttempt?: (attempt: Attempt) => void,
): Promise<Verdict | undefined> {
  const limit = failure.always && { maxCalls: clean.attempt.calls.length + MOST_TRIES };
  return clean.withCluster(async (script) => {
    const attempt = await script({ faults: [failure], ...limit });
    onAttempt?.(attempt);
    const difference = clean.differenceOf(attempt.after);
    const isStamped = clean.isStamped(attempt);
    if (isStamped && difference.length === 0) return undefined;
    const retried = judgeRetry(clean, failure, await script());
    if (!isStamped && (retried || attempt.exit !== 0)) return retried;
    if (!isStamped) {
      const expect = anyOf({ exit: 'nonzero' }, finished(clean));
      const repro = [{ faults: [{ ...failure, optional: true }], expect }];
      return { ...HELD_BACK, attempt, difference, repro };
    }
    // A runner does not retry after the stamp has moved, so the case includes a retry only if it works today.
    const repro = recoveryCase(clean, failure, difference, retried === undefined);
    const found = { severity: 'error' as const, attempt, difference, repro };
    if (attempt.exit !== 0) return { ...found, outcome: 'the script fails, but has stamped past unfinished work' };
    if (isTidying(clean, attempt, difference))
      return { ...found, severity: 'warning', outcome: 'a deletion that is allowed to fail leaves its object behind' };
    const claim = clean.stamp ? 'exits 0 and stamps' : 'exits 0';
    return { ...found, cause: site, outcome: `the script ${claim} with a state unlike that of a clean run` };
  });
}

/** `kubectl delete … || true` is best effort on purpose. With no stamp, nothing keeps a later run from trying again. */
function isTidying({ stamp, subject }: CleanRun, { calls }: Attempt, difference: Change[]): boolean {
  const struck = calls.find(({ fault }) => fault !== undefined);
  if (stamp || struck?.verb !== 'delete' || difference.some(({ change }) => change !== 'created')) return false;
  const sites = callSitesOf(scriptsOfSpec(subject.spec)).filter((site) => site.matches(struck));
  const isExcused = ({ script, command }: CallSite) =>
    /^[\s\\]*\|\|\s*(true|:|echo)\s/.test(`${script.tree.text.slice(command.end)}\n`.replaceAll(/[;)]/g, ' '));
  return sites.length > 0 && sites.every(isExcused);
}
