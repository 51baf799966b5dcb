import fs from 'node:fs';
import { execaSync } from 'execa';
import type { WaitingCall } from '../../fakes/shim/shim-call.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import { findHelm } from '../system/helm-program.ts';
import { CallRouter } from './calls/call-router.ts';
import type { Call } from './calls/call.ts';
import type { Problem } from './problem.ts';
import { planConfined } from './process/confine.ts';
import { type Launch, planLaunch } from './process/launch.ts';
import { callDirectly, isLoneCall } from './process/lone-call.ts';
import { capture, MAX_OUTPUT_BYTES, runProcess, type Streams } from './process/script-process.ts';
import { TimeLimit } from './process/time-limit.ts';
import { Workspace } from './process/workspace.ts';
import type { AttemptSpec } from './spec.ts';
import type { Trial } from './trial.ts';

export const DEFAULT_TIMEOUT = 60;
const PIPEFAIL_NOTE =
  "sh is dash here, which has no pipefail; Alpine's sh is busybox, which has. " +
  "Set `shell: busybox` (or --shell busybox) if that is production's, or else use #!/bin/bash";

export interface AttemptOptions {
  /** Where the script's streams go instead of into the result. */
  streams?: Streams;
  /** Leave the attempt's folders behind, and note where. */
  keepFolder?: boolean;
  /** Starts the script in another way than as a pod would, such as on the user's terminal. */
  start?: typeof runProcess;
  /** Runs just before the script starts, as a part of the attempt. */
  before?: () => Promise<void>;
  /** Called for each call, before it is answered. */
  onCall?: (call: Pick<Call, 'command' | 'args'>) => void;
}

/** The part of an attempt that a hook shares: it runs a script and answers its calls, and neither settles nor records. */
export async function execute(
  trial: Trial,
  spec: AttemptSpec & { maxCalls: number },
  options: AttemptOptions = {},
  prepare?: (calls: Call[], limit: TimeLimit) => void,
) {
  const { timeout = DEFAULT_TIMEOUT, helmVersion = 4, namespace = 'default', maxCalls, confined } = spec;
  const stop = new AbortController();
  const failures: unknown[] = [];
  let callCount = 0;
  let launch: Launch | undefined;

  function giveUp(kind: Problem['kind'], message: string): void {
    if (!stop.signal.aborted) router.problems.push({ kind, message });
    stop.abort();
  }
  function failed(error: unknown): void {
    if (!stop.signal.aborted) failures.push(error);
    stop.abort();
  }
  function called(call: WaitingCall): void {
    options.onCall?.(call);
    if (++callCount > maxCalls)
      giveUp('call-budget', `stopped after ${maxCalls} calls (raise maxCalls or --max-calls if it is no endless loop)`);
    // In a real pod, children die with the script. So a call that a child makes after that is not answered.
    if (stop.signal.aborted) call.finish([], 137);
    else router.answer(call, confined ? () => workspace.path('work') : launch!.hostPath).then(answered, failed);
  }
  /** On an answer that the real cluster would not give, a hook could go on to do what it never does. */
  function answered(): void {
    if (confined === undefined) return;
    const lacks = router.problems.some(({ kind }) => kind !== 'no-watch');
    if (lacks || trial.clock.now() > confined.deadline) stop.abort();
  }

  const workspace = new Workspace(spec, { called, failed }, options.keepFolder);
  const setting = {
    types: trial.cluster.types,
    namespace,
    helmVersion,
    kubeconfig: workspace.path('kubeconfig'),
    realHelm() {
      // The real helm runs outside the sandbox, and would read whatever path the hook names.
      if (confined) throw new NotModelled('rendering a chart inside a hook');
      return findHelm(helmVersion);
    },
  };
  const router = new CallRouter(spec, trial, setting, stop);
  const overflow = () => giveUp('output-limit', `stopped after ${MAX_OUTPUT_BYTES >> 20} MiB of output`);
  const [stdout, stderr] = [capture(overflow), capture(overflow)];
  const limit = new TimeLimit(timeout, () => giveUp('timeout', `stopped at the time limit of ${timeout} s`));
  let isClean = false;
  try {
    prepare?.(router.calls, limit);
    await options.before?.();
    if (!isLoneCall(spec))
      launch = confined ? planConfined(spec, workspace) : planLaunch(spec, workspace, trial.volume);
    if (launch && spec.stdin !== undefined)
      fs.writeFileSync((launch.input = workspace.path('stdin')), spec.stdin.replace(/(?<!\n)$/, '\n'));
    const streams = options.streams ?? { stdin: 'ignore', stdout: stdout.sink, stderr: stderr.sink };
    const { exit, ...ended } = launch
      ? await (options.start ?? runProcess)(launch, workspace.channel, streams, stop)
      : await callDirectly(spec, called, streams, stop.signal);
    // A confined script may have left anything in the channel.
    isClean = ended.isClean && !(confined && launch);
    if (failures.length > 0) throw failures[0];
    const notes = [
      ...(launch ? [...launch.notes, ...pipefailNote(launch, exit, stderr.text())] : []),
      ...(options.keepFolder ? [`its folders are kept in ${workspace.folder}`] : []),
    ];
    return { exit, stdout: stdout.text(), stderr: stderr.text(), notes, router };
  } finally {
    await limit.end();
    workspace.remove(isClean);
  }
}

/** stderr is empty here when it is passed on to the user. Then exit code 2, dash's for a bad option, is the clue. */
function pipefailNote({ wantsPipefail, env }: Launch, exit: number, stderr: string): string[] {
  const isSuspect = wantsPipefail && exit === 2 && stderr === '';
  const hasDied = isSuspect
    ? execaSync('sh', ['-o', 'pipefail', '-c', ':'], { env, extendEnv: false, reject: false }).failed
    : /Illegal option -o pipefail/.test(stderr);
  return hasDied ? [PIPEFAIL_NOTE] : [];
}
