import { InputError } from '../../../fakes/values/errors.ts';
import { innerShellCall } from '../../system/shell-call.ts';
import type { Embedded, FoundScript, View } from '../schema/script.ts';

/** The one candidate that a selector leaves. Picking the first of several would test a script by chance. */
export function theOne<T extends { label: string }>(matches: T[], all: T[], noun: string, where: string): T {
  const [first] = matches;
  if (first && matches.length === 1) return first;
  const list = (items: T[]) => items.map(({ label }) => `\n  ${label}`).join('');
  if (first)
    throw new InputError(`${where}: the selector matches ${matches.length} of them, not one ${noun}:${list(matches)}`);
  throw new InputError(`${where}: the selector matches no ${noun}${all.length > 0 ? `; there is:${list(all)}` : ''}`);
}

/** A command line, in which the operand of a shell's `-c` is an embedded script. */
export function commandScript(argv: string[], place: Omit<Embedded, 'text'>, view: View): FoundScript {
  const call = innerShellCall(argv);
  const index = call?.reads === 'text' ? call.index : -1;
  const text = argv[index];
  if (text === undefined) return { script: { command: argv } };
  const command = argv.map((word, i) => (i === index ? view.embedded(word) : word));
  return { script: { command }, embedded: { ...place, text } };
}

export function textScript(embedded: Embedded, view: View): FoundScript {
  return { script: { inline: view.embedded(embedded.text) }, embedded };
}
