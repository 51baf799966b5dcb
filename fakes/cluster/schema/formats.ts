import { isIP, isIPv6 } from 'node:net';
import { parseDuration } from '../../go/duration.ts';
import { isTime } from './scalars.ts';

const DURATION_UNIT = /\d\s*(ns|us|µs|ms|s|m|h|hr|d|w|wk|(nano|micro|milli|sec|min|hour|day|week)[a-z]*)(?![a-zµ])/i;
const LABEL = /^[\p{L}\p{S}\d]([\p{L}\p{S}\d-]{0,61}[\p{L}\p{S}\d])?$/u;

const FORMATS = new Map<string, (text: string) => boolean>([
  ['datetime', (text) => isTime(text.toUpperCase())],
  ['date', (text) => isTime(`${text}T00:00:00Z`)],
  ['duration', (text) => typeof parseDuration(text) === 'number' || DURATION_UNIT.test(text)],
  ['byte', (text) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text)],
  ['uuid', uuid('[\\da-f]', '[\\da-f]')],
  ['uuid3', uuid('3', '[\\da-f]')],
  ['uuid4', uuid('4', '[89ab]')],
  ['uuid5', uuid('5', '[89ab]')],
  ['ipv4', (text) => text.includes('.') && ipVersion(text) !== 0],
  ['ipv6', isIPv6],
  ['cidr', isCidr],
  [
    'mac',
    (text) =>
      /^(\w\w([:-]\w\w){5}(([:-]\w\w){2}|([:-]\w\w){14})?|\w{4}(\.\w{4}){2,3})$/.test(text) && !/[g-z_]/i.test(text),
  ],
  ['hostname', isHostname],
  ['email', (text) => /^([^<>]*<[^\s@<>]+@[^\s@<>]+>|[^\s@<>]+@[^\s@<>]+)$/.test(text.trim())],
  ['uri', isUri],
]);

/** Whether a text has the `format` of a CRD's schema. The server ignores the dashes in its name, and a name that it does not know. */
export function hasFormat(text: string, format: string): boolean {
  return FORMATS.get(format.replaceAll('-', ''))?.(text) ?? true;
}

function uuid(version: string, variant: string): (text: string) => boolean {
  const hex = '[\\da-f]';
  return (text) =>
    new RegExp(`^${hex}{8}-?${hex}{4}-?${version}${hex}{3}-?${variant}${hex}{3}-?${hex}{12}$`, 'i').test(text);
}

/** The server allows leading zeros. */
export function ipVersion(text: string): number {
  return isIP(text.replace(/\b0+(?=\d)/g, ''));
}

export function isCidr(text: string): boolean {
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const version = ipVersion(address);
  return version !== 0 && Number(bits) <= (version === 4 ? 32 : 128);
}

function isHostname(text: string): boolean {
  const labels = text.split('.');
  return (
    text.length <= 255 &&
    labels.every((label) => LABEL.test(label)) &&
    (labels.length === 1 || /\.\p{L}{2,}$/u.test(text))
  );
}

/** As Go reads the target of a request: an absolute path, or a URL with a scheme. */
function isUri(text: string): boolean {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?]*)/i.exec(text) ?? [];
  if (/\p{Cc}/u.test(text)) return false;
  if (!rest.startsWith('/')) return scheme !== undefined || text === '*';
  const host = scheme ? (/^\/\/(?:[^/]*@)?([^/]*)/.exec(rest)?.[1] ?? '') : '';
  return !/%(?![\da-f]{2})/i.test(rest) && !/[ #\\^`{|}]/.test(host) && !/:\d*[^\d:\]][^:\]]*$/.test(host);
}
