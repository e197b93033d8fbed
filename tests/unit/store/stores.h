/* What the store's tests share. The store is the directory "db". */
#ifndef GJC_TESTS_STORES_H
#define GJC_TESTS_STORES_H

#include "support/test.h"

#include <gjc/store.h>

gjc_store *open_store(void); /* the same handle for the whole test */

gjc_status try_put(const char *scope, const char *key, const char *value, int64_t expected, uint32_t flags);
gjc_status try_erase(const char *scope, const char *key, uint32_t flags);
int64_t put(const char *scope, const char *key, const char *value); /* gives the revision */

/* "REVISION/LINEAGE VALUE", or the name of the status. */
char *shown(const char *scope, const char *key);

/* The keys of a scope, page by page, with "|" after each. */
char *keys_of(const char *scope, int64_t limit);

gjc_store_transaction *begin(const char *scope, const char *key, int64_t timeout_ms);

/* Writes a key of the scope "s" as release 1.0.0 did. A NULL value is an erased key. */
void write_first_format(const char *key, int revision, int lineage, const char *value);

/* The locks that are held or were left in a scope's directory. */
char *locks_of(const char *scope_path);

/* Writes a file of the store with a right checksum. `rest` is all that follows that. */
void write_sealed(const char *path, const char *magic, const char *stem, const char *rest);

#endif
