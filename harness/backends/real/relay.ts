import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { JsonObject } from '../../../fakes/values/json.ts';
import { parseJson } from '../../../fakes/encoding/json.ts';
import { type Exchange, routeOf } from './access.ts';
import { LOOPBACK } from './client.ts';
import { listen, type Server } from './server.ts';

/**
 * A proxy of the API server for one call, so that every request through it is known to be that call's.
 * The call gets each answer only once `watch` is done with it.
 */
export async function startRelay(server: Server, watch: (exchange: Exchange) => Promise<void>) {
  const proxy = https.createServer(server.tls, (request, response) => {
    relay(request, response).catch(() => response.destroy());
  });

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/' } = request;
    const headers = { ...request.headers, host: LOOPBACK, 'accept-encoding': 'identity' };
    const body = await buffer(request);
    const send = async () => {
      const onward = https.request({ ...server.client.connection, method, path, headers });
      response.on('close', () => response.writableFinished || onward.destroy());
      const [answer] = (await once(onward.end(body), 'response')) as [IncomingMessage];
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      return answer;
    };

    const route = routeOf(path);
    if (!route || (method === 'DELETE' && body.includes('dryRun'))) {
      const answer = await send();
      // A watch has begun, for kubectl, once it has the headers.
      response.flushHeaders();
      return pipeline(answer, response);
    }
    // Typed clients prefer protobuf, and take JSON as well.
    if (headers.accept?.includes('protobuf')) headers.accept = 'application/json';
    let bytes = Buffer.alloc(0);
    const forward = async () => {
      const answer = await send();
      bytes = await buffer(answer);
      const isWorthReading = method !== 'GET' && answer.headers['content-type']?.startsWith('application/json');
      return {
        isOk: response.statusCode < 300,
        answer: isWorthReading ? (parseJson(bytes.toString()) as JsonObject) : {},
      };
    };
    await watch({ method, route, forward });
    response.end(bytes);
  }

  return {
    url: `https://${LOOPBACK}:${await listen(proxy)}`,
    close() {
      proxy.close();
      proxy.closeAllConnections();
    },
  };
}
