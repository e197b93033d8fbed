/* Inside a gjc_process_table. */
#ifndef GJC_PROCESS_TABLE_H
#define GJC_PROCESS_TABLE_H

#include "process/identity.h"

typedef struct gjc_process_row {
    int32_t pid;
    uint64_t inode; /* 0 in a snapshot, where it would double the cost */
    gjc_proc_stat stat;
} gjc_process_row;

struct gjc_process_table {
    gjc_pid_realm realm;
    const char *reason;
    gjc_process_row *rows;
    size_t count;
    size_t capacity;
};

/* An entry's identity, for this area and those above it. */
gjc_process_id gjc_process_table_id(const gjc_process_table *table, size_t index);

/* The rest is for this area. */

gjc_process_table *gjc_process_table_new(const gjc_pid_realm *realm, const char *reason);
bool gjc_process_table_add(gjc_process_table *table, const gjc_process_row *row);

/* Reads a snapshot, or sets *defect to why /proc has none to give. Gives 0 or a failure. */
gjc_os_result gjc_process_table_take(gjc_process_table **table, const char **defect);

/* Finds a row in a whole snapshot, which the kernel lists in order of pid. */
const gjc_process_row *gjc_process_table_find(const gjc_process_table *snapshot, int32_t pid);

/* A table's rows in order of parent, to find children without a pass over all of them. */
typedef struct gjc_lineage {
    const gjc_process_row **rows;
    size_t count;
} gjc_lineage;

#define GJC_AUTO_LINEAGE __attribute__((cleanup(gjc_lineage_clear))) gjc_lineage

bool gjc_lineage_make(gjc_lineage *lineage, const gjc_process_table *table);
void gjc_lineage_clear(gjc_lineage *lineage);

/* Gives where the rows with this parent begin, and sets *end behind the last. */
size_t gjc_lineage_children(const gjc_lineage *lineage, int32_t parent, size_t *end);

/* Whether a process can be the parent of another: not if it took over the parent's pid since. A time
 * namespace can shift starts below zero, where they wrap. */
bool gjc_started_no_later(uint64_t parent_ticks, uint64_t child_ticks);

#endif
