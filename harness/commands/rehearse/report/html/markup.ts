import { plainMarkup } from '../../../../../fakes/values/text.ts';

/** HTML that is safe to put in a page. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = Markup | string | number | false | undefined | Part[];

/** A template tag that escapes every inserted value, except one that is already Markup. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((string, i) => string + sourceOf(parts[i])).join(''));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  if (part === false || part === undefined) return '';
  return plainMarkup(String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`));
}
