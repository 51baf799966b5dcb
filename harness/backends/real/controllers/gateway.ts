import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type ApiPath, parsePath } from '../../../../fakes/rest/paths.ts';
import { startProxy } from '../proxy.ts';
import type { Server } from '../server.ts';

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
type Supervise = (request: ControllerRequest, forward: () => Promise<Answer>) => Promise<Answer | undefined>;

/** The proxy through which kube-controller-manager reaches the API server. */
export async function startGateway(server: Server, supervise: Supervise) {
  const underWay = new Set<Promise<unknown>>();
  const proxy = await startProxy(server, async (request, response) => {
    const { method, url, headers } = request;
    const route = url.searchParams.get('watch') ? undefined : parsePath(url.pathname);
    const send = async () => {
      const answer = await request.send({ outlivesClient: route !== undefined });
      response.setHeader('content-type', answer.headers['content-type'] ?? 'application/json');
      return answer;
    };

    if (!route) {
      const answer = await send();
      response.writeHead(answer.statusCode ?? 502).flushHeaders();
      return pipeline(answer, response);
    }
    const controller = String(headers['user-agent']).split('/').at(-1)!;
    const work = supervise({ ...route, method, controller }, async () => {
      const answer = await send();
      return { code: answer.statusCode ?? 502, body: await buffer(answer) };
    });
    underWay.add(work);
    const answer = await work.finally(() => underWay.delete(work));
    if (answer) response.writeHead(answer.code).end(answer.body);
    else response.writeHead(503, { 'content-type': 'text/plain' }).end('held back by seatrial');
  });

  return {
    url: proxy.url,
    /** Resolves once no request can still write to the next cluster. */
    async close() {
      proxy.close();
      await Promise.allSettled(underWay);
    },
  };
}
