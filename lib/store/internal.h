/* What the areas above may use of the store, beside its public header. None of it depends on the file format.
 * A stem is the file name that stands for a key, as gjc_path_add_key() makes it. */
#ifndef GJC_STORE_INTERNAL_H
#define GJC_STORE_INTERNAL_H

#include "base/json_writer.h"
#include "file/directory.h"
#include "lock/held.h"

#include <gjc/store.h>

GJC_DEFINE_AUTO(gjc_record);
GJC_DEFINE_AUTO(gjc_store);
GJC_DEFINE_AUTO(gjc_store_listing);
GJC_DEFINE_AUTO(gjc_store_page);
GJC_DEFINE_AUTO(gjc_store_transaction);

const char *gjc_store_directory(const gjc_store *store);

/* Each checks its text, and adds to an empty buffer. `what` names the key in an error. */
gjc_status gjc_store_scope_path(const gjc_store *store, const char *scope, gjc_buffer *path,
                                gjc_error **error);
gjc_status gjc_store_stem(const char *key, const char *what, gjc_buffer *stem, gjc_error **error);

/* The file that holds a key's record, for messages. Gives a new string, or NULL when memory runs out. */
char *gjc_store_record_path(const char *scope_path, const char *key);

/* Visits the stem of each key that may have a record, without reading any. */
typedef gjc_status gjc_stem_visitor(const char *stem, void *context, gjc_error **error);
gjc_status gjc_store_each_stem(const char *scope_path, gjc_stem_visitor *visit, void *context,
                               gjc_error **error);

/* Whether a read failed because of the one record: it is damaged, of a later format, or may not be read. */
static inline bool gjc_store_is_about_one_record(gjc_status status)
{
    return status == GJC_ERR_CORRUPT || status == GJC_ERR_UNSUPPORTED || status == GJC_ERR_PERMISSION;
}

/* Adds a record that salvage passes over to a JSON array. `key` may be NULL. */
gjc_status gjc_store_add_damaged(json_t *damaged, const char *key, const gjc_error *problem,
                                 gjc_error **error);

/* Adds those that a page passed over. */
gjc_status gjc_store_page_add_damaged(const gjc_store_page *page, json_t *damaged, gjc_error **error);

/* Leaves only the keys that start with `prefix`. */
void gjc_store_listing_narrow(gjc_store_listing *listing, const char *prefix);

/* Reads a record without the lock. *record becomes NULL if it is absent. */
gjc_status gjc_store_peek(const char *scope_path, const char *stem, gjc_record **record, gjc_error **error);
size_t gjc_record_size(const gjc_record *record);

/* Checks a caller's value, and skips a byte order mark at its start. */
gjc_status gjc_store_check_value(const char **value, size_t *size, gjc_error **error);

/* Writes checked JSON text without the white space around it. */
void gjc_store_write_value(gjc_json_writer *writer, const char *key, const char *value, size_t size);

/* The path of a key's lock. Gives a new string, or NULL when memory runs out. */
char *gjc_store_key_lock_path(const char *scope_path, const char *stem);

/* Takes a key's lock once its scope is open, and makes the scope if it is missing. The caller frees *lock,
 * also after a failure. */
gjc_status gjc_store_lock_key(const char *scope_path, const char *stem, int64_t timeout_ms,
                              gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);

/* As gjc_store_begin(), but the timeout limits only the wait for the lock, and not the commit. */
gjc_status gjc_store_enter(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error);

/* No lower than any lineage that the key has ever had. A new lineage is the next number. */
int64_t gjc_store_highest_lineage(const gjc_store_transaction *transaction);

/* The same for revisions. */
int64_t gjc_store_highest_revision(const gjc_store_transaction *transaction);

/* gjc_store_transaction_put() for a value that has been checked. */
gjc_status gjc_store_set_value(gjc_store_transaction *transaction, const char *value, size_t size,
                               gjc_error **error);

/* These change the record at once, check neither the value nor the rules, and keep the lock. */
gjc_status gjc_store_write_now(gjc_store_transaction *transaction, const char *value, size_t size,
                               bool starts_lineage, gjc_error **error);
gjc_status gjc_store_erase_now(gjc_store_transaction *transaction, gjc_error **error);

/* Makes the changes in a scope durable, including one whose own sync failed. */
gjc_status gjc_store_sync_scope(const char *scope_path, gjc_error **error);

#endif
