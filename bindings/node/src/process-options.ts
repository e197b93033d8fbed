// The options for spawning and stopping, which processes and supervisors share.
import { type Bytes, call, descriptor, type Handle, orNone, prepare, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { entriesOf, milliseconds, readOptions } from "./core/options.js";
import { withCancel } from "./core/owner.js";
import { parse, type Path, type Report } from "./core/values.js";
import { type Wait, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";

export interface SpawnOptions {
  /** Run this in place of the program that the first argument names. */
  program?: Path | undefined;
  cwd?: Path | undefined;
  /** The child's whole environment; by default `process.env`. */
  env?: Record<string, Bytes | undefined> | undefined;
  /** Our descriptors by the child's numbers, or null for the null device. It inherits only 0, 1 and 2. */
  fds?: Record<number, number | null> | undefined;
  newSession?: boolean;
  /** Run nothing if the child would have no identity. */
  needsIdentity?: boolean;
  /** Keep all descendants in a group, for which the identity then stands. */
  contained?: boolean;
  /** Contain it, and kill the group when this process dies. */
  endsWithCaller?: boolean;
  /** Run the program only at `release()`. */
  held?: boolean;
}

const SPAWN = {
  newSession: c.SPAWN_NEW_SESSION,
  needsIdentity: c.SPAWN_NEEDS_IDENTITY,
  contained: c.SPAWN_CONTAINED,
  endsWithCaller: c.SPAWN_ENDS_WITH_CALLER,
  held: c.SPAWN_HELD,
};

export function spawnOptionsOf(options: SpawnOptions): Handle<"spawn_options"> {
  const flags = readOptions(options, ["program", "cwd", "env", "fds"], SPAWN);
  return prepare(call(c.spawn_options_new), c.spawn_options_free, (made) => {
    // In a Worker, and in Bun, process.env is not the environment that C sees.
    call(c.spawn_options_set_flags, made, flags | c.SPAWN_NAMED_VARIABLES_ONLY);
    for (const [name, value] of entriesOf("env", options.env ?? process.env))
      call(c.spawn_options_set_variable, made, name, orNone(value));
    call(c.spawn_options_set_program, made, orNone(options.program));
    call(c.spawn_options_set_directory, made, orNone(options.cwd));
    for (const [childFd, fd] of entriesOf<number | null>("fds", options.fds))
      call(c.spawn_options_set_fd, made, Number(childFd), fd === null ? -1 : descriptor(fd));
  });
}

export interface StopOptions extends WaitOptions {
  /** Milliseconds between SIGTERM and SIGKILL. The timeout counts from their end. */
  grace: number;
  /** Also stop all descendants. */
  tree?: boolean;
}

export type StopReport = Report<"gone" | "terminated" | "killed" | "spared" | "survived" | "unsearched">;

/** Checks the options, and gives a function that stops the processes that it is given. */
export function stopping(options: StopOptions, wait: Wait): (all: Handle<"process">[]) => Promise<StopReport> {
  const flags = readOptions(options, [...WAIT_OPTIONS, "grace"], { tree: c.STOP_TREE });
  const grace = milliseconds("grace", options.grace);
  return async (all) => {
    const stop = (): Promise<string> => start(c.process_stop, all, flags, grace, wait.timeout);
    const [first] = all;
    return parse(
      await (first ? wait.cancellable((cancel) => withCancel(c.process_set_cancel, first, cancel, stop)) : stop()),
    );
  };
}
