import { type Bytes, call, type Handle, NONE, type None, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { nameOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { run } from "./core/turns.js";
import { type Json, parse, type Path, type Report, stringify } from "./core/values.js";
import { WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";

export interface SyncOptions {
  /** Stay atomic for other processes, but not across a power cut. */
  noSync?: boolean;
}

export interface WriteOptions extends SyncOptions {
  /** Exactly these permissions. By default a new file gets 0o600, and a replaced one keeps its own. */
  mode?: number;
}

export interface RemoveOptions extends SyncOptions {
  /** Do not look for what an interrupted call moved aside. */
  noResume?: boolean;
}

const SYNC = { noSync: c.FILE_NO_SYNC };
const REMOVE = { ...SYNC, noResume: c.FILE_NO_RESUME };
const ANY_TYPE = { anyType: c.FILE_ANY_TYPE };
const BY_CONTENT = { byContent: c.FILE_BY_CONTENT };
const DRY_RUN = { dryRun: c.FILE_DRY_RUN };

/** Creates or replaces a file durably. A reader, or a crash, finds all of the old content or all of the new. */
export async function replaceFile(path: Path, data: Bytes, options: WriteOptions = {}): Promise<void> {
  const flags = readOptions(options, ["mode"], SYNC);
  await run(c.file_replace, path, data, options.mode ?? 0, flags);
}

/** As `replaceFile`, but fails with "exists" in place of replacing anything. */
export async function publishFile(path: Path, data: Bytes, options: WriteOptions = {}): Promise<void> {
  const flags = readOptions(options, ["mode"], SYNC);
  await run(c.file_publish, path, data, options.mode ?? 0, flags);
}

/** Renames a finished file or symlink over `path`. With `follow`, a symlink at `path` stays and its file is replaced. */
export async function replaceFrom(
  path: Path,
  source: Path,
  options: SyncOptions & { follow?: boolean } = {},
): Promise<void> {
  await run(c.file_replace_from, path, source, readOptions(options, [], { ...SYNC, follow: c.BATCH_FOLLOW }));
}

/** Renames a finished file or directory to `path`, and never replaces anything. */
export async function publishFrom(path: Path, source: Path, options: SyncOptions = {}): Promise<void> {
  await run(c.file_publish_from, path, source, readOptions(options, [], SYNC));
}

/** Removes from one directory what dead writers left there. */
export async function sweepFiles(
  directory: Path,
  options: { dryRun?: boolean } = {},
): Promise<Report<"removed" | "kept">> {
  return parse(await run(c.file_sweep, directory, readOptions(options, [], DRY_RUN)));
}

/** The git checkout that holds a directory, by default the working directory. */
export async function findRepository(directory: Path = "."): Promise<{ root: string; mainCheckout: string | null }> {
  return parse(await run(c.repository_find, directory));
}

const FIELDS = {
  kind: c.FIELD_KIND,
  dev: c.FIELD_DEVICE,
  ino: c.FIELD_INODE,
  nlink: c.FIELD_LINKS,
  size: c.FIELD_SIZE,
  mtimeNs: c.FIELD_MTIME,
  sha256: c.FIELD_SHA256,
  parent: c.FIELD_PARENT,
  birthNs: c.FIELD_BIRTH,
  generation: c.FIELD_GENERATION,
};

export type FileField = keyof typeof FIELDS;

/** One file as it was at one moment. Each action is refused with "mismatch" if its path has come to mean another. */
export class FileIdentity extends Closable {
  readonly #owner: Single<"file_identity">;

  /** @internal */
  constructor(handle: Handle<"file_identity">) {
    const owner = new Single("file identity", handle, c.file_identity_free);
    super(owner);
    this.#owner = owner;
  }

  /** Identifies and hashes a regular file or, with `anyType`, anything. */
  static async of(path: Path, options: { anyType?: boolean } = {}): Promise<FileIdentity> {
    return new FileIdentity(await run(c.file_identify, path, readOptions(options, [], ANY_TYPE)));
  }

  static fromJSON(stored: unknown): FileIdentity {
    return new FileIdentity(call(c.file_identity_from_json, stringify(stored)));
  }

  static #ownerOf(identity: FileIdentity): Single<"file_identity"> {
    if (!(identity instanceof FileIdentity)) throw new TypeError("expected a FileIdentity");
    return identity.#owner;
  }

  /** @internal */
  static hold<Result>(
    identity: FileIdentity | undefined,
    work: (handle: Handle<"file_identity"> | None) => Promise<Result>,
  ): Promise<Result> {
    return identity === undefined ? work(NONE) : FileIdentity.#ownerOf(identity).hold(work);
  }

  get sha256(): string | undefined {
    return call(c.file_identity_sha256, this.#owner.now);
  }

  get size(): number {
    return call(c.file_identity_size, this.#owner.now);
  }

  /** The fields that both have and that differ. None means that they are the same file. */
  differences(other: FileIdentity): FileField[] {
    const bits = call(c.file_identity_compare, this.#owner.now, FileIdentity.#ownerOf(other).now);
    return (Object.keys(FIELDS) as FileField[]).filter((field) => bits & FIELDS[field]);
  }

  toJSON(): Record<string, Json> {
    return parse(call(c.file_identity_to_json, this.#owner.now));
  }

  verify(path: Path): Promise<void> {
    return this.#owner.hold((identity) => run(c.file_verify, path, identity));
  }

  unlink(path: Path, options: RemoveOptions = {}): Promise<void> {
    return this.#owner.hold((identity) => run(c.file_unlink, path, identity, readOptions(options, [], REMOVE)));
  }

  /** Renames the file to `aside`, a name in the same directory. */
  detach(path: Path, aside: Path, options: RemoveOptions = {}): Promise<void> {
    return this.#owner.hold((identity) => run(c.file_detach, path, identity, aside, readOptions(options, [], REMOVE)));
  }

  /** Undoes `detach`, given the same arguments. */
  restore(path: Path, aside: Path, options: RemoveOptions = {}): Promise<void> {
    return this.#owner.hold((identity) => run(c.file_restore, path, identity, aside, readOptions(options, [], REMOVE)));
  }
}

export interface ReadOptions {
  /** The most bytes to read; a longer file fails with "limit". */
  limit: number;
  noSymlinks?: boolean;
  /** Refuse a file that has another hard link. */
  oneLink?: boolean;
  /** Refuse a file that is another user's, or that others may write. */
  owned?: boolean;
}

const READ = { noSymlinks: c.FILE_NO_SYMLINKS, oneLink: c.FILE_ONE_LINK, owned: c.FILE_OWNED };

/** A directory to read beneath. No path or symlink can lead out of it. */
export class Root extends Closable {
  readonly #owner: Single<"root">;

  private constructor(handle: Handle<"root">) {
    const owner = new Single("root", handle, c.root_free, Infinity);
    super(owner);
    this.#owner = owner;
  }

  static async open(path: Path): Promise<Root> {
    return new Root(await run(c.root_open, path));
  }

  /** Reads a whole file, as it was at one moment. */
  async read(relative: Path, options: ReadOptions): Promise<Buffer> {
    const flags = readOptions(options, ["limit"], READ);
    return this.#owner.run(c.root_read_briefly, relative, options.limit, flags);
  }

  /** The same, with the identity of what was read. */
  async readIdentified(relative: Path, options: ReadOptions): Promise<{ data: Buffer; identity: FileIdentity }> {
    const flags = readOptions(options, ["limit"], READ);
    const [data, identity] = await this.#owner.run(c.root_read, relative, options.limit, flags);
    return { data, identity: new FileIdentity(identity) };
  }
}

/** A snapshot of a directory and all beneath it. */
export class Tree extends Closable {
  readonly #owner: Single<"tree">;

  private constructor(handle: Handle<"tree">) {
    const owner = new Single("tree", handle, c.tree_free);
    super(owner);
    this.#owner = owner;
  }

  static async snapshot(path: Path, options: { anyType?: boolean } = {}): Promise<Tree> {
    return new Tree(await run(c.tree_snapshot, path, readOptions(options, [], ANY_TYPE)));
  }

  static async fromJSON(stored: unknown): Promise<Tree> {
    return new Tree(await run(c.tree_from_json, stringify(stored)));
  }

  toJSON(): { version: number; entries: Record<string, Json>[] } {
    return parse(call(c.tree_to_json, this.#owner.now));
  }

  async compare(
    path: Path,
    options: { byContent?: boolean } = {},
  ): Promise<Report<"intact" | "changed" | "added" | "missing" | "unknown">> {
    const flags = readOptions(options, [], BY_CONTENT);
    return parse(await this.#owner.hold((tree) => run(c.tree_compare, path, tree, flags)));
  }

  /** Removes what is still as in the snapshot, and keeps what was added or changed. */
  async remove(
    path: Path,
    options: RemoveOptions & { byContent?: boolean; dryRun?: boolean } = {},
  ): Promise<Report<"removed" | "kept" | "missing">> {
    const flags = readOptions(options, [], { ...REMOVE, ...BY_CONTENT, ...DRY_RUN });
    return parse(await this.#owner.hold((tree) => run(c.tree_remove, path, tree, flags)));
  }
}

const IMAGE_STATES = {
  unknown: c.IMAGE_UNKNOWN,
  present: c.IMAGE_PRESENT,
  gone: c.IMAGE_GONE,
  replaced: c.IMAGE_REPLACED,
};

/** A program's file, to learn later whether it was replaced or removed. */
export class Image extends Closable {
  readonly #owner: Single<"image">;
  readonly #json: string;

  private constructor(handle: Handle<"image">) {
    const owner = new Single("image", handle, c.image_free);
    super(owner);
    this.#owner = owner;
    this.#json = call(c.image_to_json, handle);
  }

  /** The program that this process runs. */
  static async self(): Promise<Image> {
    return new Image(await run(c.image_self));
  }

  /** The program that `path` leads to now. */
  static async of(path: Path): Promise<Image> {
    return new Image(await run(c.image_identify, path));
  }

  /** Whatever program is at `path` when it is probed. */
  static at(path: Path): Image {
    return new Image(call(c.image_open, path));
  }

  static fromJSON(stored: unknown): Image {
    return new Image(call(c.image_from_json, stringify(stored)));
  }

  toJSON(): { path: string } & Record<string, Json> {
    return parse(this.#json);
  }

  /** On a hung mount, the state is "unknown" once the timeout has passed. */
  async probe(options: WaitOptions = {}): Promise<{ state: keyof typeof IMAGE_STATES; reason: string | undefined }> {
    readOptions(options, WAIT_OPTIONS);
    const [state, reason] = await this.#owner.block(options, c.image_set_cancel, (image, timeout) =>
      start(c.image_probe, image, timeout),
    );
    return { state: nameOf(state, IMAGE_STATES), reason };
  }
}
