import type { ApiRequest } from '../../../fakes/tool.ts';
import type { Account, RequestRules, Strike } from '../cluster-call.ts';
import type { Problem } from '../problem.ts';
import { denial } from '../rights/rbac.ts';
import { type Call, commandLine } from './call.ts';
import { isNamespaceCheck, type RequestFault } from './faults/request-fault.ts';

/** Notes the rights that one call needs, and shows its requests to its fault. */
export class CallRequests implements RequestRules {
  readonly problems: Problem[] = [];
  readonly account: Account | undefined;
  readonly pause: RequestRules['pause'];
  readonly #call: Call;
  readonly #fault: RequestFault | undefined;
  #deniedWatch: ApiRequest | undefined;

  constructor(call: Call, account: Account | undefined, fault: RequestFault | undefined, pause: RequestRules['pause']) {
    this.#call = call;
    this.account = account;
    this.#fault = fault;
    this.pause = pause;
  }

  intercept(request: ApiRequest): Strike | undefined {
    if (!isNamespaceCheck(request, this.#call)) this.needed(request);
    if (request.verb === 'list') this.#noteRelist(request);
    return this.#fault?.strike(request);
  }

  needed(right: ApiRequest): void {
    (this.#call.rights ??= []).push(right);
  }

  denied(request: ApiRequest): void {
    if (request.verb === 'watch') this.#deniedWatch = request;
  }

  /** A client that may not watch lists again after ever longer pauses. Whether it sees a change in time is then chance. */
  #noteRelist({ type, name }: ApiRequest): void {
    const watch = this.#deniedWatch;
    if (
      !watch ||
      !this.account ||
      this.problems.length > 0 ||
      watch.type?.plural !== type?.plural ||
      watch.name !== name
    )
      return;
    const cause = denial(this.account, watch).message;
    this.problems.push({
      kind: 'no-watch',
      message: `${commandLine(this.#call)} can end in time only by chance: ${cause}`,
    });
  }
}
