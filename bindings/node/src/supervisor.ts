// Gajae Code's managed owners.
import {
  borrow,
  borrowAsync,
  type Bytes,
  call,
  consumeAsync,
  type Handle,
  orNone,
  prepare,
  present,
  start,
} from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { entriesOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { run } from "./core/turns.js";
import { type Json, parse, pathOf } from "./core/values.js";
import { Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { type SpawnOptions, spawnOptionsOf, type StopOptions, stopping, type StopReport } from "./process-options.js";

export interface OwnerOptions {
  /**
   * Values in place of Gajae Code's variables for managed owners, such as GJC_TMUX_OWNER_STATE_DIR; undefined hides
   * one.
   */
  variables?: Record<string, Bytes | undefined>;
}

export interface SupervisorOptions extends OwnerOptions {
  /** By default, what GJC_MANAGED_OWNER_COMMAND_JSON has. */
  command?: readonly Bytes[] | undefined;
  /** Of the binding. Each release of Gajae Code reads only one. */
  schema?: 2 | 3;
  spawn?: SpawnOptions;
}

function withOwnerOptions<Result>(
  { variables, schema }: SupervisorOptions,
  use: (options: Handle<"owner_options">) => Promise<Result>,
): Promise<Result> {
  const options = prepare(call(c.owner_options_new), c.owner_options_free, (made) => {
    for (const [name, value] of entriesOf("variables", variables))
      call(c.owner_options_set_variable, made, name, orNone(value));
    if (schema !== undefined) call(c.owner_options_set_schema, made, schema);
  });
  return consumeAsync(options, c.owner_options_free, use);
}

function childOf(supervisor: Handle<"supervisor">): Handle<"process"> {
  return present(call(c.supervisor_child, supervisor));
}

/** Records one child durably, and runs it. Closing it signals nothing. */
export class Supervisor extends Closable {
  /** By which a launcher names the child as a predecessor. */
  readonly token: string;
  readonly pid: number;
  readonly identity: string | undefined;
  readonly #owner: Single<"supervisor">;

  private constructor(handle: Handle<"supervisor">) {
    const owner = new Single("supervisor", handle, c.supervisor_free);
    super(owner);
    this.#owner = owner;
    this.token = present(call(c.supervisor_token, handle));
    this.pid = present(borrow(childOf(handle), (child) => call(c.process_pid, child)));
    this.identity = borrow(childOf(handle), (child) => call(c.process_identity, child));
  }

  static async start(options: SupervisorOptions = {}): Promise<Supervisor> {
    readOptions(options, ["variables", "command", "schema", "spawn"]);
    const handle = await consumeAsync(spawnOptionsOf(options.spawn ?? {}), c.spawn_options_free, (spawn) =>
      withOwnerOptions(options, (made) => run(c.supervisor_start, orNone(options.command), made, spawn)),
    );
    return new Supervisor(handle);
  }

  /** Forwards SIGTERM to the child, once however often it is called. */
  terminate(): Promise<void> {
    return this.#owner.run(c.supervisor_terminate);
  }

  /** Stops the child as `Process.stop` does. */
  async stop(options: StopOptions): Promise<StopReport> {
    const wait = new Wait(options);
    const stop = stopping(options, wait);
    return this.#owner.hold((supervisor) => borrowAsync(childOf(supervisor), (child) => stop([child])), wait);
  }

  /** Gives the child's exit code or 128 plus its signal, and the path of the receipt that is written after SIGABRT. */
  async wait(options: WaitOptions = {}): Promise<{ status: number; receipt: string | Buffer | undefined }> {
    readOptions(options, WAIT_OPTIONS);
    return this.#owner.idle(options, async (supervisor, timeout, cancel) => {
      borrow(childOf(supervisor), (child) => {
        call(c.process_set_cancel, child, cancel);
      });
      const status = await start(c.supervisor_wait, supervisor, timeout);
      const receipt = call(c.supervisor_receipt, supervisor);
      return { status, receipt: receipt && pathOf(receipt) };
    });
  }
}

export interface AdmissionInfo {
  /** A process that is "blocked" must not go on. */
  kind: "blocked" | "fresh" | "supervised" | "recovery";
  reason?: string;
  /** For a block, the line that Gajae Code prints. */
  message?: string;
  evidence?: "unreadable" | "wrong";
  cause?: string;
  handoff?: string;
  handoffError?: Json;
  binding?: Json;
  receipt?: Json;
  transcriptPath?: string;
}

function infoOf(admission: Handle<"admission">): AdmissionInfo {
  const message = call(c.admission_message, admission);
  return {
    ...parse<AdmissionInfo>(call(c.admission_to_json, admission)),
    ...(message === undefined ? {} : { message }),
  };
}

/** The verdict on this process's launch. */
export class Admission extends Closable {
  readonly #owner: Single<"admission">;
  #info: AdmissionInfo;

  private constructor(handle: Handle<"admission">) {
    const owner = new Single("admission", handle, c.admission_free);
    super(owner);
    this.#owner = owner;
    this.#info = infoOf(handle);
  }

  static async judge(options: OwnerOptions = {}): Promise<Admission> {
    readOptions(options, ["variables"]);
    return new Admission(await withOwnerOptions(options, (made) => run(c.owner_admit, made)));
  }

  get info(): AdmissionInfo {
    return this.#info;
  }

  /** Turns the admission into a block, because the host has decided against it. */
  block(reason: string): Promise<void> {
    return this.#owner.hold(async (admission) => {
      await run(c.admission_block, admission, reason);
      this.#info = infoOf(admission);
    });
  }
}
