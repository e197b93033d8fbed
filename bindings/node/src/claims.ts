import { call, consume, consumeAsync, type Handle, NONE, orNone, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { readOptions } from "./core/options.js";
import { type Blocking, Pool } from "./core/owner.js";
import { absolute, type Json, parse, type Path, type Report, stringify } from "./core/values.js";
import { WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import type { Verdict } from "./process.js";
import type { Damaged } from "./store.js";
import { Changes } from "./watch.js";

/** One generation of a name's claim. */
export interface ClaimId {
  name: string;
  generation: number;
}

/** A claim, with the verdict on its owner at the moment when it was read. */
export interface Claim<Payload = Json> extends ClaimId {
  /** Name and generation as one word, for `Claims.parseToken`. */
  token: string;
  state: "held" | "released";
  confirmed: boolean;
  kernelLock: boolean;
  exclusive?: boolean;
  owner: string;
  pid: number;
  verdict: Verdict;
  reason: string;
  takenAtMs: number;
  heartbeatAtMs: number;
  releasedAtMs?: number;
  releaseReason?: string;
  forced?: boolean;
  payload: Payload;
  outcome?: "new" | "resumed" | "recovered" | "transferred";
  /** The generation that this one replaced. Its resource may need cleaning up. */
  previous?: Claim<Payload>;
}

/** `await using` releases it. Otherwise it lasts until it is released or its owner dies. */
export type TakenClaim<Payload = Json> = Claim<Payload> & AsyncDisposable;

export interface TransferOptions extends WaitOptions {
  /** The identity of the owning process; by default this one. */
  owner?: string | undefined;
  /** This process keeps a kernel lock, which proves its death in any container. */
  kernelLock?: boolean;
}

export interface TakeOptions<Payload = Json> extends TransferOptions {
  payload?: Payload;
  /** Record the claim before its resource exists, and `confirm` it afterwards. */
  unconfirmed?: boolean;
  /** Wait for the owner to release the name or die, in place of failing with "conflict". */
  wait?: boolean;
  /** Never resume the claim, so that the tasks of one process exclude each other. */
  exclusive?: boolean;
}

const TRANSFER = { kernelLock: c.CLAIM_KERNEL_LOCK };
const TAKE = { ...TRANSFER, unconfirmed: c.CLAIM_UNCONFIRMED, wait: c.CLAIM_WAIT, exclusive: c.CLAIM_EXCLUSIVE };

function claimOf<Payload>(claim: Handle<"claim">): Claim<Payload> {
  return parse(call(c.claim_to_json, claim));
}

function consumeClaim<Payload>(claim: Handle<"claim">): Claim<Payload> {
  return consume(claim, c.claim_free, claimOf<Payload>);
}

// The library counts an unconfirmed claim as in use for as long as its handle lives. These are by directory and name.
const unconfirmed = new Map<string, { generation: number; handle: Handle<"claim"> }>();

/** Names, such as worktrees, that each have one owning process. Claims are on disk, and outlive this object. */
export class Claims<Payload = Json> extends Closable {
  readonly #pool: Pool<"claims">;
  readonly #directory: string;

  /** Touches no file. The first take creates the directory. */
  constructor(directory: Path) {
    const path = absolute(directory);
    const pool = new Pool("claims object", () => call(c.claims_open, path), c.claims_free, c.claims_set_cancel);
    super(pool);
    this.#pool = pool;
    this.#directory = path.toString("latin1");
  }

  static parseToken(token: string): ClaimId {
    const [name, generation] = call(c.claim_parse_token, token);
    return { name, generation };
  }

  #keyOf(name: string): string {
    return ["claim", this.#directory, name].join("\0");
  }

  #change<Result>(name: string, options: WaitOptions, work: Blocking<"claims", Result>): Promise<Result> {
    return this.#pool.contend(this.#keyOf(name), options, work);
  }

  #taken(handle: Handle<"claim">): TakenClaim<Payload> {
    const claim = claimOf<Payload>(handle);
    const id = { name: claim.name, generation: claim.generation };
    const earlier = unconfirmed.get(this.#keyOf(id.name));
    if (earlier) this.abandon({ ...id, generation: earlier.generation });
    if (claim.confirmed) call(c.claim_free, handle);
    else unconfirmed.set(this.#keyOf(id.name), { generation: id.generation, handle });
    return Object.defineProperty(claim as TakenClaim<Payload>, Symbol.asyncDispose, { value: () => this.release(id) });
  }

  /** Takes a name, and recovers it if its owner is proven gone. */
  async take(name: string, options: TakeOptions<Payload> = {}): Promise<TakenClaim<Payload>> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "owner", "payload"], TAKE);
    const owner = orNone(options.owner);
    const payload = options.payload === undefined ? NONE : stringify(options.payload);
    // A take that waits for the owner must not hold up the owner's release, or the take of an owner that can resume.
    const waitsAs = options.wait ? `\0${String(flags)}\0${options.owner ?? ""}` : "";
    const handle = await this.#pool.contend(this.#keyOf(name) + waitsAs, options, (claims, timeout) =>
      start(c.claims_take, claims, name, owner, payload, flags, timeout),
    );
    return this.#taken(handle);
  }

  /** Hands a claim to another owner under a higher generation. The name is never free in between. */
  async transfer({ name, generation }: ClaimId, options: TransferOptions = {}): Promise<TakenClaim<Payload>> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "owner"], TRANSFER);
    const owner = orNone(options.owner);
    const handle = await this.#change(name, options, (claims, timeout) =>
      start(c.claims_transfer, claims, name, generation, owner, flags, timeout),
    );
    return this.#taken(handle);
  }

  /** Gives a released claim too, and undefined if the name has none. */
  async get(name: string): Promise<Claim<Payload> | undefined> {
    return this.#pool.run(c.claims_get, name).then(consumeClaim<Payload>, absent);
  }

  /** Fails with "conflict" unless this generation holds the name, and its owner is not proven gone. */
  async check({ name, generation }: ClaimId): Promise<Claim<Payload>> {
    return consumeClaim(await this.#pool.run(c.claims_check, name, generation));
  }

  /** Records that the resource of an unconfirmed claim exists now. */
  async confirm({ name, generation }: ClaimId, options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    await this.#change(name, options, (claims, timeout) => start(c.claims_confirm, claims, name, generation, timeout));
    this.abandon({ name, generation });
  }

  /** Stops making the resource of an unconfirmed claim. The claim stays, and this process can then recover it. */
  abandon({ name, generation }: ClaimId): void {
    const kept = unconfirmed.get(this.#keyOf(name));
    if (kept?.generation !== generation) return;
    unconfirmed.delete(this.#keyOf(name));
    call(c.claim_free, kept.handle);
  }

  async update({ name, generation }: ClaimId, payload: Payload, options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    const json = stringify(payload);
    await this.#change(name, options, (claims, timeout) =>
      start(c.claims_update, claims, name, generation, json, timeout),
    );
  }

  /** Records the time, for people to read. No verdict depends on it. */
  async heartbeat({ name, generation }: ClaimId, options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    await this.#change(name, options, (claims, timeout) =>
      start(c.claims_heartbeat, claims, name, generation, timeout),
    );
  }

  /** Frees the name. `force` also frees one whose owner is uncertain. A repeat changes nothing. */
  async release(
    { name, generation }: ClaimId,
    options: WaitOptions & { reason?: string | undefined; force?: boolean } = {},
  ): Promise<void> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "reason"], { force: c.CLAIM_FORCED });
    const reason = orNone(options.reason);
    await this.#change(name, options, (claims, timeout) =>
      start(c.claims_release, claims, name, generation, reason, flags, timeout),
    );
    this.abandon({ name, generation });
  }

  /** With `salvage`, claims that cannot be read are named and passed over. */
  async list(
    options: { owner?: string | undefined; released?: boolean; salvage?: boolean } = {},
  ): Promise<{ claims: Claim<Payload>[]; damaged?: Damaged[] }> {
    const flags = readOptions(options, ["owner"], { released: c.CLAIM_RELEASED, salvage: c.CLAIM_SALVAGE });
    return parse(await this.#pool.run(c.claims_list, orNone(options.owner), flags));
  }

  /** The claim of the nearest ancestor of `pid`, by default of this process, whose name starts with `prefix`. */
  async findInherited(
    options: { pid?: number; prefix?: string | undefined } = {},
  ): Promise<Claim<Payload> | undefined> {
    readOptions(options, ["pid", "prefix"]);
    const { pid = 0, prefix } = options;
    return this.#pool.run(c.claims_find_inherited, pid, orNone(prefix)).then(consumeClaim<Payload>, absent);
  }

  /** Fails with "mismatch" or "uncertain" unless one live process holds both names. */
  async requireSameOwner(name: string, otherName: string, others: Claims<unknown> = this): Promise<void> {
    if (!(others instanceof Claims)) throw new TypeError("expected a Claims object");
    await consumeAsync(await this.#pool.run(c.claims_get, name), c.claim_free, async (first) => {
      consume(await others.#pool.run(c.claims_get, otherName), c.claim_free, (second) => {
        call(c.claim_same_owner, first, second);
      });
    });
  }

  /** Releases each claim whose owner is proven gone. With `forget`, it also forgets released ones. */
  async sweep(options: WaitOptions & { forget?: boolean } = {}): Promise<Report<"released" | "forgotten" | "kept">> {
    const flags = readOptions(options, WAIT_OPTIONS, { forget: c.CLAIM_RELEASED });
    return parse(await this.#pool.block(options, (claims, timeout) => start(c.claims_sweep, claims, flags, timeout)));
  }

  /** Makes a damaged name usable again, or all. It becomes free, though its owner may live. */
  async repair(options: WaitOptions & { name?: string | undefined } = {}): Promise<Report<"set_aside" | "rebuilt">> {
    readOptions(options, [...WAIT_OPTIONS, "name"]);
    const name = orNone(options.name);
    return parse(await this.#pool.block(options, (claims, timeout) => start(c.claims_repair, claims, name, timeout)));
  }

  /** Reports when any claim, or only that name's, may have changed or lost its owner. */
  changes(name?: string): Changes {
    return new Changes((watch, tag) => this.#pool.run(c.claims_watch, orNone(name), watch, tag));
  }
}
