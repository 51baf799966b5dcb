import { setImmediate } from 'node:timers/promises';
import { NotModelled } from '../../fakes/values/errors.ts';

/** Node handles a signal only when it is idle, so a wait pauses after this much real time. */
const BUSY_MS = 250;

/** Time that passes only when a call is made or something waits. */
export class VirtualClock {
  /** A wait is checking whether it is over, so what is read now is what it waits for. */
  isChecking = false;
  /** Is told when a script begins to wait or to sleep. */
  onScriptWait?: () => void;
  #scriptWaits = 0;
  /** The timer that is running. It may take real time, and for every other wait time stands still until it ends. */
  #running?: Promise<void>;
  #now: number;
  readonly #timers: { due: number; action: () => Promise<void> }[] = [];

  constructor(start: number) {
    this.#now = start;
  }

  readonly now = (): number => this.#now;

  after(ms: number, action: () => Promise<void>): void {
    this.#timers.push({ due: this.#now + ms, action });
    this.#timers.sort((a, b) => a.due - b.due);
  }

  get isScriptWaiting(): boolean {
    return this.#scriptWaits > 0;
  }

  /** Marks a wait as a script's own. */
  async forScript<T>(wait: () => Promise<T>): Promise<T> {
    this.#scriptWaits++;
    this.onScriptWait?.();
    return wait().finally(() => this.#scriptWaits--);
  }

  /** Lets time go on for what a running timer has started itself and waits for, such as a hook's script. */
  async withinTimer<T>(work: () => Promise<T>): Promise<T> {
    const outer = this.#running;
    this.#running = undefined;
    return work().finally(() => void (this.#running = outer));
  }

  async advance(ms: number): Promise<void> {
    await this.waitUntil(() => false, ms);
  }

  /** Moves on from timer to timer, until `isMet` holds or the time is up. */
  async waitUntil(isMet: () => boolean, timeoutMs: number): Promise<boolean> {
    const deadline = this.#now + timeoutMs;
    let busySince = performance.now();
    for (;;) {
      while (this.#running) await this.#running;
      if (this.#check(isMet)) return true;
      const [timer] = this.#timers;
      if (timer === undefined || timer.due > deadline) {
        if (deadline === Infinity) throw new NotModelled('a wait with no timeout for something that never happens');
        this.#now = Math.max(this.#now, deadline);
        return false;
      }
      this.#timers.shift();
      this.#now = Math.max(this.#now, timer.due);
      this.#running = Promise.resolve().then(timer.action);
      await this.#running.finally(() => (this.#running = undefined));
      if (performance.now() - busySince < BUSY_MS) continue;
      await setImmediate();
      busySince = performance.now();
    }
  }

  #check(isMet: () => boolean): boolean {
    this.isChecking = true;
    try {
      return isMet();
    } finally {
      this.isChecking = false;
    }
  }

  /** Runs every pending timer. A real kubectl needs this, since it waits in real time. */
  async drain(): Promise<void> {
    await this.advance(Math.max((this.#timers.at(-1)?.due ?? 0) - this.#now, 0));
  }
}
