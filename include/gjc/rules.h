/* Rule sets: sets of texts, such as permissions, whose copies can be merged without undoing a deletion.
 *
 * A set is one record of a store, and a key with no record is an empty set. Each add gets a tag of its own,
 * and a deletion leaves a tombstone for each add of that rule that the set has. Merging gives one result in
 * any order, however often it is repeated.
 *
 * Each call gives the set as {"version", "rev", "rules", "quarantined", "entries", "dropped"}. "rules" lists
 * the rules in force, and "quarantined" the reasons for which the set is quarantined, both in the order of
 * their bytes. The whole, as JSON text, is a copy that another set can merge. Free *set with
 * gjc_value_free().
 *
 * The calls return as the store's do. A record that is damaged or no rule set is GJC_ERR_CORRUPT, and is
 * never read as empty or overwritten.
 */
#ifndef GJC_RULES_H
#define GJC_RULES_H

#include <gjc/store.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GJC_RULES_TEXT_MAX 65536    /* bytes in a rule or reason */
#define GJC_RULES_COPY_MAX 33554432 /* bytes in a copy to merge */

#define GJC_RULES_ADD 1        /* adds the rule `text`, unless the set is quarantined */
#define GJC_RULES_TIGHTEN 2    /* adds a rule that only restricts, also to a quarantined set */
#define GJC_RULES_DELETE 3     /* deletes the rule `text` */
#define GJC_RULES_QUARANTINE 4 /* quarantines the set for the reason `text` */
#define GJC_RULES_LIFT 5       /* ends the quarantine that has the reason `text` */
#define GJC_RULES_MERGE 6      /* merges `text`, which is a copy of a set as JSON */

/* Reads a set, and never blocks. */
GJC_API gjc_status gjc_rules_get(const gjc_store *store, const char *scope, const char *key, gjc_value **set,
                                 gjc_error **error);

/* Makes one change, which is one of the constants above, and blocks for up to `timeout_ms`. A change that has
 * no effect succeeds and keeps the revision, so any change may be repeated. Returns GJC_ERR_REFUSED for
 * GJC_RULES_ADD in a quarantined set, GJC_ERR_INVALID for a copy that is none, and GJC_ERR_LIMIT if the set
 * would outgrow a record. `set` may be NULL. */
GJC_API gjc_status gjc_rules_change(gjc_store *store, const char *scope, const char *key, int32_t change,
                                    const char *text, int64_t timeout_ms, gjc_value **set, gjc_error **error);

/* Drops the tombstones that are at least `age_ms` old, or all for 0, and blocks for up to `timeout_ms`. Their
 * deletions still hold against any copy, however old. `set` may be NULL. */
GJC_API gjc_status gjc_rules_drop_tombstones(gjc_store *store, const char *scope, const char *key,
                                             int64_t age_ms, int64_t timeout_ms, gjc_value **set,
                                             gjc_error **error);

#ifdef __cplusplus
}
#endif

#endif
