/* Adding a lock to a gjc_watch. */
#include "lock/watch.h"

#include "base/error.h"
#include "base/watch.h"
#include "lock/handle.h"
#include "os/notifier.h"

#include <stdatomic.h>

/* For what gives no notice: an unlock in kernel mode, and a holder that is judged by more than its file. */
#define RECHECK_NS (100 * GJC_MILLISECOND)

/* Kernel locks can be taken and released unseen between two rechecks. That matters only to a caller who was
 * refused meanwhile, so refusals are counted, by the hash of the lock's name. */
static atomic_uint refusals[64];

typedef struct watched_lock {
    gjc_lock_place place;
    gjc_kernel_lock kernel;
    gjc_lock_scan scan;
} watched_lock;

void gjc_lock_count_refusal(const gjc_lock_place *place)
{
    refusals[place->name_hash % GJC_COUNT(refusals)]++;
}

static void watched_lock_free(void *context)
{
    watched_lock *thing = context;
    if (!thing)
        return;
    gjc_kernel_close(&thing->kernel);
    gjc_os_free(thing->kernel.slot_path);
    gjc_lock_place_clear(&thing->place);
    gjc_os_free(thing);
}

GJC_DEFINE_AUTO(watched_lock);

static gjc_status plan_lock(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    watched_lock *thing = context;
    const gjc_lock_place *place = &thing->place;
    const bool is_kernel = thing->kernel.kind != GJC_KIND_FILE;
    gjc_watch_plan_directory(plan, place->directory_path, place->name, GJC_WATCH_WRITES);
    /* A holder's file had no name when it was opened, so its close is not reported under the lock's name. In
     * kernel mode a refused acquire closes the file too, and a report of that would repeat for ever. */
    if (!is_kernel)
        gjc_watch_plan_tree(plan, place->path, 0, GJC_WATCH_CLOSES);
    const unsigned refused = refusals[place->name_hash % GJC_COUNT(refusals)];

    GJC_AUTO_VIEW view = {.last_scan = &thing->scan};
    const gjc_os_result result = gjc_lock_judge(&view, GJC_OS_CWD, place->path);
    if (result < 0 && !gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return gjc_fail_os(error, result, place->path, "cannot watch the lock %s", place->path);
    const gjc_lock_snapshot *found = &view.snapshot;
    const int32_t verdict = gjc_lock_reason_state(found->reason);
    if (found->live_pid)
        gjc_watch_plan_process(plan, found->live_pid);

    const bool may_be_free = is_kernel && (found->is_record || found->token.pid == 0)
                                 ? gjc_kernel_may_be_free(&thing->kernel, place)
                                 : verdict == GJC_LOCK_FREE || verdict == GJC_LOCK_STALE;
    const unsigned state[] = {found->reason, may_be_free, may_be_free ? refused : 0};
    gjc_watch_plan_state(plan, state, sizeof state);
    if (is_kernel || !GJC_OS_WATCH_FOLLOWS_ENTRIES ||
        (verdict != GJC_LOCK_FREE && found->reason != GJC_REASON_KERNEL_LOCK_HELD))
        gjc_watch_plan_recheck(plan, gjc_os_monotonic_ns() + RECHECK_NS);
    return GJC_OK;
}

gjc_status gjc_lock_watch(const gjc_lock *lock, gjc_watch *watch, int64_t tag, gjc_error **error)
{
    GJC_REQUIRE(lock && watch, error);
    GJC_AUTO(watched_lock) thing = gjc_os_alloc(sizeof *thing);
    if (!thing)
        return gjc_fail_memory(error);
    thing->kernel.kind = lock->kernel.kind;
    thing->kernel.slots = lock->kernel.slots;
    GJC_TRY(gjc_lock_place_init(&thing->place, lock->place.path, error));
    static const gjc_watch_source source = {.plan = plan_lock, .free = watched_lock_free, .replans = true};
    return gjc_watch_add(watch, tag, &source, GJC_TAKE(thing), error);
}
