/* A record in memory. */
#ifndef GJC_STORE_RECORD_H
#define GJC_STORE_RECORD_H

#include "store/internal.h"

typedef struct gjc_store_counts {
    int64_t revision;
    int64_t lineage;
} gjc_store_counts;

static inline gjc_store_counts gjc_store_higher(gjc_store_counts a, gjc_store_counts b)
{
    return (gjc_store_counts){a.revision > b.revision ? a.revision : b.revision,
                              a.lineage > b.lineage ? a.lineage : b.lineage};
}

static inline bool gjc_store_covers(gjc_store_counts high, gjc_store_counts low)
{
    return high.revision >= low.revision && high.lineage >= low.lineage;
}

/* One state of a key, as a row holds it. The key and the value are borrowed, and not terminated. */
typedef struct gjc_slot {
    gjc_store_counts counts;
    gjc_store_counts highest; /* that the key ever had */
    int64_t commit;           /* the commit of several keys that wrote it, or 0 */
    const char *key;
    size_t key_size;
    const char *value;
    size_t size; /* 0 if that commit erases the record */
} gjc_slot;

struct gjc_record {
    gjc_store_counts counts;
    const char *value; /* follows the key */
    size_t size;
    char key[];
};

/* Gives NULL when memory runs out. */
gjc_record *gjc_record_from_slot(const gjc_slot *slot);
gjc_slot gjc_record_to_slot(const gjc_record *record, gjc_store_counts highest);

void gjc_record_write(const gjc_record *record, gjc_json_writer *writer);

#endif
