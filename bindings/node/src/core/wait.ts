// One call's timeout and AbortSignal.
import { call, type Handle, type None } from "./addon.js";
import * as c from "./c.js";
import { hasStatus } from "./errors.js";
import { milliseconds } from "./options.js";

export interface AbortOptions {
  /** Ends a wait, which then fails with the signal's reason. A change that was made all the same is a success. */
  signal?: AbortSignal | undefined;
}

export interface WaitOptions extends AbortOptions {
  /** How many milliseconds to wait for others. 0 tries once, and the default is Infinity. */
  timeout?: number | undefined;
}

export const WAIT_OPTIONS = ["timeout", "signal"] as const;

export type Cancel = Handle<"cancel"> | None;

// Node warns about a signal with many listeners, and takes quadratic time to add them. So each signal gets one.
const interruptsBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function interruptAll(this: AbortSignal): void {
  for (const interrupt of interruptsBySignal.get(this) ?? []) interrupt();
}

/** Calls `interrupt` when the signal is aborted. Gives a function that undoes this. */
function onAbort(signal: AbortSignal, interrupt: () => void): () => void {
  const interrupts = interruptsBySignal.get(signal) ?? new Set();
  interruptsBySignal.set(signal, interrupts.add(interrupt));
  if (interrupts.size === 1) signal.addEventListener("abort", interruptAll);
  return () => {
    interrupts.delete(interrupt);
    if (interrupts.size === 0) signal.removeEventListener("abort", interruptAll);
  };
}

export class Wait {
  /** As C takes it. */
  readonly timeout: number;
  readonly #deadline: number;
  readonly #signal: AbortSignal | undefined;
  #ending: Error | undefined;
  #interrupt: (() => void) | undefined;
  #stopListening: (() => void) | undefined;

  constructor({ timeout = Infinity, signal }: WaitOptions) {
    if (signal !== undefined && !(signal instanceof AbortSignal)) throw new TypeError("signal must be an AbortSignal");
    this.timeout = milliseconds("timeout", timeout);
    this.#deadline = this.timeout > 0 ? performance.now() + timeout : 0;
    this.#signal = signal;
    this.throwIfEnded();
  }

  /** The time that is left, as C takes it. */
  remaining(): number {
    return this.timeout > 0 ? Math.max(Math.ceil(this.#deadline - performance.now()), 0) : this.timeout;
  }

  throwIfAborted(): void {
    this.#signal?.throwIfAborted();
  }

  throwIfEnded(): void {
    this.throwIfAborted();
    if (this.#ending) throw this.#ending;
  }

  /** Ends the wait as its signal would. */
  end(reason: Error): void {
    this.#ending = reason;
    this.#interrupt?.();
  }

  /** Calls `interrupt` if the wait is ended before `stopListening()`. */
  listen(interrupt: () => void): void {
    this.#interrupt = interrupt;
    if (this.#signal) this.#stopListening = onAbort(this.#signal, interrupt);
  }

  stopListening(): void {
    this.#stopListening?.();
    this.#interrupt = this.#stopListening = undefined;
  }

  /** Runs work that blocks in C. Every such call needs a cancel object, because a Worker may be terminated. */
  async cancellable<Result>(work: (cancel: Handle<"cancel">) => Promise<Result>): Promise<Result> {
    this.throwIfEnded();
    const cancel = call(c.cancel_new);
    this.listen(() => {
      call(c.cancel_trigger, cancel);
    });
    try {
      return await work(cancel);
    } catch (error) {
      if (hasStatus(error, "cancelled")) this.throwIfEnded();
      throw error;
    } finally {
      this.stopListening();
      call(c.cancel_free, cancel);
    }
  }
}
