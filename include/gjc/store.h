/* Revisioned records: JSON values by scope and key, in a directory that processes share.
 *
 * Scopes and keys are any UTF-8 text. Every write gives its key a revision above all that the key ever had. A
 * record keeps its lineage until it is erased, and one that is created again has a higher one. Readers take
 * no lock, and writers only their key's.
 *
 * For read-modify-write, call gjc_store_begin(), look at gjc_store_transaction_record(), call
 * gjc_store_transaction_put() or gjc_store_transaction_erase(), and then gjc_store_transaction_commit(). For
 * several keys at once, start with gjc_store_begin_all() and choose each with gjc_store_transaction_select().
 *
 * Any call that reads may return GJC_ERR_CORRUPT, with the damaged file as the error's path, until
 * gjc_store_repair(); and GJC_ERR_UNSUPPORTED for a file of a later format. Any call that takes `timeout_ms`
 * may return GJC_ERR_TIMEOUT and GJC_ERR_CANCELLED. Any change is on disk when GJC_OK is returned, and may
 * return GJC_ERR_MAYBE_COMMITTED, GJC_ERR_LOCK_LOST and, as gjc_store_restrict() says, GJC_ERR_REFUSED.
 */
#ifndef GJC_STORE_H
#define GJC_STORE_H

#include <gjc/base.h>
#include <gjc/value.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_store gjc_store;
typedef struct gjc_store_transaction gjc_store_transaction;
typedef struct gjc_store_listing gjc_store_listing;
typedef struct gjc_store_page gjc_store_page;
typedef struct gjc_record gjc_record;

#define GJC_STORE_VALUE_MAX 16777216 /* bytes in a value */
#define GJC_STORE_KEY_MAX 65536      /* bytes in a scope or key */
#define GJC_STORE_KEYS_MAX 1000      /* keys in a transaction */

#define GJC_STORE_ANY (-1) /* as the expected revision: whatever is there */
#define GJC_STORE_ABSENT 0 /* as the expected revision: no record */

#define GJC_STORE_GROW_ONLY 1   /* a list such as "deny", which may only gain items */
#define GJC_STORE_SHRINK_ONLY 2 /* a list such as "allow", which may only lose items */

#define GJC_STORE_OPERATOR 1 /* this change may loosen restricted lists */
#define GJC_STORE_SALVAGE 2  /* a listing passes over records that cannot be read, and names them */

/* Makes a handle for the store in `directory`, and touches no file. A relative path is taken from the working
 * directory of this moment, and an empty one is GJC_ERR_INVALID. A missing directory is an empty store until
 * the first write creates it, but a dangling symlink makes calls return GJC_ERR_IO. Free it with
 * gjc_store_free(). */
GJC_API gjc_status gjc_store_open(const char *directory, gjc_store **store, gjc_error **error);

/* Lets `cancel` end the waits of this handle, and of transactions begun from now on; NULL detaches it. */
GJC_API void gjc_store_set_cancel(gjc_store *store, gjc_cancel *cancel);

/* Makes the list `field`, such as "deny" or the nested "tools.deny", tighten-only for changes through this
 * handle. `rule` is GJC_STORE_GROW_ONLY or GJC_STORE_SHRINK_ONLY; a missing list restricts nothing. A change
 * that loosens one returns GJC_ERR_REFUSED, with {"reasons": [{"key", "field", "reason", "item"?}],
 * "omitted"?} in the details, unless its `flags` has GJC_STORE_OPERATOR. */
GJC_API gjc_status gjc_store_restrict(gjc_store *store, const char *field, int32_t rule, gjc_error **error);

/* Reads a record and never blocks. Returns GJC_ERR_NOT_FOUND if there is none. Free *record with
 * gjc_record_free(). */
GJC_API gjc_status gjc_store_get(const gjc_store *store, const char *scope, const char *key,
                                 gjc_record **record, gjc_error **error);

/* Writes `size` bytes of JSON as a record, and blocks for up to `timeout_ms`. `expected` is the revision that
 * it must have now, GJC_STORE_ABSENT or GJC_STORE_ANY; if it has another, the call returns GJC_ERR_CONFLICT
 * with {"rev"} in the details. Returns GJC_ERR_INVALID for bad JSON, GJC_ERR_UNSUPPORTED for a lone surrogate
 * or a number beyond a double's range, and GJC_ERR_LIMIT. Free *record with gjc_record_free(), or pass NULL.
 */
GJC_API gjc_status gjc_store_put(gjc_store *store, const char *scope, const char *key, const char *value,
                                 size_t size, int64_t expected, uint32_t flags, int64_t timeout_ms,
                                 gjc_record **record, gjc_error **error);

/* Erases a record. It blocks and heeds `expected` as gjc_store_put() does; one that is absent needs nothing.
 * *count, unless `count` is NULL, becomes 1 if there was one, else 0. */
GJC_API gjc_status gjc_store_erase(gjc_store *store, const char *scope, const char *key, int64_t expected,
                                   uint32_t flags, int64_t timeout_ms, size_t *count, gjc_error **error);

/* Makes all of a list of changes or none, and blocks for up to `timeout_ms`. `changes` is `size` bytes of
 * JSON: [{"key", "value" or "erase": true, "expect"?, "scope"?}]. "expect" is a revision, or 0 for an absent
 * record; a change with nothing else only checks. An "expect" that does not hold gives GJC_ERR_CONFLICT, with
 * the details {"scope", "key", "rev"}. Values are refused as by gjc_store_put(), and keys as by
 * gjc_store_begin_all(). *result becomes {"records": [{"key", "rev", "lineage"}]}, in the list's order and
 * with zeros for an absent record. Free it with gjc_value_free(), or pass NULL. */
GJC_API gjc_status gjc_store_commit(gjc_store *store, const char *scope, const char *changes, size_t size,
                                    uint32_t flags, int64_t timeout_ms, gjc_value **result,
                                    gjc_error **error);

/* Erases every record of a scope. It blocks for up to `timeout_ms` until the scope's writers are done, and
 * new ones wait for it. All records are checked before the first goes. Returns GJC_ERR_INCOMPLETE, with
 * {"remaining", "cause"} in the details, if it failed after that; repeat it. *count, unless `count` is NULL,
 * becomes the number erased. */
GJC_API gjc_status gjc_store_erase_scope(gjc_store *store, const char *scope, uint32_t flags,
                                         int64_t timeout_ms, size_t *count, gjc_error **error);

/* Moves every record of the scope `from` to the scope `to`, under a revision and lineage above all that its
 * key had in either. Blocks and returns as gjc_store_erase_scope(), for both scopes. Returns
 * GJC_ERR_CONFLICT, with {"keys"} in the details and before any change, if `to` has other values under some
 * of the keys. */
GJC_API gjc_status gjc_store_move_scope(gjc_store *store, const char *from, const char *to, uint32_t flags,
                                        int64_t timeout_ms, size_t *count, gjc_error **error);

/* Makes a damaged key usable again, or all of a scope's if `key` is NULL, and blocks for up to `timeout_ms`
 * in all. A damaged record is "set_aside" under the path that the report gives, which leaves its key absent;
 * a damaged mark or floor is "rebuilt". Returns GJC_ERR_INCOMPLETE, with the report and "cause" in the
 * details, if it failed after it set a record aside. Free *report with gjc_report_free(), or pass NULL. */
GJC_API gjc_status gjc_store_repair(gjc_store *store, const char *scope, const char *key, uint32_t flags,
                                    int64_t timeout_ms, gjc_report **report, gjc_error **error);

/* Adds a scope to a watch, or only one of its keys unless `key` is NULL. `tag` is reported when a record may
 * have been put or erased; compare revisions to be sure. The scope need not exist yet, and the handle may be
 * freed before the watch. */
GJC_API gjc_status gjc_store_watch(const gjc_store *store, const char *scope, const char *key,
                                   gjc_watch *watch, int64_t tag, gjc_error **error);

/* Frees the handle. What was made from it stays valid. */
GJC_API void gjc_store_free(gjc_store *store);

/* Takes a key's lock and reads its record, and blocks for up to `timeout_ms`. The commit also fails once this
 * timeout has passed, unless `timeout_ms` is 0 or -1. Free *transaction with gjc_store_transaction_free(). */
GJC_API gjc_status gjc_store_begin(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                                   gjc_store_transaction **transaction, gjc_error **error);

/* As gjc_store_begin(), for `count` keys: `keys[i]` in the scope `scopes[i]`. It takes their locks in one
 * order, so transactions never deadlock, and reads their records at one moment. The commit makes all of the
 * changes or none. Returns GJC_ERR_INVALID for a key that is named twice, and GJC_ERR_LIMIT past
 * GJC_STORE_KEYS_MAX. Each key takes up to four descriptors. */
GJC_API gjc_status gjc_store_begin_all(gjc_store *store, const char *const *scopes, const char *const *keys,
                                       size_t count, int64_t timeout_ms, gjc_store_transaction **transaction,
                                       gjc_error **error);

/* Chooses the key that the next three calls are about, by its index in `keys`. At first it is key 0. */
GJC_API gjc_status gjc_store_transaction_select(gjc_store_transaction *transaction, size_t index,
                                                gjc_error **error);

/* The record as the transaction found it or, after a successful commit, left it; NULL if absent. It is lent
 * until the commit or, from then on, until the transaction is freed. */
GJC_API const gjc_record *gjc_store_transaction_record(const gjc_store_transaction *transaction);

/* Sets the value that the commit will write. Refuses a value as gjc_store_put() does, and returns
 * GJC_ERR_STATE after a commit. */
GJC_API gjc_status gjc_store_transaction_put(gjc_store_transaction *transaction, const char *value,
                                             size_t size, gjc_error **error);

/* Makes the commit erase the record. Returns GJC_ERR_STATE after a commit. */
GJC_API gjc_status gjc_store_transaction_erase(gjc_store_transaction *transaction, gjc_error **error);

/* Makes the last change that was set for each key, and gives up the locks whatever is returned. Returns
 * GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED, with nothing written, if it comes too late; and GJC_ERR_STATE the
 * second time or in a forked child. */
GJC_API gjc_status gjc_store_transaction_commit(gjc_store_transaction *transaction, uint32_t flags,
                                                gjc_error **error);

/* Frees a transaction. Without a commit, it gives up the lock and changes nothing. */
GJC_API void gjc_store_transaction_free(gjc_store_transaction *transaction);

/* Finds the keys that a scope has now, in the order of their bytes, and never blocks. A scope that was never
 * written is empty. Free *listing with gjc_store_listing_free(). */
GJC_API gjc_status gjc_store_list(const gjc_store *store, const char *scope, gjc_store_listing **listing,
                                  gjc_error **error);

/* The same for the keys after `after_key`, or all for NULL. To page without keeping a listing, pass the last
 * key of the page before: unlike an offset, that skips nothing when records are erased in between. With
 * GJC_STORE_SALVAGE in `flags`, a record that is damaged, of a later format or not readable fails no call,
 * and is reported by gjc_store_page_damaged(). */
GJC_API gjc_status gjc_store_list_after(const gjc_store *store, const char *scope, const char *after_key,
                                        uint32_t flags, gjc_store_listing **listing, gjc_error **error);

/* Finds the scopes that have records, in the order of their bytes, and never blocks. Gives {"scopes",
 * "unnamed"?}. The last counts the scopes with very long names that only release 1.0.0 has written, which did
 * not record them. Free *scopes with gjc_value_free(). */
GJC_API gjc_status gjc_store_scopes(const gjc_store *store, gjc_value **scopes, gjc_error **error);

/* How many keys were found. */
GJC_API size_t gjc_store_listing_count(const gjc_store_listing *listing);

/* Reads the records of up to `limit` keys (0: 100; at most 10000) from `offset` on, as they are now. One that
 * was erased since the listing is left out, and a page ends early once it holds GJC_STORE_VALUE_MAX bytes.
 * Free *page with gjc_store_page_free(). */
GJC_API gjc_status gjc_store_listing_page(const gjc_store_listing *listing, int64_t offset, int64_t limit,
                                          gjc_store_page **page, gjc_error **error);

/* Frees a listing. */
GJC_API void gjc_store_listing_free(gjc_store_listing *listing);

/* How many records a page has. */
GJC_API size_t gjc_store_page_count(const gjc_store_page *page);

/* One record, which the page lends. */
GJC_API const gjc_record *gjc_store_page_record(const gjc_store_page *page, size_t index);

/* The records that salvage left out of this page, as [{"key", "path", "status", "message"}], which the page
 * lends; NULL without GJC_STORE_SALVAGE. A very long key is null, and is on the page at offset 0. */
GJC_API const gjc_value *gjc_store_page_damaged(const gjc_store_page *page);

/* The offset of the next page, or -1 on the last. */
GJC_API int64_t gjc_store_page_next_offset(const gjc_store_page *page);

/* The page as {"records", "damaged"?, "total", "nextOffset"?}, without the last on the last page. Free *json
 * with gjc_string_free(). */
GJC_API gjc_status gjc_store_page_to_json(const gjc_store_page *page, char **json, gjc_error **error);

/* Frees a page. */
GJC_API void gjc_store_page_free(gjc_store_page *page);

/* The record's key. */
GJC_API const char *gjc_record_key(const gjc_record *record);

/* The JSON text, byte for byte as it was put, but for a leading byte order mark. */
GJC_API const char *gjc_record_value(const gjc_record *record);

/* The revision, from 1 to 2^53 - 1. For NULL it is GJC_STORE_ABSENT. */
GJC_API int64_t gjc_record_revision(const gjc_record *record);

/* The lineage, from 1 to 2^53 - 1. */
GJC_API int64_t gjc_record_lineage(const gjc_record *record);

/* The record as {"key", "rev", "lineage", "value"}, where the two counts are numbers. Free *json with
 * gjc_string_free(). */
GJC_API gjc_status gjc_record_to_json(const gjc_record *record, char **json, gjc_error **error);

/* Frees what gjc_store_get() or gjc_store_put() gave. */
GJC_API void gjc_record_free(gjc_record *record);

#ifdef __cplusplus
}
#endif

#endif
