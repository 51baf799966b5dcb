/** A word of a script, as far as it is known before the script runs. */
export interface WordPattern {
  /** Its fixed texts. An expansion stands between each two. */
  texts: string[];
  /** It may become any number of arguments. */
  isSpread: boolean;
}

/** Whether these words could have become these arguments. */
export function matchesWords(words: WordPattern[], args: string[]): boolean {
  let ends = [0];
  for (const { texts, isSpread } of words) {
    const next = new Set<number>();
    for (const start of ends) {
      if (!isSpread) {
        if (start < args.length && matchesTexts(texts, args[start] ?? '')) next.add(start + 1);
        continue;
      }
      const isBare = texts.every((text) => text === '');
      for (let end = start; end <= args.length; end += 1)
        if (isBare || matchesTexts(texts, args.slice(start, end).join(' '))) next.add(end);
    }
    if (next.size === 0) return false;
    ends = [...next];
  }
  return ends.includes(args.length);
}

function matchesTexts([first = '', ...rest]: string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.slice(at).endsWith(last);
}
