/* Checking an image from a thread, because nothing interrupts a system call on a hung mount. */
#include "base/deadline.h"
#include "base/error.h"
#include "file/image.h"
#include "os/fork.h"
#include "os/thread.h"

#include <stdatomic.h>

#define SHORTEST_WAIT_MS 100 /* for a timeout of 0 */
#define MOST_ABANDONED 64

enum progress {
    RUNNING,
    FINISHED,
    ABANDONED
};

/* The thread frees it if it was abandoned, and otherwise the handle does. */
struct gjc_image_check {
    gjc_image_record record;
    gjc_image_verdict verdict;
    _Atomic(enum progress) progress;
    gjc_os_thread *thread;
    uint64_t creator;
    gjc_os_handle finished_event;
};

/* Adds `change` to the count of this process's hung threads whose handle was freed, and gives the count. */
static int count_abandoned(int change)
{
    static uint64_t counted_in;
    static int count;
    const uint64_t epoch = gjc_os_fork_epoch();
    gjc_os_global_lock();
    count = (counted_in == epoch ? count : 0) + change;
    counted_in = epoch;
    const int now = count;
    gjc_os_global_unlock();
    return now;
}

static void free_check(gjc_image_check *check)
{
    gjc_os_close(check->finished_event);
    gjc_os_free(check);
}

static void run_check(void *argument)
{
    gjc_image_check *check = argument;
    check->verdict = gjc_image_judge(&check->record);
    if (atomic_exchange(&check->progress, FINISHED) == RUNNING) {
        gjc_os_event_set(check->finished_event);
        return;
    }
    count_abandoned(-1);
    free_check(check);
}

void gjc_image_abandon(gjc_image_check *check)
{
    if (!check)
        return;
    gjc_os_thread *thread = check->thread;
    if (check->creator != gjc_os_fork_epoch()) {
        gjc_os_thread_forget(thread);
        free_check(check);
    } else if (atomic_exchange(&check->progress, ABANDONED) == RUNNING) {
        count_abandoned(+1);
        gjc_os_thread_detach(thread);
    } else {
        gjc_os_thread_join(thread);
        free_check(check);
    }
}

static gjc_status start_check(gjc_image *image, gjc_error **error)
{
    gjc_image_check *check = gjc_os_alloc(sizeof *check);
    if (!check)
        return gjc_fail_memory(error);
    check->record = image->record;
    check->creator = gjc_os_fork_epoch();
    atomic_init(&check->progress, RUNNING);
    check->finished_event = gjc_os_event_new();
    const gjc_os_result result = check->finished_event < 0
                                     ? check->finished_event
                                     : gjc_os_thread_start(run_check, check, &check->thread);
    if (result < 0) {
        free_check(check);
        return gjc_fail_os(error, result, image->record.path, "cannot start a thread to look at %s",
                           image->record.path);
    }
    image->pending = check;
    return GJC_OK;
}

/* Ends the pending check and sets the verdict, unless the deadline comes first. */
static gjc_status await_check(gjc_image *image, const gjc_deadline *deadline, gjc_image_verdict *verdict,
                              gjc_error **error)
{
    const char *path = image->record.path;
    while (atomic_load(&image->pending->progress) == RUNNING) {
        const gjc_status status = gjc_deadline_check(deadline);
        if (status == GJC_ERR_TIMEOUT)
            return GJC_OK;
        if (status != GJC_OK)
            return gjc_fail(error, status, path, "the probe of %s was cancelled", path);
        const gjc_os_result result =
            gjc_deadline_wait(deadline, &image->pending->finished_event, 1, GJC_FOREVER);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot wait for the look at %s", path);
    }
    *verdict = image->pending->verdict;
    gjc_image_abandon(GJC_TAKE(image->pending));
    return GJC_OK;
}

static gjc_status probe(gjc_image *image, const gjc_deadline *deadline, gjc_image_verdict *verdict,
                        gjc_error **error)
{
    if (image->pending && image->pending->creator != gjc_os_fork_epoch())
        gjc_image_abandon(GJC_TAKE(image->pending));
    /* An earlier check's answer is out of date. Waiting for it limits each handle to one thread. */
    if (image->pending)
        GJC_TRY(await_check(image, deadline, &(gjc_image_verdict){0}, error));
    if (image->pending)
        return GJC_OK;
    if (deadline->end_ns == GJC_FOREVER && !deadline->cancel) {
        *verdict = gjc_image_judge(&image->record);
    } else if (count_abandoned(0) >= MOST_ABANDONED) {
        verdict->reason = "too_many_hung";
    } else {
        GJC_TRY(start_check(image, error));
        GJC_TRY(await_check(image, deadline, verdict, error));
    }
    return GJC_OK;
}

gjc_status gjc_image_probe(gjc_image *image, int64_t timeout_ms, int32_t *state, const char **reason,
                           gjc_error **error)
{
    GJC_REQUIRE(image && state, error);
    gjc_deadline deadline;
    GJC_TRY(
        gjc_deadline_start(&deadline, timeout_ms == 0 ? SHORTEST_WAIT_MS : timeout_ms, image->cancel, error));
    gjc_image_verdict verdict = {GJC_IMAGE_UNKNOWN, "timeout"};
    GJC_TRY(probe(image, &deadline, &verdict, error));
    *state = verdict.state;
    if (reason)
        *reason = verdict.reason;
    return GJC_OK;
}
