import { InputError } from '../../../fakes/values/errors.ts';
import { entries, type Json } from '../../../fakes/values/json.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import type { Caller, Setting, Target } from '../../../fakes/tool.ts';
import { type Call, isWrite } from './call.ts';
import { parseReference } from '../../objects/reference.ts';
import type { Reaction } from '../spec.ts';
import { fakeClient } from './fake-clients.ts';
import type { Trial } from '../trial.ts';

/** Makes a reaction's change, as unlogged kubectl calls, so that it works alike on both backends. */
export async function react(reaction: Reaction, call: Call, trial: Trial, setting: Setting): Promise<void> {
  const kubectl = (args: string[], input?: Json) => runKubectl(args, input, trial, setting);
  if (reaction.create) {
    const { apiVersion, kind, metadata, status } = reaction.create;
    await kubectl(['create', '-f', '-'], reaction.create);
    if (status === undefined || !hasStatus(setting.types.forKind(apiVersion as string, kind as string))) return;
    const object = { apiVersion, kind, metadata };
    return kubectl(['patch', '-f', '-', '--subresource=status', ...mergePatch({ status })], object);
  }
  const targets = reaction.object === undefined ? namedBy(call) : [parseReference(reaction.object, setting.types)];
  if (targets.length === 0) throw new InputError('the call names no object: give the reaction an `object`');
  for (const { type, namespace, name = '' } of targets) {
    const object = [type, name, ...(namespace === undefined ? [] : ['-n', namespace])];
    const { patch } = reaction;
    if (patch === undefined) {
      // A controller that deletes an object also removes its finalizers.
      await kubectl(['patch', ...object, ...mergePatch({ metadata: { finalizers: null } })]);
      await kubectl(['delete', ...object, '--wait=false', '--ignore-not-found']);
    } else if (Array.isArray(patch)) {
      await kubectl(['patch', ...object, '--type=json', '--patch-file=/dev/stdin'], patch);
    } else {
      const { status, ...rest } = patch;
      const isSplit = status !== undefined && hasStatus(setting.types.resolve(type));
      const send = ['patch', ...object, '--type=merge', '--patch-file=/dev/stdin'];
      if (isSplit) await kubectl([...send, '--subresource=status'], { status });
      if (!isSplit || entries(rest).length > 0) await kubectl(send, isSplit ? rest : patch);
    }
  }
}

function namedBy({ targets, accesses }: Call): Target[] {
  const named = targets.filter(({ name }) => name !== undefined);
  return named.length > 0 ? named : accesses.filter(isWrite);
}

function mergePatch(patch: Json): string[] {
  return ['--type=merge', '-p', stringifyJson(patch)];
}

function hasStatus(type: { subresources: string[] } | undefined): boolean {
  return type?.subresources.includes('status') ?? false;
}

async function runKubectl(args: string[], input: Json | undefined, trial: Trial, setting: Setting): Promise<void> {
  const bytes = Buffer.from(stringifyJson(input ?? null));
  const caller: Caller = { cwd: '/', env: {}, read: () => Promise.resolve({ kind: 'file', bytes }), hostPath: String };
  let stderr = '';
  const exit = await trial.cluster.answer({
    command: 'kubectl',
    args,
    caller,
    setting,
    invocation: await (await fakeClient('kubectl'))(args, caller, setting),
    clock: trial.clock,
    signal: new AbortController().signal,
    stdout: () => {},
    stderr: (data) => (stderr += String(data)),
    accessed: () => {},
  });
  if (exit !== 0) throw new InputError(stderr.trim());
}
