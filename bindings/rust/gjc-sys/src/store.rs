// Made by bindings/generate from include/gjc. Do not edit.
//! Revisioned records: JSON values by scope and key, in a directory that processes share.
//!
//! Scopes and keys are any UTF-8 text. Every write gives its key a revision above all that the key ever had. A
//! record keeps its lineage until it is erased, and one that is created again has a higher one. Readers take
//! no lock, and writers only their key's.
//!
//! For read-modify-write, call gjc_store_begin(), look at gjc_store_transaction_record(), call
//! gjc_store_transaction_put() or gjc_store_transaction_erase(), and then gjc_store_transaction_commit(). For
//! several keys at once, start with gjc_store_begin_all() and choose each with gjc_store_transaction_select().
//!
//! Any call that reads may return GJC_ERR_CORRUPT, with the damaged file as the error's path, until
//! gjc_store_repair(); and GJC_ERR_UNSUPPORTED for a file of a later format. Any call that takes `timeout_ms`
//! may return GJC_ERR_TIMEOUT and GJC_ERR_CANCELLED. Any change is on disk when GJC_OK is returned, and may
//! return GJC_ERR_MAYBE_COMMITTED, GJC_ERR_LOCK_LOST and, as gjc_store_restrict() says, GJC_ERR_REFUSED.
use crate::*;

/// bytes in a value
pub const GJC_STORE_VALUE_MAX: i32 = 16777216;
/// bytes in a scope or key
pub const GJC_STORE_KEY_MAX: i32 = 65536;
/// keys in a transaction
pub const GJC_STORE_KEYS_MAX: i32 = 1000;
/// as the expected revision: whatever is there
pub const GJC_STORE_ANY: i32 = -1;
/// as the expected revision: no record
pub const GJC_STORE_ABSENT: i32 = 0;
/// a list such as "deny", which may only gain items
pub const GJC_STORE_GROW_ONLY: i32 = 1;
/// a list such as "allow", which may only lose items
pub const GJC_STORE_SHRINK_ONLY: i32 = 2;
/// this change may loosen restricted lists
pub const GJC_STORE_OPERATOR: i32 = 1;
/// a listing passes over records that cannot be read, and names them
pub const GJC_STORE_SALVAGE: i32 = 2;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_store([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_store_transaction([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_store_listing([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_store_page([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_record([u8; 0], Opaque);

extern "C" {
    /// Makes a handle for the store in `directory`, and touches no file. A relative path is taken from the working
    /// directory of this moment, and an empty one is GJC_ERR_INVALID. A missing directory is an empty store until
    /// the first write creates it, but a dangling symlink makes calls return GJC_ERR_IO. Free it with
    /// gjc_store_free().
    pub fn gjc_store_open(r#directory: *const c_char, r#store: *mut *mut gjc_store, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end the waits of this handle, and of transactions begun from now on; NULL detaches it.
    pub fn gjc_store_set_cancel(r#store: *mut gjc_store, r#cancel: *mut gjc_cancel);
    /// Makes the list `field`, such as "deny" or the nested "tools.deny", tighten-only for changes through this
    /// handle. `rule` is GJC_STORE_GROW_ONLY or GJC_STORE_SHRINK_ONLY; a missing list restricts nothing. A change
    /// that loosens one returns GJC_ERR_REFUSED, with {"reasons": \[{"key", "field", "reason", "item"?}\],
    /// "omitted"?} in the details, unless its `flags` has GJC_STORE_OPERATOR.
    pub fn gjc_store_restrict(r#store: *mut gjc_store, r#field: *const c_char, r#rule: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads a record and never blocks. Returns GJC_ERR_NOT_FOUND if there is none. Free \*record with
    /// gjc_record_free().
    pub fn gjc_store_get(r#store: *const gjc_store, r#scope: *const c_char, r#key: *const c_char, r#record: *mut *mut gjc_record, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Writes `size` bytes of JSON as a record, and blocks for up to `timeout_ms`. `expected` is the revision that
    /// it must have now, GJC_STORE_ABSENT or GJC_STORE_ANY; if it has another, the call returns GJC_ERR_CONFLICT
    /// with {"rev"} in the details. Returns GJC_ERR_INVALID for bad JSON, GJC_ERR_UNSUPPORTED for a lone surrogate
    /// or a number beyond a double's range, and GJC_ERR_LIMIT. Free \*record with gjc_record_free(), or pass NULL.
    pub fn gjc_store_put(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#value: *const c_char, r#size: usize, r#expected: i64, r#flags: u32, r#timeout_ms: i64, r#record: *mut *mut gjc_record, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Erases a record. It blocks and heeds `expected` as gjc_store_put() does; one that is absent needs nothing.
    /// \*count, unless `count` is NULL, becomes 1 if there was one, else 0.
    pub fn gjc_store_erase(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#expected: i64, r#flags: u32, r#timeout_ms: i64, r#count: *mut usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes all of a list of changes or none, and blocks for up to `timeout_ms`. `changes` is `size` bytes of
    /// JSON: \[{"key", "value" or "erase": true, "expect"?, "scope"?}\]. "expect" is a revision, or 0 for an absent
    /// record; a change with nothing else only checks. An "expect" that does not hold gives GJC_ERR_CONFLICT, with
    /// the details {"scope", "key", "rev"}. Values are refused as by gjc_store_put(), and keys as by
    /// gjc_store_begin_all(). \*result becomes {"records": \[{"key", "rev", "lineage"}\]}, in the list's order and
    /// with zeros for an absent record. Free it with gjc_value_free(), or pass NULL.
    pub fn gjc_store_commit(r#store: *mut gjc_store, r#scope: *const c_char, r#changes: *const c_char, r#size: usize, r#flags: u32, r#timeout_ms: i64, r#result: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Erases every record of a scope. It blocks for up to `timeout_ms` until the scope's writers are done, and
    /// new ones wait for it. All records are checked before the first goes. Returns GJC_ERR_INCOMPLETE, with
    /// {"remaining", "cause"} in the details, if it failed after that; repeat it. \*count, unless `count` is NULL,
    /// becomes the number erased.
    pub fn gjc_store_erase_scope(r#store: *mut gjc_store, r#scope: *const c_char, r#flags: u32, r#timeout_ms: i64, r#count: *mut usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Moves every record of the scope `from` to the scope `to`, under a revision and lineage above all that its
    /// key had in either. Blocks and returns as gjc_store_erase_scope(), for both scopes. Returns
    /// GJC_ERR_CONFLICT, with {"keys"} in the details and before any change, if `to` has other values under some
    /// of the keys.
    pub fn gjc_store_move_scope(r#store: *mut gjc_store, r#from: *const c_char, r#to: *const c_char, r#flags: u32, r#timeout_ms: i64, r#count: *mut usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes a damaged key usable again, or all of a scope's if `key` is NULL, and blocks for up to `timeout_ms`
    /// in all. A damaged record is "set_aside" under the path that the report gives, which leaves its key absent;
    /// a damaged mark or floor is "rebuilt". Returns GJC_ERR_INCOMPLETE, with the report and "cause" in the
    /// details, if it failed after it set a record aside. Free \*report with gjc_report_free(), or pass NULL.
    pub fn gjc_store_repair(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#flags: u32, r#timeout_ms: i64, r#report: *mut *mut gjc_report, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a scope to a watch, or only one of its keys unless `key` is NULL. `tag` is reported when a record may
    /// have been put or erased; compare revisions to be sure. The scope need not exist yet, and the handle may be
    /// freed before the watch.
    pub fn gjc_store_watch(r#store: *const gjc_store, r#scope: *const c_char, r#key: *const c_char, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees the handle. What was made from it stays valid.
    pub fn gjc_store_free(r#store: *mut gjc_store);
    /// Takes a key's lock and reads its record, and blocks for up to `timeout_ms`. The commit also fails once this
    /// timeout has passed, unless `timeout_ms` is 0 or -1. Free \*transaction with gjc_store_transaction_free().
    pub fn gjc_store_begin(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#timeout_ms: i64, r#transaction: *mut *mut gjc_store_transaction, r#error: *mut *mut gjc_error) -> gjc_status;
    /// As gjc_store_begin(), for `count` keys: `keys[i]` in the scope `scopes[i]`. It takes their locks in one
    /// order, so transactions never deadlock, and reads their records at one moment. The commit makes all of the
    /// changes or none. Returns GJC_ERR_INVALID for a key that is named twice, and GJC_ERR_LIMIT past
    /// GJC_STORE_KEYS_MAX. Each key takes up to four descriptors.
    pub fn gjc_store_begin_all(r#store: *mut gjc_store, r#scopes: *const *const c_char, r#keys: *const *const c_char, r#count: usize, r#timeout_ms: i64, r#transaction: *mut *mut gjc_store_transaction, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Chooses the key that the next three calls are about, by its index in `keys`. At first it is key 0.
    pub fn gjc_store_transaction_select(r#transaction: *mut gjc_store_transaction, r#index: usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The record as the transaction found it or, after a successful commit, left it; NULL if absent. It is lent
    /// until the commit or, from then on, until the transaction is freed.
    pub fn gjc_store_transaction_record(r#transaction: *const gjc_store_transaction) -> *const gjc_record;
    /// Sets the value that the commit will write. Refuses a value as gjc_store_put() does, and returns
    /// GJC_ERR_STATE after a commit.
    pub fn gjc_store_transaction_put(r#transaction: *mut gjc_store_transaction, r#value: *const c_char, r#size: usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes the commit erase the record. Returns GJC_ERR_STATE after a commit.
    pub fn gjc_store_transaction_erase(r#transaction: *mut gjc_store_transaction, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes the last change that was set for each key, and gives up the locks whatever is returned. Returns
    /// GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED, with nothing written, if it comes too late; and GJC_ERR_STATE the
    /// second time or in a forked child.
    pub fn gjc_store_transaction_commit(r#transaction: *mut gjc_store_transaction, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a transaction. Without a commit, it gives up the lock and changes nothing.
    pub fn gjc_store_transaction_free(r#transaction: *mut gjc_store_transaction);
    /// Finds the keys that a scope has now, in the order of their bytes, and never blocks. A scope that was never
    /// written is empty. Free \*listing with gjc_store_listing_free().
    pub fn gjc_store_list(r#store: *const gjc_store, r#scope: *const c_char, r#listing: *mut *mut gjc_store_listing, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The same for the keys after `after_key`, or all for NULL. To page without keeping a listing, pass the last
    /// key of the page before: unlike an offset, that skips nothing when records are erased in between. With
    /// GJC_STORE_SALVAGE in `flags`, a record that is damaged, of a later format or not readable fails no call,
    /// and is reported by gjc_store_page_damaged().
    pub fn gjc_store_list_after(r#store: *const gjc_store, r#scope: *const c_char, r#after_key: *const c_char, r#flags: u32, r#listing: *mut *mut gjc_store_listing, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Finds the scopes that have records, in the order of their bytes, and never blocks. Gives {"scopes",
    /// "unnamed"?}. The last counts the scopes with very long names that only release 1.0.0 has written, which did
    /// not record them. Free \*scopes with gjc_value_free().
    pub fn gjc_store_scopes(r#store: *const gjc_store, r#scopes: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// How many keys were found.
    pub fn gjc_store_listing_count(r#listing: *const gjc_store_listing) -> usize;
    /// Reads the records of up to `limit` keys (0: 100; at most 10000) from `offset` on, as they are now. One that
    /// was erased since the listing is left out, and a page ends early once it holds GJC_STORE_VALUE_MAX bytes.
    /// Free \*page with gjc_store_page_free().
    pub fn gjc_store_listing_page(r#listing: *const gjc_store_listing, r#offset: i64, r#limit: i64, r#page: *mut *mut gjc_store_page, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a listing.
    pub fn gjc_store_listing_free(r#listing: *mut gjc_store_listing);
    /// How many records a page has.
    pub fn gjc_store_page_count(r#page: *const gjc_store_page) -> usize;
    /// One record, which the page lends.
    pub fn gjc_store_page_record(r#page: *const gjc_store_page, r#index: usize) -> *const gjc_record;
    /// The records that salvage left out of this page, as \[{"key", "path", "status", "message"}\], which the page
    /// lends; NULL without GJC_STORE_SALVAGE. A very long key is null, and is on the page at offset 0.
    pub fn gjc_store_page_damaged(r#page: *const gjc_store_page) -> *const gjc_value;
    /// The offset of the next page, or -1 on the last.
    pub fn gjc_store_page_next_offset(r#page: *const gjc_store_page) -> i64;
    /// The page as {"records", "damaged"?, "total", "nextOffset"?}, without the last on the last page. Free \*json
    /// with gjc_string_free().
    pub fn gjc_store_page_to_json(r#page: *const gjc_store_page, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a page.
    pub fn gjc_store_page_free(r#page: *mut gjc_store_page);
    /// The record's key.
    pub fn gjc_record_key(r#record: *const gjc_record) -> *const c_char;
    /// The JSON text, byte for byte as it was put, but for a leading byte order mark.
    pub fn gjc_record_value(r#record: *const gjc_record) -> *const c_char;
    /// The revision, from 1 to 2^53 - 1. For NULL it is GJC_STORE_ABSENT.
    pub fn gjc_record_revision(r#record: *const gjc_record) -> i64;
    /// The lineage, from 1 to 2^53 - 1.
    pub fn gjc_record_lineage(r#record: *const gjc_record) -> i64;
    /// The record as {"key", "rev", "lineage", "value"}, where the two counts are numbers. Free \*json with
    /// gjc_string_free().
    pub fn gjc_record_to_json(r#record: *const gjc_record, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees what gjc_store_get() or gjc_store_put() gave.
    pub fn gjc_record_free(r#record: *mut gjc_record);
}
