/** A typed event with any number of listeners, called in the order that they were added. */
export class Signal<T = void> {
  #listeners: ((value: T) => void)[] = [];

  /** Returns a function that stops listening. */
  on(listener: (value: T) => void): () => void {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value);
  }
}
