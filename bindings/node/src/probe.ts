import { call, type Handle, orNone, prepare } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { constantOf, milliseconds, nameOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { run } from "./core/turns.js";
import { type Json, parse, type Path, stringify } from "./core/values.js";

const RESULTS = { success: c.PROBE_SUCCESS, failure: c.PROBE_FAILURE };
const STATES = { miss: c.PROBE_MISS, ...RESULTS };

/** Where one version of one prober keeps its facts. */
export interface ProbeCache {
  directory: Path;
  prober: string;
  /** Without one, every lookup misses. */
  version: string | undefined;
  /** How many milliseconds each result lasts; by default 6 hours and 5 minutes. */
  lifetimes?: Record<keyof typeof RESULTS, number>;
}

/** What is remembered about an executable. After a miss, run the probe and `store` its result. */
export class Probe<Fact = Json> extends Closable {
  readonly state: keyof typeof STATES;
  readonly fact: Fact | undefined;
  /** Why the lookup missed, such as "changed" or "expired". */
  readonly reason: string | undefined;
  readonly #owner: Single<"probe">;

  private constructor(owner: Single<"probe">, state: number) {
    super(owner);
    this.#owner = owner;
    this.state = nameOf(state, STATES);
    const fact = call(c.probe_fact, owner.now);
    this.fact = fact === undefined ? undefined : parse<Fact>(fact);
    this.reason = call(c.probe_reason, owner.now);
  }

  static async lookup<Fact = Json>(cache: ProbeCache, executable: Path): Promise<Probe<Fact>> {
    readOptions(cache, ["directory", "prober", "version", "lifetimes"]);
    const { directory, prober, version, lifetimes } = cache;
    const setUp = (probe: Handle<"probe">): void => {
      if (lifetimes === undefined) return;
      const { success, failure } = lifetimes;
      call(c.probe_set_lifetimes, probe, milliseconds("success", success), milliseconds("failure", failure));
    };
    const handle = prepare(call(c.probe_open, directory, prober, orNone(version)), c.probe_free, setUp);
    const owner = new Single("probe", handle, c.probe_free);
    try {
      return new Probe(owner, await run(c.probe_lookup, handle, executable));
    } catch (error) {
      await owner.close();
      throw error;
    }
  }

  /** Remembers a fact about the executable as the lookup found it. Fails with "mismatch" if it has changed since. */
  async store(result: keyof typeof RESULTS, fact: Fact): Promise<void> {
    await this.#owner.run(c.probe_store, constantOf("result", result, RESULTS), stringify(fact));
  }
}
