import { quote } from '../../../fakes/shim/scripts.ts';
import type { PendingCall } from './pending-call.ts';
import type { Stub } from '../spec.ts';

/** Gives a stub's reply to its `turn`th call, counted from 0. Resolves to the exit code. */
export async function replyAsStub(
  { shim, call, output }: PendingCall,
  { replies, stdin }: Stub,
  turn: number,
): Promise<number> {
  const { stdout = '', stderr = '', exit, run } = replies[Math.min(turn, replies.length - 1)] ?? {};
  call.stubbed = true;
  const input = stdin ? await shim.read('/dev/stdin') : undefined;
  if (input?.kind === 'file') call.payload ??= input.bytes.toString();
  output.push({ stream: 'stdout', data: stdout }, { stream: 'stderr', data: stderr });
  const ran = run === undefined ? 0 : await shim.run(`/bin/sh -c ${quote(run)} ${quote(call.command)} "$@"`);
  return exit ?? ran;
}
