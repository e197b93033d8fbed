// Made by bindings/generate from include/gjc. Do not edit.
//! Claims: a name, such as a worktree or a conversation, that one process owns.
//!
//! A claim is on disk and outlives the call, the handle and the caller. A name is free, or held by an owner
//! under a generation that it never had before. gjc_claims_take() makes it held; gjc_claims_release() and,
//! once the owner is proven gone, gjc_claims_sweep() make it free. A claim that is taken with
//! GJC_CLAIM_UNCONFIRMED waits for gjc_claims_confirm(). Owners are identities from \<gjc/process.h\>.
//!
//! A gjc_claim is a snapshot, with the verdict on its owner at that moment. Any call that reads may return
//! GJC_ERR_CORRUPT, with the damaged file as the error's path, until gjc_claims_repair(); and
//! GJC_ERR_UNSUPPORTED for a later format. Any call that takes `timeout_ms` blocks for up to that long while
//! another changes the same name, and for an owner only with GJC_CLAIM_WAIT. It may return GJC_ERR_TIMEOUT,
//! GJC_ERR_CANCELLED, GJC_ERR_LOCK_LOST and GJC_ERR_MAYBE_COMMITTED. With GJC_ERR_CONFLICT and
//! GJC_ERR_UNCERTAIN about a name, the details are its claim, without the payload.
use crate::*;

/// bytes in a payload
pub const GJC_CLAIM_PAYLOAD_MAX: i32 = 16777216;
/// recorded before its resource exists
pub const GJC_CLAIM_UNCONFIRMED: i32 = 1;
/// the owner keeps a kernel lock, which proves its death in any container
pub const GJC_CLAIM_KERNEL_LOCK: i32 = 2;
/// the name is free, and this was its last claim
pub const GJC_CLAIM_RELEASED: i32 = 4;
/// released on someone's word, in place of proof
pub const GJC_CLAIM_FORCED: i32 = 8;
/// a list passes over claims that cannot be read, and names them
pub const GJC_CLAIM_SALVAGE: i32 = 16;
/// a take waits until the owner releases the name or is proven gone
pub const GJC_CLAIM_WAIT: i32 = 32;
/// never resumed, so that the tasks of one owner exclude each other
pub const GJC_CLAIM_EXCLUSIVE: i32 = 64;
/// children get the kernel lock, and keep the claim if the owner dies
pub const GJC_CLAIM_PASS_LOCK: i32 = 128;
/// the name was free
pub const GJC_CLAIM_NEW: i32 = 1;
/// this owner had it already, and keeps its generation
pub const GJC_CLAIM_RESUMED: i32 = 2;
/// it replaces a dead owner's claim, or an abandoned unconfirmed one
pub const GJC_CLAIM_RECOVERED: i32 = 3;
/// its last owner handed it on
pub const GJC_CLAIM_TRANSFERRED: i32 = 4;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_claims([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_claim([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_claim_list([u8; 0], Opaque);

extern "C" {
    /// Makes a handle for the claims in `directory`, and touches no file. A relative path is taken from the
    /// working directory of this moment, and an empty one is GJC_ERR_INVALID. A missing directory has no claims
    /// until the first take creates it. Free it with gjc_claims_free().
    pub fn gjc_claims_open(r#directory: *const c_char, r#claims: *mut *mut gjc_claims, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end this handle's waits; NULL detaches it.
    pub fn gjc_claims_set_cancel(r#claims: *mut gjc_claims, r#cancel: *mut gjc_cancel);
    /// Takes a name for the identity `owner` or, if that is NULL, the calling process. `payload` is `size` bytes
    /// of JSON, refused as gjc_store_put() would; NULL keeps a resumed claim's, and gives a new one null. `flags`
    /// may have GJC_CLAIM_UNCONFIRMED and, if the caller is the owner, GJC_CLAIM_KERNEL_LOCK: the process then
    /// keeps two descriptors until the release, and must neither close them nor call exec. Returns
    /// GJC_ERR_CONFLICT while another owner is alive, GJC_ERR_UNCERTAIN while one is not proven gone, and
    /// GJC_ERR_NOT_FOUND if `owner` has exited. Free \*claim with gjc_claim_free(). Keep an unconfirmed one while
    /// you make its resource: until it is confirmed or freed, another take of the name in this process returns
    /// GJC_ERR_CONFLICT. Another process's take for the same owner is refused until this one exits or the claim is
    /// confirmed or released.
    ///
    /// With GJC_CLAIM_EXCLUSIVE, in this take or in the one that made the claim, the same owner gets
    /// GJC_ERR_CONFLICT like any other. With GJC_CLAIM_WAIT the call sleeps in place of returning GJC_ERR_CONFLICT
    /// or GJC_ERR_UNCERTAIN for a held name. If the name is still held after `timeout_ms`, it returns
    /// GJC_ERR_TIMEOUT with the claim in the details. An event loop uses gjc_claims_watch() instead.
    ///
    /// GJC_CLAIM_PASS_LOCK needs GJC_CLAIM_KERNEL_LOCK and GJC_CLAIM_EXCLUSIVE. The lock's descriptor then stays
    /// open across exec, and in the next child that the calling thread forks. The owner counts as alive while any
    /// process has that descriptor.
    pub fn gjc_claims_take(r#claims: *mut gjc_claims, r#name: *const c_char, r#owner: *const c_char, r#payload: *const c_char, r#size: usize, r#flags: u32, r#timeout_ms: i64, r#claim: *mut *mut gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Hands a claim to the identity `owner` or, if that is NULL, the calling process. The name is never free in
    /// between. The claim gets a higher generation and keeps its payload, GJC_CLAIM_UNCONFIRMED and
    /// GJC_CLAIM_EXCLUSIVE. `flags` is 0 or, as for gjc_claims_take(), GJC_CLAIM_KERNEL_LOCK. Returns as
    /// gjc_claims_check(); also GJC_ERR_UNCERTAIN if the present owner is uncertain, and GJC_ERR_NOT_FOUND if
    /// `owner` has exited. Free \*claim with gjc_claim_free().
    pub fn gjc_claims_transfer(r#claims: *mut gjc_claims, r#name: *const c_char, r#generation: i64, r#owner: *const c_char, r#flags: u32, r#timeout_ms: i64, r#claim: *mut *mut gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds one name to a watch, or all names if `name` is NULL. `tag` is reported when a claim may have changed
    /// or its owner may have died; then read it or, if you gave a name, take it with GJC_CLAIM_WAIT and a timeout
    /// of 0. The directory need not exist yet, and the handle may be freed before the watch.
    pub fn gjc_claims_watch(r#claims: *const gjc_claims, r#name: *const c_char, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads a name's claim, a released one too, and never blocks. Returns GJC_ERR_NOT_FOUND if it has none. Free
    /// \*claim with gjc_claim_free().
    pub fn gjc_claims_get(r#claims: *const gjc_claims, r#name: *const c_char, r#claim: *mut *mut gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_claims_get(), but returns GJC_ERR_CONFLICT unless this generation holds the name and its owner is
    /// not proven gone. `claim` may be NULL.
    pub fn gjc_claims_check(r#claims: *const gjc_claims, r#name: *const c_char, r#generation: i64, r#claim: *mut *mut gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Records that the claim's resource exists now. It may be repeated, and returns as gjc_claims_check().
    pub fn gjc_claims_confirm(r#claims: *mut gjc_claims, r#name: *const c_char, r#generation: i64, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Replaces the payload. Refuses one as gjc_claims_take() does, and returns as gjc_claims_check().
    pub fn gjc_claims_update(r#claims: *mut gjc_claims, r#name: *const c_char, r#generation: i64, r#payload: *const c_char, r#size: usize, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Records the time, for people and hosts to read; no verdict depends on it. Returns as gjc_claims_check().
    pub fn gjc_claims_heartbeat(r#claims: *mut gjc_claims, r#name: *const c_char, r#generation: i64, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees the name and records `reason`: up to 1024 bytes of text such as "detached_idle", or NULL. A repeat
    /// changes nothing. `flags` is 0 or GJC_CLAIM_FORCED. Returns GJC_ERR_NOT_FOUND if the name has no such claim;
    /// GJC_ERR_CONFLICT if it has another generation, or a live owner when forced; GJC_ERR_UNCERTAIN for an
    /// uncertain owner unless forced; and GJC_ERR_IO, even when forced, if the look at the owner failed.
    pub fn gjc_claims_release(r#claims: *mut gjc_claims, r#name: *const c_char, r#generation: i64, r#reason: *const c_char, r#flags: u32, r#timeout_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads the claims of the identity `owner`, or of everyone if that is NULL, in the order of their names'
    /// bytes, and never blocks. With GJC_CLAIM_RELEASED in `flags` it includes released ones. With
    /// GJC_CLAIM_SALVAGE, a claim that is damaged, of a later format or not readable is left out, whoever's it may
    /// be, and gjc_claim_list_to_json() names it. Free \*list with gjc_claim_list_free().
    pub fn gjc_claims_list(r#claims: *const gjc_claims, r#owner: *const c_char, r#flags: u32, r#list: *mut *mut gjc_claim_list, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Finds the claim that the process `pid`, or for 0 the caller, runs under: that of its nearest ancestor that
    /// holds one whose name starts with `prefix` (NULL: any). It never blocks. Returns GJC_ERR_NOT_FOUND if none
    /// does, GJC_ERR_CONFLICT with {"names"} in the details if that ancestor holds several, and GJC_ERR_UNCERTAIN
    /// if the ancestors cannot be proven or an owner in another pid namespace may be one of them. Free \*claim with
    /// gjc_claim_free().
    pub fn gjc_claims_find_inherited(r#claims: *const gjc_claims, r#pid: i64, r#prefix: *const c_char, r#claim: *mut *mut gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Releases each claim whose owner is proven gone, with the reason "owner_exited". With GJC_CLAIM_RELEASED in
    /// `flags` it also forgets released claims; their generations stay used. The report has names as "released",
    /// "forgotten" or "kept", the last with the reason: for one that is uncertain or busy and, by its path, for
    /// one that is damaged, of a later format or not ours to read. Free \*report with gjc_report_free(), or pass
    /// NULL.
    pub fn gjc_claims_sweep(r#claims: *mut gjc_claims, r#flags: u32, r#timeout_ms: i64, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_store_repair(), for one name or, if that is NULL, all. A name whose claim is set aside becomes free
    /// on the caller's word, though its owner may live.
    pub fn gjc_claims_repair(r#claims: *mut gjc_claims, r#name: *const c_char, r#timeout_ms: i64, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees the handle. It releases no claim and no kernel lock.
    pub fn gjc_claims_free(r#claims: *mut gjc_claims);
    /// The claim's name.
    pub fn gjc_claim_name(r#claim: *const gjc_claim) -> *const c_char;
    /// The generation, from 1 to 2^53 - 1.
    pub fn gjc_claim_generation(r#claim: *const gjc_claim) -> i64;
    /// The claim's flags: any of GJC_CLAIM_UNCONFIRMED, GJC_CLAIM_KERNEL_LOCK, GJC_CLAIM_EXCLUSIVE,
    /// GJC_CLAIM_PASS_LOCK, GJC_CLAIM_RELEASED and GJC_CLAIM_FORCED.
    pub fn gjc_claim_flags(r#claim: *const gjc_claim) -> u32;
    /// The owner's identity.
    pub fn gjc_claim_owner(r#claim: *const gjc_claim) -> *const c_char;
    /// The owner's pid, in the owner's own pid namespace.
    pub fn gjc_claim_pid(r#claim: *const gjc_claim) -> i64;
    /// GJC_PROCESS_ALIVE, GJC_PROCESS_EXITED or GJC_PROCESS_UNCERTAIN, which is also the answer for NULL. \*reason,
    /// unless `reason` is NULL, becomes a static code: one of gjc_process_check(), "kernel_lock_held",
    /// "kernel_lock_free", "kernel_lock_passed_on" or "kernel_lock_lost".
    pub fn gjc_claim_verdict(r#claim: *const gjc_claim, r#reason: *mut *const c_char) -> i32;
    /// The payload, byte for byte but for a leading byte order mark.
    pub fn gjc_claim_payload(r#claim: *const gjc_claim) -> *const c_char;
    /// When the claim was last taken, confirmed, updated or given a heartbeat, in milliseconds since 1970.
    pub fn gjc_claim_heartbeat_ms(r#claim: *const gjc_claim) -> i64;
    /// Why the claim was released, or NULL.
    pub fn gjc_claim_release_reason(r#claim: *const gjc_claim) -> *const c_char;
    /// GJC_CLAIM_NEW, GJC_CLAIM_RESUMED or GJC_CLAIM_RECOVERED if gjc_claims_take() gave the claim,
    /// GJC_CLAIM_TRANSFERRED if gjc_claims_transfer() did, else 0.
    pub fn gjc_claim_outcome(r#claim: *const gjc_claim) -> i32;
    /// The earlier generation that a take or transfer replaced, which the claim lends, or NULL. Its resource may
    /// need cleaning up.
    pub fn gjc_claim_previous(r#claim: *const gjc_claim) -> *const gjc_claim;
    /// Name and generation as one word of letters, digits, ".", "_" and "-", to hand to a client.
    pub fn gjc_claim_token(r#claim: *const gjc_claim) -> *const c_char;
    /// Reads a token back, with any white space around it. Returns GJC_ERR_INVALID for one that was cut short or
    /// changed, and GJC_ERR_UNSUPPORTED for a later format. Free \*name with gjc_string_free().
    pub fn gjc_claim_parse_token(r#token: *const c_char, r#name: *mut *mut c_char, r#generation: *mut i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Returns GJC_OK if two claims, from any directories, were held by one live process when they were read.
    /// Otherwise it returns GJC_ERR_MISMATCH or GJC_ERR_UNCERTAIN, with {"reason"} in the details: "released",
    /// "owner_exited", "different_owners" or "owner_uncertain".
    pub fn gjc_claim_same_owner(r#first: *const gjc_claim, r#second: *const gjc_claim, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The claim as {"name", "generation", "token", "state", "confirmed", "kernelLock", "exclusive"?, "owner",
    /// "pid", "verdict", "reason", "takenAtMs", "heartbeatAtMs", "releasedAtMs"?, "releaseReason"?, "forced"?,
    /// "payload", "outcome"?, "previous"?}, where "state" is "held" or "released". Free \*json with
    /// gjc_string_free().
    pub fn gjc_claim_to_json(r#claim: *const gjc_claim, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a snapshot, and leaves the claim on disk as it is. If the take of an unconfirmed claim gave it, the
    /// same owner can now recover that claim.
    pub fn gjc_claim_free(r#claim: *mut gjc_claim);
    /// How many claims a list has.
    pub fn gjc_claim_list_count(r#list: *const gjc_claim_list) -> usize;
    /// One claim, which the list lends.
    pub fn gjc_claim_list_claim(r#list: *const gjc_claim_list, r#index: usize) -> *const gjc_claim;
    /// The list as {"claims", "damaged"?}. The last comes with GJC_CLAIM_SALVAGE, and is as
    /// gjc_store_page_damaged() says, with each name as "key". Free \*json with gjc_string_free().
    pub fn gjc_claim_list_to_json(r#list: *const gjc_claim_list, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a list.
    pub fn gjc_claim_list_free(r#list: *mut gjc_claim_list);
}
