import { CONTEXT, SERVER, type Setting } from '../../../fakes/tool.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import type { PendingCall } from './pending-call.ts';

/** OpenShift's `oc` has kubectl's commands, and more of its own. */
export async function isKubectlCommand(args: string[]): Promise<boolean> {
  const { findCommand } = await import('../../../fakes/kubectl/command-line/command.ts');
  return findCommand(args).unknown === undefined;
}

/** Answers the commands of its own with which scripts begin. A project is the namespace of the later calls. */
export function answerOc({ call, output }: PendingCall, setting: Setting): number {
  const [, verb, project] = /^(whoami$|project(?: -q| --short| (\w\S*))?$)/.exec(call.args.join(' ')) ?? [];
  if (verb === undefined) throw new NotModelled(`oc ${call.verb} (stub this call to give it an answer)`);
  setting.namespace = project ?? setting.namespace;
  const sentence = `${project ? 'Now using' : 'Using'} project "${setting.namespace}" on server "${SERVER}".`;
  const text = verb === 'whoami' ? CONTEXT : verb.includes(' -') ? setting.namespace : sentence;
  output.push({ stream: 'stdout', data: `${text}\n` });
  return 0;
}
