import { type Cause, chainOf, type HookObstacle } from '../../../fakes/controllers/cause.ts';
import { liveView } from '../../../fakes/controllers/cluster-view.ts';
import { type ControllerContext, nameOf, reread } from '../../../fakes/controllers/controller.ts';
import type { Kind } from '../../../fakes/controllers/informer.ts';
import { containersOf } from '../../../fakes/controllers/workloads/pods/needed-config.ts';
import { reportState } from '../../../fakes/controllers/workloads/pods/status.ts';
import { accountNameOf, isUnmet, lacksOf, needText } from '../../../fakes/controllers/workloads/pods/unmet-need.ts';
import { Writer } from '../../../fakes/controllers/writer.ts';
import type { HookFailure, HookJob } from '../../../fakes/tool.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { lastLines } from '../../../fakes/values/lines.ts';
import { hasCondition } from '../../../fakes/values/object-status.ts';
import { numberAt, objectAt, textAt } from '../../../fakes/values/paths.ts';
import { hasUnknowns } from '../../../fakes/values/unknown.ts';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import { isClusterCommand } from '../calls/call.ts';
import type { ClusterCall } from '../cluster-call.ts';
import { execute } from '../execute.ts';
import { CannotConfine } from '../process/confine.ts';
import type { TimeLimit } from '../process/time-limit.ts';
import { isFailing } from '../rules/stubs.ts';
import { REDACTED_ANNOTATION, showToMask } from '../secret-watch.ts';
import type { AttemptSpec, HookSpec } from '../spec.ts';
import type { Trial } from '../trial.ts';
import { HookPod } from './hook-pod.ts';
import { areRightsKnown, mayDestroy } from './hook-rights.ts';
import type { HookRun } from './hook-run.ts';
import { obstacleIn } from './obstacles.ts';

/** What helm has deleted just before is gone by the time that a pod has started. */
const START_MS = 5000;
const OUTPUT_LINES = 5;
const MOST_CALLS = 100_000;
/** A hook may call helm, whose hooks may call helm. */
const MOST_NESTED = 4;

/** What the hooks of one attempt share. */
interface Runner {
  trial: Trial;
  spec: HookSpec;
  /** The uids of the Jobs and Pods that have not ended. */
  underWay: Set<string | undefined>;
  /** Those of the scripts that are running, any of which may be waiting for the next hook. */
  limits: Set<TimeLimit>;
}

/** A hook that is being run. */
interface Hook extends Runner {
  context: ControllerContext;
  cause: HookRun['cause'];
  pod: KubeObject;
  /** When helm or the Job gives up, on the virtual clock. */
  deadline: number;
}

interface PodEnd {
  /** The container that failed. */
  failed?: HookRun;
  obstacle?: HookObstacle;
  hasBegun: boolean;
}

/** Runs a hook's Job or Pod to its end, inside whatever waits for it. */
export async function runHook(
  runner: Runner,
  context: ControllerContext,
  job: HookJob,
  release?: KubeObject,
  because?: Cause,
): Promise<HookFailure | undefined> {
  const [{ object, event }, { clock }] = [job, runner.trial];
  const { namespace = '', name, uid } = object.metadata;
  const template = object.kind === 'Job' ? objectAt(object, 'spec.template') : object;
  const pod = { ...template, metadata: { ...objectAt(template, 'metadata'), namespace, name } } as KubeObject;
  const cause = { kind: 'hook-run', hook: object, event, because, ...(release && { release }) } as const;
  const retries =
    object.kind === 'Job'
      ? (numberAt(object, 'spec.backoffLimit') ?? 6)
      : Number(textAt(pod, 'spec.restartPolicy') !== 'Never');
  // A server-side apply may find the Job of an earlier revision, which does not run again.
  if (hasCondition(object, 'Complete') || hasCondition(object, 'Failed')) {
    runner.underWay.delete(uid);
    return hasCondition(object, 'Failed') ? { failed: retries + 1, detail: 'it had failed before' } : undefined;
  }

  const whyPending = () => {
    const view = liveView(context);
    const need = lacksOf(template, namespace, view).find((each) =>
      isUnmet(each, template, view, job.others, context.objects.lastRemoved(each.kind as Kind, each.name, namespace)),
    );
    return need
      ? `its pod needs ${needText(need)}, which does not exist`
      : context.isUnready(object) && '`stalled` names it';
  };
  if (!(await job.waitUntil(() => !whyPending()))) return { failed: 0, detail: whyPending() || '' };

  async function runPods(): Promise<PodEnd> {
    await clock.advance(START_MS);
    const timeMs = Math.min(job.timeoutMs, (numberAt(object, 'spec.activeDeadlineSeconds') ?? Infinity) * 1000);
    const hook = { ...runner, context, spec: specForHooks(runner.spec), cause, pod };
    const first = await runPod({ ...hook, deadline: clock.now() + timeMs });
    if (first.failed === undefined || retries === 0) return first;
    // One retry stands for all, so it comes as late as the last one could.
    await clock.advance(Math.min(10_000 * (2 ** retries - 1), timeMs / 2));
    return runPod({ ...hook, deadline: clock.now() + timeMs / 2 });
  }
  // Flux's work runs in a timer of the clock, and a script's helm call does not.
  const running = context.isFailing(object) ? undefined : release ? clock.withinTimer(runPods) : runPods();
  if (running) for (const limit of runner.limits) limit.pauseFor(running);
  const end = await running;
  const failed = !end || end.failed ? retries + 1 : 0;
  runner.underWay.delete(uid);
  writeEnd(context, object, failed);
  if (failed > 0) return { failed, detail: end?.failed ? outputOf(end.failed) : '`failing` names it' };
  if (end?.obstacle) {
    const isRisky = job.isChanged() && mayDestroy(context, { namespace, name: accountNameOf(pod), roles: [] });
    context.remark({
      kind: 'hook-not-run',
      release,
      hook: object,
      event,
      obstacle: end.obstacle,
      hasBegun: end.hasBegun,
      isRisky,
    });
  }
  return undefined;
}

/** Faults are for the script, and so is a stub that fails kubectl or helm. So is the volume, which the harness reads. */
function specForHooks({
  stubs = [],
  mounts = {},
  entrypoints,
  shell,
  jq,
  helmVersion,
  timeout,
  maxCalls,
}: HookSpec): HookSpec {
  return {
    ...{ entrypoints, shell, jq, helmVersion, timeout, maxCalls },
    stubs: stubs.filter(({ call, replies }) => !isClusterCommand(call.command ?? 'kubectl') || !isFailing(replies)),
    mounts: Object.fromEntries(Object.entries(mounts).filter(([, source]) => source.startsWith('/'))),
  };
}

/** Runs the containers in their order. Once one could not be run, the failure of another may only follow from that. */
async function runPod(hook: Hook): Promise<PodEnd> {
  const end: PodEnd = { hasBegun: false };
  if (chainOf(hook.cause).filter(({ kind }) => kind === 'hook-run').length > MOST_NESTED)
    return { ...end, obstacle: { kind: 'limit', what: `started by ${MOST_NESTED} hooks in a row` } };
  const folder = temporaryFolder();
  try {
    const pod = new HookPod(hook.context, hook.pod, folder);
    showToMask(pod.config);
    // A sidecar has no part in the pod's success.
    for (const container of containersOf(hook.pod).filter(({ restartPolicy }) => restartPolicy !== 'Always')) {
      const spec = pod.specOf(container, hook.spec, hook.deadline);
      if ('kind' in spec) {
        end.obstacle ??= spec;
        continue;
      }
      const run = await runContainer(hook, spec);
      end.hasBegun = true;
      const redacted = pod.config.find((each) => each.metadata.annotations?.[REDACTED_ANNOTATION] ?? hasUnknowns(each));
      if (run.exit !== 0)
        run.obstacle ??= redacted ? { kind: 'state', what: `the values of ${nameOf(redacted)}` } : end.obstacle;
      if (run.obstacle) return { ...end, obstacle: end.obstacle ?? run.obstacle };
      if (run.exit !== 0) return { ...end, failed: run };
    }
    return end;
  } catch (error) {
    // A system call fails if the hook has spoilt its own folders.
    if (!(error instanceof CannotConfine || (error instanceof Error && 'syscall' in error))) throw error;
    return { ...end, obstacle: end.obstacle ?? { kind: 'sandbox', what: error.message } };
  } finally {
    removeFolder(folder);
  }
}

async function runContainer(hook: Hook, spec: AttemptSpec): Promise<HookRun> {
  const { trial, context, cause, pod, deadline, limits } = hook;
  let own: TimeLimit;
  const account = { namespace: spec.namespace!, name: accountNameOf(pod), roles: [] };
  const serviceAccount = areRightsKnown(context, account) ? `${account.namespace}/${account.name}` : undefined;
  const cluster = {
    ...trial.cluster,
    answer: (call: ClusterCall) => trial.cluster.answer({ ...call, because: cause }),
  };
  const { exit, stdout, stderr, router } = await execute(
    { ...trial, cluster, volume: undefined },
    { ...spec, serviceAccount, maxCalls: spec.maxCalls ?? MOST_CALLS },
    {},
    (_, limit) => limits.add((own = limit)),
  ).finally(() => limits.delete(own));
  const { calls, problems } = router;
  const run: HookRun = { cause, exit, stdout, stderr, calls, problems };
  run.obstacle = obstacleIn(run, trial.clock.now() > deadline, (type) => context.isKnown(type));
  if (run.obstacle) run.problems = [];
  showToMask([], calls);
  trial.hookRuns.push(run);
  return run;
}

function outputOf({ exit, stdout, stderr }: HookRun): string {
  const lines = [stdout, stderr].flatMap((text) => lastLines(text, OUTPUT_LINES));
  return `it exited ${exit}${lines.length > 0 ? `: ${lines.join(' | ')}` : ''}`;
}

function writeEnd(context: ControllerContext, created: KubeObject, failed: number): void {
  const [write, object] = [new Writer(context), reread(context, created)];
  if (object === undefined) return;
  if (object.kind === 'Pod') return reportState(write, object, failed ? 'failed' : 'succeeded');
  const types = failed ? ['FailureTarget', 'Failed'] : ['SuccessCriteriaMet', 'Complete'];
  const reason = failed ? 'BackoffLimitExceeded' : 'CompletionsReached';
  write.setStatus(object, {
    startTime: textAt(object, 'metadata.creationTimestamp'),
    conditions: write.conditions(object, ...types.map((type) => ({ type, status: 'True', reason }))),
    ...(failed ? { failed } : { succeeded: numberAt(object, 'spec.completions') ?? 1, completionTime: write.time }),
  });
}
