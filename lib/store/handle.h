/* The state of a gjc_store, and the names of what is in its directory. */
#ifndef GJC_STORE_HANDLE_H
#define GJC_STORE_HANDLE_H

#include "base/json_reader.h"
#include "store/slot.h"

struct gjc_store {
    char *directory;
    gjc_buffer rules; /* for each, a byte with its GJC_STORE_ constant, the field and a NUL */
    gjc_cancel *cancel;
};

GJC_DEFINE_AUTO(gjc_store);
GJC_DEFINE_AUTO(gjc_store_listing);
GJC_DEFINE_AUTO(gjc_store_page);

/* Each checks its text, and adds to an empty buffer. */
gjc_status gjc_store_scope_path(const gjc_store *store, const char *scope, gjc_buffer *path,
                                gjc_error **error);
gjc_status gjc_store_stem(const char *key, const char *what, gjc_buffer *stem, gjc_error **error);

/* Tells whether the directory at an absolute path was ever made; `may_exist` may be NULL. A dangling symlink
 * on the way is GJC_ERR_IO, since the records may be on a disk that is not mounted. */
gjc_status gjc_store_find_directory(const char *path, bool *may_exist, gjc_error **error);

/* Checks a caller's value, and narrows it by a byte order mark. */
gjc_status gjc_store_check_value(const char **value, size_t *size, gjc_error **error);

/* Leaves only the keys that start with `prefix`. */
void gjc_store_listing_narrow(gjc_store_listing *listing, const char *prefix);

/* Lists the stems of a scope's rows and marks, each once. A scope that does not exist has none. */
typedef struct gjc_store_stems {
    struct gjc_store_stem {
        const char *text;
        bool has_row; /* a row that was replaced during the listing may have been missed */
    } * items;
    size_t count;
    gjc_file_names names;
} gjc_store_stems;

#define GJC_AUTO_STEMS __attribute__((cleanup(gjc_store_stems_clear))) gjc_store_stems

gjc_status gjc_store_list_stems(const char *scope_path, gjc_store_stems *stems, gjc_error **error);
void gjc_store_stems_clear(gjc_store_stems *stems);

/* Gives all names in a directory, or none if it does not exist. */
gjc_status gjc_store_list_names(const char *path, gjc_file_names *names, gjc_error **error);

/* Writes the key that a stem spells out, which a hashed one does not. Gives false if it is no key's stem. */
bool gjc_store_spell_stem(const char *stem, char key[GJC_KEY_NAME_MAX + 1]);

#endif
