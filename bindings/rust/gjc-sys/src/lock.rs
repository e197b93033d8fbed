// Made by bindings/generate from include/gjc. Do not edit.
//! Lock files that name their holder, survive its death and exclude Gajae Code.
//! In kernel mode they are locks on a file that stays, which exclude flock(1) and can admit several holders.
//!
//! A handle is idle, waiting or held. gjc_lock_acquire() takes it from idle to held, and gjc_lock_release()
//! back. An event loop calls gjc_lock_start() in its place, and then gjc_lock_step() whenever gjc_lock_fd() is
//! readable. Two handles exclude each other even in one process. In a forked child every handle is idle,
//! unless it was handed over with gjc_lock_offer() and gjc_lock_accept().
use crate::*;

/// none of the others can be proven; only a break removes it
pub const GJC_LOCK_UNKNOWN: i32 = 0;
/// there is no lock file, or nobody holds the file of a kernel-mode lock
pub const GJC_LOCK_FREE: i32 = 1;
/// its holder lives
pub const GJC_LOCK_HELD: i32 = 2;
/// its holder is proven gone, or abandoned it; the next acquire recovers it
pub const GJC_LOCK_STALE: i32 = 3;
/// Also break a lock that only a live pid holds, one whose holder may be alive on the other side of a shared
/// mount, or a file that is no lock.
pub const GJC_LOCK_BREAK_FORCE: i32 = 1;
/// the default: the lock is held while its file exists
pub const GJC_LOCK_MODE_FILE: i32 = 0;
/// the lock is held while the kernel's lock on the file is
pub const GJC_LOCK_MODE_KERNEL: i32 = 1;
/// implies the kernel mode
pub const GJC_LOCK_MODE_SHARED: i32 = 2;
pub const GJC_LOCK_MAX_SLOTS: i32 = 1024;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_lock([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_lock_info([u8; 0], Opaque);

extern "C" {
    /// Makes an idle handle for the lock file at `path`, and touches no file. A relative path is taken from the
    /// working directory of this moment. Free it with gjc_lock_free().
    pub fn gjc_lock_open(r#path: *const c_char, r#lock: *mut *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_lock_open(), for the lock that any text names within a directory.
    pub fn gjc_lock_open_key(r#directory: *const c_char, r#key: *const c_char, r#lock: *mut *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The absolute path of the lock file.
    pub fn gjc_lock_path(r#lock: *const gjc_lock) -> *const c_char;
    /// Chooses the kind of lock that the handle takes. GJC_LOCK_MODE_KERNEL admits one holder, and excludes
    /// flock(1) on the same path. GJC_LOCK_MODE_SHARED admits any number of readers, but none while a writer holds
    /// the lock or waits for it. Either makes an acquire return GJC_ERR_UNSUPPORTED on a mount where kernel locks
    /// are not known to reach everyone. It undoes gjc_lock_set_slots(). Returns GJC_ERR_STATE unless the handle is
    /// idle. Since 1.1.
    pub fn gjc_lock_set_mode(r#lock: *mut gjc_lock, r#mode: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Chooses the kernel mode with up to `slots` holders at once, from 1 to GJC_LOCK_MAX_SLOTS. Give every handle
    /// of the lock the same number. Towards other modes, each holder counts as a reader. If the path is a
    /// symlink, an acquire returns GJC_ERR_WRONG_TYPE. Returns GJC_ERR_STATE unless the handle is idle.
    /// Since 1.1.
    pub fn gjc_lock_set_slots(r#lock: *mut gjc_lock, r#slots: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes `watch` report `tag` when the lock may have become free, also by its holder's death. Then try an
    /// acquire with a timeout of 0. Set the mode first. The handle may be freed before the watch. A watch takes no
    /// place in the queue: to be served in turn, use gjc_lock_start(). Since 1.1.
    pub fn gjc_lock_watch(r#lock: *const gjc_lock, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end this handle's waits; NULL detaches it.
    pub fn gjc_lock_set_cancel(r#lock: *mut gjc_lock, r#cancel: *mut gjc_cancel);
    /// Takes the lock, and blocks for up to `timeout_ms`. It creates missing directories, and recovers a lock
    /// whose holder is proven gone. Returns GJC_ERR_TIMEOUT, with Gajae Code's code "install_conflict" and the
    /// holder in the details as gjc_lock_info_to_json() gives it; GJC_ERR_CANCELLED; or GJC_ERR_STATE unless the
    /// handle is idle.
    pub fn gjc_lock_acquire(r#lock: *mut gjc_lock, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Takes all of the locks or none, under one deadline, in an order that every process agrees on, so that two
    /// such calls cannot deadlock. Blocks and returns as gjc_lock_acquire(); one lock given twice is
    /// GJC_ERR_INVALID. Release each handle by itself.
    pub fn gjc_lock_acquire_all(r#locks: *const *mut gjc_lock, r#count: usize, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The handle's descriptor for an event loop. It is the same for as long as the handle lives, and is readable
    /// when gjc_lock_step() is due. Do not read or close it.
    pub fn gjc_lock_fd(r#lock: *mut gjc_lock, r#fd: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Begins an acquire and never blocks. Returns as gjc_lock_acquire(), or GJC_ERR_PENDING, which sets no error
    /// and leaves the handle waiting.
    pub fn gjc_lock_start(r#lock: *mut gjc_lock, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Goes on with an acquire and never blocks. Returns as gjc_lock_start(), or GJC_ERR_STATE unless the handle
    /// is waiting.
    pub fn gjc_lock_step(r#lock: *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The stale lock that the last acquire replaced, or NULL if there was none. Its holder died or abandoned it.
    /// What the lock guards may then need repair. It is lent until the handle's next acquire.
    pub fn gjc_lock_recovered(r#lock: *const gjc_lock) -> *const gjc_lock_info;
    /// Checks that the handle still holds the lock. Returns GJC_ERR_LOCK_LOST if the file was removed or replaced,
    /// and GJC_ERR_STATE if the handle is not held.
    pub fn gjc_lock_verify(r#lock: *const gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets the child of the calling thread's next fork() keep this held lock, which then lasts while either of
    /// them lives. Either may release it; freeing the handle only gives up that process's share. Reap the child
    /// only after the release, since Gajae Code goes by its pid. Returns GJC_ERR_STATE if the handle is not held.
    pub fn gjc_lock_offer(r#lock: *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// In that child, makes the lock name the child and last across exec. Returns GJC_ERR_STATE if the lock was
    /// not offered to this process.
    pub fn gjc_lock_accept(r#lock: *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Gives up the lock, or the wait for it. The handle is idle afterwards, whatever is returned. Returns
    /// GJC_ERR_LOCK_LOST if the file was removed or replaced meanwhile, and GJC_ERR_STATE if it was idle already.
    /// It blocks only for a lock that was handed over, while the other process is letting go of it too, and
    /// returns GJC_ERR_TIMEOUT if that takes half a second.
    pub fn gjc_lock_release(r#lock: *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Gives up a held lock but leaves it stale, so that gjc_lock_recovered() tells the next holder to repair what
    /// it guards. Use it in place of a release when the work failed halfway. A lock that was handed over stays
    /// held until every process that shares it has let go. The handle is idle afterwards. Returns
    /// GJC_ERR_LOCK_LOST if the file was removed or replaced meanwhile, and GJC_ERR_STATE, changing nothing, if
    /// the handle is not held. Since 1.1.
    pub fn gjc_lock_abandon(r#lock: *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Releases the lock if it is held, and frees the handle. Blocks as gjc_lock_release().
    pub fn gjc_lock_free(r#lock: *mut gjc_lock);
    /// Judges the lock file at `path` and changes nothing. Free \*info with gjc_lock_info_free().
    pub fn gjc_lock_inspect(r#path: *const c_char, r#info: *mut *mut gjc_lock_info, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Removes exactly the lock file that was inspected, without proof that it is stale. A lock that was
    /// free needs nothing. It deletes only a token, or a file that is empty or all NULs. Anything else may be
    /// data: it is GJC_ERR_REFUSED, or with force is renamed to the path that gjc_lock_info_to_json() gives as
    /// "aside" (GJC_ERR_EXISTS if that was taken meanwhile). Returns GJC_ERR_CONFLICT if the lock is or may be
    /// held, GJC_ERR_MISMATCH if another file has taken its place, and GJC_ERR_TIMEOUT if others that are removing
    /// it block this call for `timeout_ms`. `flags` is 0 or GJC_LOCK_BREAK_FORCE; no flag breaks a lock whose
    /// kernel lock is held.
    pub fn gjc_lock_break(r#info: *const gjc_lock_info, r#flags: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// GJC_LOCK_FREE, GJC_LOCK_HELD, GJC_LOCK_STALE or GJC_LOCK_UNKNOWN, which is also the answer for NULL.
    pub fn gjc_lock_info_state(r#info: *const gjc_lock_info) -> i32;
    /// Why, as a code such as "kernel_lock_held".
    pub fn gjc_lock_info_reason(r#info: *const gjc_lock_info) -> *const c_char;
    /// The state, the holder and the reason, as a sentence for a person.
    pub fn gjc_lock_info_message(r#info: *const gjc_lock_info) -> *const c_char;
    /// The pid in the lock's token, or 0.
    pub fn gjc_lock_info_pid(r#info: *const gjc_lock_info) -> i64;
    /// The host in the lock's token, or NULL.
    pub fn gjc_lock_info_host(r#info: *const gjc_lock_info) -> *const c_char;
    /// The verdict as {"path", "state", "reason", "message", "pid"?, "host"?, "holderPid"?, "aside"?}. "holderPid"
    /// is a live process that inherited the lock, if the token's own has exited. Free \*json with
    /// gjc_string_free().
    pub fn gjc_lock_info_to_json(r#info: *const gjc_lock_info, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees what gjc_lock_inspect() gave.
    pub fn gjc_lock_info_free(r#info: *mut gjc_lock_info);
}
