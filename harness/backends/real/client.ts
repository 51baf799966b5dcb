import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import type { ResourceType } from '../../../fakes/cluster/api.ts';
import { ApiError } from '../../../fakes/values/errors.ts';
import { at, type Json, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { parseJson, stringifyJson } from '../../../fakes/encoding/json.ts';

export const LOOPBACK = '127.0.0.1';

/** The harness's own line to the API server. */
export class Client {
  /** An agent of its own also keeps the user's proxy variables out. */
  readonly connection: { host: string; port: number; agent: https.Agent };
  readonly token: string;

  constructor(port: number, ca: string, token: string) {
    this.connection = { host: LOOPBACK, port, agent: new https.Agent({ ca, keepAlive: true }) };
    this.token = token;
  }

  /** A refusal is an ApiError. A PATCH is a merge patch. */
  async send(method: string, path: string, body?: Json, accept = 'application/json'): Promise<JsonObject> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { accept, authorization: `Bearer ${this.token}`, 'content-type': type, 'user-agent': 'seatrial' };
    const payload = body === undefined ? '' : stringifyJson(body);
    const request = https.request({ ...this.connection, method, path, headers });
    const [response] = (await once(request.end(payload), 'response')) as [IncomingMessage];
    const answer = await text(response);
    const isJson = response.headers['content-type']?.startsWith('application/json');
    const value = (isJson ? parseJson(answer) : { message: answer }) as JsonObject;
    if (response.statusCode !== undefined && response.statusCode < 300) return value;
    const { reason = 'Unknown', message = answer } = value as { reason?: string; message?: string };
    throw new ApiError(response.statusCode === 404 ? 'NotFound' : reason, message);
  }

  /** The object at a path, or those listed there; none if there is no such thing. */
  async read(path: string): Promise<KubeObject[]> {
    try {
      return objectsIn(await this.send('GET', path));
    } catch (error) {
      if (error instanceof ApiError && error.reason === 'NotFound') return [];
      throw error;
    }
  }
}

type Located = Pick<ResourceType, 'group' | 'version' | 'plural'>;

export function pathOf({ group, version, plural }: Located, namespace?: string, name?: string): string {
  const parts = [...(namespace ? ['namespaces', namespace] : []), plural, ...(name ? [name] : [])];
  return `${group === '' ? '/api' : `/apis/${group}`}/${version}/${parts.map(encodeURIComponent).join('/')}`;
}

/** The items of a list of a built-in type come without their kind. */
export function objectsIn(answer: JsonObject): KubeObject[] {
  if (at(answer, 'metadata', 'name') !== undefined) return [answer as KubeObject];
  const { apiVersion, kind, items } = answer as { apiVersion: string; kind: string; items?: JsonObject[] };
  return (items ?? []).map((item) => ({ apiVersion, kind: kind.replace(/List$/, ''), ...item }) as KubeObject);
}
