/* A rule set in memory.
 *
 * An add is tagged with the replica that made it and a counter that grows. In any copy it is in one of four
 * states, and only moves forward: unseen, in force, deleted, dropped. A merge keeps the later state of each
 * add, so its order does not matter.
 *
 * Copies are merged whole, so one that has seen an add has seen all earlier ones of that replica. One counter
 * for each replica therefore stands for all dropped tombstones: an add at or below it that is not listed was
 * dropped. */
#ifndef GJC_RULES_SET_H
#define GJC_RULES_SET_H

#include "base/json_reader.h"
#include "base/json_writer.h"

typedef struct gjc_rule_entry {
    const char *replica; /* the texts are borrowed */
    int64_t counter;
    const char *text;
    bool is_quarantine; /* then the text is its reason */
    bool is_deleted;
    int64_t deleted_ms;
} gjc_rule_entry;

typedef struct gjc_rule_entries {
    gjc_rule_entry *items;
    size_t count;
    size_t capacity;
} gjc_rule_entries;

/* All zeros is an empty set. Both lists are sorted and have no repeats. */
typedef struct gjc_rule_set {
    gjc_rule_entries entries;
    gjc_rule_entries dropped; /* only a replica and a counter, once for each replica */
    json_t *json;             /* what it was read from */
} gjc_rule_set;

#define GJC_AUTO_RULE_SET __attribute__((cleanup(gjc_rule_set_clear))) gjc_rule_set
void gjc_rule_set_clear(gjc_rule_set *set);

/* Those that give a bool give false when memory runs out. */
bool gjc_rule_entries_append(gjc_rule_entries *list, gjc_rule_entry entry);

/* Sorts the lists and joins repeats, after appends. */
void gjc_rule_set_normalize(gjc_rule_set *set);

/* Whether this rule or quarantine is in force; for a NULL text, any. */
bool gjc_rule_set_has(const gjc_rule_set *set, bool is_quarantine, const char *text);

/* The replica's highest counter that the set has seen, or 0. */
int64_t gjc_rule_set_last_counter(const gjc_rule_set *set, const char *replica);

void gjc_rule_set_delete(gjc_rule_set *set, bool is_quarantine, const char *text, int64_t now_ms);
bool gjc_rule_set_drop(gjc_rule_set *set, int64_t deleted_by_ms);

/* The set borrows the other's texts. */
bool gjc_rule_set_merge(gjc_rule_set *set, const gjc_rule_set *other);

/* format.c. `path` is the record's file, or NULL for a copy from the caller. */
gjc_status gjc_rule_set_read(gjc_rule_set *set, const char *text, size_t size, const char *path,
                             gjc_error **error);

/* Each adds members to an open object: those that are stored, and the lists of what is in force. */
void gjc_rule_set_write(const gjc_rule_set *set, gjc_json_writer *writer);
bool gjc_rule_set_write_in_force(const gjc_rule_set *set, gjc_json_writer *writer);

#endif
