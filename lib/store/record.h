/* A record in memory. */
#ifndef GJC_STORE_RECORD_H
#define GJC_STORE_RECORD_H

#include "base/json_writer.h"

#include <gjc/store.h>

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

GJC_DEFINE_AUTO(gjc_record);

void gjc_record_write(const gjc_record *record, gjc_json_writer *writer);

/* Writes checked JSON text without the white space around it. */
void gjc_store_write_value(gjc_json_writer *writer, const char *key, const char *value, size_t size);

#endif
