import { call, consumeAsync, type Handle, orNone, prepare, present, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { constantOf, nameOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { contend, run } from "./core/turns.js";
import { absolute, type Json, parse, type Path, pathOf, type Report, stringify } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { Changes } from "./watch.js";

const SCOPES = { user: c.REGISTRY_USER, project: c.REGISTRY_PROJECT };
const READ_SCOPES = { ...SCOPES, both: c.REGISTRY_BOTH };
const MODES = { migrating: c.REGISTRY_MIGRATING, effective: c.REGISTRY_EFFECTIVE, raw: c.REGISTRY_RAW };

export type RegistryScope = keyof typeof SCOPES;

export interface Plugin {
  name: string;
  version: string | undefined;
  scope: RegistryScope;
  enabled: boolean;
  /** Why its migration failed. */
  failure: { code: string; message: string | undefined } | undefined;
  /** As in registry.json. */
  entry: Record<string, Json>;
}

export interface Bundle {
  name: string;
  version: string;
  root: string;
  manifestPath: string;
  manifestHash: string;
  surfaces?: Json;
  files?: Json;
  /** Why only Gajae Code can compile it exactly. */
  deferred?: string;
}

type SnapshotJson = Report<"deferred"> & { plugins: Record<string, Json>[]; unsaved?: string };

function pluginOf(registry: Handle<"registry">, index: number, entry: Record<string, Json>): Plugin {
  const code = call(c.registry_failure_code, registry, index);
  return {
    name: present(call(c.registry_name, registry, index)),
    version: call(c.registry_version, registry, index),
    scope: nameOf(call(c.registry_scope, registry, index), SCOPES),
    enabled: call(c.registry_is_enabled, registry, index) === 1,
    failure: code === undefined ? undefined : { code, message: call(c.registry_failure_message, registry, index) },
    entry,
  };
}

/** The registry at one moment. */
export class RegistrySnapshot extends Closable {
  readonly plugins: readonly Plugin[];
  /** Why this differs from what registry.json holds, if it does. */
  readonly unsaved: string | undefined;
  /** The bundles that are left for Gajae Code to compile. */
  readonly deferred: Report<"deferred">;
  readonly #owner: Single<"registry">;
  readonly #indexes: Map<Plugin, number>;

  private constructor(owner: Single<"registry">, { plugins, unsaved, deferred, reasons }: SnapshotJson) {
    super(owner);
    this.#owner = owner;
    this.plugins = plugins.map((entry, index) => pluginOf(owner.now, index, entry));
    this.#indexes = new Map(this.plugins.map((plugin, index) => [plugin, index]));
    this.unsaved = unsaved;
    this.deferred = { deferred, reasons };
  }

  /** @internal */
  static async of(handle: Handle<"registry">): Promise<RegistrySnapshot> {
    const owner = new Single("registry snapshot", handle, c.registry_free);
    return new RegistrySnapshot(owner, parse(await owner.run(c.registry_to_json)));
  }

  #indexOf(plugin: Plugin): number {
    const index = this.#indexes.get(plugin);
    if (index === undefined) throw new TypeError("expected one of this snapshot's plugins");
    return index;
  }

  /** Gajae Code's fingerprint of the plugin's name, manifest and files. */
  fingerprint(plugin: Plugin): string {
    return call(c.registry_fingerprint, this.#owner.now, this.#indexOf(plugin));
  }

  /** Hashes the files that the plugin records. */
  async verify(plugin: Plugin): Promise<Report<"intact" | "changed" | "missing" | "unreadable">> {
    return parse(await this.#owner.run(c.registry_verify, this.#indexOf(plugin)));
  }
}

/** Changes to one scope, made all or none. Closing it without a commit rolls it back. */
export class RegistryTransaction extends Closable {
  readonly #owner: Single<"registry_transaction">;

  /** @internal */
  constructor(handle: Handle<"registry_transaction">) {
    const owner = new Single("transaction", handle, c.registry_transaction_free);
    super(owner);
    this.#owner = owner;
  }

  /** The scope with the changes so far. */
  async read(): Promise<RegistrySnapshot> {
    return RegistrySnapshot.of(await this.#owner.run(c.registry_transaction_read));
  }

  /** Registers the bundle in a directory, which is copied unless it lies in the scope's root. */
  add(directory: Path): Promise<void> {
    return this.#owner.run(c.registry_transaction_add, directory);
  }

  /** As `add`, in place of the plugin of the same name. */
  replace(directory: Path): Promise<void> {
    return this.#owner.run(c.registry_transaction_replace, directory);
  }

  remove(name: string): Promise<void> {
    return this.#owner.run(c.registry_transaction_remove, name);
  }

  /** Enables a plugin, or only one surface of it such as "tool:depth". */
  enable(name: string, surface?: string): Promise<void> {
    return this.#owner.run(c.registry_transaction_enable, name, orNone(surface));
  }

  disable(name: string, surface?: string): Promise<void> {
    return this.#owner.run(c.registry_transaction_disable, name, orNone(surface));
  }

  /** Stores an entry as it is, for a host that installs files by itself. */
  async put(entry: Record<string, Json>): Promise<void> {
    await this.#owner.run(c.registry_transaction_put, stringify(entry));
  }

  /** Makes the changes durable, and closes the transaction. */
  async commit(): Promise<Report<"added" | "deferred" | "removed" | "kept" | "missing">> {
    return parse(await this.#owner.finish((transaction) => run(c.registry_transaction_commit, transaction)));
  }
}

export interface RegistryOptions {
  /** By default the working directory. */
  project?: Path | undefined;
  /** By default as Gajae Code finds it. */
  agentDirectory?: Path | undefined;
}

/** Gajae Code's plugin registry. This object holds nothing open. */
export class Registry {
  readonly #project: Buffer | undefined;
  readonly #agentDirectory: Buffer | undefined;

  constructor(options: RegistryOptions = {}) {
    readOptions(options, ["project", "agentDirectory"]);
    const { project, agentDirectory } = options;
    this.#project = project === undefined ? undefined : absolute(project);
    this.#agentDirectory = agentDirectory === undefined ? undefined : absolute(agentDirectory);
  }

  /** Compiles a bundle from its gajae-plugin.json, and only reads. */
  static async compile(directory: Path): Promise<Bundle> {
    return parse(await run(c.registry_compile, directory));
  }

  #withOptions<Result>(use: (options: Handle<"registry_options">) => Promise<Result>): Promise<Result> {
    const options = prepare(call(c.registry_options_new), c.registry_options_free, (made) => {
      call(c.registry_options_set_project, made, orNone(this.#project));
      call(c.registry_options_set_agent_directory, made, orNone(this.#agentDirectory));
    });
    return consumeAsync(options, c.registry_options_free, use);
  }

  /** The directory that has the scope's registry.json. */
  async root(scope: RegistryScope): Promise<string | Buffer> {
    return pathOf(await this.#withOptions((made) => run(c.registry_root, made, constantOf("scope", scope, SCOPES))));
  }

  /** "raw" is the file alone. "effective" adds the bundles on disk, and "migrating", the default, also saves that. */
  async read(options: { scope?: keyof typeof READ_SCOPES; mode?: keyof typeof MODES } = {}): Promise<RegistrySnapshot> {
    readOptions(options, ["scope", "mode"]);
    const scope = constantOf("scope", options.scope ?? "both", READ_SCOPES);
    const mode = constantOf("mode", options.mode ?? "migrating", MODES);
    return RegistrySnapshot.of(await this.#withOptions((made) => run(c.registry_read, made, scope, mode)));
  }

  /** Locks a scope. A project's transaction also takes the user's lock, unless `oneLock` puts that off. */
  async begin(scope: RegistryScope, options: WaitOptions & { oneLock?: boolean } = {}): Promise<RegistryTransaction> {
    const flags = readOptions(options, WAIT_OPTIONS, { oneLock: c.REGISTRY_ONE_LOCK });
    const wait = new Wait(options);
    const number = constantOf("scope", scope, SCOPES);
    const root = Buffer.from(await this.root(scope)).toString("latin1");
    const transaction = await contend(["registry", flags, root].join("\0"), wait, (timeout, cancel) =>
      this.#withOptions((made) => {
        call(c.registry_options_set_cancel, made, cancel);
        return start(c.registry_begin, made, number, flags, timeout);
      }),
    );
    return new RegistryTransaction(transaction);
  }

  /** Reports when registry.json is created, changed or removed. */
  changes(scope: keyof typeof READ_SCOPES = "both"): Changes {
    const number = constantOf("scope", scope, READ_SCOPES);
    return new Changes((watch, tag) => this.#withOptions((made) => run(c.registry_watch, made, number, watch, tag)));
  }
}
