// Made by bindings/generate from include/gjc. Do not edit.
//! A cache of facts about executables, such as what `tool --version` says, that notices any change to one.
//!
//! Call gjc_probe_lookup(). After a miss, run the probe yourself and give its result to gjc_probe_store(),
//! which files it under the executable as the lookup found it. No call takes a lock or waits for another
//! process; of two that store at once, the last wins.
use crate::*;

/// nothing is remembered; gjc_probe_reason() says why
pub const GJC_PROBE_MISS: i32 = 0;
/// the probe succeeded
pub const GJC_PROBE_SUCCESS: i32 = 1;
/// the probe failed
pub const GJC_PROBE_FAILURE: i32 = 2;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_probe([u8; 0], Opaque);

extern "C" {
    /// Makes a handle for the facts that one `version` of one `prober` keeps in `directory`, and touches no file.
    /// Both are any text of up to 4,096 bytes, else GJC_ERR_LIMIT. With a NULL or empty version every lookup
    /// misses and nothing is stored. Free it with gjc_probe_free().
    pub fn gjc_probe_open(r#directory: *const c_char, r#prober: *const c_char, r#version: *const c_char, r#probe: *mut *mut gjc_probe, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets how long a success and a failure last: by default 6 hours and 5 minutes. 0 is not at all, and -1 for
    /// as long as the executable is unchanged. An entry lasts for the shorter of its writer's and its reader's
    /// lifetime.
    pub fn gjc_probe_set_lifetimes(r#probe: *mut gjc_probe, r#success_ms: i64, r#failure_ms: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets \*state to a GJC_PROBE_ value for the file that the path `executable` leads to. A damaged or unreadable
    /// cache is a miss. If the file has just been changed, it blocks for up to 50 ms, until a further change
    /// would get another timestamp. Returns GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE unless it is a regular file, or
    /// GJC_ERR_CONFLICT if it keeps changing.
    pub fn gjc_probe_lookup(r#probe: *mut gjc_probe, r#executable: *const c_char, r#state: *mut i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The JSON that the last lookup found, or that was given to a store since, even one that could not keep it;
    /// else NULL. It is lent until the handle's next lookup or store.
    pub fn gjc_probe_fact(r#probe: *const gjc_probe) -> *const c_char;
    /// Why the last lookup missed, as a static code such as "changed" or "expired"; else NULL.
    pub fn gjc_probe_reason(r#probe: *const gjc_probe) -> *const c_char;
    /// A descriptor of the very file that the last lookup found, for fexecve(3); else -1. It is close-on-exec,
    /// cannot be read, and is lent until the handle's next lookup.
    pub fn gjc_probe_fd(r#probe: *const gjc_probe) -> i32;
    /// Remembers `length` bytes of JSON about the executable of the last lookup. `state` is GJC_PROBE_SUCCESS or
    /// GJC_PROBE_FAILURE. It creates the directory if need be. Returns GJC_ERR_MISMATCH if the executable has
    /// changed since the lookup, so that the fact may be about another; GJC_ERR_UNCERTAIN if a change to it could
    /// not be noticed; GJC_ERR_LIMIT past 1 MiB; or GJC_ERR_STATE unless the last lookup succeeded. Whatever else
    /// it returns only means that the next lookup may miss.
    pub fn gjc_probe_store(r#probe: *mut gjc_probe, r#state: i32, r#json: *const c_char, r#length: usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a handle.
    pub fn gjc_probe_free(r#probe: *mut gjc_probe);
}
