/* The state of a gjc_store, and the names of what is in its directory. */
#ifndef GJC_STORE_HANDLE_H
#define GJC_STORE_HANDLE_H

#include "base/json_reader.h"
#include "store/entry.h"

struct gjc_store {
    char *directory;
    gjc_buffer rules; /* for each, a byte with its GJC_STORE_ constant, the field and a NUL */
    gjc_cancel *cancel;
};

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

/* Records the name of a scope whose stem is a hash, for gjc_store_scopes(). */
gjc_status gjc_store_record_scope_name(const char *scope_path, const char *scope, gjc_error **error);

bool gjc_store_is_stem(const char *stem);

/* Decodes a stem into its key. Gives false for a hashed stem, and for a name that is no stem. */
bool gjc_store_decode_stem(const char *stem, char key[GJC_KEY_NAME_MAX + 1]);

#endif
