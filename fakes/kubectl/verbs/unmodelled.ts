import { quote } from '../../go/quote.ts';
import { usageFailure } from '../failure.ts';
import { readQuery } from '../targets/query.ts';
import { targetOf } from '../targets/type-args.ts';
import { DRY_RUN, FILES, KUSTOMIZE, SELECTING, SELECTOR, type Call, type Verb } from '../verb.ts';

// These commands have no `run`, but stubs and faults match on what they mean, so their arguments are still read.

/** The summary of every command that is not modelled. */
export const NOT_MODELLED = 'Not modelled';

const POD = '-c,--container=string --pod-running-timeout=duration';

export const exec = known('write', `${POD} -f,--filename=slice -q,--quiet -i,--stdin -t,--tty`, firstPod);
export const attach = known('write', `${POD} -q,--quiet -i,--stdin -t,--tty`, firstPod);
export const portForward = known('read', '--address=slice --pod-running-timeout=duration', firstPod);

export const logs = known(
  'read',
  `${POD} ${SELECTOR} --all-containers --all-pods -f,--follow --ignore-errors --insecure-skip-tls-verify-backend
    --limit-bytes=int --max-log-requests=int --prefix -p,--previous --since=duration --since-time=string --tail=int
    --timestamps`,
  firstPod,
);

export const describe = known(
  'read',
  `${FILES} ${KUSTOMIZE} ${SELECTOR} -A,--all-namespaces --chunk-size=int --show-events`,
  ({ args }) => args,
);

export const cp: Verb = {
  ...known('write', '-c,--container=string --no-preserve --retries=int', () => []),
  plan: (call) => ({
    effect: call.args[1]?.includes(':') ? 'write' : 'read',
    targets: call.args.flatMap((arg) => {
      const [, namespace = call.namespace, name] = /^(?:([^/:]+)\/)?([^/:]+):/.exec(arg) ?? [];
      return name === undefined ? [] : [{ ...targetOf(call, 'pods', name), namespace }];
    }),
  }),
};

/** A command that only holds others. */
export function group(aliases?: string[]): Verb {
  return {
    ...known('none', '', () => []),
    aliases,
    check(call) {
      if (call.args.length > 0) throw usageFailure(call, `unknown command ${quote(call.args.join(' '))}`);
    },
  };
}

/** A command that takes no object. */
export function other(effect: Verb['effect']): Verb {
  return partlyKnown(effect, () => []);
}

/** A command that starts with `TYPE NAME` or `TYPE/NAME`, or takes manifests. */
export function onObject(effect: Verb['effect']): Verb {
  return partlyKnown(effect, ({ args }) => args.slice(0, args[0]?.includes('/') ? 1 : 2));
}

/** A command that starts with the name of an object of one type. */
export function onNamed(effect: Verb['effect'], type: string, aliases?: string[]): Verb {
  return {
    ...partlyKnown(effect, ({ args }) => (args[0]?.includes('/') ? [args[0]] : [type, ...args.slice(0, 1)])),
    aliases,
  };
}

function partlyKnown(effect: Verb['effect'], resources: (call: Call) => string[]): Verb {
  const flags = `${DRY_RUN} ${FILES} ${SELECTING} -c,--container=string -o,--output=string`;
  return { ...known(effect, flags, resources), hasOtherFlags: true };
}

function known(effect: Verb['effect'], flags: string, resources: (call: Call) => string[]): Verb {
  return {
    summary: NOT_MODELLED,
    flags: '',
    unmodelledFlags: flags,
    effect,
    plan: async (call) => (await readQuery(call, resources(call))).meaning,
  };
}

function firstPod({ args, flags }: Call): string[] {
  const [first] = args.slice(0, flags.dashAt);
  if (first === undefined) return flags.has('selector') ? ['pods'] : [];
  return [first.includes('/') ? first : `pods/${first}`];
}
