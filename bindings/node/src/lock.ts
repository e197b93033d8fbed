import { borrow, call, consume, consumeAsync, type Handle, prepare, present, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { GjcError, hasStatus } from "./core/errors.js";
import { constantOf, listOf, readOptions, requireFunction } from "./core/options.js";
import { Owner, Single, withCancel } from "./core/owner.js";
import { contend, hasWaiters, run } from "./core/turns.js";
import { absolute, parse, type Path, pathOf } from "./core/values.js";
import { type Cancel, Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { Changes } from "./watch.js";

const MODES = { file: c.LOCK_MODE_FILE, kernel: c.LOCK_MODE_KERNEL, shared: c.LOCK_MODE_SHARED };

export interface LockKind {
  /** "file", the default, excludes Gajae Code. "kernel" excludes flock(1), and "shared" is its form for readers. */
  mode?: keyof typeof MODES | undefined;
  /** The kernel mode with up to this many holders. */
  slots?: number | undefined;
}

export interface LockOptions extends LockKind, WaitOptions {}

const KIND_OPTIONS = ["mode", "slots"] as const;
const LOCK_OPTIONS = [...KIND_OPTIONS, ...WAIT_OPTIONS];

export interface LockInfo {
  path: string;
  state: "free" | "held" | "stale" | "unknown";
  reason: string;
  message: string;
  pid?: number;
  host?: string;
  holderPid?: number;
  aside?: string;
}

function open(path: Path, { mode, slots }: LockKind): Handle<"lock"> {
  if (slots !== undefined && (mode ?? "kernel") !== "kernel") throw new TypeError("slots need the kernel mode");
  return prepare(call(c.lock_open, path), c.lock_free, (lock) => {
    if (mode !== undefined) call(c.lock_set_mode, lock, constantOf("mode", mode, MODES));
    if (slots !== undefined) call(c.lock_set_slots, lock, slots);
  });
}

function keyOf(locks: readonly Handle<"lock">[], { mode = "file", slots = 0 }: LockKind): string {
  const paths = locks.map((lock) => present(call(c.lock_path, lock)).toString("latin1"));
  return ["lock", mode, slots, ...paths.sort()].join("\0");
}

type Discard = (lock: Handle<"lock">, hasWaited: boolean) => void;

// A handle that has waited may have a descriptor that takes milliseconds to close.
const free: Discard = (lock, hasWaited) => {
  if (hasWaited) void run(c.lock_free, lock);
  else call(c.lock_free, lock);
};

/** A lock that this thread holds. If the thread ends first, the lock is left stale. It is never garbage-collected. */
export class HeldLock implements Disposable, AsyncDisposable {
  /** The stale lock that this one replaced. */
  readonly previous: LockInfo | undefined;
  #lock: Handle<"lock"> | undefined;
  readonly #hasWaited: boolean;
  readonly #discard: Discard;

  /** @internal */
  constructor(lock: Handle<"lock">, hasWaited: boolean, discard = free) {
    this.#discard = discard;
    this.#lock = lock;
    this.#hasWaited = hasWaited;
    this.previous = borrow(call(c.lock_recovered, lock), (info) => parse<LockInfo>(call(c.lock_info_to_json, info)));
  }

  /** The last holder died or abandoned the lock, so what it guards may need repair. */
  get recovered(): boolean {
    return this.previous !== undefined;
  }

  #end(how: typeof c.lock_release): void {
    const lock = this.#lock;
    if (lock === undefined) return;
    this.#lock = undefined;
    try {
      call(how, lock);
    } finally {
      this.#discard(lock, this.#hasWaited);
    }
  }

  /** Gives the lock up at once. Throws "lock_lost" if its file was removed or replaced. A repeat does nothing. */
  readonly release = (): void => {
    this.#end(c.lock_release);
  };

  /** Gives the lock up but leaves it stale, so that the next holder is told to repair. */
  readonly abandon = (): void => {
    this.#end(c.lock_abandon);
  };

  /** Throws "lock_lost" if the lock's file was removed or replaced. */
  verify(): void {
    if (this.#lock === undefined) throw new GjcError({ status: "state", message: "the lock was given up" });
    call(c.lock_verify, this.#lock);
  }

  /** Releases the lock, also when an exception ends the block: `using` is not told of one, but `withLock` is. */
  [Symbol.dispose](): void {
    this.release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve().then(this.release);
  }
}

/** Tries once with the library's call for event loops, which takes less time than going to a thread would. */
function takeIfFree(lock: Handle<"lock">, wait: Wait): boolean {
  try {
    call(c.lock_start, lock, 0);
    return true;
  } catch (error) {
    if (!hasStatus(error, "timeout") || wait.timeout === 0) throw error;
    return false;
  }
}

async function take(lock: Handle<"lock">, kind: LockKind, wait: Wait, discard: Discard): Promise<HeldLock> {
  const key = (): string => keyOf([lock], kind);
  try {
    if (!hasWaiters(key) && takeIfFree(lock, wait)) return new HeldLock(lock, false, discard);
    await contend(key(), wait, (timeout, cancel) =>
      withCancel(c.lock_set_cancel, lock, cancel, () => start(c.lock_acquire, lock, timeout)),
    );
    return new HeldLock(lock, true, discard);
  } catch (error) {
    await run(c.lock_free, lock);
    throw error;
  }
}

/** Takes the lock at `path`, and recovers it if its holder is proven gone. */
export async function acquire(path: Path, options: LockOptions = {}): Promise<HeldLock> {
  readOptions(options, LOCK_OPTIONS);
  const wait = new Wait(options);
  return await take(open(path, options), options, wait, free);
}

/** Takes all of the locks or none, in an order that cannot deadlock. Release each by itself. */
export async function acquireAll(paths: readonly Path[], options: LockOptions = {}): Promise<HeldLock[]> {
  readOptions(options, LOCK_OPTIONS);
  const wait = new Wait(options);
  const locks: Handle<"lock">[] = [];
  const attempt = async (timeout: number, cancel: Cancel): Promise<void> => {
    for (const lock of locks) call(c.lock_set_cancel, lock, cancel);
    await start(c.lock_acquire_all, locks, timeout);
  };
  try {
    for (const path of listOf("paths", paths)) locks.push(open(path, options));
    await contend(keyOf(locks, options), wait, attempt);
    return locks.map((lock) => new HeldLock(lock, true));
  } catch (error) {
    await Promise.all(locks.map((lock) => run(c.lock_free, lock)));
    throw error;
  }
}

type Work<Result> = (recovered: boolean) => Result | PromiseLike<Result>;

/** Gives the result of `work`, run under the lock. If that throws, the lock is left stale. */
export function withLock<Result>(path: Path, work: Work<Result>, options: LockOptions = {}): Promise<Result> {
  return runHolding(() => acquire(path, options), work);
}

async function runHolding<Result>(hold: () => Promise<HeldLock>, work: Work<Result>): Promise<Result> {
  requireFunction("work", work);
  const held = await hold();
  let result: Result;
  try {
    result = await work(held.recovered);
  } catch (error) {
    try {
      held.abandon();
    } catch {
      // The lock was lost. The failure of the work says more.
    }
    throw error;
  }
  held.release();
  return result;
}

// One is for the holder, and one for the first waiter.
const IDLE_LOCKS_MAX = 2;

/** Owns the handles of one lock while they are idle. */
class IdleLocks extends Owner<"lock"> {
  readonly #path: Buffer;
  readonly #kind: LockKind;

  constructor(path: Buffer, kind: LockKind) {
    super("lock", open(path, kind), c.lock_free);
    this.#path = path;
    this.#kind = kind;
  }

  readonly #keep: Discard = (lock, hasWaited) => {
    if (this.isClosed || this.handles.length >= IDLE_LOCKS_MAX) free(lock, hasWaited);
    else this.handles.push(lock);
  };

  acquire(wait: Wait): Promise<HeldLock> {
    return this.during(
      () => take(this.handles.pop() ?? open(this.#path, this.#kind), this.#kind, wait, this.#keep),
      wait,
    );
  }
}

/**
 * A lock that is taken many times. It is faster than `acquire`, because it keeps the lock's file under a hidden name
 * between uses. `close()` removes that file and ends the waits, but releases nothing.
 */
export class Lock extends Closable {
  readonly #owner: IdleLocks;

  constructor(path: Path, kind: LockKind = {}) {
    readOptions(kind, KIND_OPTIONS);
    const owner = new IdleLocks(absolute(path), { ...kind });
    super(owner);
    this.#owner = owner;
  }

  /** As the function `acquire`. Each call is another holder. */
  async acquire(options: WaitOptions = {}): Promise<HeldLock> {
    readOptions(options, WAIT_OPTIONS);
    return await this.#owner.acquire(new Wait(options));
  }

  /** As `withLock`. */
  run<Result>(work: Work<Result>, options: WaitOptions = {}): Promise<Result> {
    return runHolding(() => this.acquire(options), work);
  }
}

/** The path of the lock that any text names within a directory. */
export function lockPath(directory: Path, key: string): string | Buffer {
  return consume(call(c.lock_open_key, directory, key), c.lock_free, (lock) =>
    pathOf(present(call(c.lock_path, lock))),
  );
}

/** Reports when the lock may have become free. It takes no place in the lock's queue. */
export function lockChanges(path: Path, kind: LockKind = {}): Changes {
  readOptions(kind, KIND_OPTIONS);
  const fixed = absolute(path);
  return new Changes((watch, tag) =>
    consumeAsync(open(fixed, kind), c.lock_free, (lock) => run(c.lock_watch, lock, watch, tag)),
  );
}

/** The verdict on one lock file, which `break()` can then remove. */
export class LockInspection extends Closable {
  readonly info: LockInfo;
  readonly #owner: Single<"lock_info">;

  /** @internal */
  constructor(handle: Handle<"lock_info">) {
    const owner = new Single("lock inspection", handle, c.lock_info_free);
    super(owner);
    this.#owner = owner;
    this.info = parse(call(c.lock_info_to_json, handle));
  }

  /** Removes exactly the file that was inspected, without proof that it is stale. */
  async break(options: WaitOptions & { force?: boolean } = {}): Promise<void> {
    const flags = readOptions(options, WAIT_OPTIONS, { force: c.LOCK_BREAK_FORCE });
    await this.#owner.poll(options, (info, timeout) => start(c.lock_break, info, flags, timeout));
  }
}

/** Judges a lock, and changes nothing. */
export async function inspectLock(path: Path): Promise<LockInspection> {
  return new LockInspection(await run(c.lock_inspect, path));
}
