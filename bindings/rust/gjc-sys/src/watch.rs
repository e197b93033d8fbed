// Made by bindings/generate from include/gjc. Do not edit.
//! Waiting until something changes, by blocking or from an event loop.
//!
//! Each area has one call that adds its thing to a watch under a tag, such as gjc_registry_watch(). A tag is
//! any number that the caller chooses, and several things may share one. gjc_watch_next() gives the tag of a
//! thing that may have changed. The caller then reads it again, or tries its operation with a timeout of 0.
//!
//! Add first and read afterwards. Every change after the add is then reported, also in a directory that did
//! not exist yet or was replaced. Several changes may be reported as one, and a tag may be reported although
//! nothing changed. Where the system gives no notice, as on a network file system, the watch polls.
//!
//! A forked child may go on using a watch, without disturbing its parent's. There every tag is reported once,
//! and gjc_watch_fd() must be asked again.
use crate::*;


#[repr(C)]
#[derive(Debug)]
pub struct gjc_watch([u8; 0], Opaque);

extern "C" {
    /// Makes a watch with nothing in it. Free it with gjc_watch_free().
    pub fn gjc_watch_new(r#watch: *mut *mut gjc_watch, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end gjc_watch_next() and make the watch's descriptor readable; NULL detaches it.
    pub fn gjc_watch_set_cancel(r#watch: *mut gjc_watch, r#cancel: *mut gjc_cancel);
    /// Removes everything that was added under `tag`, with its changes that were not reported yet. An unknown tag
    /// is ignored.
    pub fn gjc_watch_remove(r#watch: *mut gjc_watch, r#tag: i64);
    /// Gives a descriptor for an event loop, the same for as long as the watch lives. Never read or close it. When
    /// it is readable, call gjc_watch_next() with a timeout of 0 until that returns GJC_ERR_TIMEOUT, which the
    /// first call may do.
    pub fn gjc_watch_fd(r#watch: *mut gjc_watch, r#handle: *mut i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Waits until a thing may have changed, and gives its tag. Tags come in the order of their first unreported
    /// change, so a busy thing cannot hide another. Returns GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED. No failure loses
    /// a change.
    pub fn gjc_watch_next(r#watch: *mut gjc_watch, r#timeout_ms: i64, r#tag: *mut i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a watch, and closes its descriptor.
    pub fn gjc_watch_free(r#watch: *mut gjc_watch);
}
