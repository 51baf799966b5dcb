import { plainText } from '../../fakes/values/text.ts';

const said = new Set<string>();

/** Tells the user of input that was passed over or guessed at. Many cases may share it, so each warning comes once. */
export function warn(message: string): void {
  if (said.has(message)) return;
  said.add(message);
  process.stderr.write(`seatrial: warning: ${plainText(message)}\n`);
}
