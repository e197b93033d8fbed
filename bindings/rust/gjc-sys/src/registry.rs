// Made by bindings/generate from include/gjc. Do not edit.
//! Gajae Code's plugin registry: reading, migrating and changing registry.json beside a running Gajae Code.
//!
//! There are two scopes, the user's and the project's. Each has a root directory that holds registry.json, its
//! lock and one directory for each plugin's bundle. gjc_registry_read() gives a snapshot, which never changes.
//! A transaction is open from gjc_registry_begin(), takes any number of changes, and is finished by
//! gjc_registry_transaction_commit(). A change that is refused leaves it open and as it was; one that fails
//! halfway, for lack of memory for example, rolls it back and finishes it. So does freeing it. In a forked
//! child it can only be freed, which leaves the parent's alone.
//!
//! Every call that reads registry.json returns GJC_ERR_CORRUPT if the file is damaged or has a shape that
//! Gajae Code refuses, GJC_ERR_UNSUPPORTED if it is of a later version or cannot be held without loss,
//! GJC_ERR_LIMIT past 64 MiB or 256 levels, and GJC_ERR_WRONG_TYPE if it is no regular file. The details of
//! bad JSON give "line" and "column". Such a file is never overwritten. A missing file is an empty registry,
//! but a symlink to a missing file is GJC_ERR_WRONG_TYPE. Every call on a transaction that is finished returns
//! GJC_ERR_STATE.
//!
//! A registry.json that is a symlink is written through. If a project's .gjc, root or registry.json is a
//! symlink that leads out of the project, a read does not save, and a call that would lock returns
//! GJC_ERR_REFUSED.
use crate::*;

/// \<agent directory\>/gjc-plugins
pub const GJC_REGISTRY_USER: i32 = 1;
/// \<project\>/.gjc/gjc-plugins
pub const GJC_REGISTRY_PROJECT: i32 = 2;
/// for reading only
pub const GJC_REGISTRY_BOTH: i32 = 3;
/// the effective registry, which is also saved if it differs
pub const GJC_REGISTRY_MIGRATING: i32 = 0;
/// the file, with the bundles on disk discovered and checked
pub const GJC_REGISTRY_EFFECTIVE: i32 = 1;
/// the file alone
pub const GJC_REGISTRY_RAW: i32 = 2;
/// take only the scope's own lock
pub const GJC_REGISTRY_ONE_LOCK: i32 = 1;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_registry([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_registry_options([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_registry_transaction([u8; 0], Opaque);

extern "C" {
    /// Makes options with the defaults, which come from the environment and the working directory as in Gajae
    /// Code. Free them with gjc_registry_options_free(); no handle needs them after the call that made it.
    pub fn gjc_registry_options_new(r#options: *mut *mut gjc_registry_options, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the project's directory. A relative path is resolved now, and an empty one is GJC_ERR_INVALID. NULL
    /// means the working directory of each later call.
    pub fn gjc_registry_options_set_project(r#options: *mut gjc_registry_options, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets Gajae Code's agent directory in the same way. NULL means GJC_CODING_AGENT_DIR or, failing that,
    /// ~/.gjc/agent. As in Gajae Code, a variable is ignored if the project's .env files could have set it.
    pub fn gjc_registry_options_set_agent_directory(r#options: *mut gjc_registry_options, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end the wait for a lock; NULL detaches it.
    pub fn gjc_registry_options_set_cancel(r#options: *mut gjc_registry_options, r#cancel: *mut gjc_cancel);
    /// Frees options.
    pub fn gjc_registry_options_free(r#options: *mut gjc_registry_options);
    /// The absolute path of a scope's root, which need not exist. Free \*root with gjc_string_free(). Returns
    /// GJC_ERR_NOT_FOUND for the user's scope if there is no home directory.
    pub fn gjc_registry_root(r#options: *const gjc_registry_options, r#scope: i32, r#root: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads one scope or both, the user's entries first and each scope's in Gajae Code's order. `mode` is
    /// GJC_REGISTRY_MIGRATING, GJC_REGISTRY_EFFECTIVE or GJC_REGISTRY_RAW, and only the first ever writes. None
    /// waits: a migrating read that cannot lock or write still succeeds, and gjc_registry_unsaved() says why. Free
    /// \*registry with gjc_registry_free(). Returns GJC_ERR_NOT_FOUND if the options or GJC_CODING_AGENT_DIR name
    /// the project or agent directory of a scope that is read, and it does not exist. A root that has moved is not
    /// saved.
    pub fn gjc_registry_read(r#options: *const gjc_registry_options, r#scope: i32, r#mode: i32, r#registry: *mut *mut gjc_registry, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds the registry.json of one scope or both to a watch. `tag` is reported when the file is created,
    /// changed or removed, by libgjc, Gajae Code or an editor. Files inside a bundle are not watched. The root
    /// need not exist yet. Returns GJC_ERR_NOT_FOUND as gjc_registry_read() does.
    pub fn gjc_registry_watch(r#options: *const gjc_registry_options, r#scope: i32, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Why the snapshot differs from what registry.json holds, as a sentence, or NULL if it does not.
    pub fn gjc_registry_unsaved(r#registry: *const gjc_registry) -> *const c_char;
    /// The bundles that the read left for Gajae Code to compile, each with the outcome "deferred" and the reason.
    /// It is lent for as long as the snapshot lives.
    pub fn gjc_registry_deferred(r#registry: *const gjc_registry) -> *const gjc_report;
    /// How many entries there are.
    pub fn gjc_registry_count(r#registry: *const gjc_registry) -> usize;
    /// An entry's name. One name may be in both scopes.
    pub fn gjc_registry_name(r#registry: *const gjc_registry, r#index: usize) -> *const c_char;
    /// An entry's version, or NULL if it has none.
    pub fn gjc_registry_version(r#registry: *const gjc_registry, r#index: usize) -> *const c_char;
    /// GJC_REGISTRY_USER or GJC_REGISTRY_PROJECT.
    pub fn gjc_registry_scope(r#registry: *const gjc_registry, r#index: usize) -> i32;
    /// 1 if the entry is enabled, else 0.
    pub fn gjc_registry_is_enabled(r#registry: *const gjc_registry, r#index: usize) -> i32;
    /// The directory of the entry's bundle.
    pub fn gjc_registry_directory(r#registry: *const gjc_registry, r#index: usize) -> *const c_char;
    /// Gajae Code's code for why the entry's migration failed, such as "hash_mismatch", or NULL if it did not.
    pub fn gjc_registry_failure_code(r#registry: *const gjc_registry, r#index: usize) -> *const c_char;
    /// The sentence that goes with that code, or NULL.
    pub fn gjc_registry_failure_message(r#registry: *const gjc_registry, r#index: usize) -> *const c_char;
    /// Gajae Code's fingerprint of an entry's name, manifest and files, as 64 hex digits. Free \*fingerprint with
    /// gjc_string_free(). Returns GJC_ERR_CORRUPT if the entry's list of files is malformed.
    pub fn gjc_registry_fingerprint(r#registry: *const gjc_registry, r#index: usize, r#fingerprint: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Hashes the files that an entry records, and reports each as "intact", "changed", "missing" or "unreadable".
    /// An entry that records none is checked by its manifest alone. In a root that was moved or copied, they are
    /// the files of that root. A difference is no failure of the call. Free \*report with gjc_report_free().
    /// Returns GJC_ERR_CORRUPT if the entry's list of files is malformed.
    pub fn gjc_registry_verify(r#registry: *const gjc_registry, r#index: usize, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The snapshot as {"plugins", "saved", "unsaved"?, "deferred", "reasons"}, where "plugins" has the entries as
    /// in the file. Free \*json with gjc_string_free().
    pub fn gjc_registry_to_json(r#registry: *const gjc_registry, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees what gjc_registry_read() gave.
    pub fn gjc_registry_free(r#registry: *mut gjc_registry);
    /// Compiles the bundle in `directory` from its gajae-plugin.json, and only reads. Gives {"name", "version",
    /// "root", "manifestPath", "manifestHash", "surfaces", "files"}. Where only Gajae Code can compile it exactly,
    /// the last two are left out and "deferred" says why. Free \*json with gjc_string_free(). Returns
    /// GJC_ERR_REFUSED, with Gajae Code's code, for a bundle that Gajae Code refuses, and GJC_ERR_UNSUPPORTED or
    /// GJC_ERR_LIMIT for one that this library cannot read at all.
    pub fn gjc_registry_compile(r#directory: *const c_char, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Locks one scope, creating its root, and reads its file afresh. It first undoes or finishes what a dead
    /// transaction left. Collisions span both scopes, so a project's transaction also takes the user's lock, as
    /// Gajae Code's installer does; with the flag GJC_REGISTRY_ONE_LOCK that is put off until a bundle is added,
    /// and then tried only once. Blocks for up to `timeout_ms`. Free \*transaction with
    /// gjc_registry_transaction_free(). Returns GJC_ERR_TIMEOUT, with Gajae Code's code "install_conflict", or
    /// GJC_ERR_CANCELLED.
    pub fn gjc_registry_begin(r#options: *const gjc_registry_options, r#scope: i32, r#flags: u32, r#timeout_ms: i64, r#transaction: *mut *mut gjc_registry_transaction, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes an idle handle for a scope's lock, for an event loop to acquire. Free it with gjc_lock_free().
    pub fn gjc_registry_open_lock(r#options: *const gjc_registry_options, r#scope: i32, r#lock: *mut *mut gjc_lock, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_registry_begin() with GJC_REGISTRY_ONE_LOCK, under the scope's lock, which the caller holds. It
    /// never waits. On success the transaction owns the handle, and releases and frees it; on failure it is still
    /// the caller's. Returns GJC_ERR_STATE or GJC_ERR_LOCK_LOST unless the lock is held, and GJC_ERR_INVALID if it
    /// is another lock.
    pub fn gjc_registry_begin_with_lock(r#options: *const gjc_registry_options, r#scope: i32, r#lock: *mut gjc_lock, r#transaction: *mut *mut gjc_registry_transaction, r#error: *mut *mut gjc_error) -> gjc_status;
    /// A snapshot of the scope's entries with the changes so far. Free \*registry with gjc_registry_free().
    pub fn gjc_registry_transaction_read(r#transaction: *const gjc_registry_transaction, r#registry: *mut *mut gjc_registry, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Registers the bundle in `directory`. One that lies directly in the root stays there; of any other, the
    /// files that its manifest declares are copied, and appear at the commit. Returns as gjc_registry_compile();
    /// GJC_ERR_REFUSED for an MCP server that Gajae Code's installer forbids; GJC_ERR_UNSUPPORTED for a subskill
    /// whose binding cannot be read; GJC_ERR_EXISTS if its name or its place in the root is taken;
    /// GJC_ERR_CONFLICT, with a code such as "duplicate_tool", if it collides with another plugin of either scope;
    /// GJC_ERR_TIMEOUT if the user's lock had to be tried and is busy; and GJC_ERR_LOCK_LOST.
    pub fn gjc_registry_transaction_add(r#transaction: *mut gjc_registry_transaction, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_registry_transaction_add(), in place of the plugin of the same name, whose files go as in
    /// gjc_registry_transaction_remove(). What was disabled stays so. Returns GJC_ERR_NOT_FOUND if there is no
    /// such plugin.
    pub fn gjc_registry_transaction_replace(r#transaction: *mut gjc_registry_transaction, r#directory: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Unregisters a plugin. The commit deletes those of its files that are still as recorded, and moves the rest
    /// beneath \<root\>/.kept, where they are no plugin. Nothing outside the root is touched. Returns
    /// GJC_ERR_NOT_FOUND, with Gajae Code's code "not_installed".
    pub fn gjc_registry_transaction_remove(r#transaction: *mut gjc_registry_transaction, r#name: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Enables a plugin or, unless `surface` is NULL, the one surface of it that has this id, such as
    /// "tool:depth". Returns GJC_ERR_NOT_FOUND, and GJC_ERR_REFUSED if Gajae Code has quarantined it.
    pub fn gjc_registry_transaction_enable(r#transaction: *mut gjc_registry_transaction, r#name: *const c_char, r#surface: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Disables a plugin, or one surface of it. Like replacing, removing and enabling, it acts on every bundle of
    /// that name, registered or not. Returns GJC_ERR_NOT_FOUND.
    pub fn gjc_registry_transaction_disable(r#transaction: *mut gjc_registry_transaction, r#name: *const c_char, r#surface: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Stores an entry, given as `length` bytes of JSON, in place of any of its name: for a host that installs
    /// files by itself. Only its shape is checked. Returns GJC_ERR_INVALID for one that would make Gajae Code
    /// refuse the registry, and GJC_ERR_UNSUPPORTED or GJC_ERR_LIMIT for JSON that could not be read back.
    pub fn gjc_registry_transaction_put(r#transaction: *mut gjc_registry_transaction, r#json: *const c_char, r#length: usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes all of the changes durable, or none, and releases the locks. With no change it writes nothing. The
    /// transaction is finished, whatever is returned. `report` may be NULL; it gets the bundles that were "added",
    /// or added but "deferred" for Gajae Code to compile, and the files that were "removed", "kept" or "missing"
    /// already. Free it with gjc_report_free(). Returns GJC_ERR_LOCK_LOST; GJC_ERR_CONFLICT if the file was
    /// changed without the lock; GJC_ERR_EXISTS if a bundle's place was taken meanwhile; GJC_ERR_LIMIT;
    /// GJC_ERR_MAYBE_COMMITTED; and GJC_ERR_INCOMPLETE if the changes are made but old files remain, which the
    /// next transaction clears. Its details are {"remaining", "cause"}: the directories that are left, and the
    /// name of the status that stopped their removal.
    pub fn gjc_registry_transaction_commit(r#transaction: *mut gjc_registry_transaction, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Rolls the transaction back if it is open, and frees it.
    pub fn gjc_registry_transaction_free(r#transaction: *mut gjc_registry_transaction);
}
