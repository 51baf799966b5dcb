import type { Setting } from '../../../fakes/tool.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Problem } from '../problem.ts';
import type { AttemptSpec, Reaction } from '../spec.ts';
import type { Trial } from '../trial.ts';
import { type Call, commandLine } from './call.ts';
import { neverFired, Trigger } from './match.ts';
import { react } from './react.ts';

/** The reactions of one attempt. */
export class Reactions {
  readonly #triggers: Trigger<Reaction>[];
  readonly #trial: Trial;
  readonly #setting: Setting;
  readonly #problems: Problem[];

  constructor(spec: AttemptSpec, trial: Trial, setting: Setting, problems: Problem[]) {
    this.#triggers = (spec.reactions ?? []).map((each) => new Trigger(each.after ?? each.before ?? {}, each));
    this.#trial = trial;
    this.#setting = setting;
    this.#problems = problems;
  }

  get isEmpty(): boolean {
    return this.#triggers.length === 0;
  }

  async fire(moment: 'before' | 'after', call: Call): Promise<void> {
    for (const trigger of this.#triggers) {
      const reaction = trigger.rule;
      if (reaction[moment] === undefined || !trigger.isDue(call, this.#setting.types)) continue;
      trigger.fired += 1;
      const act = () =>
        react(reaction, call, this.#trial, this.#setting).catch((error: unknown) => {
          if (!(error instanceof InputError)) throw error;
          const message = `the reaction to ${commandLine(call)} failed: ${error.message}`;
          this.#problems.push({ kind: 'reaction', message });
        });
      if (reaction.delay) this.#trial.clock.after(reaction.delay * 1000, act);
      else await act();
    }
  }

  unfired(): Problem[] {
    return neverFired('reaction', this.#triggers);
  }
}
