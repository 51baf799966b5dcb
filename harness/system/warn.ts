import { plainText } from '../../fakes/values/text.ts';

const said = new Set<string>();

/** Tells the user of input that was passed over or guessed at. Many cases may share it, so each warning comes once. */
export function warn(message: string): void {
  if (said.has(message)) return;
  said.add(message);
  say(`seatrial: warning: ${message}`);
}

/** Prints a line for the user on stderr, where no control character in it can act. */
export function say(text: string): void {
  process.stderr.write(`${plainText(text)}\n`);
}
