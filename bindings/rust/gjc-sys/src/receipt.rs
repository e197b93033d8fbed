// Made by bindings/generate from include/gjc. Do not edit.
//! Install receipts: a record of what an installer wrote, so that an uninstall removes that and nothing else.
//!
//! A ledger is a directory with one receipt for each name. An install is gjc_receipt_begin(), then
//! gjc_receipt_add() for each path, gjc_receipt_declare(), the caller's own writing, and gjc_receipt_commit().
//! Adding and declaring may be repeated. The handle is installing, and holds the name's lock, from the begin
//! to the commit. If the process dies or frees the handle in between, what was declared stays on record as
//! unfinished, and the rest is dropped. Installing again adds to the receipt.
//!
//! Each call that reads a receipt may return GJC_ERR_CORRUPT, GJC_ERR_UNSUPPORTED for a later version,
//! GJC_ERR_LIMIT or GJC_ERR_WRONG_TYPE, and leaves such a receipt as it is. An uninstall also reads the
//! paths of the ledger's other receipts, and so does adding a directory that exists.
use crate::*;

/// the path is written already, and all that is there is ours
pub const GJC_RECEIPT_ADOPT: i32 = 1;
/// others write to it too: it is reported, and never removed
pub const GJC_RECEIPT_SHARED: i32 = 2;
/// a directory without its content: it is removed only when empty
pub const GJC_RECEIPT_DIRECTORY: i32 = 4;
/// report what would be removed, and change nothing
pub const GJC_RECEIPT_DRY_RUN: i32 = 8;
/// overrule an unfinished path, a missing mount or an edited block
pub const GJC_RECEIPT_FORCE: i32 = 16;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_receipt([u8; 0], Opaque);

extern "C" {
    /// Makes a handle for the receipt `name` in the directory `ledger`, and touches no file. The name is any text
    /// of 1 to 4,096 bytes. Free it with gjc_receipt_free().
    pub fn gjc_receipt_open(r#ledger: *const c_char, r#name: *const c_char, r#receipt: *mut *mut gjc_receipt, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end this handle's waits; NULL detaches it.
    pub fn gjc_receipt_set_cancel(r#receipt: *mut gjc_receipt, r#cancel: *mut gjc_cancel);
    /// Starts an install. It creates the ledger if need be, and blocks for up to `timeout_ms` while another
    /// process installs or uninstalls this name. Returns GJC_ERR_TIMEOUT; GJC_ERR_CANCELLED; GJC_ERR_CONFLICT if
    /// an uninstall must be finished first; or GJC_ERR_STATE if the handle is installing.
    pub fn gjc_receipt_begin(r#receipt: *mut gjc_receipt, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a file, symlink or whole tree that the caller is going to write, and the directories that are missing
    /// above it. Unless `model` is NULL it is the path of something with the same content, such as the source of
    /// a copy, by which what was written can be proven ours after a crash or in an upgrade. `flags` is 0,
    /// GJC_RECEIPT_SHARED, GJC_RECEIPT_DIRECTORY, or GJC_RECEIPT_ADOPT with or without the last; only 0 takes a
    /// model. Returns GJC_ERR_EXISTS if something is there that is not ours; GJC_ERR_NOT_FOUND for a missing model
    /// or adopted path; GJC_ERR_REFUSED if the path holds the ledger, or lies in a tree that cannot stand for it;
    /// GJC_ERR_STATE unless the handle is installing; or as gjc_tree_snapshot().
    pub fn gjc_receipt_add(r#receipt: *mut gjc_receipt, r#path: *const c_char, r#model: *const c_char, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes `length` bytes of `text` this receipt's block in a file that others write too, between the lines
    /// "# \>\>\> NAME \>\>\>" and "# \<\<\< NAME \<\<\<". A new block goes at the end. It follows a symlink, creates a missing
    /// file, and uses the file's line ends. `comment` is NULL for "#", or another start of a comment, or a start
    /// and an end such as "\<!-- --\>". The call declares all that was added, and writes the file at once; commit
    /// afterwards. It waits up to `timeout_ms` for another receipt that is changing the file. `flags` is 0 or
    /// GJC_RECEIPT_FORCE, without which it returns GJC_ERR_MISMATCH for a block that was edited, and
    /// GJC_ERR_EXISTS for one that is not on record. It also returns GJC_ERR_CORRUPT if the markers are not one
    /// pair; GJC_ERR_UNSUPPORTED for UTF-16; GJC_ERR_REFUSED for a file with hard links; GJC_ERR_INVALID for empty
    /// text; GJC_ERR_LIMIT past 1 MiB; GJC_ERR_CONFLICT if the file keeps changing; GJC_ERR_TIMEOUT; or as
    /// gjc_receipt_declare().
    pub fn gjc_receipt_set_block(r#receipt: *mut gjc_receipt, r#path: *const c_char, r#text: *const c_char, r#length: usize, r#comment: *const c_char, r#flags: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the receipt's note, such as a version or the user's consent, to `length` bytes of JSON; NULL removes
    /// it. The next declare or commit stores it, and it lasts until it is set again. Returns GJC_ERR_LIMIT past 1
    /// MiB, or GJC_ERR_STATE unless the handle is installing.
    pub fn gjc_receipt_set_note(r#receipt: *mut gjc_receipt, r#json: *const c_char, r#length: usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Puts what was added on record, durably. Only then may the caller write it. Returns GJC_ERR_REFUSED for a
    /// path inside a tree that cannot stand for it, GJC_ERR_LIMIT, GJC_ERR_LOCK_LOST, GJC_ERR_MAYBE_COMMITTED, or
    /// GJC_ERR_STATE unless the handle is installing.
    pub fn gjc_receipt_declare(r#receipt: *mut gjc_receipt, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets the child of the calling thread's next fork(), and all that it starts, share the install's lock. If
    /// the caller dies, the lock then lasts while any of them has its descriptor. The end of the install releases
    /// it for all. Returns GJC_ERR_UNSUPPORTED on Windows, or GJC_ERR_STATE unless the handle is installing.
    /// Since 1.1.
    pub fn gjc_receipt_share_lock(r#receipt: *mut gjc_receipt, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Hashes and syncs what is at the added paths, records it as installed and ends the install. A file that was
    /// added or edited since the last install stays the user's, however it changes, unless the model has its new
    /// content. After a failure the handle is still installing. Returns as gjc_receipt_declare() and
    /// gjc_tree_snapshot(); GJC_ERR_STATE also if a path that was added without flags was not declared.
    pub fn gjc_receipt_commit(r#receipt: *mut gjc_receipt, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Compares the disk with the stored receipt, hashing every file, and changes nothing. The report has the
    /// outcomes "intact", "changed", "added", "missing", "unknown" for what could not be read, "unfinished" and
    /// "shared". Returns GJC_ERR_NOT_FOUND if there is no receipt. Free \*report with gjc_report_free().
    pub fn gjc_receipt_verify(r#receipt: *const gjc_receipt, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Removes what is still exactly as installed, then the directories that were created and are empty, and the
    /// receipt last. Of a file with a block, only the block is removed, and an edited one is kept even with force.
    /// What another receipt of the ledger has too, by any path, is kept. The report has the outcomes "removed",
    /// "kept", "missing" and "shared", and is empty if there is no receipt. `flags` may have GJC_RECEIPT_DRY_RUN
    /// and GJC_RECEIPT_FORCE. Blocks as gjc_receipt_begin(), and returns GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED and
    /// GJC_ERR_STATE as it does. If something cannot be removed, or remains at an unfinished path, it goes on,
    /// keeps the receipt and returns GJC_ERR_INCOMPLETE with the report as the details; a dry run only reports.
    /// After that, a crash or any other failure, the same call finishes the job. Free \*report with
    /// gjc_report_free().
    pub fn gjc_receipt_uninstall(r#receipt: *mut gjc_receipt, r#flags: u32, r#timeout_ms: i64, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The stored note, or "null" if there is none. Returns GJC_ERR_NOT_FOUND if there is no receipt. Free \*json
    /// with gjc_string_free().
    pub fn gjc_receipt_read_note(r#receipt: *const gjc_receipt, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The stored receipt as {"name", "state", "note", "paths"}, where each of the paths is
    /// {"path", "kind", "unfinished"}. Returns GJC_ERR_NOT_FOUND if there is none. Free \*json with
    /// gjc_string_free().
    pub fn gjc_receipt_to_json(r#receipt: *const gjc_receipt, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lists a ledger's receipts by name; an absent ledger has none. The report has the outcomes "installed",
    /// "unfinished", "uninstalling" and, with the file's path for a name, "unreadable". Free \*report with
    /// gjc_report_free().
    pub fn gjc_receipt_list(r#ledger: *const c_char, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a handle, and abandons an install that was not committed.
    pub fn gjc_receipt_free(r#receipt: *mut gjc_receipt);
}
