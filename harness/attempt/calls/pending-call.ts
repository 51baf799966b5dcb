import type { Output, WaitingCall } from '../../../fakes/shim/shim-call.ts';
import type { ApiRequest, Caller, Invocation, Meaning, Setting } from '../../../fakes/tool.ts';
import { inputs } from '../../system/read-file.ts';
import type { Account, RequestRules } from '../cluster-call.ts';
import type { Problem } from '../problem.ts';
import { NOT_FOUND_HOOK } from '../process/workspace.ts';
import { denial } from '../rights/rbac.ts';
import { isNamespaceCheck } from '../rules/request-fault.ts';
import { type Call, commandLine, isClusterCommand } from './call.ts';
import { fakeClient } from './fake-clients.ts';

/** A call that has not been answered yet. */
export interface PendingCall {
  shim: WaitingCall;
  call: Call;
  output: Output[];
  caller: Caller;
  /** For kubectl and helm. */
  invocation?: Invocation;
  /** What its fault does to each of its requests. */
  strike?: RequestRules['intercept'];
}

/** Works out what a call means, reading its input if the real command would. */
export async function readCall(
  shim: WaitingCall,
  setting: Setting,
  hostPath: Caller['hostPath'],
  name = shim.command,
): Promise<PendingCall> {
  const { cwd, env, rawArgs } = shim;
  const [command = '', ...args] = name === NOT_FOUND_HOOK ? shim.args : [name, ...shim.args];
  function read(path: string) {
    inputs.add(hostPath(path));
    return shim.read(path);
  }
  const caller = { cwd, env, rawArgs, hostPath, read };
  const tool = isClusterCommand(command) ? await fakeClient(command) : undefined;
  const invocation = await tool?.(args, caller, setting);
  const verb = args.find((arg) => !arg.startsWith('-')) ?? '';
  const meaning: Meaning = invocation?.meaning ?? { verb, targets: [], effect: 'none' };
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const dryRun = tool !== undefined && ownArgs.some((arg) => /^--(dry-run|local)(=(?!none|false)|$)/.test(arg));
  const call = { command, args, ...meaning, dryRun, accesses: [], stderr: '' };
  return { shim, caller, invocation, output: [], call };
}

/** Notes the rights that one call needs, and shows its requests to its fault. */
export function requestRules(
  { call, strike }: PendingCall,
  account: Account | undefined,
  pause: RequestRules['pause'],
  problems: Problem[],
): RequestRules {
  let deniedWatch: ApiRequest | undefined;
  let hasRelisted = false;

  function needed(right: ApiRequest): void {
    (call.rights ??= []).push(right);
  }

  /** A client that may not watch lists again after ever longer pauses. Whether it sees a change in time is then chance. */
  function noteRelist({ type, name }: ApiRequest): void {
    if (!deniedWatch || !account || hasRelisted) return;
    if (deniedWatch.type?.plural !== type?.plural || deniedWatch.name !== name) return;
    hasRelisted = true;
    const cause = denial(account, deniedWatch).message;
    problems.push({ kind: 'no-watch', message: `${commandLine(call)} can end in time only by chance: ${cause}` });
  }

  return {
    account,
    pause,
    needed,
    intercept(request) {
      if (!isNamespaceCheck(request, call)) needed(request);
      if (request.verb === 'list') noteRelist(request);
      return strike?.(request);
    },
    denied(request) {
      if (request.verb === 'watch') deniedWatch = request;
    },
  };
}
