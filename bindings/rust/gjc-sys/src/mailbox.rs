// Made by bindings/generate from include/gjc. Do not edit.
//! Mailboxes: durable queues of messages between processes that share a directory. Since 1.1.
//!
//! A message is any bytes, and has a sequence number that starts at 1 and never repeats. It stays in the
//! mailbox until a receiver acknowledges it. While one receiver holds it, no other gets it. If that receiver
//! frees it or dies, it is delivered again. Several receivers therefore make a work queue.
//!
//! The first call that sends, receives, configures or retires creates the mailbox. Each of those calls may
//! return GJC_ERR_CANCELLED; GJC_ERR_CORRUPT if the mailbox's settings are damaged; GJC_ERR_UNSUPPORTED if it
//! has a newer format, or uses kernel locks and is reached through a shared mount; and GJC_ERR_NOT_FOUND,
//! once, if its directory was deleted while the handle was using it.
//!
//! A message is a handle of its own: it may outlive its mailbox's handle, and be used on another thread. A
//! forked child may go on using a mailbox's handle, but the messages stay with the parent.
use crate::*;

/// bytes in a message
pub const GJC_MESSAGE_MAX: i32 = 16777216;
/// for a send: only if a live receiver is attached
pub const GJC_MAILBOX_NEED_RECEIVER: i32 = 1;
/// for configuring: use lock files, even on a local disk
pub const GJC_MAILBOX_LOCK_FILES: i32 = 2;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_mailbox([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_message([u8; 0], Opaque);

extern "C" {
    /// Makes a handle for the mailbox `name` in `directory`, and touches no file. A name is any text of 1 to 1024
    /// bytes. Free the handle with gjc_mailbox_free().
    pub fn gjc_mailbox_open(r#directory: *const c_char, r#name: *const c_char, r#mailbox: *mut *mut gjc_mailbox, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end this handle's waits; NULL detaches it.
    pub fn gjc_mailbox_set_cancel(r#mailbox: *mut gjc_mailbox, r#cancel: *mut gjc_cancel);
    /// Sets, for every process, how many unacknowledged messages the mailbox takes and how many bytes they may
    /// have together. 0 leaves a limit as it is; a new mailbox takes 10,000,000 messages and 1 GiB. `flags` is 0
    /// or GJC_MAILBOX_LOCK_FILES, which lets other machines use the mailbox through a shared mount. That flag
    /// gives GJC_ERR_CONFLICT if the mailbox was already made with kernel locks. Waits as gjc_mailbox_send().
    pub fn gjc_mailbox_configure(r#mailbox: *mut gjc_mailbox, r#most_messages: i64, r#most_bytes: i64, r#flags: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a message, and returns once it is on disk. `timeout_ms` limits the wait for other senders, and
    /// `sequence` may be NULL. `once_key` is NULL or a text of 1 to 1024 bytes. If it is among the last 10,000
    /// keys that were used, nothing is added, and the call succeeds with the first message's sequence number.
    /// `flags` is 0 or GJC_MAILBOX_NEED_RECEIVER.
    ///
    /// Returns GJC_ERR_TIMEOUT; GJC_ERR_LIMIT if the message is too large or the mailbox is full, then with the
    /// details {"messages", "bytes", "mostMessages", "mostBytes"}; GJC_ERR_REFUSED if it is retired;
    /// GJC_ERR_NOT_FOUND if a receiver is needed and there is none, or GJC_ERR_UNCERTAIN if none is proven alive;
    /// and GJC_ERR_CORRUPT if the record of keys is damaged. The message was not added after any failure but
    /// GJC_ERR_MAYBE_COMMITTED.
    pub fn gjc_mailbox_send(r#mailbox: *mut gjc_mailbox, r#data: *const c_void, r#size: usize, r#once_key: *const c_char, r#flags: u32, r#timeout_ms: i64, r#sequence: *mut i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Takes the oldest message that no receiver holds, and waits up to `timeout_ms` for one. From its first such
    /// call until it is freed, the handle counts as an attached receiver. Free \*message with gjc_message_free().
    ///
    /// Returns GJC_ERR_TIMEOUT, or GJC_ERR_REFUSED if the mailbox is retired and all its messages are
    /// acknowledged. GJC_ERR_CORRUPT with the details {"first", "last", "saved"?} reports damaged messages by
    /// their sequence numbers, and the file in which their bytes were saved. The next call goes on after them.
    pub fn gjc_mailbox_receive(r#mailbox: *mut gjc_mailbox, r#timeout_ms: i64, r#message: *mut *mut gjc_message, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds the mailbox to a watch. `tag` is reported when a receive, or a send that timed out or found the
    /// mailbox full, may now succeed. Receive with a timeout of 0 until that gives GJC_ERR_TIMEOUT. The mailbox
    /// need not exist yet, and the handle may be freed before the watch.
    pub fn gjc_mailbox_watch(r#mailbox: *const gjc_mailbox, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes the mailbox refuse all further sends, for good. The messages in it can still be received. Retiring it
    /// again succeeds. Waits as gjc_mailbox_send().
    pub fn gjc_mailbox_retire(r#mailbox: *mut gjc_mailbox, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a handle, which detaches it as a receiver. Messages that it gave stay held.
    pub fn gjc_mailbox_free(r#mailbox: *mut gjc_mailbox);
    /// Describes the mailboxes in a directory, and changes nothing. Gives an array, sorted by name, of {"name",
    /// "path", "messages", "held", "bytes", "mostMessages", "mostBytes", "locks", "hasReceiver", "retired"}.
    /// "messages" and "bytes" count all that is unacknowledged, and "locks" is "kernel" or "file". A mailbox that
    /// cannot be read comes last, as {"path", "error"}. Free \*list with gjc_value_free().
    pub fn gjc_mailbox_list(r#directory: *const c_char, r#list: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lends a message's bytes, which are followed by a NUL that is not counted. Also gives their count, the
    /// sequence number, and how often the message has been delivered, including this time. Each of those three
    /// pointers may be NULL.
    pub fn gjc_message_read(r#message: *const gjc_message, r#size: *mut usize, r#sequence: *mut i64, r#deliveries: *mut i64) -> *const c_void;
    /// Removes the message from its mailbox, and returns once that is on disk. It never waits for another process,
    /// and may be repeated. Returns GJC_ERR_STATE in a forked child, GJC_ERR_LOCK_LOST if the message's lock file
    /// was broken, or GJC_ERR_MAYBE_COMMITTED.
    pub fn gjc_message_acknowledge(r#message: *mut gjc_message, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a message. One that was not acknowledged goes back to its place in the mailbox.
    pub fn gjc_message_free(r#message: *mut gjc_message);
}
