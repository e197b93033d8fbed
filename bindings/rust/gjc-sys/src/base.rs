// Made by bindings/generate from include/gjc. Do not edit.
//! Statuses, errors, cancelling and reports: what every area of libgjc shares.
//!
//! Conventions of the whole interface:
//!  - A call that can fail returns a gjc_status and ends with `gjc_error **error`. Pass NULL to ignore the
//!    error. Otherwise \*error is set on failure, and only then; free it with gjc_error_free().
//!  - Results are set only on success. What a failure must still tell is in gjc_error_details().
//!  - Any such call may return GJC_ERR_INVALID, GJC_ERR_NO_MEMORY and, if it reaches the system,
//!    GJC_ERR_PERMISSION or GJC_ERR_IO. Each function names what else it returns.
//!  - Each handle has one _free function, which accepts NULL. A getter lends its string for as long as the
//!    handle lives, and answers NULL, 0 or its stated "none" for a NULL handle or an index out of range.
//!    A string returned through `char **` is the caller's, to be freed with gjc_string_free().
//!  - Unless it says otherwise, only a call that takes `timeout_ms` waits for another process: 0 tries once,
//!    -1 waits for ever.
//!  - Different handles may be used from different threads at once; one handle from any thread, one at a time.
//!    pthread_cancel() takes effect only after a call has returned. To end a wait, attach a gjc_cancel.
//!  - A relative path is taken from the working directory at the moment of the call that receives it, also
//!    when that call is a setter. An empty path is GJC_ERR_INVALID.
//!  - A directory that the first write creates, such as a store or a ledger, is read as empty until then. A
//!    dangling symlink on the way to it is GJC_ERR_IO. To insist that it exists, call gjc_root_open() on it.
//!  - Root changes nothing through another user's symlink, unless the link leads into a directory or to a
//!    file of that user's. The call returns GJC_ERR_REFUSED instead.
//!  - Paths are bytes; other text is UTF-8. In JSON, 64-bit values are decimal strings, and a path's byte that
//!    is not UTF-8 is written as U+0000 followed by two hex digits.
use crate::*;

pub const GJC_VERSION_MAJOR: i32 = 1;
pub const GJC_VERSION_MINOR: i32 = 1;
pub const GJC_VERSION_PATCH: i32 = 0;
pub const GJC_VERSION: &str = "1.1.0";
pub const GJC_OK: i32 = 0;
/// an argument or the caller's input is not valid
pub const GJC_ERR_INVALID: i32 = 1;
/// out of memory
pub const GJC_ERR_NO_MEMORY: i32 = 2;
/// a system call failed; see gjc_error_errno()
pub const GJC_ERR_IO: i32 = 3;
/// the system denied access, or the file system is read-only
pub const GJC_ERR_PERMISSION: i32 = 4;
/// the thing is proven absent
pub const GJC_ERR_NOT_FOUND: i32 = 5;
/// the name is taken
pub const GJC_ERR_EXISTS: i32 = 6;
/// a directory, link or special file stands where another kind must
pub const GJC_ERR_WRONG_TYPE: i32 = 7;
/// the deadline passed, and the change did not happen
pub const GJC_ERR_TIMEOUT: i32 = 8;
/// the attached gjc_cancel was triggered
pub const GJC_ERR_CANCELLED: i32 = 9;
/// not finished yet; call again when the descriptor is readable
pub const GJC_ERR_PENDING: i32 = 10;
/// the handle is not in a state that allows this call
pub const GJC_ERR_STATE: i32 = 11;
/// the lock's name no longer refers to our file
pub const GJC_ERR_LOCK_LOST: i32 = 12;
/// the object is not the one that was identified
pub const GJC_ERR_MISMATCH: i32 = 13;
/// someone else holds, owns or has changed it
pub const GJC_ERR_CONFLICT: i32 = 14;
/// refused, because what it needs could not be proven
pub const GJC_ERR_UNCERTAIN: i32 = 15;
/// refused by a rule, such as confinement to a directory
pub const GJC_ERR_REFUSED: i32 = 16;
/// stored data is damaged; it was left as it is
pub const GJC_ERR_CORRUPT: i32 = 17;
/// the system or the format version is beyond this library
pub const GJC_ERR_UNSUPPORTED: i32 = 18;
/// input is past a documented limit
pub const GJC_ERR_LIMIT: i32 = 19;
/// part was done; the details say what remains
pub const GJC_ERR_INCOMPLETE: i32 = 20;
/// the change may have happened, or may not survive a power cut
pub const GJC_ERR_MAYBE_COMMITTED: i32 = 21;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_error([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_cancel([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_report([u8; 0], Opaque);

extern "C" {
    /// The version of the library that is running, in the form of GJC_VERSION. The string is static.
    pub fn gjc_version() -> *const c_char;
    /// A status's name: "ok", "timeout", "lock_lost" and so on, or "unknown". The string is static.
    pub fn gjc_status_name(r#status: gjc_status) -> *const c_char;
    /// Frees a string that a call gave away.
    pub fn gjc_string_free(r#string: *mut c_char);
    /// The status that the failed call returned.
    pub fn gjc_error_status(r#error: *const gjc_error) -> gjc_status;
    /// One sentence for a person. It may quote paths and file content, so escape it for a terminal.
    pub fn gjc_error_message(r#error: *const gjc_error) -> *const c_char;
    /// The path that the failure is about, or NULL.
    pub fn gjc_error_path(r#error: *const gjc_error) -> *const c_char;
    /// The system's error number, or 0.
    pub fn gjc_error_errno(r#error: *const gjc_error) -> i32;
    /// Gajae Code's own code for this failure, such as "install_conflict", or NULL.
    pub fn gjc_error_code(r#error: *const gjc_error) -> *const c_char;
    /// A JSON object with what the failed call documents, or NULL. gjc_error_value() gives it parsed.
    pub fn gjc_error_details(r#error: *const gjc_error) -> *const c_char;
    /// The error as {"status", "message", "path"?, "errno"?, "code"?, "details"?}. Free \*json with
    /// gjc_string_free().
    pub fn gjc_error_to_json(r#source: *const gjc_error, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an error.
    pub fn gjc_error_free(r#error: *mut gjc_error);
    /// Makes a cancel object, to attach to whatever waits through that handle's _set_cancel function. One may be
    /// attached to many handles. Free it with gjc_cancel_free().
    pub fn gjc_cancel_new(r#cancel: *mut *mut gjc_cancel, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Ends every wait that it is attached to with GJC_ERR_CANCELLED, now and from now on. Safe from
    /// any thread and from a signal handler. It affects the calling process only.
    pub fn gjc_cancel_trigger(r#cancel: *mut gjc_cancel);
    /// Gives up the caller's reference. Handles that it is attached to keep theirs.
    pub fn gjc_cancel_free(r#cancel: *mut gjc_cancel);
    /// How many entries a report has. A report says what a call did or found, path by path; the call that makes
    /// one names its outcomes.
    pub fn gjc_report_count(r#report: *const gjc_report) -> usize;
    /// An entry's outcome, such as "removed" or "kept".
    pub fn gjc_report_outcome(r#report: *const gjc_report, r#index: usize) -> *const c_char;
    /// The path or name that an entry is about.
    pub fn gjc_report_path(r#report: *const gjc_report, r#index: usize) -> *const c_char;
    /// Why an entry has its outcome, or NULL.
    pub fn gjc_report_reason(r#report: *const gjc_report, r#index: usize) -> *const c_char;
    /// The report as one array of paths for each outcome, then "reasons": an array of {"path", "reason"}. Free
    /// \*json with gjc_string_free().
    pub fn gjc_report_to_json(r#report: *const gjc_report, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a report.
    pub fn gjc_report_free(r#report: *mut gjc_report);
}
