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

/** Changes to files beneath one directory, made all or none. Closing it without a commit changes nothing. */
export class Batch extends Closable {
  readonly recovered: BatchRecovery | undefined;
  readonly #owner: Single<"batch">;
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
        throw error;
      }),
    );
  }

  put(name: Path, data: Bytes, options: BatchCondition & { mode?: number } = {}): Promise<void> {
    return this.#change(async (batch) => {
      const flags = readOptions(options, ["mode", "expect"], ABSENT);
      await FileIdentity.hold(options.expect, (expected) =>
        run(c.batch_put, batch, name, data, options.mode ?? 0, expected, flags),
      );
    });
  }

  /** Adds content to the file of the last `put`, or of `beginFile`. */
  append(data: Bytes): Promise<void> {
    return this.#change((batch) => run(c.batch_append, batch, data));
  }

  remove(name: Path, options: BatchCondition = {}): Promise<void> {
    return this.#change(async (batch) => {
      const flags = readOptions(options, ["expect"], ABSENT);
      await FileIdentity.hold(options.expect, (expected) => run(c.batch_remove, batch, name, expected, flags));
    });
  }

  /** Makes all of the changes durably, and closes the batch. If a change failed, it fails with that error. */
  commit(): Promise<void> {
    return this.#owner.finish(async (batch) => {
      if (this.#failure) throw this.#failure.error;
      await run(c.batch_commit, batch);
    });
  }
}
