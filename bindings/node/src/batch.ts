import { type Bytes, type Handle, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { contend, run } from "./core/turns.js";
import { absolute, parse, type Path } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { FileIdentity, type WriteOptions } from "./file.js";

/** What became of a batch that a crash had interrupted. */
export interface BatchRecovery {
  state: "finished" | "discarded";
  applied: string[];
  kept: string[];
  remaining: string[];
  reasons: { path: string; reason: string; copy?: string }[];
}

export interface BatchCondition {
  /** The file must be this one. */
  expect?: FileIdentity | undefined;
  /** Nothing may have the name. */
  absent?: boolean;
}

const ABSENT = { absent: c.BATCH_ABSENT };

const GATHERED_MAX = 256 * 1024;

/** Small pieces that are not yet written. Going to a thread for each would take longer than writing it. */
class Gathered {
  readonly #buffer = Buffer.allocUnsafe(GATHERED_MAX);
  #length = 0;

  /** Gives false for data that does not fit, or that the addon must refuse. */
  add(data: Bytes): boolean {
    if (typeof data === "string" ? /\p{Surrogate}/u.test(data) : !(data instanceof Uint8Array)) return false;
    const size = Buffer.byteLength(data);
    if (size === 0 || size > GATHERED_MAX - this.#length) return false;
    if (typeof data === "string") this.#buffer.write(data, this.#length);
    else this.#buffer.set(data, this.#length);
    this.#length += size;
    return true;
  }

  async write(batch: Handle<"batch">): Promise<void> {
    const data = this.#buffer.subarray(0, this.#length);
    this.#length = 0;
    if (data.length > 0) await run(c.batch_append, batch, data);
  }
}

/** Changes to files beneath one directory, made all or none. Closing it without a commit changes nothing. */
export class Batch extends Closable {
  readonly recovered: BatchRecovery | undefined;
  readonly #owner: Single<"batch">;
  /** Set while the last change is an append that succeeded, so that the library would take another. */
  #gathered: Gathered | undefined;
  #failure: { error: unknown } | undefined;

  private constructor(handle: Handle<"batch">, recovered?: string) {
    const owner = new Single("batch", handle, c.batch_free);
    super(owner);
    this.#owner = owner;
    this.recovered = recovered === undefined ? undefined : parse<BatchRecovery>(recovered);
  }

  /** Takes the directory's lock, and first finishes a batch that was interrupted. The timeout limits the commit too. */
  static async begin(directory: Path, options: WaitOptions = {}): Promise<Batch> {
    readOptions(options, WAIT_OPTIONS);
    const path = absolute(directory);
    const [batch, recovered] = await contend(
      `batch\0${path.toString("latin1")}`,
      new Wait(options),
      (timeout, cancel) => start(c.batch_begin, path, timeout, cancel),
      true,
    );
    return new Batch(batch, recovered);
  }

  /** Begins to write one file piece by piece, with `append`. With `follow`, a symlink stays and its file is replaced. */
  static async beginFile(
    path: Path,
    options: WriteOptions & { absent?: boolean; follow?: boolean } = {},
  ): Promise<Batch> {
    const flags = readOptions(options, ["mode"], { ...ABSENT, noSync: c.FILE_NO_SYNC, follow: c.BATCH_FOLLOW });
    return new Batch(await run(c.batch_begin_file, path, options.mode ?? 0, flags));
  }

  // The library refuses the commit after a change that failed. It never sees one that fails with a TypeError.
  #change(work: (batch: Handle<"batch">) => Promise<void>): Promise<void> {
    return this.#owner.hold((batch) =>
      work(batch).catch((error: unknown) => {
        this.#failure ??= { error };
        this.#gathered = undefined;
        throw error;
      }),
    );
  }

  async #endFile(batch: Handle<"batch">): Promise<void> {
    await this.#gathered?.write(batch);
    this.#gathered = undefined;
  }

  put(name: Path, data: Bytes, options: BatchCondition & { mode?: number } = {}): Promise<void> {
    return this.#change(async (batch) => {
      const flags = readOptions(options, ["mode", "expect"], ABSENT);
      if (this.#gathered) await this.#endFile(batch);
      await FileIdentity.hold(options.expect, (expected) =>
        run(c.batch_put, batch, name, data, options.mode ?? 0, expected, flags),
      );
    });
  }

  /**
   * Adds content to the file of the last `put`, or of `beginFile`. Small pieces are written together, so a later call
   * may be the one that fails.
   */
  append(data: Bytes): Promise<void> {
    return this.#change(async (batch) => {
      if (this.#gathered) {
        if (this.#gathered.add(data)) return;
        await this.#gathered.write(batch);
        if (this.#gathered.add(data)) return;
      }
      await run(c.batch_append, batch, data);
      this.#gathered ??= new Gathered();
    });
  }

  remove(name: Path, options: BatchCondition = {}): Promise<void> {
    return this.#change(async (batch) => {
      const flags = readOptions(options, ["expect"], ABSENT);
      if (this.#gathered) await this.#endFile(batch);
      await FileIdentity.hold(options.expect, (expected) => run(c.batch_remove, batch, name, expected, flags));
    });
  }

  /** Makes all of the changes durably, and closes the batch. If a change failed, it fails with that error. */
  commit(): Promise<void> {
    return this.#owner.finish(async (batch) => {
      if (this.#failure) throw this.#failure.error;
      await this.#endFile(batch);
      await run(c.batch_commit, batch);
    });
  }
}
