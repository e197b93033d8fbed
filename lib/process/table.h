/* Inside a gjc_process_table. Private to this area. */
#ifndef GJC_PROCESS_TABLE_H
#define GJC_PROCESS_TABLE_H

#include "process/identity.h"

typedef struct gjc_process_row {
    int32_t pid;
    uint64_t serial; /* 0 in a snapshot, where it would double the cost */
    gjc_os_process_facts facts;
} gjc_process_row;

struct gjc_process_table {
    gjc_os_pid_context context;
    const char *reason;
    gjc_process_row *rows;
    size_t count;
    size_t capacity;
};

gjc_process_id gjc_process_table_id(const gjc_process_table *table, size_t index);
gjc_process_table *gjc_process_table_new(const gjc_os_pid_context *context, const char *reason);
bool gjc_process_table_add(gjc_process_table *table, const gjc_process_row *row);

/* Reads a snapshot, or sets *defect to why the system has none to give. Gives 0 or a failure. */
gjc_os_result gjc_process_table_take(gjc_process_table **table, const char **defect);

#define gjc_fail_listing(error, result)                                                      \
    gjc_fail_os(error, result, gjc_os_process_terms.list, "cannot list the processes in %s", \
                gjc_os_process_terms.list)

/* Finds a row in a whole snapshot, which is in order of pid. */
const gjc_process_row *gjc_process_table_find(const gjc_process_table *snapshot, int32_t pid);

/* Whether, in a whole snapshot, `pid` is `ancestor` or descends from it. */
bool gjc_process_table_is_ancestor(const gjc_process_table *table, int32_t ancestor, int32_t pid);

/* A table's rows in order of parent, to find children without a pass over all of them. */
typedef struct gjc_child_index {
    const gjc_process_row **rows;
    size_t count;
} gjc_child_index;

#define GJC_AUTO_CHILD_INDEX __attribute__((cleanup(gjc_child_index_clear))) gjc_child_index

bool gjc_child_index_make(gjc_child_index *by_parent, const gjc_process_table *table);
void gjc_child_index_clear(gjc_child_index *by_parent);

/* Gives where the rows with this parent begin, and sets *end behind the last. */
size_t gjc_child_index_find(const gjc_child_index *by_parent, int32_t parent, size_t *end);

#endif
