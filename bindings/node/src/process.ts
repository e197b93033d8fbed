import { constants } from "node:os";
import { type Bytes, call, consumeAsync, type Handle, orNone, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { constantOf, listOf, nameOf, readOptions } from "./core/options.js";
import { Single, withCancel } from "./core/owner.js";
import { run } from "./core/turns.js";
import { parse, type Path } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { type SpawnOptions, spawnOptionsOf, type StopOptions, stopping, type StopReport } from "./process-options.js";
import { Changes } from "./watch.js";

const VERDICTS = { uncertain: c.PROCESS_UNCERTAIN, alive: c.PROCESS_ALIVE, exited: c.PROCESS_EXITED };
const DELIVERIES = { gone: c.SIGNAL_GONE, sent: c.SIGNAL_SENT, sent_by_pid: c.SIGNAL_SENT_BY_PID };

export type Verdict = keyof typeof VERDICTS;

export interface Judgement {
  verdict: Verdict;
  /** A code such as "pid_reused". */
  reason: string;
}

export interface Observation {
  pid: number;
  status: "present" | "absent" | "unknown";
  /** Names this process for ever. Any process can check it later. */
  identity?: string;
  incarnation?: string;
  reasonCode?: string;
  cause?: string;
}

export interface ProcessInfo {
  pid: number;
  parent: number;
  name: string;
  identity: string | null;
  arguments: string[] | null;
  executable: string | null;
  directory: string | null;
  user: number | null;
}

export interface ProcessTable {
  complete: boolean;
  reason?: string;
  processes: { pid: number; parent: number; name: string; incarnation: string; identity: string | null }[];
}

function judgementOf([verdict, reason]: [number, string]): Judgement {
  return { verdict: nameOf(verdict, VERDICTS), reason };
}

/** Looks at whatever has `pid` now. A number that is no process id is "unknown". */
export function observe(pid: number): Observation {
  return parse(call(c.process_observe, typeof pid === "number" && !Number.isSafeInteger(pid) ? -1 : pid));
}

/** Judges a stored identity. */
export async function checkProcess(identity: string): Promise<Judgement> {
  return judgementOf(await run(c.process_check, identity));
}

/** Judges a pid and incarnation as Gajae Code records them. The caller vouches for the same boot and namespace. */
export async function checkPid(pid: number, incarnation?: string): Promise<Judgement> {
  return judgementOf(await run(c.process_check_pid, pid, orNone(incarnation)));
}

async function tableOf(reading: Promise<Handle<"process_table">>): Promise<ProcessTable> {
  return parse(await consumeAsync(await reading, c.process_table_free, (table) => run(c.process_table_to_json, table)));
}

async function partOfTable(part: typeof c.process_table_children, pid: number): Promise<ProcessTable> {
  return tableOf(consumeAsync(await run(c.process_table_read), c.process_table_free, (all) => run(part, all, pid)));
}

export function listProcesses(): Promise<ProcessTable> {
  return tableOf(run(c.process_table_read));
}

export function listChildren(pid: number): Promise<ProcessTable> {
  return partOfTable(c.process_table_children, pid);
}

/** Each comes after its parent. */
export function listDescendants(pid: number): Promise<ProcessTable> {
  return partOfTable(c.process_table_descendants, pid);
}

/** The parent comes first. */
export function listAncestors(pid: number): Promise<ProcessTable> {
  return tableOf(run(c.process_ancestors, pid));
}

/** One process, and never a later one with its pid. Closing it signals nothing. */
export class Process extends Closable {
  readonly pid: number;
  readonly identity: string | undefined;
  readonly incarnation: string | undefined;
  readonly #owner: Single<"process">;

  private constructor(handle: Handle<"process">) {
    const owner = new Single("process", handle, c.process_free);
    super(owner);
    this.#owner = owner;
    this.pid = call(c.process_pid, handle);
    this.identity = call(c.process_identity, handle);
    this.incarnation = call(c.process_incarnation, handle);
  }

  /** Opens the process that has a pid now, or the one that an identity names. */
  static async open(which: number | string): Promise<Process> {
    return new Process(
      await (typeof which === "string" ? run(c.process_open_identity, which) : run(c.process_open, which)),
    );
  }

  /** Starts a program without a shell. Call `wait()` before closing it, or a child that still runs is never reaped. */
  static async spawn(command: readonly Bytes[], options: SpawnOptions = {}): Promise<Process> {
    const spawn = (made: Handle<"spawn_options">): Promise<Handle<"process">> => run(c.process_spawn, command, made);
    return new Process(await consumeAsync(spawnOptionsOf(options), c.spawn_options_free, spawn));
  }

  /** The nearest ancestor of `pid` that runs `program`, a name or a path. */
  static async findAncestor(program: Path, pid: number = process.pid): Promise<Process | undefined> {
    return run(c.process_find_ancestor, pid, program).then((found) => new Process(found), absent);
  }

  /** Stops several processes, with one grace period for all. */
  static async stopAll(processes: readonly Process[], options: StopOptions): Promise<StopReport> {
    const wait = new Wait(options);
    const stop = stopping(options, wait);
    const owners = [...new Set(listOf("processes", processes))].map((each) => {
      if (!(each instanceof Process)) throw new TypeError("expected a Process");
      return each.#owner;
    });
    // Two calls that took the same handles in different orders would deadlock.
    owners.sort((a, b) => a.now - b.now);
    const held: Handle<"process">[] = [];
    const holdRest = (): Promise<StopReport> =>
      owners[held.length]?.hold((next) => {
        held.push(next);
        // A direct call would overflow the stack with thousands of processes.
        return Promise.resolve().then(holdRest);
      }, wait) ?? stop(held);
    return holdRest();
  }

  /** Sends SIGTERM, and SIGKILL after the grace period. Other calls on this object wait until it has finished. */
  stop(options: StopOptions): Promise<StopReport> {
    return Process.stopAll([this], options);
  }

  async check(): Promise<Judgement> {
    return judgementOf(await this.#owner.run(c.process_verdict));
  }

  /** Gives "gone" if the process had exited. */
  async signal(signal: NodeJS.Signals | number): Promise<keyof typeof DELIVERIES> {
    const number = typeof signal === "number" ? signal : constantOf("signal", signal, constants.signals);
    return nameOf(await this.#owner.run(c.process_signal, number), DELIVERIES);
  }

  /** Resolves once the process has exited. Other calls may be made meanwhile. */
  async wait(options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    await this.#owner.idle(options, (handle, timeout, cancel) =>
      withCancel(c.process_set_cancel, handle, cancel, () => start(c.process_wait, handle, timeout)),
    );
  }

  /** How a child that this object spawned has ended. */
  async exitStatus(): Promise<{ code: number; signal: null } | { code: null; signal: number }> {
    const [code, signal] = await this.#owner.run(c.process_exit_status);
    return signal === 0 ? { code, signal: null } : { code: null, signal };
  }

  /** Lets a held child run its program. */
  release(): Promise<void> {
    return this.#owner.run(c.process_release);
  }

  async inspect(): Promise<ProcessInfo> {
    return parse(await this.#owner.run(c.process_inspect));
  }

  /** The processes of a contained group. */
  members(): Promise<ProcessTable> {
    return tableOf(this.#owner.run(c.process_members));
  }

  /** Reports the exit. */
  changes(): Changes {
    return new Changes((watch, tag) => this.#owner.run(c.process_watch, watch, tag));
  }
}
