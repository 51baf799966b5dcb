import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { JsonObject } from '../../../fakes/values/json.ts';
import { parseJson, stringifyJson } from '../../../fakes/encoding/json.ts';
import { toStatus } from '../../../fakes/rest/status.ts';
import type { ClusterCall, Strike } from '../../attempt/cluster-call.ts';
import { userOf } from '../../attempt/rights/rbac.ts';
import { type Exchange, routeOf } from './access.ts';
import { LOOPBACK } from './client.ts';
import { requestOf } from './request.ts';
import { listen, type Server } from './server.ts';

const OK = 200;
const CREATED = 201;
const FORBIDDEN = 403;

/**
 * A proxy of the API server for one call, so that every request through it is known to be that call's. It applies the
 * call's faults, and acts as its account. The call gets each answer only once `watch` is done with it.
 */
export async function startRelay(server: Server, call: ClusterCall, watch: (exchange: Exchange) => Promise<void>) {
  const rules = call.requests;
  const identity = rules?.account && { 'impersonate-user': userOf(rules.account) };
  const proxy = https.createServer(server.tls, (request, response) => {
    relay(request, response).catch(() => response.destroy());
  });

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/' } = request;
    const headers = { ...request.headers, ...identity, host: LOOPBACK, 'accept-encoding': 'identity' };
    const body = await buffer(request);
    const asked = requestOf(method, path, body);
    // helm asks for the version before all else, as part of discovery.
    const strike = asked && (asked.type || call.command === 'kubectl') ? rules?.intercept(asked) : undefined;
    const send = async () => {
      const onward = https.request({ ...server.client.connection, method, path, headers });
      response.on('close', () => response.writableFinished || onward.destroy());
      const [answer] = (await once(onward.end(body), 'response')) as [IncomingMessage];
      if (asked?.verb === 'patch' && answer.statusCode === CREATED) rules?.needed({ ...asked, verb: 'create' });
      // A client whose list shows what it waits for may end before it has sent the watch. Another run will need it.
      if (asked?.verb === 'list' && answer.statusCode === OK && leadsToWatch(path, call))
        rules?.needed({ ...asked, verb: 'watch' });
      if (asked && answer.statusCode === FORBIDDEN) rules?.denied(asked);
      if (!strike) response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      return answer;
    };

    const route = routeOf(path);
    if (!route || (method === 'DELETE' && body.includes('dryRun'))) {
      if (strike) return replyAsStruck(response, strike);
      const answer = await send();
      // A watch has begun, for kubectl, once it has the headers.
      response.flushHeaders();
      return pipeline(answer, response);
    }
    // Typed clients prefer protobuf, and take JSON as well.
    if (headers.accept?.includes('protobuf')) headers.accept = 'application/json';
    let bytes = Buffer.alloc(0);
    const forward = async () => {
      if (strike?.isSent === false) return { isOk: false, answer: {} };
      const answer = await send();
      bytes = await buffer(answer);
      const isWorthReading = method !== 'GET' && answer.headers['content-type']?.startsWith('application/json');
      return {
        isOk: (answer.statusCode ?? 502) < 300,
        answer: isWorthReading ? (parseJson(bytes.toString()) as JsonObject) : {},
      };
    };
    await watch({ method, route, forward });
    if (strike) replyAsStruck(response, strike);
    else response.end(bytes);
  }

  return {
    url: `https://${LOOPBACK}:${await listen(proxy)}`,
    close() {
      proxy.close();
      proxy.closeAllConnections();
    },
  };
}

/** client-go asks for version 0 when it lists in order to watch. `kubectl get --raw` asks for whatever it is told. */
function leadsToWatch(url: string, { invocation }: ClusterCall): boolean {
  const version = new URL(url, 'https://localhost').searchParams.get('resourceVersion');
  return version === '0' && invocation.meaning.verb !== 'get';
}

function replyAsStruck(response: ServerResponse, strike: Strike): void {
  const { reply } = strike;
  // A client that is being killed gets no answer, so that it can send nothing more.
  if (strike.kill) return strike.kill();
  if (reply === 'none') return void response.socket?.end();
  const body = reply === 'empty-list' ? { items: [] } : toStatus(reply);
  response.writeHead(reply === 'empty-list' ? 200 : reply.code, { 'content-type': 'application/json' });
  response.end(stringifyJson(body));
}
