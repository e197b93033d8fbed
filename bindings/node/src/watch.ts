import { call, type Handle, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { readOptions } from "./core/options.js";
import { Single, untilClosed, withCancel } from "./core/owner.js";
import { type AbortOptions, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";

type Add = (watch: Handle<"watch">, tag: number) => Promise<void>;

/** Something that a `Watch` can report on. The `changes()` of a store, a mailbox and so on give one. */
export class Changes implements AsyncIterable<undefined> {
  /** @internal */
  readonly addTo: Add;

  /** @internal */
  constructor(addTo: Add) {
    this.addTo = addTo;
  }

  /**
   * Yields once as soon as the watch is in place, and then whenever the thing may have changed. A loop that reads the
   * thing each time therefore misses nothing.
   */
  async *values(options: AbortOptions = {}): AsyncGenerator<undefined, void> {
    readOptions(options, ["signal"]);
    const watch = new Watch<undefined>();
    try {
      await watch.add(undefined, this);
      options.signal?.throwIfAborted();
      yield;
      yield* watch.values(options);
    } finally {
      await watch.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<undefined, void> {
    return this.values();
  }
}

/** Waits for any of several things to change. A tag is any value, and several things may share one. */
export class Watch<Tag = unknown> extends Closable implements AsyncIterable<Tag> {
  readonly #owner: Single<"watch">;
  readonly #numbers = new Map<Tag, number>();
  readonly #tags = new Map<number, Tag>();
  #lastNumber = 0;

  constructor() {
    const owner = new Single("watch", call(c.watch_new), c.watch_free);
    super(owner);
    this.#owner = owner;
  }

  /** Every change after this has resolved is reported. It may be called while another call waits. */
  async add(tag: Tag, changes: Changes): Promise<void> {
    if (!(changes instanceof Changes)) throw new TypeError("a watch takes what a changes() method gives");
    await this.#owner.hold(async (watch) => {
      const number = this.#numbers.get(tag) ?? ++this.#lastNumber;
      await changes.addTo(watch, number);
      this.#numbers.set(tag, number);
      this.#tags.set(number, tag);
    });
  }

  /** Removes everything that was added under the tag. */
  async remove(tag: Tag): Promise<void> {
    await this.#owner.hold(async (watch) => {
      const number = this.#numbers.get(tag);
      if (number === undefined) return;
      await start(c.watch_remove, watch, number);
      this.#numbers.delete(tag);
      this.#tags.delete(number);
    });
  }

  /** The tag of a thing that may have changed. Read that thing again to be sure. */
  async next(options: WaitOptions = {}): Promise<Tag> {
    readOptions(options, WAIT_OPTIONS);
    return this.#owner.idle(options, async (watch, timeout, cancel) => {
      const number = await withCancel(c.watch_set_cancel, watch, cancel, () => start(c.watch_next, watch, timeout));
      return this.#tags.get(number) as Tag;
    });
  }

  /** Yields tags until the watch is closed. */
  async *values(options: AbortOptions = {}): AsyncGenerator<Tag, void> {
    readOptions(options, ["signal"]);
    yield* untilClosed(this.#owner, () => this.next(options));
  }

  [Symbol.asyncIterator](): AsyncGenerator<Tag, void> {
    return this.values();
  }
}
