/* A process's identity taken apart, for this area and those above it. */
#ifndef GJC_PROCESS_IDENTITY_H
#define GJC_PROCESS_IDENTITY_H

#include "base/buffer.h"
#include "os/launch.h"
#include "os/pid_lookup.h"
#include "os/process.h"

#include <gjc/process.h>

#define GJC_PROCESS_ID_SIZE 256 /* the longest identity text, with its NUL */
#define GJC_INCARNATION_SIZE (sizeof "windows:" - 1 + GJC_OS_START_SIZE)

GJC_DEFINE_AUTO(gjc_process);
GJC_DEFINE_AUTO(gjc_process_info);
GJC_DEFINE_AUTO(gjc_process_table);
GJC_DEFINE_AUTO(gjc_spawn_options);

typedef struct gjc_process_id {
    int32_t pid;
    bool has_ticks; /* always, if it came from text */
    uint64_t ticks;
    uint64_t serial; /* unique in its boot, or 0 */
    gjc_os_pid_context context;
    struct {
        int32_t keeper; /* its pid, or 0 unless the identity stands for the process and all its descendants */
        uint64_t ticks;
        uint64_t serial;
        gjc_os_group_name name;
    } group;
} gjc_process_id;

typedef struct gjc_judgement {
    int32_t verdict;
    gjc_os_result failure; /* of a lookup that failed, else 0 */
    const char *reason;    /* static */
} gjc_judgement;

static inline gjc_judgement gjc_judgement_failed(gjc_os_result failure)
{
    return (gjc_judgement){GJC_PROCESS_UNCERTAIN, failure, "query_failed"};
}

/* The identity of whatever has `pid` now. Returns GJC_ERR_INVALID for what is no process id,
 * GJC_ERR_NOT_FOUND if no process has it, and GJC_ERR_UNCERTAIN, with {"reason"}, if the system does not
 * tell. */
gjc_status gjc_process_id_of(int64_t pid, gjc_process_id *id, gjc_error **error);
gjc_status gjc_process_id_self(gjc_process_id *id, gjc_error **error);

/* Returns GJC_ERR_INVALID, or GJC_ERR_UNSUPPORTED for a later format. */
gjc_status gjc_process_id_parse(const char *text, gjc_process_id *id, gjc_error **error);

/* Each writes "" if a field that it needs is unknown. The functions above always give complete identities. */
void gjc_process_id_format(const gjc_process_id *id, char text[GJC_PROCESS_ID_SIZE]);
void gjc_process_id_incarnation(const gjc_process_id *id, char text[GJC_INCARNATION_SIZE]);

/* Whether both are proven to name one process. Their texts may differ even so: never compare those. Here and
 * in the next, a contained group counts as its keeper, which is every member's ancestor. */
bool gjc_process_id_same(const gjc_process_id *a, const gjc_process_id *b);

/* Whether both have the same boot, pid namespace and pid. One may still have reused the other's pid. */
bool gjc_process_id_shares_pid(const gjc_process_id *a, const gjc_process_id *b);

/* Gives 1 if the identity is known to be from a boot other than the current one, 0 if not, or a failure. */
gjc_os_result gjc_process_id_is_from_other_boot(const gjc_process_id *id);

/* gjc_process_ancestors() knows processes only by their pids in our namespace. This tells whether the table
 * that it gave for `pid` may therefore omit an ancestor, or list one under another identity. With
 * `only_listed`, ancestors above the top of our namespace do not count. */
bool gjc_ancestors_may_cross_namespaces(const gjc_process_table *ancestors, int64_t pid, bool only_listed);

/* Whether the identity is from the table's boot, but from another pid namespace. */
bool gjc_process_id_is_in_other_namespace(const gjc_process_id *id, const gjc_process_table *table);

gjc_judgement gjc_process_id_judge(const gjc_process_id *id);

/* As gjc_process_check_pid(). */
gjc_judgement gjc_pid_judge(int64_t pid, const char *incarnation);

/* Whether gjc_process_release() is still due. */
bool gjc_process_is_held(const gjc_process *process);

/* The rest is for this area. */

gjc_process_id gjc_process_id_from_lookup(const gjc_os_pid_lookup *lookup);

/* The keeper of a contained group. Any other identity is given back as it is. */
gjc_process_id gjc_process_id_keeper(const gjc_process_id *id);

/* Turns the judgement on a keeper into that on its group. */
gjc_judgement gjc_group_judge(const gjc_process_id *id, gjc_judgement keeper);

/* Judges an identity that is known to be of our boot and pid namespace against a lookup of its pid. */
gjc_judgement gjc_process_id_match(const gjc_process_id *id, const gjc_os_pid_lookup *lookup);

/* A judgement with no reason if the identity is of our boot and pid namespace, else the final one. */
gjc_judgement gjc_process_id_judge_origin(const gjc_process_id *id);

gjc_status gjc_pid_require(int64_t pid, gjc_error **error);

/* Turns a lookup of anything but a process into an error, as gjc_process_id_of() does. */
gjc_status gjc_lookup_require_process(const gjc_os_pid_lookup *lookup, int64_t pid, gjc_error **error);

const char *gjc_process_reason_in_words(const char *reason);

/* Makes the error "cannot <action>: <the reason in words>", with {"reason"} as its details. */
void gjc_process_explain(gjc_error **error, gjc_status status, const char *action, int64_t pid,
                         const char *reason, gjc_os_result failure);
#define gjc_fail_uncertain(error, action, pid, reason) \
    (gjc_process_explain(error, GJC_ERR_UNCERTAIN, action, pid, reason, 0), GJC_ERR_UNCERTAIN)
#define gjc_fail_judged(error, action, pid, judgement)                                                    \
    (gjc_process_explain(error, GJC_ERR_UNCERTAIN, action, pid, (judgement).reason, (judgement).failure), \
     GJC_ERR_UNCERTAIN)

#endif
