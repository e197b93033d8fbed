//! The C declarations that the wrapper uses.
use std::ffi::c_void;
use std::os::raw::c_char;

pub type Handle = *mut c_void;
pub type Text = *const c_char;
type Out = *mut Handle;

pub const OBSERVED_PRESENT: i32 = 1;
pub const OBSERVED_ABSENT: i32 = 2;
pub const SOURCE_USER: i32 = 2;

extern "C" {
    pub fn gjc_status_name(status: i32) -> Text;
    pub fn gjc_error_message(error: Handle) -> Text;
    pub fn gjc_error_errno(error: Handle) -> i32;
    pub fn gjc_error_free(error: Handle);
    pub fn gjc_report_count(report: Handle) -> usize;
    pub fn gjc_report_reason(report: Handle, index: usize) -> Text;

    pub fn gjc_lock_open(path: Text, lock: Out, error: Out) -> i32;
    pub fn gjc_lock_acquire(lock: Handle, timeout_ms: i64, error: Out) -> i32;
    pub fn gjc_lock_recovered(lock: Handle) -> Handle;
    pub fn gjc_lock_release(lock: Handle, error: Out) -> i32;
    pub fn gjc_lock_abandon(lock: Handle, error: Out) -> i32;
    pub fn gjc_lock_free(lock: Handle);

    pub fn gjc_file_identify(path: Text, flags: u32, identity: Out, error: Out) -> i32;
    pub fn gjc_file_unlink(path: Text, identity: Handle, flags: u32, error: Out) -> i32;
    pub fn gjc_file_identity_free(identity: Handle);

    pub fn gjc_process_observe(pid: i64, observation: Out, error: Out) -> i32;
    pub fn gjc_observation_status(observation: Handle) -> i32;
    pub fn gjc_observation_identity(observation: Handle) -> Text;
    pub fn gjc_observation_reason(observation: Handle) -> Text;
    pub fn gjc_observation_free(observation: Handle);

    pub fn gjc_catalog_options_new(options: Out, error: Out) -> i32;
    pub fn gjc_catalog_options_add_root(options: Handle, path: Text, source: i32, depth: i32, error: Out) -> i32;
    pub fn gjc_catalog_options_free(options: Handle);
    pub fn gjc_catalog_scan(options: Handle, catalog: Out, error: Out) -> i32;
    pub fn gjc_catalog_page(catalog: Handle, query: Text, offset: i64, limit: i64, page: Out, error: Out) -> i32;
    pub fn gjc_catalog_diagnostics(catalog: Handle) -> Handle;
    pub fn gjc_catalog_free(catalog: Handle);
    pub fn gjc_page_count(page: Handle) -> usize;
    pub fn gjc_page_skill(page: Handle, index: usize) -> Handle;
    pub fn gjc_page_next_offset(page: Handle) -> i64;
    pub fn gjc_page_free(page: Handle);
    pub fn gjc_skill_name(skill: Handle) -> Text;
    pub fn gjc_skill_description(skill: Handle) -> Text;
    pub fn gjc_skill_path(skill: Handle) -> Text;
}
