/* A record in memory. */
#ifndef GJC_STORE_RECORD_H
#define GJC_STORE_RECORD_H

#include "store/internal.h"

typedef struct gjc_store_counts {
    int64_t revision;
    int64_t lineage;
} gjc_store_counts;

struct gjc_record {
    gjc_store_counts counts;
    const char *key; /* both lie in `content` */
    const char *value;
    size_t size;
    gjc_buffer content;
};

void gjc_record_write(const gjc_record *record, gjc_json_writer *writer);

#endif
