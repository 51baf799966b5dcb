import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { checkKubeconfig, isOwnContext } from '../../../fakes/tool.ts';
import type { ClusterCall } from '../../attempt/cluster-call.ts';

// The real programs get calls that the fakes cannot parse, so these few flags are looked for on their own.
const FLAGS = {
  kubectl: {
    // A short flag may stand behind others that take no value, as in `-As`.
    server: /^(--server(?:=|$)|-[ARhiqtw]*s=?)(.*)$/s,
    context: /^(--(?:context|cluster)(?:=|$))(.*)$/s,
    input: /^(--(?:filename|env)(?:=|$)|-[ARw]*[fe]=?)(.*)$/s,
    file: /^(--(?:from-file|from-env-file|patch-file|cert|key|template|kustomize|output)(?:=|$)|-[ok]=?)(.*)$/s,
  },
  helm: {
    server: /^(--kube-apiserver(?:=|$))(.*)$/s,
    context: /^(--kube-context(?:=|$))(.*)$/s,
    input: /^(--values(?:=|$)|-[gi]*f=?)(.*)$/s,
    file: /^(--(?:set-file|output-dir)(?:=|$))(.*)$/s,
  },
};
const KUBECONFIG = /^(--kubeconfig(?:=|$))(.*)$/s;
/** These would take the place of the script's service account, or add to it. */
const IDENTITY = /^(--(?:as(?:-group|-uid)?|kube-as-(?:user|group))(?:=|$))(.*)$/s;
const DESCRIPTOR = /^\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/(\d+))$/;

interface Translation {
  args: string[];
  /** By number, the caller's descriptors that the program is going to read, each with the caller's path for it. */
  descriptors: Map<number, string>;
}

/** A call's arguments as the harness process must give them. NotModelled if the call is for another cluster. */
export async function translate(
  { command, args, caller, setting, requests }: ClusterCall,
  kubeconfig: string,
): Promise<Translation> {
  const flags = FLAGS[command];
  const descriptors = new Map<number, string>();
  const kubeconfigs: string[] = [];

  const another = (what: string, value: string) => {
    if (value !== '') throw new NotModelled(`another cluster (${what} ${value})`);
    return value;
  };
  const ownContext = (what: string, name = '') => (isOwnContext(name, setting) ? name : another(what, name));
  const locate = (file: string) => {
    const descriptor = DESCRIPTOR.exec(file);
    if (descriptor) descriptors.set(Number(descriptor[1] ?? 0), file);
    return descriptor || !path.isAbsolute(file) ? file : caller.hostPath(file);
  };
  const locateInput = (file: string) => {
    if (file === '-') locate('/dev/stdin');
    return locate(file);
  };

  // Node cannot hand such bytes to a program.
  if (caller.rawArgs?.some((bytes) => !isUtf8(bytes))) throw new NotModelled('an argument that is not UTF-8');
  if (command === 'helm') ownContext('HELM_KUBECONTEXT', caller.env.HELM_KUBECONTEXT);
  const rules: [RegExp, (value: string) => string][] = [
    [KUBECONFIG, (value) => (kubeconfigs.push(value), kubeconfig)],
    [IDENTITY, (value) => (requests?.account ? another('the identity', value) : value)],
    [flags.server, (value) => another('the server', value)],
    [flags.context, (value) => ownContext('the context or cluster', value)],
    [flags.input, (value) => value.split(',').map(locateInput).join(',')],
    // `key=path`, `go-template-file=path` and lists of such.
    [flags.file, (value) => value.replace(/(?<=^|[=,])\/[^=,]*(?=,|$)/g, (file) => locate(file))],
  ];

  const translated = [...args];
  for (let i = 0; i < args.length && args[i] !== '--'; i += 1) {
    const word = args[i] ?? '';
    const [pattern, rewrite] = rules.find(([pattern]) => pattern.test(word)) ?? [];
    const [, flag = '', attached = ''] = pattern?.exec(word) ?? [];
    if (!rewrite) translated[i] = command === 'helm' ? locate(word) : word;
    else if (attached || flag.endsWith('=')) translated[i] = flag + rewrite(attached);
    else if (++i < args.length) translated[i] = rewrite(args[i] ?? '');
  }
  await checkKubeconfig(kubeconfigs.at(-1) ?? '', caller, setting);
  return { args: translated, descriptors };
}
