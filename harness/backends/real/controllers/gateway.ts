import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type ApiPath, parsePath } from '../../../../fakes/rest/paths.ts';
import { LOOPBACK } from '../client.ts';
import { listen, type Server } from '../server.ts';

/** A controller's request for objects, other than a watch. */
export interface ControllerRequest extends ApiPath {
  method: string;
  /** As it names itself, such as `namespace-controller`. */
  controller: string;
}

export interface Answer {
  code: number;
  body: Buffer;
}

/** Resolves to undefined to refuse a request, which the controller then tries again later. */
export type Supervise = (request: ControllerRequest, forward: () => Promise<Answer>) => Promise<Answer | undefined>;

/** The proxy through which kube-controller-manager reaches the API server. */
export async function startGateway({ tls, client }: Server, supervise: Supervise) {
  const underWay = new Set<Promise<unknown>>();
  const proxy = https.createServer(tls, (request, response) => {
    relay(request, response).catch(() => response.destroy());
  });

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/' } = request;
    const { pathname, searchParams } = new URL(path, 'https://localhost');
    const route = searchParams.get('watch') ? undefined : parsePath(pathname);
    const headers = { ...request.headers, host: LOOPBACK, 'accept-encoding': 'identity' };
    const body = await buffer(request);
    const send = async () => {
      const onward = https.request({ ...client.connection, method, path, headers });
      if (!route) response.on('close', () => response.writableFinished || onward.destroy());
      const [answer] = (await once(onward.end(body), 'response')) as [IncomingMessage];
      response.setHeader('content-type', answer.headers['content-type'] ?? 'application/json');
      return answer;
    };

    if (!route) {
      const answer = await send();
      response.writeHead(answer.statusCode ?? 502).flushHeaders();
      return pipeline(answer, response);
    }
    const controller = request.headers['user-agent']?.split('/').at(-1) ?? '';
    const work = supervise({ ...route, method, controller }, async () => {
      const answer = await send();
      return { code: answer.statusCode ?? 502, body: await buffer(answer) };
    });
    underWay.add(work);
    const answer = await work.finally(() => underWay.delete(work));
    if (answer) response.writeHead(answer.code).end(answer.body);
    else response.writeHead(503, { 'content-type': 'text/plain' }).end('held back by seatrial');
  }

  return {
    url: `https://${LOOPBACK}:${await listen(proxy)}`,
    /** Resolves once no request can still write to the next cluster. */
    async close() {
      proxy.close();
      proxy.closeAllConnections();
      await Promise.allSettled(underWay);
    },
  };
}
