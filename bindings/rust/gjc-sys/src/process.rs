// Made by bindings/generate from include/gjc. Do not edit.
//! Processes: who is there, whether it is still the same one, and signalling, stopping and spawning without
//! hitting a stranger.
//!
//! A pid is only a number that the kernel hands out again. An identity is a line of ASCII text that names one
//! process for ever; store it, and any process can check it later. Get one from gjc_process_observe(). To act
//! on a process, open a handle from its pid or identity, or spawn it. A handle's verdict is alive or uncertain
//! until it becomes exited, which is final. A zombie has exited; a process whose main thread left while others
//! run has not. Pids are those of the caller's pid namespace. Reasons are static strings, and more may come.
//!
//! The identity and handle of a process that was spawned with GJC_SPAWN_CONTAINED stand for its whole group:
//! the process and all its descendants. The group has exited only when all of them have. Verdicts, waits,
//! watches and stops are about the group. The pid, signals, the exit status and inspection are the process's.
use crate::*;

/// neither of the others can be proven
pub const GJC_OBSERVED_UNKNOWN: i32 = 0;
/// a process has this pid
pub const GJC_OBSERVED_PRESENT: i32 = 1;
/// none has, or only a zombie
pub const GJC_OBSERVED_ABSENT: i32 = 2;
/// neither of the others can be proven
pub const GJC_PROCESS_UNCERTAIN: i32 = 0;
/// that very process runs, or is suspended
pub const GJC_PROCESS_ALIVE: i32 = 1;
/// it is gone, whoever has its pid now
pub const GJC_PROCESS_EXITED: i32 = 2;
/// the process had exited, and nothing was sent
pub const GJC_SIGNAL_GONE: i32 = 0;
/// sent through the descriptor that pins the process
pub const GJC_SIGNAL_SENT: i32 = 1;
/// the system gives no pidfds, so it was checked and then sent by pid
pub const GJC_SIGNAL_SENT_BY_PID: i32 = 2;
/// also stop all descendants, and the sessions and groups that any of them lead
pub const GJC_STOP_TREE: i32 = 1;
/// do not block; call again for the result
pub const GJC_STOP_NO_WAIT: i32 = 2;
/// pass only the variables that were set or kept
pub const GJC_SPAWN_NAMED_VARIABLES_ONLY: i32 = 1;
/// start a session and process group, with no terminal
pub const GJC_SPAWN_NEW_SESSION: i32 = 2;
/// run nothing if the child would have no identity
pub const GJC_SPAWN_NEEDS_IDENTITY: i32 = 4;
/// keep all its descendants in a group, through a small keeper process
pub const GJC_SPAWN_CONTAINED: i32 = 8;
/// contain it, and kill the group when the calling process dies
pub const GJC_SPAWN_ENDS_WITH_CALLER: i32 = 16;
/// run the program only at gjc_process_release()
pub const GJC_SPAWN_HELD: i32 = 32;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_observation([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_process([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_process_info([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_process_table([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_spawn_options([u8; 0], Opaque);

extern "C" {
    /// Looks at whatever has `pid` now. A number that is no process id (0, negative, too large, a thread's) is
    /// unknown, never absent. Free \*observation with gjc_observation_free().
    pub fn gjc_process_observe(r#pid: i64, r#observation: *mut *mut gjc_observation, r#error: *mut *mut gjc_error) -> gjc_status;
    /// GJC_OBSERVED_PRESENT, GJC_OBSERVED_ABSENT or GJC_OBSERVED_UNKNOWN, which is also the answer for NULL.
    pub fn gjc_observation_status(r#observation: *const gjc_observation) -> i32;
    /// Why the status is unknown, or NULL: "invalid_pid", "identity_unavailable" or "query_failed".
    pub fn gjc_observation_reason(r#observation: *const gjc_observation) -> *const c_char;
    /// Gajae Code's incarnation string, "linux:\<start ticks\>", or NULL unless present. It means something only
    /// together with the pid, and within one boot and namespace.
    pub fn gjc_observation_incarnation(r#observation: *const gjc_observation) -> *const c_char;
    /// The process's identity, or NULL unless present.
    pub fn gjc_observation_identity(r#observation: *const gjc_observation) -> *const c_char;
    /// The observation as {"pid", "status", "incarnation"?, "identity"?, "reasonCode"?, "cause"?}, where "cause"
    /// is finer than Gajae Code's "reasonCode". Free \*json with gjc_string_free().
    pub fn gjc_observation_to_json(r#observation: *const gjc_observation, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an observation.
    pub fn gjc_observation_free(r#observation: *mut gjc_observation);
    /// Judges a stored identity. \*verdict becomes GJC_PROCESS_ALIVE, GJC_PROCESS_EXITED or GJC_PROCESS_UNCERTAIN,
    /// and \*reason, unless `reason` is NULL, a code such as "pid_reused" or "other_pid_namespace". Returns
    /// GJC_ERR_UNSUPPORTED for an identity of a later format.
    pub fn gjc_process_check(r#identity: *const c_char, r#verdict: *mut i32, r#reason: *mut *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_process_check(), for what Gajae Code records: a pid and its incarnation string, or NULL if there is
    /// none. These name no boot or namespace, so the caller vouches that they are from its own.
    pub fn gjc_process_check_pid(r#pid: i64, r#incarnation: *const c_char, r#verdict: *mut i32, r#reason: *mut *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// A verdict's name: "alive", "exited" or "uncertain". The string is static.
    pub fn gjc_process_verdict_name(r#verdict: i32) -> *const c_char;
    /// Opens the process that has `pid` now. Returns GJC_ERR_NOT_FOUND if none has, and GJC_ERR_UNCERTAIN if it
    /// could not be told from a later one. Free \*process with gjc_process_free().
    pub fn gjc_process_open(r#pid: i64, r#process: *mut *mut gjc_process, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Opens the process that an identity names, whatever the verdict on it. Returns GJC_ERR_UNSUPPORTED for an
    /// identity of a later format. Free \*process with gjc_process_free().
    pub fn gjc_process_open_identity(r#identity: *const c_char, r#process: *mut *mut gjc_process, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The pid that the process has or had.
    pub fn gjc_process_pid(r#process: *const gjc_process) -> i64;
    /// The process's identity, also after its exit, or NULL if /proc did not give one.
    pub fn gjc_process_identity(r#process: *const gjc_process) -> *const c_char;
    /// The process's incarnation string, also after its exit, or NULL if /proc did not give one.
    pub fn gjc_process_incarnation(r#process: *const gjc_process) -> *const c_char;
    /// Lets `cancel` end this handle's waits; NULL detaches it.
    pub fn gjc_process_set_cancel(r#process: *mut gjc_process, r#cancel: *mut gjc_cancel);
    /// The verdict of this moment, and its reason, as gjc_process_check() gives them. NULL is uncertain.
    pub fn gjc_process_verdict(r#process: *mut gjc_process, r#reason: *mut *const c_char) -> i32;
    /// Sends a signal to this process and no other. \*delivery, unless `delivery` is NULL, becomes GJC_SIGNAL_SENT,
    /// GJC_SIGNAL_SENT_BY_PID or GJC_SIGNAL_GONE. Returns GJC_ERR_UNCERTAIN, with {"reason"} in the details, and
    /// sends nothing, if the verdict is uncertain.
    pub fn gjc_process_signal(r#process: *mut gjc_process, r#signal_number: i32, r#delivery: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Blocks for up to `timeout_ms` until the process has exited and, if this handle spawned it, is reaped.
    /// Returns GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED, or at once GJC_ERR_UNCERTAIN as gjc_process_signal() does.
    pub fn gjc_process_wait(r#process: *mut gjc_process, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// A descriptor for an event loop, which is readable once the process has exited. The handle owns it: do not
    /// read or close it. Returns GJC_ERR_UNCERTAIN as gjc_process_signal() does, and GJC_ERR_UNSUPPORTED where the
    /// system gives no pidfds.
    pub fn gjc_process_fd(r#process: *mut gjc_process, r#fd: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds the process to a watch, which gives `tag` once it has exited, and when a stop with GJC_STOP_NO_WAIT
    /// that has this handle first has ended. The handle may be freed before the watch. Returns GJC_ERR_UNCERTAIN
    /// as gjc_process_signal() does.
    pub fn gjc_process_watch(r#process: *mut gjc_process, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Stops processes: SIGTERM to all, one wait of up to `grace_ms` (-1: for ever), then SIGKILL. It blocks for
    /// up to `timeout_ms` beyond the grace period, and heeds the first handle's cancel object. `flags` is any of
    /// GJC_STOP_TREE and GJC_STOP_NO_WAIT. The report names each process by its pid as "gone" (unsignalled),
    /// "terminated", "killed", "spared" (the caller, within a tree), "survived" or "unsearched" (it may have
    /// children that were not found); free it with gjc_report_free(), or pass NULL. What may belong to a tree but
    /// cannot be proven to gets no signal, and has "survived". Returns GJC_ERR_INCOMPLETE if any has survived or
    /// is unsearched, or GJC_ERR_CANCELLED, both with the report in the details; and GJC_ERR_REFUSED, before any
    /// signal, if given the caller or pid 1. While a tree is frozen, the calling thread blocks the signals that
    /// would end or suspend the caller.
    ///
    /// A contained group is stopped whole, and can share a stop with other processes only under GJC_STOP_TREE.
    ///
    /// With GJC_STOP_NO_WAIT the stop runs on a thread, and the call returns GJC_ERR_TIMEOUT while it does. Repeat
    /// the same call when gjc_process_watch() of the first handle says so, until it returns something else. Each
    /// call heeds the cancel object, and freeing the first handle cancels the stop.
    pub fn gjc_process_stop(r#processes: *const *mut gjc_process, r#count: usize, r#flags: u32, r#grace_ms: i64, r#timeout_ms: i64, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees the handle, and reaps a child that it spawned if that has exited. It signals nothing: a child that
    /// still runs is the caller's to reap, unless it is contained. A child that is still held is ended, and never
    /// runs its program.
    pub fn gjc_process_free(r#process: *mut gjc_process);
    /// Makes options with the defaults: the caller's environment, working directory and descriptors 0 to 2. Free
    /// them with gjc_spawn_options_free().
    pub fn gjc_spawn_options_new(r#options: *mut *mut gjc_spawn_options, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets any of the GJC_SPAWN_ flags.
    pub fn gjc_spawn_options_set_flags(r#options: *mut gjc_spawn_options, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Runs this program in place of the one that the first argument names; NULL undoes that.
    pub fn gjc_spawn_options_set_program(r#options: *mut gjc_spawn_options, r#program: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the child's working directory, from which a relative program is found too; NULL undoes that. A
    /// relative directory is resolved now, and an empty one is GJC_ERR_INVALID.
    pub fn gjc_spawn_options_set_directory(r#options: *mut gjc_spawn_options, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets an environment variable for the child, or removes it if `value` is NULL. The last word on a name
    /// counts.
    pub fn gjc_spawn_options_set_variable(r#options: *mut gjc_spawn_options, r#name: *const c_char, r#value: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Passes on the caller's variable, if it has one, in spite of GJC_SPAWN_NAMED_VARIABLES_ONLY.
    pub fn gjc_spawn_options_keep_variable(r#options: *mut gjc_spawn_options, r#name: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Gives the child the caller's descriptor `fd`, or /dev/null for -1, under the number `child_fd`, which is
    /// below 256. The caller keeps `fd` open until the spawn, and closes it.
    pub fn gjc_spawn_options_set_fd(r#options: *mut gjc_spawn_options, r#child_fd: i32, r#fd: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees options.
    pub fn gjc_spawn_options_free(r#options: *mut gjc_spawn_options);
    /// Starts a program without a shell. `arguments` ends with NULL, and a program named without a slash is sought
    /// in the child's PATH, or else the caller's. The child has no descriptor but 0 to 2 and those that were set,
    /// and no signal blocked or ignored, except that within the caller's session SIGHUP, SIGINT and SIGQUIT stay
    /// ignored if they are, as under nohup. The handle is valid even if the child exits at once; free it with
    /// gjc_process_free(). Returns GJC_ERR_NOT_FOUND if there is no such program, interpreter or directory, and
    /// GJC_ERR_UNSUPPORTED if the system cannot contain or hold a child.
    pub fn gjc_process_spawn(r#arguments: *const *const c_char, r#options: *const gjc_spawn_options, r#process: *mut *mut gjc_process, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets a child that was spawned with GJC_SPAWN_HELD run its program, and returns once it does. Until then the
    /// child has its identity, and exits if the caller dies. Returns GJC_ERR_NOT_FOUND if there is no such program
    /// or interpreter, and GJC_ERR_STATE if this handle holds no child or the child was ended.
    pub fn gjc_process_release(r#process: *mut gjc_process, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads a table of the processes in a contained group, each after its parent; it is empty once the group has
    /// exited. Returns GJC_ERR_INVALID if the process is not contained, and GJC_ERR_UNCERTAIN, with {"reason"} in
    /// the details, if its keeper was killed or processes cannot be listed. Free \*members with
    /// gjc_process_table_free().
    pub fn gjc_process_members(r#process: *mut gjc_process, r#members: *mut *mut gjc_process_table, r#error: *mut *mut gjc_error) -> gjc_status;
    /// How a spawned child ended, and reaps it: its exit code and signal 0, or code -1 and the signal that killed
    /// it. It does not wait for the child. Returns GJC_ERR_STATE if the child still runs or this handle did not
    /// spawn it, and GJC_ERR_UNCERTAIN if the host reaped it or ignores SIGCHLD, or its keeper was killed.
    pub fn gjc_process_exit_status(r#process: *mut gjc_process, r#code: *mut i32, r#signal_number: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads what the process runs, where and as whom. What the system keeps from the caller is left out. Returns
    /// GJC_ERR_NOT_FOUND if it has exited, and GJC_ERR_UNCERTAIN if the verdict is uncertain or /proc does not
    /// show it. It waits briefly for an exec that is under way. Free \*info with gjc_process_info_free().
    pub fn gjc_process_inspect(r#process: *mut gjc_process, r#info: *mut *mut gjc_process_info, r#error: *mut *mut gjc_error) -> gjc_status;
    /// How many arguments the command line has, the program's name among them.
    pub fn gjc_process_info_argument_count(r#info: *const gjc_process_info) -> usize;
    /// One argument, as bytes. A process may rewrite its own.
    pub fn gjc_process_info_argument(r#info: *const gjc_process_info, r#index: usize) -> *const c_char;
    /// The path that the executable has or, if it was deleted, had; or NULL.
    pub fn gjc_process_info_executable(r#info: *const gjc_process_info) -> *const c_char;
    /// The path that the working directory has or, if it was deleted, had; or NULL.
    pub fn gjc_process_info_directory(r#info: *const gjc_process_info) -> *const c_char;
    /// The effective user id, or -1.
    pub fn gjc_process_info_user(r#info: *const gjc_process_info) -> i64;
    /// The facts as {"pid", "parent", "name", "identity", "arguments", "executable", "directory", "user"}, with
    /// null for what is not known. Free \*json with gjc_string_free().
    pub fn gjc_process_info_to_json(r#info: *const gjc_process_info, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees what gjc_process_inspect() gave.
    pub fn gjc_process_info_free(r#info: *mut gjc_process_info);
    /// Reads a snapshot of all processes but zombies, in order of pid. Returns GJC_ERR_UNCERTAIN, with {"reason"}
    /// in the details, where /proc is missing or another namespace's. Free \*table with gjc_process_table_free().
    pub fn gjc_process_table_read(r#table: *mut *mut gjc_process_table, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes a table of the children of `pid` in a snapshot. Returns GJC_ERR_NOT_FOUND if the snapshot lacks that
    /// pid, or GJC_ERR_UNCERTAIN if it may be hidden. Free \*children with gjc_process_table_free().
    pub fn gjc_process_table_children(r#table: *const gjc_process_table, r#pid: i64, r#children: *mut *mut gjc_process_table, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_process_table_children(), for all descendants, each once and after its parent.
    pub fn gjc_process_table_descendants(r#table: *const gjc_process_table, r#pid: i64, r#descendants: *mut *mut gjc_process_table, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads a table of the ancestors of `pid`, its parent first, as far as they can be proven and are in the
    /// caller's pid namespace. Returns as gjc_process_open() and gjc_process_table_read(). Free \*ancestors with
    /// gjc_process_table_free().
    pub fn gjc_process_ancestors(r#pid: i64, r#ancestors: *mut *mut gjc_process_table, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Opens the nearest ancestor of `pid` that runs `program`: a name of any length or, with a slash, the path of
    /// an executable. Returns GJC_ERR_NOT_FOUND if none does, and GJC_ERR_UNCERTAIN if the walk stopped early,
    /// ancestors lie outside the caller's pid namespace, or a nearer ancestor might match, both with {"reason"} in
    /// the details. Free \*ancestor with gjc_process_free().
    pub fn gjc_process_find_ancestor(r#pid: i64, r#program: *const c_char, r#ancestor: *mut *mut gjc_process, r#error: *mut *mut gjc_error) -> gjc_status;
    /// How many processes a table has.
    pub fn gjc_process_table_count(r#table: *const gjc_process_table) -> usize;
    /// An entry's pid.
    pub fn gjc_process_table_pid(r#table: *const gjc_process_table, r#index: usize) -> i64;
    /// The pid of an entry's parent, or 0 if it has none in this pid namespace.
    pub fn gjc_process_table_parent(r#table: *const gjc_process_table, r#index: usize) -> i64;
    /// The name that the kernel has for an entry: bytes, which it cuts at 15.
    pub fn gjc_process_table_name(r#table: *const gjc_process_table, r#index: usize) -> *const c_char;
    /// An entry's identity. Returns GJC_ERR_UNCERTAIN if /proc does not name the boot. Free \*identity with
    /// gjc_string_free().
    pub fn gjc_process_table_identity(r#table: *const gjc_process_table, r#index: usize, r#identity: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// NULL if the table is complete; otherwise why processes may be missing, or why the walk stopped early:
    /// "hidden", "parent_changed" or "too_deep".
    pub fn gjc_process_table_reason(r#table: *const gjc_process_table) -> *const c_char;
    /// The table as {"complete", "reason"?, "processes": \[{"pid", "parent", "name", "incarnation", "identity"}\]}.
    /// Free \*json with gjc_string_free().
    pub fn gjc_process_table_to_json(r#table: *const gjc_process_table, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a table.
    pub fn gjc_process_table_free(r#table: *mut gjc_process_table);
}
