/** Words of Hebrew, Arabic and the other right-to-left scripts, with the spaces between them. */
const RIGHT_TO_LEFT = /(?:[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+ *)+(?<! )/gu;

export function hasRightToLeft(text: string): boolean {
  return text.search(RIGHT_TO_LEFT) >= 0;
}

/**
 * Text whose parts a browser lays out from left to right. Without a left-to-right mark after each right-to-left
 * phrase, it would swap the two sides of `old -> new`.
 */
export function leftToRight(text: string): string {
  return text.replace(RIGHT_TO_LEFT, '$&\u200e');
}
