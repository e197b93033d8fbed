// Made by bindings/generate from include/gjc. Do not edit.
//! Gajae Code's session index: which sessions there are, who occupies a worktree, and registering a session.
//!
//! gjc_sessions_read() replays the index as it was at one moment, without Gajae Code's lock, into one row for
//! each session. Several threads may use the rows at once. Only the calls that take a handle without `const`
//! change them: such a call needs the handle to itself, and ends the life of the strings and row numbers that
//! it gave. Whatever depends on a process or on another file is looked at when it is asked for. An index that
//! is damaged, unreadable or of a later version is an error, and never makes a worktree free. Gajae Code
//! records no machine or namespace, so in a container, or with an index on a network file system, a missing
//! pid proves no exit without GJC_SESSIONS_ALL_VISIBLE. An endpoint's token is a secret: no JSON or error has
//! it.
use crate::*;

/// of a corrupt index, give the rows from before the damage
pub const GJC_SESSIONS_SALVAGE: i32 = 1;
/// the caller vouches that it can see every Gajae Code with this index
pub const GJC_SESSIONS_ALL_VISIBLE: i32 = 2;
/// register even if another session occupies the worktree
pub const GJC_SESSIONS_SHARE: i32 = 4;
/// a heartbeat of a session that is working
pub const GJC_SESSIONS_ACTIVE: i32 = 1;
/// a heartbeat of one that is waiting
pub const GJC_SESSIONS_IDLE: i32 = 2;
/// the session has ended
pub const GJC_SESSIONS_UNREGISTER: i32 = 3;
/// none of the below; its process runs and was heard within 120 s
pub const GJC_SESSION_LIVE: i32 = 1;
/// it was unregistered or closed
pub const GJC_SESSION_TERMINAL: i32 = 2;
/// Gajae Code tore it down, but could not prove that it ended
pub const GJC_SESSION_TERMINAL_UNCERTAIN: i32 = 4;
/// with the former: it has given up its worktree even so
pub const GJC_SESSION_FORCED_RELEASE: i32 = 8;
/// several state roots claim its id, so it has no endpoint to trust
pub const GJC_SESSION_AMBIGUOUS: i32 = 16;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_sessions([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_sessions_options([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_endpoint([u8; 0], Opaque);

extern "C" {
    /// Makes options with the defaults. Free them with gjc_sessions_options_free().
    pub fn gjc_sessions_options_new(r#options: *mut *mut gjc_sessions_options, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the agent directory, which has the index in sdk/sessions. A relative path is resolved now. With NULL
    /// it is found as Gajae Code finds it.
    pub fn gjc_sessions_options_set_agent_directory(r#options: *mut gjc_sessions_options, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets any of GJC_SESSIONS_SALVAGE and GJC_SESSIONS_ALL_VISIBLE.
    pub fn gjc_sessions_options_set_flags(r#options: *mut gjc_sessions_options, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end the waiting of gjc_sessions_read() and of the handle that it makes; NULL detaches it.
    pub fn gjc_sessions_options_set_cancel(r#options: *mut gjc_sessions_options, r#cancel: *mut gjc_cancel);
    /// Frees options.
    pub fn gjc_sessions_options_free(r#options: *mut gjc_sessions_options);
    /// Replays the index; a missing one has no rows. It blocks, for up to `timeout_ms`, only if it meets a line
    /// that Gajae Code is still writing; with GJC_SESSIONS_SALVAGE that line is damage once the time is up.
    /// Returns GJC_ERR_NOT_FOUND if an agent directory that was set, or that a variable names, is missing, or the
    /// index is behind a dangling symlink or at the wrong depth; GJC_ERR_CORRUPT, with {"indexSeq"} of the last
    /// sound event in the details; GJC_ERR_UNSUPPORTED for another version; GJC_ERR_WRONG_TYPE; GJC_ERR_LIMIT past
    /// 256 MiB in a file; GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED. Free \*sessions with gjc_sessions_free().
    pub fn gjc_sessions_read(r#options: *const gjc_sessions_options, r#timeout_ms: i64, r#sessions: *mut *mut gjc_sessions, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Brings the rows up to date. If the log has only grown, it reads just the new lines. It blocks and returns
    /// as gjc_sessions_read(). After a failure the rows may be out of date, and a later refresh may succeed.
    pub fn gjc_sessions_refresh(r#sessions: *mut gjc_sessions, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes `watch` report `tag` when the index may have changed, also one that does not exist yet. Refresh once
    /// after this call, and again after each report. A host's exit changes no file, and is not reported. The watch
    /// does not need the handle afterwards.
    pub fn gjc_sessions_watch(r#sessions: *const gjc_sessions, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Where and how a salvaged index is damaged, as a sentence, or NULL if it is sound.
    pub fn gjc_sessions_damage(r#sessions: *const gjc_sessions) -> *const c_char;
    /// How many rows there are. They come in the order in which the sessions appeared.
    pub fn gjc_sessions_count(r#sessions: *const gjc_sessions) -> usize;
    /// Finds a session's row. Returns GJC_ERR_NOT_FOUND, or GJC_ERR_CORRUPT if a salvaged index lacks it.
    pub fn gjc_sessions_find(r#sessions: *const gjc_sessions, r#session_id: *const c_char, r#index: *mut usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// A row's session id.
    pub fn gjc_sessions_id(r#sessions: *const gjc_sessions, r#index: usize) -> *const c_char;
    /// The pid that a row records, or 0.
    pub fn gjc_sessions_pid(r#sessions: *const gjc_sessions, r#index: usize) -> i64;
    /// A row's working directory.
    pub fn gjc_sessions_directory(r#sessions: *const gjc_sessions, r#index: usize) -> *const c_char;
    /// The root of a row's worktree, or NULL if it is in none or an older Gajae Code did not record it.
    pub fn gjc_sessions_worktree(r#sessions: *const gjc_sessions, r#index: usize) -> *const c_char;
    /// A row's GJC_SESSION_ bits. That a session is not live does not prove it dead.
    pub fn gjc_sessions_flags(r#sessions: *const gjc_sessions, r#index: usize) -> u32;
    /// One row in Gajae Code's shape, with "endpointIncarnation" if it has one. Free \*json with gjc_string_free().
    pub fn gjc_sessions_row_to_json(r#sessions: *const gjc_sessions, r#index: usize, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The index as {"indexSeq", "sessions", "warnings", "damage"?}. Free \*json with gjc_string_free().
    pub fn gjc_sessions_to_json(r#sessions: *const gjc_sessions, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets \*session_id to the first session that occupies `worktree`, lent by the handle, or to NULL if it is
    /// free. Any existing directory inside a worktree stands for it. A session occupies its worktree until it is
    /// terminal, released by force, or its process is proven gone. Unless `reason` is NULL, \*reason becomes
    /// "same_process", a static code for why its exit is unproven, or NULL. Returns GJC_ERR_CORRUPT for a salvaged
    /// index, and GJC_ERR_UNSUPPORTED if an event names no directory.
    pub fn gjc_sessions_occupant(r#sessions: *const gjc_sessions, r#worktree: *const c_char, r#session_id: *mut *const c_char, r#reason: *mut *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Registers a session that works in `directory` and is hosted by the process `pid`, or by the caller for 0.
    /// It then occupies the worktree around that directory, for Gajae Code too. The id has 1 to 128 letters,
    /// digits, dots, dashes and underscores, and starts with a letter or digit. Unless `endpoint` is NULL, it is a
    /// JSON object with "url", "token" and any other members, and is published as the session's endpoint file
    /// first. `flags` is 0 or GJC_SESSIONS_SHARE. The same host may register again. Returns GJC_ERR_CONFLICT if
    /// another host may have the id or another session occupies the worktree, and GJC_ERR_UNCERTAIN for an
    /// ambiguous session.
    ///
    /// This call and the next two wait up to `timeout_ms` for Gajae Code's lock. Under it they refresh the rows,
    /// compact a log of 4 MiB or more, check the rows and append. The event is on disk when they succeed, and the
    /// next refresh shows it. They return GJC_ERR_CORRUPT for a damaged index and GJC_ERR_UNSUPPORTED for one that
    /// is not of version 4, and leave it as it is. They also return GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED,
    /// GJC_ERR_LIMIT, GJC_ERR_LOCK_LOST and GJC_ERR_MAYBE_COMMITTED. With the last, the lock may still be held
    /// until the next such call or the free.
    pub fn gjc_sessions_register(r#sessions: *mut gjc_sessions, r#session_id: *const c_char, r#pid: i64, r#directory: *const c_char, r#endpoint: *const c_char, r#flags: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Appends GJC_SESSIONS_ACTIVE, GJC_SESSIONS_IDLE or GJC_SESSIONS_UNREGISTER for the running process `pid`, or
    /// for the caller for 0. A session is live for 120 s after a heartbeat. Unregistering also removes the
    /// endpoint file, and may be repeated. Returns GJC_ERR_NOT_FOUND; GJC_ERR_CONFLICT if that process is not the
    /// session's host, or for a heartbeat after the session was closed or released; and otherwise as
    /// gjc_sessions_register().
    pub fn gjc_sessions_report(r#sessions: *mut gjc_sessions, r#session_id: *const c_char, r#pid: i64, r#event: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees by force the worktree of a session whose process is not proven alive, although it may still run. A
    /// session that is closed or released already stays as it is. Returns GJC_ERR_NOT_FOUND; GJC_ERR_CONFLICT if
    /// the process runs, or the session has got another host since the handle's rows were read; and otherwise as
    /// gjc_sessions_register().
    pub fn gjc_sessions_release(r#sessions: *mut gjc_sessions, r#session_id: *const c_char, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees the rows. It does not unregister a session.
    pub fn gjc_sessions_free(r#sessions: *mut gjc_sessions);
    /// Reads a session's endpoint file, and checks that it is the one that its row records. Returns
    /// GJC_ERR_NOT_FOUND (code "resource_gone" if there is a row but no file); GJC_ERR_MISMATCH (code
    /// "endpoint_stale"); GJC_ERR_UNCERTAIN for an ambiguous session; GJC_ERR_REFUSED for an unsafe id, a relative
    /// state root or a second hard link; GJC_ERR_CORRUPT, also for a salvaged index; GJC_ERR_UNSUPPORTED;
    /// GJC_ERR_WRONG_TYPE; GJC_ERR_LIMIT past 4,096 bytes; or GJC_ERR_CONFLICT if the file keeps changing. Free
    /// \*endpoint with gjc_endpoint_free().
    pub fn gjc_endpoint_read(r#sessions: *const gjc_sessions, r#session_id: *const c_char, r#endpoint: *mut *mut gjc_endpoint, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The URL to connect to, which may have the token in it, or NULL if the file has none.
    pub fn gjc_endpoint_url(r#endpoint: *const gjc_endpoint) -> *const c_char;
    /// The secret token, or NULL if the file has none.
    pub fn gjc_endpoint_token(r#endpoint: *const gjc_endpoint) -> *const c_char;
    /// The endpoint as {"sessionId", "path", "pid", "endpointGeneration", "endpointIncarnation"?, "host"?,
    /// "port"?, "url"?}, less any of the last three that may quote the token. Free \*json with gjc_string_free().
    pub fn gjc_endpoint_to_json(r#endpoint: *const gjc_endpoint, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an endpoint.
    pub fn gjc_endpoint_free(r#endpoint: *mut gjc_endpoint);
    /// Removes the endpoint file of a session whose process is proven gone, and only the very file that its row
    /// records. The report has the file's path as "removed" or "missing"; free it with gjc_report_free(), or pass
    /// NULL. After a crash the same call finishes the job. Returns GJC_ERR_CONFLICT if the process runs,
    /// GJC_ERR_UNCERTAIN if it may, GJC_ERR_MAYBE_COMMITTED, and otherwise as gjc_endpoint_read().
    pub fn gjc_endpoint_remove(r#sessions: *const gjc_sessions, r#session_id: *const c_char, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
}
