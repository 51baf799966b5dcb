import { holds, condition } from '../../printers/tables/cells.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { numberAt, objectAt, textAt, valueAt, withValue } from '../../values/paths.ts';
import { nameOf } from '../controller.ts';
import { keyOf } from '../object-index.ts';
import { isTerminating, type Values } from '../writer.ts';
import { isActive, isCrashing, isFinished, isReady, phaseOf } from './pod-status.ts';
import { finishPod, RUN_MS } from './pod-lifecycle.ts';
import { templateOf } from './template.ts';
import { causeFrom, countAt, type Tools, type WorkloadController } from './workload.ts';

const INDEX = 'batch.kubernetes.io/job-completion-index';
const BACKOFF_LIMIT = { reason: 'BackoffLimitExceeded', message: 'Job has reached the specified backoff limit' };
const DEADLINE = { reason: 'DeadlineExceeded', message: 'Job was active longer than specified deadline' };
const COMPLETIONS = { reason: 'CompletionsReached', message: 'Reached expected number of succeeded pods' };

/** Settling waits for a time to live up to this. A longer one runs out only if the script takes that long. */
const SHORT_TTL_MS = 60_000;

export function job(tools: Tools): WorkloadController {
  const { context, parts, write } = tools;
  /** The finished pods that a status has counted. They still count once they are deleted. */
  const counted = new Set<string>();
  const doneIndexes = new Map<string, Set<string | undefined>>();

  function sync(given: KubeObject): void {
    if (isTerminating(given) || !['', 'kubernetes.io/job-controller'].includes(textAt(given, 'spec.managedBy'))) return;
    if (outcomeOf(given)) return expire(given);
    const pods = parts.claim(given, 'Pod');
    const job = count(given, pods);
    const active = pods.filter(isActive);
    const failure = failureOf(job, active);
    const wanted = failure || valueAt(job, 'spec.suspend') ? 0 : podsWanted(job, active.length);
    for (const pod of active.slice(wanted)) write.delete(pod, causeFrom(tools, 'no longer wanted by', job));
    for (let i = active.length; i < wanted; i++) parts.createPod(job, podTemplate(job), indexed(job));

    const left = parts.ownedBy(job, 'Pod').filter(isActive);
    const isComplete =
      left.length === 0 && countAt(job, 'status.succeeded') >= (numberAt(job, 'spec.completions') ?? 1);
    const status: Values = { active: left.length, ready: left.filter(isReady).length };
    const end = (types: string[], why: JsonObject) =>
      write.conditions(job, ...types.map((type) => ({ type, status: 'True', lastProbeTime: write.time, ...why })));
    if (failure) {
      const failed = countAt(job, 'status.failed') + active.length;
      expire(write.setStatus(job, { ...status, failed, conditions: end(['FailureTarget', 'Failed'], failure) }));
    } else if (isComplete) {
      const conditions = end(['SuccessCriteriaMet', 'Complete'], COMPLETIONS);
      expire(write.setStatus(job, { ...status, conditions, completionTime: write.time }));
    } else write.setStatus(job, status);
  }

  /** Brings the counts of finished pods, the start time and the Suspended condition up to date. */
  function count(job: KubeObject, pods: KubeObject[]): KubeObject {
    const fresh = pods.filter((pod) => isFinished(pod) && !counted.has(keyOf(pod)));
    const succeeded = fresh.filter((pod) => phaseOf(pod) === 'Succeeded');
    for (const pod of fresh) counted.add(keyOf(pod));
    doneIndexes.set(keyOf(job), new Set([...(doneIndexes.get(keyOf(job)) ?? []), ...succeeded.map(indexOf)]));
    const isSuspended = valueAt(job, 'spec.suspend') === true;
    const suspension = isSuspended
      ? { status: 'True', reason: 'JobSuspended', message: 'Job suspended' }
      : { status: 'False', reason: 'JobResumed', message: 'Job resumed' };
    return write.setStatus(job, {
      succeeded: countAt(job, 'status.succeeded') + succeeded.length,
      failed: countAt(job, 'status.failed') + fresh.length - succeeded.length,
      startTime: isSuspended ? undefined : textAt(job, 'status.startTime') || write.time,
      ...(isSuspended !== holds(job, 'Suspended') && {
        conditions: write.conditions(job, { type: 'Suspended', ...suspension }),
      }),
    });
  }

  function failureOf(job: KubeObject, active: KubeObject[]): JsonObject | undefined {
    if (countAt(job, 'status.failed') > (numberAt(job, 'spec.backoffLimit') ?? 6) || active.some(isCrashing))
      return BACKOFF_LIMIT;
    const deadline =
      Date.parse(textAt(job, 'status.startTime')) + (numberAt(job, 'spec.activeDeadlineSeconds') ?? NaN) * 1000;
    if (deadline > context.now()) tools.wakeAt(job, deadline);
    return deadline <= context.now() ? DEADLINE : undefined;
  }

  function indexed(job: KubeObject): Values {
    if (textAt(job, 'spec.completionMode') !== 'Indexed') return {};
    const taken = new Set([
      ...doneIndexes.get(keyOf(job))!,
      ...parts.ownedBy(job, 'Pod').filter(isActive).map(indexOf),
    ]);
    let index = 0;
    while (taken.has(String(index))) index++;
    const marked = (field: string) => ({ ...objectAt(templateOf(job), `metadata.${field}`), [INDEX]: String(index) });
    return { 'metadata.labels': marked('labels'), 'metadata.annotations': marked('annotations') };
  }

  function expire(job: KubeObject): void {
    const ttl = numberAt(job, 'spec.ttlSecondsAfterFinished');
    if (ttl === undefined) return;
    const end = (Date.parse(textAt(outcomeOf(job), 'lastTransitionTime')) || Infinity) + ttl * 1000;
    const left = Math.max(end - context.now(), 1000);
    const remove = () => {
      const latest = tools.objects.latest(job);
      if (latest && numberAt(latest, 'spec.ttlSecondsAfterFinished') === ttl)
        write.delete(latest, {
          step: `past the ttlSecondsAfterFinished of ${nameOf(job)}`,
          because: context.causeOf(job),
        });
    };
    if (left <= SHORT_TTL_MS) context.schedule(job, left, remove);
    else if (left < Infinity) context.scheduleAt(job, end, remove);
  }

  function restore(seeded: KubeObject): void {
    for (const pod of parts.seededFor(seeded, 'Pod')) {
      if (isFinished(pod)) counted.add(keyOf(pod));
      else if (!isCrashing(pod))
        context.schedule(pod, RUN_MS, () => finishPod(context, write, tools.objects.latest(pod)));
    }
  }

  return { sync, restore, isUnderWay: (seeded) => !outcomeOf(seeded) && countAt(seeded, 'status.active') > 0 };
}

const indexOf = (pod: KubeObject) => pod.metadata.annotations?.[INDEX];

function outcomeOf(job: KubeObject) {
  const type = ['Complete', 'Failed'].find((each) => holds(job, each));
  return type && condition(job, type);
}

function podsWanted(job: KubeObject, active: number): number {
  const [succeeded, completions] = [countAt(job, 'status.succeeded'), numberAt(job, 'spec.completions')];
  const parallelism = numberAt(job, 'spec.parallelism') ?? 1;
  if (completions !== undefined) return Math.max(Math.min(parallelism, completions - succeeded), 0);
  return succeeded > 0 ? active : parallelism;
}

/** A hand-written Job may lack the restart policy, whose default is one that never ends. */
function podTemplate(job: KubeObject): JsonObject {
  const template = templateOf(job);
  return textAt(template, 'spec.restartPolicy') === 'OnFailure'
    ? template
    : withValue(template, 'spec.restartPolicy', 'Never');
}
