/** The lines of a text that are not empty, one at a time. An array of them takes many times the memory of the text. */
export function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    if (end > start) yield text.slice(start, end);
    start = end + 1;
  }
}

/** The last lines of a text that `keep` accepts, in their order. By default, those that are not blank. */
export function lastLines(text: string, most: number, keep = (line: string) => line.trim() !== ''): string[] {
  const lines = [];
  for (let end = text.length; end > 0 && lines.length < most;) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    if (start < end && keep(text.slice(start, end))) lines.push(text.slice(start, end));
    end = start - 1;
  }
  return lines.reverse();
}

/** The first different lines of a text that hold a phrase. */
export function linesWith(text: string, phrase: string, most = 100_000): string[] {
  const lines = new Set<string>();
  for (let found = text.indexOf(phrase); found >= 0 && found < text.length && lines.size < most;) {
    const next = text.indexOf('\n', found);
    const end = next < 0 ? text.length : next;
    lines.add(text.slice(text.lastIndexOf('\n', found) + 1, end));
    found = text.indexOf(phrase, end + 1);
  }
  return [...lines];
}
