import { call, consume, consumeAsync, type Handle, NONE, orNone, prepare, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { constantOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { paced, run } from "./core/turns.js";
import { absolute, type Json, parse, type Path, type Report, stringify } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { Changes } from "./watch.js";

const EVENTS = { active: c.SESSIONS_ACTIVE, idle: c.SESSIONS_IDLE, unregister: c.SESSIONS_UNREGISTER };
const READ = { salvage: c.SESSIONS_SALVAGE, allVisible: c.SESSIONS_ALL_VISIBLE };

export interface SessionsOptions extends WaitOptions {
  /** By default as Gajae Code finds it. */
  agentDirectory?: Path | undefined;
  /** Of a damaged index, give the rows from before the damage. */
  salvage?: boolean;
  /** The caller vouches that it can see every Gajae Code that uses this index. */
  allVisible?: boolean;
}

/** A row in Gajae Code's shape. */
export type Session = { sessionId: string; pid: number; live: boolean } & Record<string, Json>;

export interface SessionIndex {
  indexSeq: number;
  sessions: Session[];
  warnings: string[];
  damage?: string;
}

export interface Endpoint {
  sessionId: string;
  path: string;
  pid: number;
  endpointGeneration: number;
  endpointIncarnation?: string;
  host?: string;
  port?: number;
  url?: string;
  /** The URL to connect to, which may have the token in it, and the token. Neither is printed or serialised. */
  secrets(): { url: string | undefined; token: string | undefined };
}

export interface RegisterOptions extends WaitOptions {
  /** The host; by default this process. */
  pid?: number;
  /** Published as the session's endpoint file. */
  endpoint?: ({ url: string; token: string } & Record<string, Json>) | undefined;
  /** Register even if another session occupies the worktree. */
  share?: boolean;
}

function endpointOf(endpoint: Handle<"endpoint">): Endpoint {
  const [url, token] = [call(c.endpoint_url, endpoint), call(c.endpoint_token, endpoint)];
  const facts = parse<Endpoint>(call(c.endpoint_to_json, endpoint));
  return Object.defineProperty(facts, "secrets", { value: () => ({ url, token }) });
}

type Read = (wait: Wait) => Promise<Handle<"sessions">>;

function reading(directory: Buffer | undefined, flags: number): Read {
  const read = async (timeout: number, cancel: Handle<"cancel">): Promise<Handle<"sessions">> => {
    const options = prepare(call(c.sessions_options_new), c.sessions_options_free, (made) => {
      call(c.sessions_options_set_agent_directory, made, orNone(directory));
      call(c.sessions_options_set_flags, made, flags);
      call(c.sessions_options_set_cancel, made, cancel);
    });
    return consumeAsync(options, c.sessions_options_free, () => start(c.sessions_read, options, timeout));
  };
  return (wait) =>
    wait.cancellable(async (cancel) => {
      const sessions = await read(wait.remaining(), cancel);
      try {
        // The handle keeps the cancel object, and is of no use if that was triggered at the last moment.
        wait.throwIfEnded();
        return sessions;
      } catch (error) {
        call(c.sessions_free, sessions);
        throw error;
      }
    });
}

/** Gajae Code's session index, as of the last refresh. */
export class Sessions extends Closable {
  readonly #owner: Single<"sessions">;
  readonly #readAgain: Read | undefined;

  private constructor(handle: Handle<"sessions">, readAgain: Read | undefined) {
    const owner = new Single("session index", handle, c.sessions_free);
    super(owner);
    this.#owner = owner;
    this.#readAgain = readAgain;
  }

  /** Waits only for a line that Gajae Code is still writing. */
  static async read(options: SessionsOptions = {}): Promise<Sessions> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "agentDirectory"], READ);
    const read = reading(options.agentDirectory === undefined ? undefined : absolute(options.agentDirectory), flags);
    const wait = new Wait(options);
    return new Sessions(await paced(() => read(wait)), options.salvage ? read : undefined);
  }

  async refresh(options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    const readAgain = this.#readAgain;
    if (!readAgain) {
      await this.#owner.poll(options, (sessions, timeout) => start(c.sessions_refresh, sessions, timeout));
      return;
    }
    // Salvage takes an unfinished line for damage once its time is up, so it cannot wait in short steps.
    const wait = new Wait(options);
    await this.#owner.hold(async (old) => {
      this.#owner.replace(await readAgain(wait));
      await run(c.sessions_free, old);
    }, wait);
  }

  async list(): Promise<SessionIndex> {
    return parse(await this.#owner.run(c.sessions_to_json));
  }

  get(sessionId: string): Promise<Session | undefined> {
    return this.#owner.hold(async (sessions) => {
      const index = await run(c.sessions_find, sessions, sessionId).catch(absent);
      return index === undefined ? undefined : parse<Session>(await run(c.sessions_row_to_json, sessions, index));
    });
  }

  /** The session that occupies the worktree around a directory, or undefined if it is free. */
  async occupant(worktree: Path): Promise<{ sessionId: string; reason: string | undefined } | undefined> {
    const [sessionId, reason] = (await this.#owner.run(c.sessions_occupant, worktree)) as (string | undefined)[];
    return sessionId === undefined ? undefined : { sessionId, reason };
  }

  /** Registers a session that works in `directory`. It then occupies that worktree, for Gajae Code too. */
  async register(sessionId: string, directory: Path, options: RegisterOptions = {}): Promise<void> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "pid", "endpoint"], { share: c.SESSIONS_SHARE });
    const { pid = 0, endpoint } = options;
    const json = endpoint === undefined ? NONE : stringify(endpoint);
    await this.#owner.poll(options, (sessions, timeout) =>
      start(c.sessions_register, sessions, sessionId, pid, directory, json, flags, timeout),
    );
  }

  /** Appends a heartbeat, which keeps the session live for 120 s, or ends the session. */
  async report(
    sessionId: string,
    event: keyof typeof EVENTS,
    options: WaitOptions & { pid?: number } = {},
  ): Promise<void> {
    readOptions(options, [...WAIT_OPTIONS, "pid"]);
    const [number, { pid = 0 }] = [constantOf("event", event, EVENTS), options];
    await this.#owner.poll(options, (sessions, timeout) =>
      start(c.sessions_report, sessions, sessionId, pid, number, timeout),
    );
  }

  /** Frees by force the worktree of a session that is not proven alive. */
  async release(sessionId: string, options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    await this.#owner.poll(options, (sessions, timeout) => start(c.sessions_release, sessions, sessionId, timeout));
  }

  async endpoint(sessionId: string): Promise<Endpoint> {
    return consume(await this.#owner.run(c.endpoint_read, sessionId), c.endpoint_free, endpointOf);
  }

  /** Removes the endpoint file of a session whose process is proven gone. */
  async removeEndpoint(sessionId: string): Promise<Report<"removed" | "missing">> {
    return parse(await this.#owner.run(c.endpoint_remove, sessionId));
  }

  /** Reports when `refresh()` may find a change. A host's exit changes no file, and is not reported. */
  changes(): Changes {
    return new Changes((watch, tag) => this.#owner.run(c.sessions_watch, watch, tag));
  }
}
