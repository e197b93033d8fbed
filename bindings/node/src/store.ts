import { borrow, call, consume, type Handle, orNone, prepare, present, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { constantOf, entriesOf, listOf, readOptions, requireFunction } from "./core/options.js";
import { Pool, Single } from "./core/owner.js";
import { run } from "./core/turns.js";
import { absolute, type Json, parse, type Path, type Report, stringify } from "./core/values.js";
import { WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { Rules } from "./rules.js";
import { Changes } from "./watch.js";

export interface Revision {
  key: string;
  /** Above all that the key had before. */
  rev: number;
  /** The same until the record is erased. */
  lineage: number;
}

export interface StoreRecord<Value = Json> extends Revision {
  value: Value;
}

export interface StorePage<Value = Json> {
  records: StoreRecord<Value>[];
  /** With `salvage`: the records that could not be read. */
  damaged?: Damaged[];
  total: number;
  nextOffset?: number;
}

export interface Damaged {
  key: string | null;
  path: string;
  status: string;
  message: string;
}

/** One of the changes of `Store.commit`. With neither a value nor `erase`, it only checks. */
export interface StoreChange<Value = Json> {
  key: string;
  scope?: string;
  value?: Value;
  erase?: true;
  expect?: number;
}

/** A key of the scope that the transaction was begun in, or of another. */
export type StoreKey = string | { scope: string; key: string };

export interface ChangeOptions extends WaitOptions {
  /** This change may loosen restricted lists. */
  operator?: boolean;
}

export interface PutOptions extends ChangeOptions {
  /** The revision that the record must have, or 0 if it must be absent. Otherwise the status is "conflict". */
  expect?: number;
}

const RESTRICTIONS = { growOnly: c.STORE_GROW_ONLY, shrinkOnly: c.STORE_SHRINK_ONLY };
const OPERATOR = { operator: c.STORE_OPERATOR };
const PUT_OPTIONS = [...WAIT_OPTIONS, "expect"] as const;

export interface StoreOptions {
  /** Lists that changes through this object may only tighten, such as `{ "tools.deny": "growOnly" }`. */
  restrict?: Record<string, keyof typeof RESTRICTIONS>;
}

function revisionOf(record: Handle<"record">): Revision {
  const key = present(call(c.record_key, record));
  return { key, rev: call(c.record_revision, record), lineage: call(c.record_lineage, record) };
}

function recordOf<Value>(record: Handle<"record">): StoreRecord<Value> {
  const made = revisionOf(record) as StoreRecord<Value>;
  made.value = parse(present(call(c.record_value, record)));
  return made;
}

// `{ expect: record?.rev }` must not become a write without a condition when there was no record.
function expectedBy(change: { expect?: number }): number {
  if (!("expect" in change)) return c.STORE_ANY;
  if (typeof change.expect !== "number") throw new TypeError("expect must be a revision, or 0 for no record");
  return change.expect;
}

// JSON would leave out a value that is undefined, which makes the change a check that writes nothing.
function checkChange(change: StoreChange<unknown>): void {
  expectedBy(change);
  if ("value" in change && typeof change.value !== "object") stringify(change.value);
}

function placeOf(scope: string, key: StoreKey): [scope: string, key: string] {
  return typeof key === "object" && (key as unknown) !== null ? [key.scope, key.key] : [scope, key as string];
}

/** Holds the locks of its keys until it is committed or closed. Closing it without a commit changes nothing. */
export class StoreTransaction<Value = Json> extends Closable {
  readonly #owner: Single<"store_transaction">;
  readonly #scope: string;
  readonly #indexes: Map<string, number>;

  /** @internal */
  constructor(handle: Handle<"store_transaction">, scope: string, places: [string, string][]) {
    const owner = new Single("transaction", handle, c.store_transaction_free);
    super(owner);
    this.#owner = owner;
    this.#scope = scope;
    this.#indexes = new Map(places.map((place, index) => [JSON.stringify(place), index]));
  }

  #select(key: StoreKey): Handle<"store_transaction"> {
    const transaction = this.#owner.now;
    const index = this.#indexes.get(JSON.stringify(placeOf(this.#scope, key)));
    if (index === undefined) throw new RangeError(`the transaction was not begun with the key ${JSON.stringify(key)}`);
    call(c.store_transaction_select, transaction, index);
    return transaction;
  }

  /** The record as the transaction found it. */
  get(key: StoreKey): StoreRecord<Value> | undefined {
    return borrow(call(c.store_transaction_record, this.#select(key)), recordOf<Value>);
  }

  put(key: StoreKey, value: Value): void {
    const json = stringify(value);
    call(c.store_transaction_put, this.#select(key), json);
  }

  erase(key: StoreKey): void {
    call(c.store_transaction_erase, this.#select(key));
  }

  /** Makes all of the changes or none, and closes the transaction. Gives each key's revision, or undefined if absent. */
  async commit(options: { operator?: boolean } = {}): Promise<(Revision | undefined)[]> {
    const flags = readOptions(options, [], OPERATOR);
    return this.#owner.finish(async (transaction) => {
      await run(c.store_transaction_commit, transaction, flags);
      this.#owner.markSpent();
      return [...this.#indexes.values()].map((index) => {
        call(c.store_transaction_select, transaction, index);
        return borrow(call(c.store_transaction_record, transaction), revisionOf);
      });
    });
  }
}

export interface ListOptions {
  /** Only the keys after this one. */
  after?: string | undefined;
  /** How many records a page has; by default 100. */
  limit?: number;
}

/** Revisioned JSON records by scope and key. `Value` is the caller's word, and is not checked. */
export class Store<Value = Json> extends Closable {
  readonly #pool: Pool<"store">;
  readonly #directory: string;

  /** Touches no file. The first write creates the directory. */
  constructor(directory: Path, options: StoreOptions = {}) {
    readOptions(options, ["restrict"]);
    const path = absolute(directory);
    const restrictions = entriesOf("restrict", options.restrict);
    const open = (): Handle<"store"> =>
      prepare(call(c.store_open, path), c.store_free, (store) => {
        for (const [field, rule] of restrictions)
          call(c.store_restrict, store, field, constantOf("a restriction", rule, RESTRICTIONS));
      });
    const pool = new Pool("store", open, c.store_free, c.store_set_cancel);
    super(pool);
    this.#pool = pool;
    this.#directory = path.toString("latin1");
  }

  #keyOf(places: [string, string][]): string {
    return ["store", this.#directory, ...places.map((place) => JSON.stringify(place)).sort()].join("\0");
  }

  /** Gives undefined if there is no such record. */
  async get(scope: string, key: string): Promise<StoreRecord<Value> | undefined> {
    const record = await this.#pool.run(c.store_get, scope, key).catch(absent);
    return record === undefined ? undefined : consume(record, c.record_free, recordOf<Value>);
  }

  /** Resolves once the record is on disk. */
  async put(scope: string, key: string, value: Value, options: PutOptions = {}): Promise<Revision> {
    const flags = readOptions(options, PUT_OPTIONS, OPERATOR);
    const [json, expected] = [stringify(value), expectedBy(options)];
    const record = await this.#pool.contend(this.#keyOf([[scope, key]]), options, (store, timeout) =>
      start(c.store_put, store, scope, key, json, expected, flags, timeout),
    );
    return consume(record, c.record_free, revisionOf);
  }

  /** Tells whether there was a record. */
  async erase(scope: string, key: string, options: PutOptions = {}): Promise<boolean> {
    const flags = readOptions(options, PUT_OPTIONS, OPERATOR);
    const expected = expectedBy(options);
    const count = await this.#pool.contend(this.#keyOf([[scope, key]]), options, (store, timeout) =>
      start(c.store_erase, store, scope, key, expected, flags, timeout),
    );
    return count > 0;
  }

  /** Replaces a value by what `change` makes of it, under the key's lock. If `change` throws, nothing is written. */
  async update(
    scope: string,
    key: string,
    change: (value: Value | undefined) => Value | PromiseLike<Value>,
    options: ChangeOptions = {},
  ): Promise<StoreRecord<Value>> {
    requireFunction("change", change);
    readOptions(options, WAIT_OPTIONS, OPERATOR);
    const { operator = false, ...waiting } = options;
    const transaction = await this.begin(scope, [key], waiting);
    try {
      const value = await change(transaction.get(key)?.value);
      options.signal?.throwIfAborted();
      transaction.put(key, value);
      const [revision] = await transaction.commit({ operator });
      return { ...present(revision), value };
    } finally {
      await transaction.close();
    }
  }

  /** Takes the locks of some keys, and reads their records at one moment. The timeout limits the commit too. */
  async begin(scope: string, keys: readonly StoreKey[], options: WaitOptions = {}): Promise<StoreTransaction<Value>> {
    readOptions(options, WAIT_OPTIONS);
    const places = listOf("keys", keys).map((key) => placeOf(scope, key));
    const [scopes, names] = [places.map((place) => place[0]), places.map((place) => place[1])];
    const transaction = await this.#pool.contend(
      this.#keyOf(places),
      options,
      (store, timeout) => start(c.store_begin_all, store, scopes, names, timeout),
      true,
    );
    return new StoreTransaction(transaction, scope, places);
  }

  /** Makes all of the changes or none. Gives each key's revision, which is 0 if it is absent. */
  async commit(
    scope: string,
    changes: readonly StoreChange<Value>[],
    options: ChangeOptions = {},
  ): Promise<Revision[]> {
    const flags = readOptions(options, WAIT_OPTIONS, OPERATOR);
    const json = stringify(listOf("changes", changes));
    changes.forEach(checkChange);
    const key = this.#keyOf(changes.map((change): [string, string] => [change.scope ?? scope, change.key]));
    const result = await this.#pool.contend(key, options, (store, timeout) =>
      start(c.store_commit, store, scope, json, flags, timeout),
    );
    return parse<{ records: Revision[] }>(result).records;
  }

  /** Gives how many records were erased. */
  async eraseScope(scope: string, options: ChangeOptions = {}): Promise<number> {
    const flags = readOptions(options, WAIT_OPTIONS, OPERATOR);
    return this.#pool.block(options, (store, timeout) => start(c.store_erase_scope, store, scope, flags, timeout));
  }

  /** Gives how many records were moved. */
  async moveScope(from: string, to: string, options: ChangeOptions = {}): Promise<number> {
    const flags = readOptions(options, WAIT_OPTIONS, OPERATOR);
    return this.#pool.block(options, (store, timeout) => start(c.store_move_scope, store, from, to, flags, timeout));
  }

  /** Makes a damaged key usable again, or all of the scope's. */
  async repair(
    scope: string,
    options: ChangeOptions & { key?: string | undefined } = {},
  ): Promise<Report<"set_aside" | "rebuilt">> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "key"], OPERATOR);
    const key = orNone(options.key);
    return parse(
      await this.#pool.block(options, (store, timeout) => start(c.store_repair, store, scope, key, flags, timeout)),
    );
  }

  /** The scopes that have records. */
  async scopes(): Promise<{ scopes: string[]; unnamed?: number }> {
    return parse(await this.#pool.run(c.store_scopes));
  }

  /** A scope's records in the order of their keys' bytes. With `salvage`, damaged ones are named and passed over. */
  async *pages(
    scope: string,
    options: ListOptions & { salvage?: boolean } = {},
  ): AsyncGenerator<StorePage<Value>, void> {
    const flags = readOptions(options, ["after", "limit"], { salvage: c.STORE_SALVAGE });
    const handle = await this.#pool.run(c.store_list_after, scope, orNone(options.after), flags);
    const listing = new Single("listing", handle, c.store_listing_free);
    try {
      for (let offset: number | undefined = 0; offset !== undefined;) {
        const page: StorePage<Value> = parse(await listing.run(c.store_listing_page, offset, options.limit ?? 0));
        offset = page.nextOffset;
        yield page;
      }
    } finally {
      await listing.close();
    }
  }

  /** The same, record by record. */
  async *list(scope: string, options: ListOptions = {}): AsyncGenerator<StoreRecord<Value>, void> {
    readOptions(options, ["after", "limit"]);
    for await (const page of this.pages(scope, options)) yield* page.records;
  }

  /** Reports when a record of the scope, or only that key's, may have been put or erased. */
  changes(scope: string, key?: string): Changes {
    return new Changes((watch, tag) => this.#pool.run(c.store_watch, scope, orNone(key), watch, tag));
  }

  /** The rule set that is kept in one record. */
  rules(scope: string, key: string): Rules {
    return new Rules(this.#pool, scope, key, this.#keyOf([[scope, key]]));
  }
}
