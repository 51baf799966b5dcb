import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { quote } from '../../../fakes/shim/scripts.ts';
import type { TypeNames } from '../../objects/reference.ts';
import type { Call } from '../calls/call.ts';
import type { PendingCall } from '../calls/pending-call.ts';
import type { Problem } from '../problem.ts';
import type { Reply, Stub } from '../spec.ts';
import { matchesCall } from './match.ts';

/** The stubs of one attempt. */
export class Stubs {
  readonly #stubs: { stub: Stub; used: number }[];
  readonly #types: TypeNames;

  constructor(stubs: Stub[], types: TypeNames) {
    this.#stubs = stubs.map((stub) => ({ stub, used: 0 }));
    this.#types = types;
  }

  /** The exit code of the first stub that matches, or undefined if none does. */
  answer(pending: PendingCall): Promise<number> | undefined {
    const found = this.#stubs.find(({ stub }) => matchesCall(stub.call, pending.call, this.#types));
    return found && replyAsStub(pending, found.stub, found.used++);
  }

  matches(call: Call): boolean {
    return this.#stubs.some(({ stub }) => matchesCall(stub.call, call, this.#types));
  }

  has(command: string): boolean {
    return this.#stubs.some(({ stub }) => stub.call.command === command);
  }

  /** A problem for each stub that was to fail a call and never did, since the case then did not test that failure. */
  unused(): Problem[] {
    return this.#stubs
      .filter(({ stub, used }) => !stub.optional && isFailing(stub.replies) && !isFailing(stub.replies.slice(0, used)))
      .map(({ stub, used }) => ({
        kind: 'unfired',
        message:
          `the stub on ${stringifyJson(stub.call)} never gave its failing reply: it answered ${used} of the calls ` +
          '(if that is meant, add `optional: true`)',
      }));
  }
}

export function isFailing(replies: Reply[]): boolean {
  return replies.some(({ exit, run = '' }) => exit ?? /(^|[;\n])\s*(exit [1-9]\d*|false)\s*$/.test(run));
}

/** Gives a stub's reply to its `turn`th call, counted from 0. Resolves to the exit code. */
async function replyAsStub(pending: PendingCall, { replies, stdin }: Stub, turn: number): Promise<number> {
  const { shim, call, output } = pending;
  const { stdout = '', stderr = '', exit, run } = replies[Math.min(turn, replies.length - 1)] ?? {};
  call.stubbed = true;
  const input = stdin ? await shim.read('/dev/stdin') : undefined;
  if (input?.kind === 'file') call.payload ??= input.bytes.toString();
  output.push({ stream: 'stdout', data: stdout }, { stream: 'stderr', data: stderr });
  const ran = run === undefined ? 0 : await shim.run(`/bin/sh -c ${quote(run)} ${quote(call.command)} "$@"`);
  return exit ?? ran;
}
