import { start } from "./core/addon.js";
import * as c from "./core/c.js";
import { milliseconds, readOptions } from "./core/options.js";
import type { Pool } from "./core/owner.js";
import { type Json, parse, stringify } from "./core/values.js";
import { WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";

/** A rule set at one moment. The whole is a copy that another set can merge. */
export interface RuleSet {
  version: number;
  rev: number;
  /** The rules in force. */
  rules: string[];
  /** The reasons for which the set is quarantined. */
  quarantined: string[];
  entries: Json;
  dropped: Json;
}

/** A set of texts whose copies can be merged without undoing a deletion. Each call gives the set as it then is. */
export class Rules {
  readonly #pool: Pool<"store">;
  readonly #scope: string;
  readonly #key: string;
  readonly #waitKey: string;

  /** @internal */
  constructor(pool: Pool<"store">, scope: string, key: string, waitKey: string) {
    this.#pool = pool;
    this.#scope = scope;
    this.#key = key;
    this.#waitKey = waitKey;
  }

  async #change(change: number, text: string, options: WaitOptions = {}): Promise<RuleSet> {
    readOptions(options, WAIT_OPTIONS);
    return parse(
      await this.#pool.contend(this.#waitKey, options, (store, timeout) =>
        start(c.rules_change, store, this.#scope, this.#key, change, text, timeout),
      ),
    );
  }

  async get(): Promise<RuleSet> {
    return parse(await this.#pool.run(c.rules_get, this.#scope, this.#key));
  }

  /** Fails with "refused" while the set is quarantined. */
  add(rule: string, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_ADD, rule, options);
  }

  /** Adds a rule that only restricts, also to a quarantined set. */
  tighten(rule: string, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_TIGHTEN, rule, options);
  }

  delete(rule: string, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_DELETE, rule, options);
  }

  quarantine(reason: string, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_QUARANTINE, reason, options);
  }

  /** Ends the quarantine that has this reason. */
  lift(reason: string, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_LIFT, reason, options);
  }

  async merge(copy: RuleSet, options?: WaitOptions): Promise<RuleSet> {
    return this.#change(c.RULES_MERGE, stringify(copy), options);
  }

  /** Drops the tombstones that are at least `age` milliseconds old. Their deletions still hold. */
  async dropTombstones(age: number, options: WaitOptions = {}): Promise<RuleSet> {
    readOptions(options, WAIT_OPTIONS);
    const ageMs = milliseconds("age", age);
    return parse(
      await this.#pool.contend(this.#waitKey, options, (store, timeout) =>
        start(c.rules_drop_tombstones, store, this.#scope, this.#key, ageMs, timeout),
      ),
    );
  }
}
