import { parsePath } from '../../../fakes/rest/paths.ts';
import type { ApiRequest } from '../../../fakes/tool.ts';
import { textAt } from '../../../fakes/values/paths.ts';
import { parseJson } from '../../../fakes/encoding/json.ts';
import { goJsonError } from '../../../fakes/go/json-syntax.ts';
import { nameIn } from '../../attempt/rights/rules.ts';

const VERBS: Record<string, string> = { GET: 'get', POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };
const PROTOBUF = 'k8s\0';

/** An HTTP request as access control sees it. Undefined for discovery, which no fault strikes. */
export function requestOf(
  method: string,
  { pathname, searchParams: query }: URL,
  body: Buffer,
): ApiRequest | undefined {
  const [path, verb] = [parsePath(pathname), VERBS[method] ?? method.toLowerCase()];
  if (!path) return /^\/(apis?|openapi)(\/|$)/.test(pathname) ? undefined : { verb, path: pathname };
  if (path.name !== undefined) return { verb, ...path };
  if (verb === 'create') return { verb, ...path, newName: nameInBody(body) };
  if (verb !== 'get') return { verb: `${verb}collection`, ...path };
  return { verb: query.get('watch') ? 'watch' : 'list', ...path, name: nameIn(query.get('fieldSelector')) };
}

/** Typed clients send protobuf: an envelope whose field 2 is the object, whose first field's first field is the name. */
function nameInBody(body: Buffer): string | undefined {
  const text = body.toString();
  if (text.startsWith(PROTOBUF))
    return [2, 1, 1].reduce(fieldOf, body.subarray(PROTOBUF.length)).toString() || undefined;
  return (goJsonError(text) === undefined && textAt(parseJson(text), 'metadata.name')) || undefined;
}

/** Every field up to the wanted one has a tag of one byte and a length. */
function fieldOf(message: Buffer, wanted: number): Buffer {
  for (let at = 0; at < message.length;) {
    const number = message[at++]! >> 3;
    let length = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) length += ((byte = message[at++] ?? 0) & 0x7f) << shift;
    if (number === wanted) return message.subarray(at, at + length);
    at += Math.max(length, 0);
  }
  return Buffer.alloc(0);
}
