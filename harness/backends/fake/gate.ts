import type { Api } from '../../../fakes/cluster/api.ts';
import { pathOf } from '../../../fakes/rest/paths.ts';
import { type ApiRequest, type Gate, SERVER } from '../../../fakes/tool.ts';
import { ApiError, ConnectionLost } from '../../../fakes/values/errors.ts';
import type { ClusterCall, RequestRules } from '../../attempt/cluster-call.ts';
import { Rights } from '../../attempt/rights/rbac.ts';

const METHODS: Record<string, string> = { create: 'Post', update: 'Put', patch: 'Patch', delete: 'Delete' };

/** client-go sends a read again this often when its reply is lost. */
const READ_RETRIES = 10;

/** Puts a call's faults and its account's rights between a fake client and the cluster. */
export class RequestGate implements Gate {
  readonly watched: Api;
  readonly rights?: Rights;
  readonly rules: RequestRules;
  readonly #signal: AbortSignal;

  constructor(api: Api, watched: Api, rules: RequestRules, { signal }: ClusterCall) {
    this.watched = watched;
    this.rules = rules;
    this.rights = rules.account && new Rights(api, rules.account);
    this.#signal = signal;
  }

  send(request: ApiRequest): void {
    this.pass(request, () => {});
  }

  review(request: ApiRequest) {
    return this.rights?.review(request) ?? { isAllowed: true, reason: '' };
  }

  pause(ms: number): Promise<void> {
    return this.rules.pause(ms);
  }

  /** What the client gets for a request that `handle` answers. Undefined stands for an empty list. */
  pass<T>(request: ApiRequest, handle: () => T, retries = READ_RETRIES): T | undefined {
    // A client that has been killed cannot tidy up.
    this.#signal.throwIfAborted();
    const strike = this.rules.intercept(request);
    const serve = () => {
      if (!this.review(request).isAllowed) {
        this.rules.denied(request);
        this.rights?.require(request);
      }
      return handle();
    };
    if (strike === undefined) return serve();
    try {
      if (strike.isSent) serve();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
    }
    strike.kill?.();
    this.#signal.throwIfAborted();
    if (strike.reply === 'none' && !METHODS[request.verb] && retries > 0)
      return this.pass(request, handle, retries - 1);
    if (strike.reply === 'empty-list') return undefined;
    throw strike.reply === 'none' ? new ConnectionLost(METHODS[request.verb] ?? 'Get', urlOf(request)) : strike.reply;
  }
}

function urlOf({ verb, type, path, namespace, name, subresource }: ApiRequest): string {
  const isOfMany = verb === 'list' || verb === 'watch';
  return (
    SERVER +
    (type ? [pathOf(type, namespace, isOfMany ? undefined : name), subresource].filter(Boolean).join('/') : path)
  );
}
