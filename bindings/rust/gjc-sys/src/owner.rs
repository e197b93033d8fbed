// Made by bindings/generate from include/gjc. Do not edit.
//! Gajae Code's managed owners: a supervisor that records and runs one child, and the child's check that it is
//! the recorded one, or the replacement for one that aborted.
//!
//! A launcher describes the launch in Gajae Code's environment variables; options can stand in for any of
//! them. The supervisor calls gjc_supervisor_start(), which makes a binding durable and then spawns the child,
//! and gjc_supervisor_wait(), which writes a receipt if the child died of SIGABRT. The child first calls
//! gjc_owner_admit(), and gets a verdict. Nothing here restarts a process, deletes a file or handles a signal.
//! This guards against mix-ups, not against another process of the same user.
//!
//! Gajae Code runs managed owners only on Linux. Elsewhere, starting a supervisor and admitting a managed
//! launch return GJC_ERR_UNSUPPORTED.
use crate::*;

/// this process must not go on; Gajae Code exits with 75
pub const GJC_ADMISSION_BLOCKED: i32 = 0;
/// it is not a managed launch
pub const GJC_ADMISSION_FRESH: i32 = 1;
/// a supervisor recorded this launch
pub const GJC_ADMISSION_SUPERVISED: i32 = 2;
/// its predecessor is proven to have aborted; the host decides what next
pub const GJC_ADMISSION_RECOVERY: i32 = 3;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_owner_options([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_supervisor([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_admission([u8; 0], Opaque);

extern "C" {
    /// Makes options with the defaults: the caller's environment, and bindings of schema 2, or of schema 3 if
    /// the command is redacted. Free them with gjc_owner_options_free().
    pub fn gjc_owner_options_new(r#options: *mut *mut gjc_owner_options, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Uses `value`, or nothing if it is NULL, in place of one of Gajae Code's variables for managed owners, such
    /// as GJC_TMUX_OWNER_STATE_DIR. A supervised child gets the same. Any other name is GJC_ERR_INVALID.
    pub fn gjc_owner_options_set_variable(r#options: *mut gjc_owner_options, r#name: *const c_char, r#value: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the schema of the binding that a supervisor writes, 2 or 3. Each release of Gajae Code reads only one.
    pub fn gjc_owner_options_set_schema(r#options: *mut gjc_owner_options, r#schema: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees options.
    pub fn gjc_owner_options_free(r#options: *mut gjc_owner_options);
    /// Writes and syncs a binding, reads it back, and only then spawns the child with a new token. `arguments`
    /// ends with NULL; if it is NULL itself, GJC_MANAGED_OWNER_COMMAND_JSON has them. `spawn` may be NULL;
    /// otherwise the child's variables are added to it. No child runs after a failure, though a binding may stay.
    /// Returns GJC_ERR_INVALID, with Gajae Code's code, for a missing or unsafe variable or an argument that the
    /// schema cannot hold, and without a code if schema 2 was set for a redacted command; GJC_ERR_LIMIT if the
    /// binding would pass 64 KiB; GJC_ERR_UNCERTAIN without /proc; GJC_ERR_REFUSED for a symlink beneath the state
    /// directory; GJC_ERR_CORRUPT if the binding reads back wrong; or as gjc_file_publish() and
    /// gjc_process_spawn(). Free \*supervisor with gjc_supervisor_free().
    pub fn gjc_supervisor_start(r#arguments: *const *const c_char, r#options: *const gjc_owner_options, r#spawn: *mut gjc_spawn_options, r#supervisor: *mut *mut gjc_supervisor, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The child's token, by which a launcher names it as a predecessor.
    pub fn gjc_supervisor_token(r#supervisor: *const gjc_supervisor) -> *const c_char;
    /// The child, for its pid, its descriptor, stopping it, or gjc_process_set_cancel(), which lets a signal
    /// handler end gjc_supervisor_wait(). The supervisor owns it: do not free it.
    pub fn gjc_supervisor_child(r#supervisor: *mut gjc_supervisor) -> *mut gjc_process;
    /// Forwards SIGTERM to the child, once however often it is called. Returns as gjc_process_signal().
    pub fn gjc_supervisor_terminate(r#supervisor: *mut gjc_supervisor, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Blocks for up to `timeout_ms` until the child has exited, and makes a receipt durable if SIGABRT killed it.
    /// \*exit_status, unless `exit_status` is NULL, becomes its exit code or 128 plus the signal. After any failure
    /// it may be called again. Returns GJC_ERR_TIMEOUT; GJC_ERR_CANCELLED; GJC_ERR_UNCERTAIN if the host reaped
    /// the child or ignores SIGCHLD; or, about the receipt, as gjc_supervisor_start() does about the binding.
    pub fn gjc_supervisor_wait(r#supervisor: *mut gjc_supervisor, r#timeout_ms: i64, r#exit_status: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The path of the receipt that gjc_supervisor_wait() wrote, or NULL. Exit status 134 alone proves none.
    pub fn gjc_supervisor_receipt(r#supervisor: *const gjc_supervisor) -> *const c_char;
    /// Frees the handle as gjc_process_free() does: it signals nothing, and writes no receipt.
    pub fn gjc_supervisor_free(r#supervisor: *mut gjc_supervisor);
    /// Judges this process's launch. A block is a verdict and no failure; it also writes a durable handoff for the
    /// operator. Returns GJC_ERR_INVALID, with Gajae Code's code, and writes nothing, if the variables are
    /// incomplete or unsafe. A failure admits nothing. Free \*admission with gjc_admission_free().
    pub fn gjc_owner_admit(r#options: *const gjc_owner_options, r#admission: *mut *mut gjc_admission, r#error: *mut *mut gjc_error) -> gjc_status;
    /// A GJC_ADMISSION_ value. NULL is blocked.
    pub fn gjc_admission_kind(r#admission: *const gjc_admission) -> i32;
    /// Gajae Code's code for a block, such as "exact_child_binding_unavailable", or NULL.
    pub fn gjc_admission_reason(r#admission: *const gjc_admission) -> *const c_char;
    /// For a block, the line that Gajae Code prints, without its line feed. Otherwise NULL.
    pub fn gjc_admission_message(r#admission: *const gjc_admission) -> *const c_char;
    /// For a block, a sentence that names the variable, file or member at fault. Otherwise NULL.
    pub fn gjc_admission_cause(r#admission: *const gjc_admission) -> *const c_char;
    /// Why a block's handoff could not be made durable, or NULL. The admission owns it.
    pub fn gjc_admission_handoff_error(r#admission: *const gjc_admission) -> *const gjc_error;
    /// Turns an admission into a block, because the host has decided against it, and writes the handoff as
    /// gjc_owner_admit() does. `reason` has 1 to 256 bytes of printable ASCII. Returns GJC_ERR_STATE unless the
    /// kind is supervised or recovery.
    pub fn gjc_admission_block(r#admission: *mut gjc_admission, r#reason: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The admission as {"kind", "reason"?, "evidence"?, "cause"?, "handoff"?, "handoffError"?, "binding"?,
    /// "receipt"?, "transcriptPath"?}. "evidence" is "unreadable" if a file was missing or could not be read or
    /// parsed, and "wrong" if a token or a file's content did not fit. "handoff" is a path, and the two records
    /// are there only if verified. Free \*json with gjc_string_free().
    pub fn gjc_admission_to_json(r#admission: *const gjc_admission, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an admission.
    pub fn gjc_admission_free(r#admission: *mut gjc_admission);
}
