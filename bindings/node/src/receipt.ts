import { type Bytes, call, type Handle, NONE, orNone, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { readOptions } from "./core/options.js";
import { Pool, Single, withCancel } from "./core/owner.js";
import { contend, run } from "./core/turns.js";
import { absolute, type Json, parse, type Path, type Report, stringify } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";

export interface ReceiptInfo {
  name: string;
  state: string;
  note: Json;
  paths: { path: string; kind: string; unfinished: boolean }[];
}

export interface AddOptions {
  /** Something with the same content, by which what was written can be proven ours after a crash. */
  model?: Path | undefined;
  /** The path is written already, and all that is there is ours. */
  adopt?: boolean;
  /** Others write to it too, so it is never removed. */
  shared?: boolean;
  /** A directory without its content, which is removed only when empty. */
  directory?: boolean;
}

const ADD = { adopt: c.RECEIPT_ADOPT, shared: c.RECEIPT_SHARED, directory: c.RECEIPT_DIRECTORY };
const FORCE = { force: c.RECEIPT_FORCE };

/** An install in progress: `add` each path, `declare`, write the files, and `commit`. It holds the name's lock. */
export class Install extends Closable {
  readonly #owner: Single<"receipt">;

  /** @internal */
  constructor(handle: Handle<"receipt">) {
    const owner = new Single("install", handle, c.receipt_free);
    super(owner);
    this.#owner = owner;
  }

  async add(path: Path, options: AddOptions = {}): Promise<void> {
    const flags = readOptions(options, ["model"], ADD);
    await this.#owner.run(c.receipt_add, path, orNone(options.model), flags);
  }

  /** Makes `text` this receipt's marked block in a file that others write too. `force` replaces an edited block. */
  async setBlock(
    path: Path,
    text: Bytes,
    options: WaitOptions & { comment?: string | undefined; force?: boolean } = {},
  ): Promise<void> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "comment"], FORCE);
    await this.#owner.block(options, c.receipt_set_cancel, (receipt, timeout) =>
      start(c.receipt_set_block, receipt, path, text, orNone(options.comment), flags, timeout),
    );
  }

  /** Sets the note that is stored with the receipt; undefined removes it. */
  async setNote(note: unknown): Promise<void> {
    await this.#owner.run(c.receipt_set_note, note === undefined ? NONE : stringify(note));
  }

  /** Puts what was added on record. Only then write it. */
  declare(): Promise<void> {
    return this.#owner.run(c.receipt_declare);
  }

  /** Records what is at the added paths as installed, and closes the install. After a failure it stays open. */
  async commit(): Promise<void> {
    await this.#owner.run(c.receipt_commit);
    await this.close();
  }
}

/** The record of what one installer wrote, so that an uninstall removes that and nothing else. */
export class Receipt extends Closable {
  readonly #open: () => Handle<"receipt">;
  readonly #pool: Pool<"receipt">;
  readonly #key: string;

  /** Touches no file. */
  constructor(ledger: Path, name: string) {
    const path = absolute(ledger);
    const open = (): Handle<"receipt"> => call(c.receipt_open, path, name);
    const pool = new Pool("receipt", open, c.receipt_free, c.receipt_set_cancel);
    super(pool);
    this.#open = open;
    this.#pool = pool;
    this.#key = ["receipt", path.toString("latin1"), name].join("\0");
  }

  static async list(ledger: Path): Promise<Report<"installed" | "unfinished" | "uninstalling" | "unreadable">> {
    return parse(await run(c.receipt_list, ledger));
  }

  async begin(options: WaitOptions = {}): Promise<Install> {
    readOptions(options, WAIT_OPTIONS);
    const wait = new Wait(options);
    return this.#pool.during(async () => {
      const receipt = this.#open();
      const install = new Install(receipt);
      try {
        await contend(this.#key, wait, (timeout, cancel) =>
          withCancel(c.receipt_set_cancel, receipt, cancel, () => start(c.receipt_begin, receipt, timeout)),
        );
        return install;
      } catch (error) {
        await install.close();
        throw error;
      }
    }, wait);
  }

  /** Gives undefined if nothing is on record. */
  async read(): Promise<ReceiptInfo | undefined> {
    return this.#pool.run(c.receipt_to_json).then(parse<ReceiptInfo>, absent);
  }

  /** Compares the disk with the receipt. */
  async verify(): Promise<Report<"intact" | "changed" | "added" | "missing" | "unknown" | "unfinished" | "shared">> {
    return parse(await this.#pool.run(c.receipt_verify));
  }

  /** Removes what is still exactly as installed. `force` also claims what is at an unfinished path. */
  async uninstall(
    options: WaitOptions & { dryRun?: boolean; force?: boolean } = {},
  ): Promise<Report<"removed" | "kept" | "missing" | "shared">> {
    const flags = readOptions(options, WAIT_OPTIONS, { ...FORCE, dryRun: c.RECEIPT_DRY_RUN });
    return parse(
      await this.#pool.block(options, (receipt, timeout) => start(c.receipt_uninstall, receipt, flags, timeout)),
    );
  }
}
