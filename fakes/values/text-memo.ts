const MOST_CHARACTERS = 64 * 2 ** 20;

/** Remembers what was made of each text, for texts that come again and again. It starts anew once it is full. */
export class TextMemo<T> {
  readonly #results = new Map<string, T>();
  #characters = 0;

  get(text: string, make: (text: string) => T): T {
    if (this.#results.has(text)) return this.#results.get(text)!;
    const result = make(text);
    if ((this.#characters += text.length) > MOST_CHARACTERS) {
      this.#results.clear();
      this.#characters = text.length;
    }
    this.#results.set(text, result);
    return result;
  }
}
