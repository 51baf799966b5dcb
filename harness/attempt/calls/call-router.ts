import path from 'node:path';
import type { WaitingCall } from '../../../fakes/shim/shim-call.ts';
import type { Invocation, Setting } from '../../../fakes/tool.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import type { Problem } from '../problem.ts';
import { imageHas } from '../process/image-tools.ts';
import { CREDENTIAL_PLUGIN } from '../process/workspace.ts';
import { accountOf } from '../rights/rbac.ts';
import { Faults } from '../rules/faults.ts';
import { reactionsOf } from '../rules/reactions.ts';
import { Stubs } from '../rules/stubs.ts';
import type { AttemptSpec } from '../spec.ts';
import type { Trial } from '../trial.ts';
import { aliasesOf } from './aliases.ts';
import { type Call, commandLine } from './call.ts';
import { waitAdvice } from './gaps.ts';
import { answerOc, isKubectlCommand } from './oc.ts';
import { type PendingCall, readCall, requestRules } from './pending-call.ts';
import { answerDate, answerSleep } from './time-commands.ts';

/** Each call moves the virtual clock by this much, so that a script never sees time stand still. */
const CALL_MS = 10;
/** A real kubectl that has reached the server and is still running after this long is taken to be waiting. */
const REAL_WAIT_MS = 700;

/** Logs an attempt's calls, applies faults and reactions, and sends each call to a stub, the clock or the cluster. */
export class CallRouter {
  readonly calls: Call[] = [];
  readonly problems: Problem[] = [];
  readonly #trial: Trial;
  readonly #setting: Setting;
  readonly #stop: AbortController;
  readonly #spec: AttemptSpec;
  readonly #faults: Faults;
  readonly #reactions: ReturnType<typeof reactionsOf>;
  readonly #stubs: Stubs;

  constructor(spec: AttemptSpec, trial: Trial, setting: Setting, stop: AbortController) {
    this.#trial = trial;
    this.#setting = { ...setting, aliases: aliasesOf(spec, setting.kubeconfig) };
    this.#stop = stop;
    this.#spec = spec;
    this.#faults = new Faults(spec, setting.types, stop, {
      react: (pending, isDone) => this.#react(pending, isDone),
      reply: (pending) => this.#reply(pending, async () => {}),
    });
    this.#reactions = reactionsOf(spec, trial, setting, this.problems);
    this.#stubs = new Stubs(spec.stubs ?? [], setting.types);
  }

  async answer(shim: WaitingCall, hostPath: (file: string) => string): Promise<void> {
    const read = (command?: string) =>
      readCall(shim, this.#setting, (file) => hostPath(path.resolve(shim.cwd, file)), command);
    let pending = await read();
    if (shim.command === 'oc' && !this.#stubs.matches(pending.call) && (await isKubectlCommand(shim.args)))
      pending = await read('kubectl');
    const { call, output } = pending;
    if (this.#stop.signal.aborted) return;
    this.calls.push(call);
    try {
      await this.#trial.clock.advance(CALL_MS);
      call.exit = await this.#faults.answer(pending);
    } catch (error) {
      if (!(error instanceof NotModelled)) throw error;
      call.notModelled = error.message;
      call.exit = 125;
      const advice = call.unmetWait ? ` (${waitAdvice(call, this.#trial.cluster.controllers?.groups ?? [])})` : '';
      const message = `not modelled: ${error.message}${advice}, in: ${commandLine(call)}`;
      // A script may retry the same call in a loop.
      if (this.problems.at(-1)?.message !== message)
        this.problems.push({ kind: 'not-modelled', message, feature: error.message });
      output.push({ stream: 'stderr', data: `seatrial: not modelled: ${error.message}\n` });
    }
    call.stderr = output.flatMap(({ stream, data }) => (stream === 'stderr' ? [String(data)] : [])).join('');
    await this.#trial.onAnswer?.(call, output);
    if (call.exit !== undefined) shim.finish(output, call.exit);
  }

  /** A problem for each fault or reaction that never fired, since the case then did not test what it says. */
  unfired(): Problem[] {
    return [...this.#faults.unfired(), ...this.#reactions.unfired(), ...this.#stubs.unused()];
  }

  async #react(pending: PendingCall, isDone = (exit?: number): boolean => exit === 0): Promise<number | undefined> {
    await this.#reactions.fire('before', pending.call);
    // An `after` reaction fires as soon as the call starts to wait, since the call may be waiting for it.
    let reacted: Promise<void> | undefined;
    const reactOnce = () => (reacted ??= this.#reactions.fire('after', pending.call));
    const exit = await this.#reply(pending, reactOnce);
    await (isDone(exit) ? reactOnce() : reacted);
    return exit;
  }

  async #reply(pending: PendingCall, beforeWaiting: () => Promise<void>): Promise<number | undefined> {
    const { call, invocation } = pending;
    const { command } = call;
    if (command === CREDENTIAL_PLUGIN) {
      throw new NotModelled(
        'a real Kubernetes client, run by its full path or from another PATH (stub it, or leave PATH alone)',
      );
    }
    if (!imageHas(this.#spec.tools, command)) return this.#notFound(pending, "is not among the image's tools");
    const stubbed = this.#stubs.answer(pending);
    if (stubbed) return stubbed;
    if (invocation) return this.#askCluster(pending, invocation, beforeWaiting);
    if (command === 'date') return answerDate(pending, this.#trial.clock);
    if (command === 'sleep') return answerSleep(pending, this.#trial.clock);
    if (command === 'oc') return answerOc(pending, this.#setting);
    if (this.#stubs.has(command)) throw new NotModelled(`a call of ${command} that no stub matches`);
    return this.#notFound(pending, 'is not installed on this machine');
  }

  #notFound({ call, output }: PendingCall, why: string): number {
    this.problems.push({ kind: 'missing-tool', message: `${call.command} ${why}, in: ${commandLine(call)}` });
    output.push({ stream: 'stderr', data: `${call.command}: command not found\n` });
    return 127;
  }

  async #askCluster(pending: PendingCall, invocation: Invocation, beforeWaiting: () => Promise<void>): Promise<number> {
    const { call, caller, output } = pending;
    const { cluster, clock } = this.#trial;
    const pause = (ms: number) => beforeWaiting().then(() => clock.forScript(() => clock.advance(ms)));
    let realWait: NodeJS.Timeout | undefined;
    try {
      return await cluster.answer({
        command: call.command as 'kubectl' | 'helm',
        args: call.args,
        caller,
        invocation,
        setting: this.#setting,
        signal: this.#stop.signal,
        stdout: (data) => output.push({ stream: 'stdout', data }),
        stderr: (data) => output.push({ stream: 'stderr', data }),
        accessed: (access) => {
          call.accesses.push(access);
          if (!this.#spec.reactions?.length) return;
          realWait ??= setTimeout(() => void beforeWaiting().then(() => clock.drain()), REAL_WAIT_MS);
        },
        requests: requestRules(pending, accountOf(this.#spec), pause, this.problems),
        clock: {
          now: clock.now,
          controllers: cluster.controllers?.groups,
          advance: pause,
          async waitUntil(isMet, timeoutMs) {
            if (isMet()) return true;
            await beforeWaiting();
            // A wait with no timeout ends in NotModelled, and is unmet too.
            let wasMet = false;
            try {
              wasMet = await clock.forScript(() => clock.waitUntil(isMet, timeoutMs));
            } finally {
              if (!wasMet) call.unmetWait = true;
            }
            return wasMet;
          },
        },
      });
    } finally {
      clearTimeout(realWait);
    }
  }
}
