// The owners of C handles. A C handle serves one call at a time, and is freed only when no call uses it.
import { type Call, call, type Free, type Handle, NONE, type None, start } from "./addon.js";
import * as c from "./c.js";
import { closedError, GjcError, hasStatus } from "./errors.js";
import { type Attempt, contend, onDisk, paced, run, Turns } from "./turns.js";
import { type Cancel, Wait, type WaitOptions } from "./wait.js";

export type SetCancel<Kind extends string> = Call<[Handle<Kind> | None, Cancel], undefined>;

/** A call that blocks, given its handle and its timeout. */
export type Blocking<Kind extends string, Result> = (handle: Handle<Kind>, timeout: number) => Promise<Result>;

export async function withCancel<Kind extends string, Result>(
  setCancel: SetCancel<Kind>,
  handle: Handle<Kind>,
  cancel: Cancel,
  work: () => Promise<Result>,
): Promise<Result> {
  if (cancel === NONE) return work();
  call(setCancel, handle, cancel);
  try {
    return await work();
  } finally {
    call(setCancel, handle, NONE);
  }
}

// A running call refers to its owner, so an owner is collected only when it is idle.
const forgotten = new FinalizationRegistry<() => Promise<unknown>>((freeAll) => void freeAll());

// Freeing may roll back on the disk, or close a descriptor that is slow to close, so it is done on a thread.
function freeing<Kind extends string>(handles: Handle<Kind>[], free: Free<Kind>): () => Promise<unknown> {
  return () => Promise.all(handles.splice(0).map((handle) => run(free, handle)));
}

export abstract class Owner<Kind extends string> {
  protected readonly handles: Handle<Kind>[];
  protected readonly free: Free<Kind>;
  readonly #what: string;
  readonly #freeAll: () => Promise<unknown>;
  readonly #waits = new Set<Wait>();
  #calls = 0;
  #onIdle: (() => void) | undefined;
  #closing: Promise<void> | undefined;
  #isSpent = false;

  protected constructor(what: string, handle: Handle<Kind>, free: Free<Kind>) {
    if (typeof handle !== "number") throw new TypeError(`a ${what} is not made with new`);
    this.#what = what;
    this.handles = [handle];
    this.free = free;
    this.#freeAll = freeing(this.handles, free);
    forgotten.register(this, this.#freeAll, this);
  }

  get isClosed(): boolean {
    return this.#closing !== undefined;
  }

  protected requireOpen(): void {
    if (this.isClosed) throw closedError(this.#what);
  }

  /** Keeps the handles alive while `work` runs. */
  async during<Result>(work: () => Promise<Result>, wait?: Wait): Promise<Result> {
    this.requireOpen();
    this.#calls++;
    if (wait) this.#waits.add(wait);
    try {
      return await work();
    } finally {
      if (wait) this.#waits.delete(wait);
      if (--this.#calls === 0) this.#onIdle?.();
    }
  }

  /** Says that the handles have given up all that is slow to free, so that closing needs no thread. */
  markSpent(): void {
    this.#isSpent = true;
  }

  /** Refuses new calls, ends the waits of running ones, and frees the handles once those have returned. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    for (const wait of this.#waits) wait.end(closedError(this.#what));
    if (this.#calls > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    forgotten.unregister(this);
    if (this.#isSpent) for (const handle of this.handles.splice(0)) call(this.free, handle);
    else await this.#freeAll();
  }
}

const POLL_MS = 100;

// However short its timeout is, a call waits this long for the calls before it on the same handle.
const TURN_MS = 250;

/** One handle, whose calls run in the order in which they were made. */
export class Single<Kind extends string> extends Owner<Kind> {
  readonly #turns: Turns;
  readonly #waiters = new Turns(1);
  #giveWay: (() => void) | undefined;

  /** `limit` is above 1 for a handle that the library lets threads share. */
  constructor(what: string, handle: Handle<Kind>, free: Free<Kind>, limit = 1) {
    super(what, handle, free);
    this.#turns = new Turns(limit);
  }

  get #handle(): Handle<Kind> {
    return this.handles[0] as Handle<Kind>;
  }

  /** The handle, for calls that return at once. The addon refuses those that clash with a running call. */
  get now(): Handle<Kind> {
    this.requireOpen();
    return this.#handle;
  }

  /** Within `hold`, takes another handle. The old one is then the caller's to free. */
  replace(handle: Handle<Kind>): void {
    this.handles[0] = handle;
  }

  async #inTurn<Result>(work: (handle: Handle<Kind>) => Promise<Result>, wait?: Wait, timeout = -1): Promise<Result> {
    if (!this.#turns.tryEnter()) {
      this.#giveWay?.();
      if (!(await this.#turns.queue(wait, timeout < 0 ? -1 : Math.max(timeout, TURN_MS))))
        throw new GjcError({ status: "timeout", message: "timed out while another call was using the object" });
    }
    try {
      return await work(this.#handle);
    } finally {
      this.#turns.leave();
    }
  }

  /** Gives `work` the handle. Ending `wait` takes the call out of the queue. */
  hold<Result>(work: (handle: Handle<Kind>) => Promise<Result>, wait?: Wait): Promise<Result> {
    return this.during(() => this.#inTurn(work, wait), wait);
  }

  run<Inputs extends unknown[], Result>(
    callee: Call<[Handle<Kind> | None, ...Inputs], Result>,
    ...inputs: NoInfer<Inputs>
  ): Promise<Result> {
    return this.hold((handle) => run(callee, handle, ...inputs));
  }

  /** As `hold`, for the handle's last call. */
  finish<Result>(work: (handle: Handle<Kind>) => Promise<Result>): Promise<Result> {
    const result = this.hold(work);
    void this.close();
    return result;
  }

  /** Makes a call that blocks, and keeps the handle until it returns. */
  block<Result>(options: WaitOptions, setCancel: SetCancel<Kind>, work: Blocking<Kind, Result>): Promise<Result> {
    const wait = new Wait(options);
    const attempt = (handle: Handle<Kind>): Promise<Result> =>
      wait.cancellable((cancel) => withCancel(setCancel, handle, cancel, () => work(handle, wait.remaining())));
    return this.during(() => this.#inTurn(attempt, wait, wait.remaining()), wait);
  }

  /** As `idle`, for a call that takes no cancel object: it waits a short time, again and again. */
  poll<Result>(options: WaitOptions, work: Blocking<Kind, Result>): Promise<Result> {
    return this.idle(options, (handle, timeout) => work(handle, timeout < 0 ? POLL_MS : Math.min(timeout, POLL_MS)));
  }

  /**
   * Makes a call that changes nothing while it waits. It is cancelled whenever another call needs the handle, and then
   * made again.
   */
  idle<Result>(
    options: WaitOptions,
    work: (handle: Handle<Kind>, timeout: number, cancel: Cancel) => Promise<Result>,
  ): Promise<Result> {
    const wait = new Wait(options);
    const attempt = (handle: Handle<Kind>): Promise<Result> =>
      wait.cancellable(async (cancel) => {
        const timeout = wait.remaining();
        // An attempt that does not wait is left to finish, or a stream of other calls could put it off for ever.
        if (timeout === 0 || this.#turns.hasQueue) return work(handle, 0, NONE);
        this.#giveWay = (): void => {
          call(c.cancel_trigger, cancel);
        };
        return work(handle, timeout, cancel).finally(() => (this.#giveWay = undefined));
      });
    return this.during(async () => {
      if (!this.#waiters.tryEnter() && !(await this.#waiters.queue(wait, wait.remaining())))
        return this.#inTurn(attempt, wait, 0);
      try {
        for (;;) {
          try {
            return await this.#inTurn(attempt, wait, wait.remaining());
          } catch (error) {
            wait.throwIfEnded();
            if (!hasStatus(error, "cancelled") && !(hasStatus(error, "timeout") && wait.remaining() !== 0)) throw error;
          }
        }
      } finally {
        this.#waiters.leave();
      }
    }, wait);
  }
}

const IDLE_HANDLES_MAX = 8;

/** Handles that are all alike, one for each running call. */
export class Pool<Kind extends string> extends Owner<Kind> {
  readonly #open: () => Handle<Kind>;
  readonly #setCancel: SetCancel<Kind>;

  constructor(what: string, open: () => Handle<Kind>, free: Free<Kind>, setCancel: SetCancel<Kind>) {
    super(what, open(), free);
    this.#open = open;
    this.#setCancel = setCancel;
  }

  async #withHandle<Result>(work: (handle: Handle<Kind>) => Promise<Result>): Promise<Result> {
    const handle = this.handles.pop() ?? this.#open();
    try {
      return await work(handle);
    } finally {
      if (this.handles.length < IDLE_HANDLES_MAX) this.handles.push(handle);
      else void run(this.free, handle);
    }
  }

  run<Inputs extends unknown[], Result>(
    callee: Call<[Handle<Kind> | None, ...Inputs], Result>,
    ...inputs: NoInfer<Inputs>
  ): Promise<Result> {
    return this.during(() => onDisk(() => this.#withHandle((handle) => start(callee, handle, ...inputs))));
  }

  #attempt<Result>(work: Blocking<Kind, Result>): Attempt<Result> {
    return (timeout, cancel) =>
      this.#withHandle((handle) => withCancel(this.#setCancel, handle, cancel, () => work(handle, timeout)));
  }

  /** Makes a call as `contend` in turns.ts does. */
  contend<Result>(
    key: string,
    options: WaitOptions,
    work: Blocking<Kind, Result>,
    needsTimeout = false,
  ): Promise<Result> {
    const wait = new Wait(options);
    return this.during(() => contend(key, wait, this.#attempt(work), needsTimeout), wait);
  }

  /** Makes a call that must be made only once, since it may do a part of its work before its time is up. */
  block<Result>(options: WaitOptions, work: Blocking<Kind, Result>): Promise<Result> {
    const wait = new Wait(options);
    const block = (): Promise<Result> => wait.cancellable((cancel) => this.#attempt(work)(wait.remaining(), cancel));
    return this.during(() => paced(block), wait);
  }
}

/** Yields what `next` gives, and ends without an error when the owner is closed meanwhile. */
export async function* untilClosed<Item>(
  owner: { readonly isClosed: boolean },
  next: () => Promise<Item>,
): AsyncGenerator<Item, void> {
  const wasOpen = !owner.isClosed;
  const wasClosedMeanwhile = (): boolean => wasOpen && owner.isClosed;
  for (;;) {
    let item: Item;
    try {
      item = await next();
    } catch (error) {
      if (wasClosedMeanwhile() && hasStatus(error, "state")) return;
      throw error;
    }
    yield item;
  }
}
