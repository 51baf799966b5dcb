import { NotModelled } from '../../values/errors.ts';
import { parseDuration } from '../../go/duration.ts';
import { checkKubeconfig, CONTEXT, isOwnContext, type Caller } from '../../tool.ts';
import { refuse } from '../failure.ts';
import type { Call } from '../verb.ts';

/** The flags of `kubectl options` that are honoured, or that change nothing about the answer. */
export const GLOBAL_FLAGS = `-n,--namespace=string --kubeconfig=string --context=string --cluster=string --user=string
  --cache-dir=string --disable-compression --insecure-skip-tls-verify --log-flush-frequency=duration
  --match-server-version --request-timeout=string -v,--v=int`;

export const UNMODELLED_GLOBAL_FLAGS = `--as=string --as-group=array --as-uid=string --certificate-authority=string
  --client-certificate=string --client-key=string -h,--help --kuberc=string --password=string --profile=string
  --profile-output=string -s,--server=string --tls-server-name=string --token=string --username=string --vmodule=string
  --warnings-as-errors`;

/** A call meant for another cluster, or another identity, must never reach the script's own. */
export async function checkConnection({ command, flags, setting }: Call, caller: Caller): Promise<void> {
  await checkKubeconfig(flags.string('kubeconfig'), caller, setting);
  // To the commands that make bindings, `--user` is a subject.
  for (const flag of ['context', 'cluster', ...(command.endsWith('rolebinding') ? [] : ['user'])]) {
    const name = flags.string(flag);
    const isOwn = flag === 'context' ? isOwnContext(name, setting) : name === CONTEXT;
    if (name !== '' && !isOwn) throw new NotModelled(`another ${flag} (--${flag} ${name})`);
  }
  if (flags.int('v') > 0) throw new NotModelled('verbose logging (-v)');
  const timeout = flags.string('request-timeout');
  refuse([
    !/^\d*$/.test(timeout) && typeof parseDuration(timeout) !== 'number',
    'Invalid timeout value. Timeout must be a single integer in seconds, or an integer followed by a corresponding time unit (e.g. 1s | 2m | 3h)',
  ]);
}
