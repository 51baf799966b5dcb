import path from 'node:path';
import { execaNode, type ResultPromise } from 'execa';
import { PACKAGE_FOLDER } from '../../fakes/shim/scripts.ts';
import { temporaryRoot, trackProcessGroup } from '../system/cleanup.ts';
import { type Answers, type PlainTrial, type Reply, type Request, unpackAttempt, unpackError } from './messages.ts';
import type { ScriptTrial } from './script-trial.ts';

/**
 * A worker, as the main process sees it. It is a process and not a thread: while one thread starts a program, a script
 * that another has just written cannot be run ("text file busy").
 */
export class Worker {
  /** How many trials it holds. */
  load = 0;
  readonly #process: ResultPromise;
  /** By trial, each of which asks one thing at a time. */
  readonly #waiting = new Map<number, (reply: Reply | Error) => void>();
  #trials = 0;
  #failure: Error | undefined;

  constructor(number: number) {
    const program = path.join(PACKAGE_FOLDER, 'dist/cli.cjs');
    this.#process = execaNode(program, ['worker', temporaryRoot(), String(number)], {
      nodeOptions: [],
      stdio: ['ignore', 'ignore', 'inherit'],
      // Ctrl-C must reach the main process alone, which then ends the workers and their scripts.
      detached: true,
      buffer: false,
      reject: false,
    });
    const { pid } = this.#process;
    const release = pid === undefined ? undefined : trackProcessGroup(pid);
    void this.#process.on('message', (reply: Reply) => this.#waiting.get(reply.trial)?.(reply));
    void this.#process.then(({ signal, exitCode, originalMessage }) => {
      release?.();
      this.#failure = new Error(`a worker has ended (${signal ?? exitCode ?? originalMessage})`);
      for (const resolve of this.#waiting.values()) resolve(this.#failure);
    });
    this.#keepAlive(false);
  }

  /** The cluster is made at the first attempt, which saves a message. */
  async withTrial<T>(start: PlainTrial, work: (trial: ScriptTrial) => Promise<T>): Promise<T> {
    const id = ++this.#trials;
    let [isOpen, isSteered] = [false, false];
    const trial: ScriptTrial = {
      attempt: async (spec, keepFolder) => {
        const request = { trial: id, kind: 'attempt' as const, start: isOpen ? undefined : start, spec, keepFolder };
        isOpen = true;
        isSteered ||= [spec.stalled, spec.failing].some((names) => names?.length);
        const answer = await this.#ask(request);
        trial.volume = answer.volume;
        return unpackAttempt(answer);
      },
      idleSteering: async (states) => (isSteered ? this.#ask({ trial: id, kind: 'idle-steering', states }) : []),
    };
    this.load++;
    try {
      return await work(trial);
    } finally {
      this.load--;
      this.#send({ trial: id, kind: 'close' });
    }
  }

  async #ask<R extends Request>(request: R): Promise<Answers[R['kind']]> {
    if (this.#failure) throw this.#failure;
    this.#send(request);
    this.#keepAlive(true);
    const reply = await new Promise<Reply | Error>((resolve) => this.#waiting.set(request.trial, resolve));
    this.#waiting.delete(request.trial);
    this.#keepAlive(this.#waiting.size > 0);
    if (reply instanceof Error) throw reply;
    if ('error' in reply) throw unpackError(reply.error);
    return reply.answer as Answers[R['kind']];
  }

  /** A message is lost only if the worker has ended, which is reported by itself. */
  #send(request: Request): void {
    this.#process.send?.(request, () => {});
  }

  /** The main process lasts while it awaits an answer, and no longer. */
  #keepAlive(isWaiting: boolean): void {
    for (const handle of [this.#process, this.#process.channel]) handle?.[isWaiting ? 'ref' : 'unref']();
  }
}
