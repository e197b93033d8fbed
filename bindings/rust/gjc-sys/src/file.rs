// Made by bindings/generate from include/gjc. Do not edit.
//! Files: identify one, remove or move exactly that one, publish and replace durably, read beneath a root,
//! remove a tree against a snapshot, and probe a program's image.
//!
//! The usual order is to identify, decide, and then act with the identity: the act is refused if the name has
//! come to mean anything else. Identities, trees and images convert to JSON and back, so another process may
//! act on them. Symlinks in a path's parent directories are followed; one at its last component is not, except
//! by the root and image functions. Only gjc_image_probe() waits for anything but the disk.
//!
//! A call that changes one name has three results. GJC_OK: it is committed and synced.
//! GJC_ERR_MAYBE_COMMITTED: it may have happened, or may not survive a power cut. Any other status: it did not
//! happen.
use crate::*;

/// also take a directory, a symlink itself or a special file
pub const GJC_FILE_ANY_TYPE: i32 = 1;
/// stay atomic for other processes, but not across a power cut
pub const GJC_FILE_NO_SYNC: i32 = 2;
/// refuse even a symlink that stays beneath the root
pub const GJC_FILE_NO_SYMLINKS: i32 = 4;
/// refuse a file that has another hard link
pub const GJC_FILE_ONE_LINK: i32 = 8;
/// refuse a file that is another user's, or that its group or others may write
pub const GJC_FILE_OWNED: i32 = 16;
/// compare type, mode and content only, so that a faithful copy matches
pub const GJC_FILE_BY_CONTENT: i32 = 32;
/// report what would be removed, and change nothing
pub const GJC_FILE_DRY_RUN: i32 = 64;
/// what an interrupted call moved aside is not sought, and counts as gone
pub const GJC_FILE_NO_RESUME: i32 = 128;
/// file, directory, symlink or special
pub const GJC_FIELD_KIND: i32 = 1;
/// "dev"
pub const GJC_FIELD_DEVICE: i32 = 2;
/// "ino"
pub const GJC_FIELD_INODE: i32 = 4;
/// "nlink"
pub const GJC_FIELD_LINKS: i32 = 8;
/// "size"
pub const GJC_FIELD_SIZE: i32 = 16;
/// "mtimeNs"
pub const GJC_FIELD_MTIME: i32 = 32;
/// "sha256", of the content or of a symlink's text
pub const GJC_FIELD_SHA256: i32 = 64;
/// "parentDev" and "parentIno"
pub const GJC_FIELD_PARENT: i32 = 128;
/// "birthNs"
pub const GJC_FIELD_BIRTH: i32 = 256;
/// "generation"
pub const GJC_FIELD_GENERATION: i32 = 512;
/// none of the others can be proven
pub const GJC_IMAGE_UNKNOWN: i32 = 0;
/// the path leads to the program
pub const GJC_IMAGE_PRESENT: i32 = 1;
/// it is proven to lead to no regular file
pub const GJC_IMAGE_GONE: i32 = 2;
/// it leads to another file, or to one changed or no longer executable
pub const GJC_IMAGE_REPLACED: i32 = 3;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_file_identity([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_root([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_tree([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_image([u8; 0], Opaque);

extern "C" {
    /// Identifies the regular file at `path`, hashing it in constant memory. The identity keeps the file open
    /// (except on SMB), so that its inode number cannot be reused. `flags` is 0 or GJC_FILE_ANY_TYPE; a
    /// directory's identity says nothing of its content. Returns GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE, or
    /// GJC_ERR_CONFLICT if the file keeps changing. Free it with gjc_file_identity_free().
    pub fn gjc_file_identify(r#path: *const c_char, r#flags: u32, r#identity: *mut *mut gjc_file_identity, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The fields that both identities have and that differ, as GJC_FIELD_ bits. 0 means that they are the same;
    /// NULL differs in every bit.
    pub fn gjc_file_identity_compare(r#a: *const gjc_file_identity, r#b: *const gjc_file_identity) -> u32;
    /// The SHA-256 as 64 lowercase hex digits, or NULL for a directory or special file.
    pub fn gjc_file_identity_sha256(r#identity: *const gjc_file_identity) -> *const c_char;
    /// The size in bytes, or 0 for a directory or special file.
    pub fn gjc_file_identity_size(r#identity: *const gjc_file_identity) -> u64;
    /// The identity as {"version", "kind", "dev", "ino", "nlink"?, "size"?, "mtimeNs"?, "ctimeNs"?, "sha256"?,
    /// "parentDev"?, "parentIno"?, "birthNs"?, "generation"?}. Free \*json with gjc_string_free().
    pub fn gjc_file_identity_to_json(r#identity: *const gjc_file_identity, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads `length` bytes that gjc_file_identity_to_json() wrote, or an identity in Gajae Code's shape. Returns
    /// GJC_ERR_UNSUPPORTED for a later version, and GJC_ERR_LIMIT past 64 KiB. Free it with
    /// gjc_file_identity_free().
    pub fn gjc_file_identity_from_json(r#json: *const c_char, r#length: usize, r#identity: *mut *mut gjc_file_identity, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an identity, and closes its file.
    pub fn gjc_file_identity_free(r#identity: *mut gjc_file_identity);
    /// Checks that `path` is the identified file, and changes nothing. Returns GJC_ERR_NOT_FOUND;
    /// GJC_ERR_MISMATCH, with the fields' JSON names in the details as {"differs": \[...\]}; GJC_ERR_CONFLICT if it
    /// keeps changing; or GJC_ERR_UNCERTAIN if a stored identity has a birth time or generation and the system now
    /// tells neither.
    pub fn gjc_file_verify(r#path: *const c_char, r#identity: *const gjc_file_identity, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Removes `path` only if it is the identified file; no other file is ever destroyed. One that takes the name
    /// at the last moment is moved and put back; if that fails, "retainedPath" in the details says where it is.
    /// With a stored identity it also finishes a removal that a crash interrupted. `flags` may have
    /// GJC_FILE_NO_SYNC and GJC_FILE_NO_RESUME. Returns as gjc_file_verify(), GJC_ERR_WRONG_TYPE for a directory's
    /// identity, or GJC_ERR_MAYBE_COMMITTED.
    pub fn gjc_file_unlink(r#path: *const c_char, r#identity: *const gjc_file_identity, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Renames `path` to `aside`, a name in the same directory, only if it is the identified file or directory.
    /// Flags and statuses are those of gjc_file_unlink(), with GJC_ERR_EXISTS if `aside` is taken, and
    /// GJC_ERR_UNSUPPORTED where the file system cannot do it without the risk of replacing a file.
    pub fn gjc_file_detach(r#path: *const c_char, r#identity: *const gjc_file_identity, r#aside: *const c_char, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Undoes gjc_file_detach(), given the same arguments, and returns as it does: GJC_ERR_EXISTS if `path` has
    /// been taken meanwhile.
    pub fn gjc_file_restore(r#path: *const c_char, r#identity: *const gjc_file_identity, r#aside: *const c_char, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Creates `path` with all of its content at once, and never replaces anything. It gets exactly `mode`,
    /// whatever the umask; 0 stands for 0600. If the caller is root, it gets its directory's owner and group,
    /// unless that directory is sticky or everybody may write it. `flags` is 0 or GJC_FILE_NO_SYNC. Returns
    /// GJC_ERR_EXISTS, GJC_ERR_NOT_FOUND if the directory is missing, GJC_ERR_MAYBE_COMMITTED, or
    /// GJC_ERR_UNSUPPORTED on a file system with neither hard links nor a rename that refuses to replace.
    pub fn gjc_file_publish(r#path: *const c_char, r#data: *const c_void, r#size: usize, r#mode: u32, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_file_publish(), by renaming the caller's own finished file or directory `source`, on the same file
    /// system. `source` itself is synced first, but not what a directory holds.
    pub fn gjc_file_publish_from(r#path: *const c_char, r#source: *const c_char, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Creates or replaces the regular file `path`: a reader, or a crash, finds all of the old content or all of
    /// the new. With `mode` 0 an existing file's mode and access list are kept, and a new one gets 0600. Owner,
    /// group and extended attributes are kept where the caller may set them; set-id bits and capabilities never
    /// are. A new file gets its owner as with gjc_file_publish(). `flags` is 0 or GJC_FILE_NO_SYNC. Returns
    /// GJC_ERR_WRONG_TYPE for a symlink, directory or special file, GJC_ERR_NOT_FOUND if the directory is missing,
    /// GJC_ERR_IO with EBUSY for a mount point, GJC_ERR_REFUSED for another user's file in a shared sticky
    /// directory, GJC_ERR_CONFLICT if another user's file goes or changes hands meanwhile, or
    /// GJC_ERR_MAYBE_COMMITTED.
    pub fn gjc_file_replace(r#path: *const c_char, r#data: *const c_void, r#size: usize, r#mode: u32, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Removes from one directory the empty files and directories that Gajae Code's exact unlink leaves behind,
    /// and the staged files of writers that are proven dead. The report has the outcomes "removed" and "kept", and
    /// lists only what is named like a leftover of Gajae Code or of this library. `flags` is 0 or
    /// GJC_FILE_DRY_RUN. Returns GJC_ERR_NOT_FOUND or GJC_ERR_WRONG_TYPE. Free \*report with gjc_report_free().
    pub fn gjc_file_sweep(r#directory: *const c_char, r#flags: u32, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Opens a directory to read beneath. It stays the same directory even if it is renamed. Several threads may
    /// read through one root at once. Returns GJC_ERR_NOT_FOUND or GJC_ERR_WRONG_TYPE. Free it with
    /// gjc_root_free().
    pub fn gjc_root_open(r#path: *const c_char, r#root: *mut *mut gjc_root, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads the whole regular file at `relative`, as it was at one moment. A NUL follows the content; free \*data
    /// with gjc_string_free(). Unless `identity` is NULL it gets the identity of what was read, without a parent.
    /// `flags` may have GJC_FILE_NO_SYMLINKS, GJC_FILE_ONE_LINK and GJC_FILE_OWNED. Returns GJC_ERR_REFUSED for a
    /// path or symlink that is absolute or leaves the root, and for what a flag forbids; GJC_ERR_NOT_FOUND;
    /// GJC_ERR_WRONG_TYPE, without blocking on a special file; GJC_ERR_LIMIT past `limit` bytes; or
    /// GJC_ERR_CONFLICT if the file keeps changing.
    pub fn gjc_root_read(r#root: *const gjc_root, r#relative: *const c_char, r#limit: usize, r#flags: u32, r#data: *mut *mut c_char, r#size: *mut usize, r#identity: *mut *mut gjc_file_identity, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a root.
    pub fn gjc_root_free(r#root: *mut gjc_root);
    /// Records the directory at `path` and all beneath it, with modes, symlinks and empty directories, and hashes
    /// every file. With GJC_FILE_ANY_TYPE, `path` need not be a directory. Returns as gjc_file_identify();
    /// GJC_ERR_REFUSED if something is mounted inside; or GJC_ERR_LIMIT past 1,000,000 entries, 128 levels or a
    /// relative path of 4,095 bytes. Free it with gjc_tree_free().
    pub fn gjc_tree_snapshot(r#path: *const c_char, r#flags: u32, r#tree: *mut *mut gjc_tree, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The snapshot as {"version", "entries"}, each entry an identity with "relativePath" and "mode". Free \*json
    /// with gjc_string_free().
    pub fn gjc_tree_to_json(r#tree: *const gjc_tree, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads `length` bytes that gjc_tree_to_json() wrote, or a snapshot in Gajae Code's shape. Returns
    /// GJC_ERR_UNSUPPORTED for a later version, or GJC_ERR_LIMIT. Free it with gjc_tree_free().
    pub fn gjc_tree_from_json(r#json: *const c_char, r#length: usize, r#tree: *mut *mut gjc_tree, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Compares what is at `path` with a snapshot, and changes nothing. The report has the outcomes "intact",
    /// "changed", "added", "missing" and "unknown", for what could not be read. `flags` is 0 or
    /// GJC_FILE_BY_CONTENT. Free \*report with gjc_report_free().
    pub fn gjc_tree_compare(r#path: *const c_char, r#tree: *const gjc_tree, r#flags: u32, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Removes what is still as in the snapshot, and keeps what was added or changed. The report has the outcomes
    /// "removed", "kept" and "missing". After a crash the same call finishes the job. `flags` may have
    /// GJC_FILE_BY_CONTENT, GJC_FILE_DRY_RUN, GJC_FILE_NO_SYNC and GJC_FILE_NO_RESUME. If an entry cannot be read
    /// or removed it goes on, and returns GJC_ERR_INCOMPLETE with the report as the details. Free \*report with
    /// gjc_report_free().
    pub fn gjc_tree_remove(r#path: *const c_char, r#tree: *const gjc_tree, r#flags: u32, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a snapshot.
    pub fn gjc_tree_free(r#tree: *mut gjc_tree);
    /// Records the image that the calling process runs, and the path that it had even if it has been deleted.
    /// Returns GJC_ERR_UNSUPPORTED without procfs. Free it with gjc_image_free().
    pub fn gjc_image_self(r#image: *mut *mut gjc_image, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Records the program that `path` leads to now, without reading it. Returns GJC_ERR_NOT_FOUND, or
    /// GJC_ERR_WRONG_TYPE unless it is an executable regular file. Free it with gjc_image_free().
    pub fn gjc_image_identify(r#path: *const c_char, r#image: *mut *mut gjc_image, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes an image that is only a path, as Gajae Code publishes one, and touches no file. A probe of it finds
    /// any executable file present. Free it with gjc_image_free().
    pub fn gjc_image_open(r#path: *const c_char, r#image: *mut *mut gjc_image, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The image's absolute path.
    pub fn gjc_image_path(r#image: *const gjc_image) -> *const c_char;
    /// The image as {"version", "path", "file"?, "view"?}. Free \*json with gjc_string_free().
    pub fn gjc_image_to_json(r#image: *const gjc_image, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads `length` bytes that gjc_image_to_json() wrote. Returns GJC_ERR_UNSUPPORTED for a later version, and
    /// GJC_ERR_LIMIT past 64 KiB. Free it with gjc_image_free().
    pub fn gjc_image_from_json(r#json: *const c_char, r#length: usize, r#image: *mut *mut gjc_image, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end this handle's probes; NULL detaches it.
    pub fn gjc_image_set_cancel(r#image: *mut gjc_image, r#cancel: *mut gjc_cancel);
    /// Sets \*state to a GJC_IMAGE_ value and, unless `reason` is NULL, \*reason to a static code such as
    /// "timeout". It looks from a thread of its own, so it blocks for no longer than `timeout_ms` even on a hung
    /// mount; 0 allows that one look 100 ms. Returns GJC_ERR_CANCELLED.
    pub fn gjc_image_probe(r#image: *mut gjc_image, r#timeout_ms: i64, r#state: *mut i32, r#reason: *mut *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees an image. It does not wait for a look that still hangs.
    pub fn gjc_image_free(r#image: *mut gjc_image);
}
