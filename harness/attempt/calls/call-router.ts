import path from 'node:path';
import { NotModelled } from '../../../fakes/values/errors.ts';
import type { ShimCall } from '../../../fakes/shim/shim-call.ts';
import type { ApiRequest, Invocation, Setting } from '../../../fakes/tool.ts';
import { type Call, commandLine } from './call.ts';
import { type PendingCall, readCall } from './pending-call.ts';
import { asLine, faultText, isIgnored } from './faults.ts';
import { imageHas } from '../process/image-tools.ts';
import { matchesCall, neverFired, Trigger } from './match.ts';
import { aliasesOf } from './aliases.ts';
import type { Account } from '../cluster-call.ts';
import { isNamespaceCheck, RequestFault } from './request-fault.ts';
import { accountOf } from '../rights/rbac.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { CREDENTIAL_PLUGIN } from '../process/workspace.ts';
import type { Problem } from '../problem.ts';
import { Reactions } from './reactions.ts';
import type { AttemptSpec, Fault } from '../spec.ts';
import { Stubs } from './stubs.ts';
import { answerDate, answerSleep } from './time-commands.ts';
import type { Trial } from '../trial.ts';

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
  readonly #account: Account | undefined;
  readonly #faults: Trigger<Fault>[];
  readonly #misses = new Map<Trigger<Fault>, number>();
  readonly #reactions: Reactions;
  readonly #stubs: Stubs;

  constructor(spec: AttemptSpec, trial: Trial, setting: Setting, stop: AbortController) {
    this.#trial = trial;
    this.#setting = { ...setting, aliases: aliasesOf(spec, setting.kubeconfig) };
    this.#stop = stop;
    this.#spec = spec;
    this.#account = accountOf(spec);
    this.#faults = (spec.faults ?? []).map((fault) => new Trigger(fault.call, fault));
    this.#reactions = new Reactions(spec, trial, setting, this.problems);
    this.#stubs = new Stubs(spec.stubs ?? [], setting.types);
  }

  async answer(shim: ShimCall, hostPath: (file: string) => string): Promise<void> {
    const pending = await readCall(shim, this.#setting, (file) => hostPath(path.resolve(shim.cwd, file)));
    const { call, output } = pending;
    if (this.#stop.signal.aborted) return;
    this.calls.push(call);
    try {
      await this.#trial.clock.advance(CALL_MS);
      call.exit = await this.#applyFaults(pending);
    } catch (error) {
      if (!(error instanceof NotModelled)) throw error;
      call.notModelled = error.message;
      call.exit = 125;
      this.problems.push({ kind: 'not-modelled', message: `not modelled: ${error.message}, in: ${commandLine(call)}` });
      output.push({ stream: 'stderr', data: `seatrial: not modelled: ${error.message}\n` });
    }
    call.stderr = output.flatMap(({ stream, data }) => (stream === 'stderr' ? [String(data)] : [])).join('');
    if (call.exit !== undefined) shim.finish(output, call.exit);
  }

  /** A problem for each fault or reaction that never fired, since the case then did not test what it says. */
  unfired(): Problem[] {
    const missed = [...this.#misses]
      .filter(([{ rule, fired }, misses]) => !rule.optional && misses === fired)
      .map(([{ pattern }]): Problem => ({
        kind: 'unfired',
        message: `the fault on ${stringifyJson(pattern)} never fired: the call sent no request that it strikes (see \`request\`)`,
      }));
    return [...neverFired('fault', this.#faults), ...missed, ...this.#reactions.unfired(), ...this.#stubs.unused()];
  }

  /** Resolves to undefined when the call is never to return. */
  async #applyFaults(pending: PendingCall): Promise<number | undefined> {
    const { call, output } = pending;
    const due = this.#faults.filter((trigger) => trigger.isDue(call, this.#setting.types));
    const warnings = due.filter(({ rule }) => rule.warning !== undefined);
    const failure = due.find(({ rule }) => rule.warning === undefined);
    for (const trigger of failure ? [...warnings, failure] : warnings) {
      trigger.fired += 1;
      call.fault = this.#faults.indexOf(trigger);
      if (trigger.rule.warning !== undefined) output.push({ stream: 'stderr', data: asLine(trigger.rule.warning) });
    }
    if (failure === undefined) return this.#applyReactions(pending);
    if (this.#strikesRequests(failure.rule, pending)) return this.#strikeRequests(failure, pending);
    if (failure.rule.request === undefined) return this.#strikeCall(failure.rule, pending);
    this.#miss(failure);
    return this.#applyReactions(pending);
  }

  /** Whether a client words the failure. A `message` is the user's own, but a failed read may print before it. */
  #strikesRequests({ message, kill, request }: Fault, { call, invocation }: PendingCall): boolean {
    const isStubbed = this.#spec.stubs?.some((stub) => matchesCall(stub.call, call, this.#setting.types));
    if (!invocation || call.effect === 'none' || isStubbed || !imageHas(this.#spec.tools, call.command)) return false;
    if (message !== undefined) return call.effect === 'read';
    return kill === undefined || kill === 'during' || request !== undefined;
  }

  async #strikeCall(fault: Fault, pending: PendingCall): Promise<number | undefined> {
    const isApplied = fault.error === 'reply-lost' || (fault.kill ?? 'before') !== 'before';
    if (isApplied) await this.#applyReactions({ ...pending, output: [] });
    return this.#failCall(fault, pending);
  }

  #failCall(fault: Fault, { call, output }: PendingCall): number | undefined {
    if (fault.kill) return void this.#stop.abort();
    if (isIgnored(fault, call)) return 0;
    output.push({ stream: 'stderr', data: faultText(fault, call, this.#account) });
    return fault.exit ?? 1;
  }

  async #strikeRequests(trigger: Trigger<Fault>, pending: PendingCall): Promise<number | undefined> {
    const { rule } = trigger;
    const scene = { call: pending.call, types: this.#setting.types, account: this.#account };
    const fault = new RequestFault(rule, { ...scene, kill: () => this.#stop.abort() });
    const struck: PendingCall = { ...pending, output: [], fault };
    const mayTakeEffect = Boolean(rule.request ?? rule.kill) || rule.error === 'reply-lost';
    let exit: number | undefined;
    try {
      const isDone = (code?: number) => code === 0 || (rule.error === 'reply-lost' && fault.struck > 0);
      exit = await (mayTakeEffect ? this.#applyReactions(struck, isDone) : this.#reply(struck, async () => {}));
    } catch (error) {
      if (this.#stop.signal.aborted) return undefined;
      // A call that is refused outright needs no model.
      if (!(error instanceof NotModelled) || mayTakeEffect || fault.struck > 0) throw error;
      return this.#failCall(rule, pending);
    }
    if (this.#stop.signal.aborted) return undefined;
    if (rule.message !== undefined && exit !== 0)
      pending.output.push(...struck.output.filter(({ stream }) => stream === 'stdout'));
    if (rule.message !== undefined || (fault.sent === 0 && !rule.request)) return this.#failCall(rule, pending);
    pending.output.push(...struck.output);
    if (fault.struck === 0) this.#miss(trigger);
    return fault.struck > 0 && exit !== 0 ? (rule.exit ?? exit) : exit;
  }

  /** The call matched, but sent no request for the fault to strike. */
  #miss(trigger: Trigger<Fault>): void {
    this.#misses.set(trigger, (this.#misses.get(trigger) ?? 0) + 1);
  }

  async #applyReactions(
    pending: PendingCall,
    isDone = (exit?: number): boolean => exit === 0,
  ): Promise<number | undefined> {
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
    if (this.#stubs.has(command)) throw new NotModelled(`a call of ${command} that no stub matches`);
    return this.#notFound(pending, 'is not installed on this machine');
  }

  #notFound({ call, output }: PendingCall, why: string): number {
    this.problems.push({ kind: 'missing-tool', message: `${call.command} ${why}, in: ${commandLine(call)}` });
    output.push({ stream: 'stderr', data: `${call.command}: command not found\n` });
    return 127;
  }

  async #askCluster(
    { call, caller, output, fault }: PendingCall,
    invocation: Invocation,
    beforeWaiting: () => Promise<void>,
  ): Promise<number> {
    const { cluster, clock } = this.#trial;
    const needed = (right: ApiRequest) => void (call.rights ??= []).push(right);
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
          if (this.#reactions.isEmpty) return;
          realWait ??= setTimeout(() => void beforeWaiting().then(() => clock.drain()), REAL_WAIT_MS);
        },
        requests: {
          account: this.#account,
          needed,
          intercept(request) {
            if (!isNamespaceCheck(request, call)) needed(request);
            return fault?.strike(request);
          },
          pause: (ms) => beforeWaiting().then(() => clock.advance(ms)),
        },
        clock: {
          now: clock.now,
          async waitUntil(isMet, timeoutMs) {
            if (isMet()) return true;
            await beforeWaiting();
            // A wait with no timeout ends in NotModelled, and is unmet too.
            let wasMet = false;
            try {
              wasMet = await clock.waitUntil(isMet, timeoutMs);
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
