/* The cache's files. docs/internals/probes.md has the format. */
#ifndef GJC_PROBE_ENTRY_H
#define GJC_PROBE_ENTRY_H

#include "file/facts.h"

typedef struct gjc_probe_key {
    const char *prober;
    const char *version;
    const char *path;
} gjc_probe_key;

/* The strings are borrowed; in an entry that was read, from `source`. */
typedef struct gjc_probe_entry {
    gjc_probe_key key;
    const char *target;
    gjc_file_facts facts;
    bool succeeded;
    int64_t checked_ms;
    int64_t lifetime_ms; /* -1 for ever */
    const char *fact;
    struct {
        json_t *value;
        gjc_buffer path;
        gjc_buffer target;
    } source;
} gjc_probe_entry;

#define GJC_AUTO_PROBE_ENTRY __attribute__((cleanup(gjc_probe_entry_clear))) gjc_probe_entry
void gjc_probe_entry_clear(gjc_probe_entry *entry);

/* Fills an entry of all zeros, or sets *miss to the reason why not. It fails only for lack of memory. */
gjc_status gjc_probe_entry_load(gjc_probe_entry *entry, const char *directory, const gjc_probe_key *key,
                                const char **miss, gjc_error **error);

/* "future", "expired", or NULL while the entry is within both its own lifetime and this one. */
const char *gjc_probe_entry_expiry(const gjc_probe_entry *entry, int64_t lifetime_ms);

gjc_status gjc_probe_entry_save(const gjc_probe_entry *entry, const char *directory, gjc_error **error);

/* Removes entries that can never be hit again, unless that was done within the last hour. */
void gjc_probe_sweep(const char *directory);

#endif
