/** Runs work under one name one piece at a time, in order of arrival. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  take<T>(name: string, work: () => Promise<T>): Promise<T> {
    const done = this.#last.get(name)?.then(work) ?? work();
    const forget = () => this.#last.get(name) === over && this.#last.delete(name);
    const over: Promise<unknown> = done.then(forget, forget);
    this.#last.set(name, over);
    return done;
  }
}
