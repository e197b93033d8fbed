// Queues that keep the number of threads small. Which process gets a lock is always decided by the library.
import { type Call, NONE, start } from "./addon.js";
import { GjcError, hasStatus } from "./errors.js";
import type { Cancel, Wait } from "./wait.js";

const TIMER_MAX_MS = 2 ** 31 - 1;

/** Lets a number of callers in at once, in the order in which they came. */
export class Turns {
  readonly #limit: number;
  readonly #queue = new Set<() => void>();
  // Asking a Set for its first item again and again would step over all the deleted ones each time.
  #cursor: Iterator<() => void, undefined> | undefined;
  #inside = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get isIdle(): boolean {
    return this.#inside === 0;
  }

  get hasQueue(): boolean {
    return this.#queue.size > 0;
  }

  tryEnter(): boolean {
    if (this.#inside >= this.#limit) return false;
    this.#inside++;
    return true;
  }

  /** Waits for a turn after `tryEnter()` failed. Gives false after `timeout` (as C takes it), and throws if `wait` ends. */
  async queue(wait?: Wait, timeout = -1): Promise<boolean> {
    wait?.throwIfEnded();
    if (timeout === 0) return false;
    const entered = await new Promise<boolean>((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (entered: boolean): void => {
        this.#queue.delete(admit);
        clearTimeout(timer);
        wait?.stopListening();
        resolve(entered);
      };
      const admit = finish.bind(undefined, true);
      const expireAfter = (time: number): void => {
        if (time === 0) finish(false);
        else
          timer = setTimeout(
            () => {
              expireAfter(wait?.remaining() ?? 0);
            },
            Math.min(time, TIMER_MAX_MS),
          );
      };
      this.#queue.add(admit);
      wait?.listen(finish.bind(undefined, false));
      if (timeout > 0) expireAfter(timeout);
    });
    if (!entered) wait?.throwIfEnded();
    return entered;
  }

  leave(): void {
    if (this.hasQueue) {
      (this.#cursor ??= this.#queue.values()).next().value?.();
    } else {
      this.#cursor = undefined;
      this.#inside--;
    }
  }
}

const diskCalls = new Turns(8);

/** Runs work whose calls use the disk but wait for no other process. The work must not call this again. */
export async function onDisk<Result>(work: () => Promise<Result>): Promise<Result> {
  if (!diskCalls.tryEnter()) await diskCalls.queue();
  try {
    return await work();
  } catch (error) {
    // It was made when the thread had finished, and does not yet show who waited for it.
    if (error instanceof GjcError) Error.captureStackTrace(error);
    throw error;
  } finally {
    diskCalls.leave();
  }
}

/** Makes one such call. */
export function run<Inputs extends unknown[], Result>(
  callee: Call<Inputs, Result>,
  ...inputs: NoInfer<Inputs>
): Promise<Result> {
  return onDisk(() => start(callee, ...inputs));
}

// Calls that may open a transaction join the disk's queue only a few at a time. Otherwise a thousand transactions would
// all be begun, each with its descriptors, before the first commit had its turn.
const firstAttempts = new Turns(8);

async function afterEarlierWork<Result>(work: () => Promise<Result>): Promise<Result> {
  if (!firstAttempts.tryEnter()) await firstAttempts.queue();
  try {
    return await onDisk(work);
  } finally {
    firstAttempts.leave();
  }
}

const startingCalls = new Turns(8);
const STARTING_MS = 10;

/**
 * Runs work that may wait for another process, and cannot be tried without waiting first. Only a few such calls start
 * at a time. One that takes long is probably waiting, so the next then starts beside it.
 */
export async function paced<Result>(work: () => Promise<Result>): Promise<Result> {
  if (!startingCalls.tryEnter()) await startingCalls.queue();
  await onDisk(() => Promise.resolve());
  let timer: NodeJS.Timeout | undefined;
  const leave = (): void => {
    if (timer) startingCalls.leave();
    clearTimeout(timer);
    timer = undefined;
  };
  timer = setTimeout(leave, STARTING_MS);
  try {
    return await work();
  } finally {
    leave();
  }
}

export type Attempt<Result> = (timeout: number, cancel: Cancel) => Promise<Result>;

const waitersByKey = new Map<string, Turns>();

export function hasWaiters(key: () => string): boolean {
  return waitersByKey.size > 0 && waitersByKey.has(key());
}

/**
 * Makes a call that may wait for another process, and has changed nothing when it times out. Of the calls that wait
 * for the same thing, which `key` names, only the first is in the library and has a thread. One whose time runs out in
 * the queue tries once, so that the error is the library's.
 *
 * Most calls find nothing in their way, so the first attempt has no timeout and needs no cancel object.
 * `needsTimeout` is for calls that also use the timeout for something else.
 */
export async function contend<Result>(
  key: string,
  wait: Wait,
  attempt: Attempt<Result>,
  needsTimeout = false,
): Promise<Result> {
  const waiters = waitersByKey.get(key) ?? new Turns(1);
  waitersByKey.set(key, waiters);
  const least = needsTimeout && wait.timeout > 0 ? 1 : 0;
  const tryOnce = (): Promise<Result> => {
    wait.throwIfAborted();
    return attempt(least, NONE);
  };
  if (!waiters.tryEnter() && !(await waiters.queue(wait, wait.remaining()))) return onDisk(tryOnce);
  const block = (): Promise<Result> => wait.cancellable((cancel) => attempt(wait.remaining() || least, cancel));
  try {
    if (least > 0) return await paced(block);
    try {
      return await afterEarlierWork(tryOnce);
    } catch (error) {
      if (!hasStatus(error, "timeout") || wait.timeout === 0) throw error;
    }
    return await block();
  } finally {
    waiters.leave();
    if (waiters.isIdle) waitersByKey.delete(key);
  }
}
