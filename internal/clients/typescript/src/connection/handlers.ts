/** Turns the content in bytes, from start to end, into a value for handlers, or into undefined if there is nothing to tell them. */
export type ContentDecoder<T> = (bytes: Uint8Array, start: number, end: number) => T | undefined;

/** The program's functions for one kind of event. */
export class Listeners<T> {
  /** A handler may add or remove handlers while this list is being run, so a change replaces it. */
  protected list: readonly { readonly run: (value: T) => void; removed: boolean }[] = [];

  /** Whether there is no handler. */
  get isEmpty(): boolean {
    return this.list.length === 0;
  }

  /** Adds a handler, and returns a function that removes it. */
  add(run: (value: T) => void): () => void {
    const added = { run, removed: false };
    this.list = [...this.list, added];
    return () => {
      added.removed = true;
      this.list = this.list.filter((other) => other !== added);
    };
  }

  /** Removes every handler, even those that have yet to see the current message. */
  clear(): void {
    for (const handler of this.list) handler.removed = true;
    this.list = [];
  }

  /** Passes value to each handler. It never throws what a handler has thrown. */
  tell(value: T): void {
    for (const { run, removed } of this.list) {
      try {
        if (!removed) run(value);
      } catch (error) {
        reportUncaught(error);
      }
    }
  }
}

/** The handlers of one type of message. */
export class Handlers<T> extends Listeners<T> {
  private readonly decode: ContentDecoder<T>;

  constructor(decode: ContentDecoder<T>) {
    super();
    this.decode = decode;
  }

  /**
   * Decodes a message and passes it to each handler. It returns false, and decodes nothing, if
   * there is no handler. It throws if the content is bad.
   */
  receive(bytes: Uint8Array, start: number, end: number): boolean {
    if (this.isEmpty) return false;
    const value = this.decode(bytes, start, end);
    if (value !== undefined) this.tell(value);
    return true;
  }
}

/** Shows error in the console, or wherever the program watches for uncaught errors, and returns. */
function reportUncaught(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}
