const MOST_CHARACTERS = 64 * 2 ** 20;

/** Remembers what was made of each text, for texts that come again and again. It starts anew once it is full. */
export class TextMemo<T> {
  readonly #results = new Map<string, T>();
  #characters = 0;

  get(text: string, make: (text: string) => T): T {
    const known = this.find(text);
    return known !== undefined || this.#results.has(text) ? (known as T) : this.set(text, make(text));
  }

  find(text: string): T | undefined {
    return this.#results.get(text);
  }

  set(text: string, result: T): T {
    if ((this.#characters += text.length) > MOST_CHARACTERS) {
      this.#results.clear();
      this.#characters = text.length;
    }
    this.#results.set(text, result);
    return result;
  }
}
