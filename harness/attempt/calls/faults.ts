import { HELM_RELEASE } from '../../../fakes/tool.ts';
import type { Call } from './call.ts';
import type { Fault } from '../spec.ts';

type Wording = (subject: { type: string; name: string; namespace?: string; verb: string }) => [string, string];

/** Each error's reason and message. An empty reason is a failure of the connection rather than a reply. */
const ERRORS: Record<NonNullable<Fault['error']>, Wording> = {
  unavailable: () => ['ServiceUnavailable', 'the server is currently unable to handle the request'],
  timeout: () => [
    'Timeout',
    'the server was unable to return a response in the time allotted, but may still be processing the request',
  ],
  forbidden: ({ type, name, namespace, verb }) => [
    'Forbidden',
    `${type}${name && ` "${name}"`} is forbidden: User "system:serviceaccount:default:migration" cannot ${verb} ` +
      `resource "${type.split('.')[0]}" in API group "${type.split('.').slice(1).join('.')}" ` +
      (namespace === undefined ? 'at the cluster scope' : `in the namespace "${namespace}"`),
  ],
  conflict: ({ type, name }) => [
    'Conflict',
    `Operation cannot be fulfilled on ${type} "${name}": the object has been modified; ` +
      'please apply your changes to the latest version and try again',
  ],
  'not-found': ({ type, name }) => [
    'NotFound',
    name ? `${type} "${name}" not found` : 'the server could not find the requested resource',
  ],
  'reply-lost': () => ['', 'http2: client connection lost'],
};

/** What kubectl or helm prints on stderr when this fault fails a call. Undefined for a warning or a kill. */
export function faultText({ error, message }: Fault, call: Call): string | undefined {
  if (error === undefined) return message === undefined ? undefined : asLine(message);
  const { type = 'resources', name = '', namespace } = call.targets[0] ?? {};
  const verb = call.effect === 'write' ? (/^(create|delete)$/.exec(call.verb)?.[0] ?? 'patch') : name ? 'get' : 'list';
  const [reason, text] = ERRORS[error]({ type: type === HELM_RELEASE ? 'secrets' : type, name, namespace, verb });
  if (call.command !== 'kubectl') return `Error: ${text}\n`;
  return reason ? `Error from server (${reason}): ${text}\n` : `Unable to connect to the server: ${text}\n`;
}

/** With --ignore-not-found, kubectl treats any NotFound as success, even one from a fault. */
export function isIgnored({ error }: Fault, { args }: Call): boolean {
  return error === 'not-found' && args.some((arg) => /^--ignore-not-found(=true)?$/.test(arg));
}

export function asLine(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}
