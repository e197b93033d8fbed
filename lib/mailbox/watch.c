/* Watching a mailbox. The write of a message is itself the notice, so no crash can fall between the two. */
#include "mailbox/watch.h"

#include "base/text.h"
#include "mailbox/walk.h"
#include "os/system.h"

#define WANTED_RECHECK_NS (5 * GJC_MILLISECOND)
#define LOCK_FILE_REMINDER_NS (1000 * GJC_MILLISECOND)

/* With lock files, the pause after a check is this many times as long as the check, within limits. */
#define PAUSE_FACTOR 10
#define SHORTEST_PAUSE_NS (50 * GJC_MILLISECOND)
#define LONGEST_PAUSE_NS (2000 * GJC_MILLISECOND)

static int64_t next_check(int64_t start_ns)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    const int64_t pause_ns = PAUSE_FACTOR * (now_ns - start_ns);
    return now_ns + (pause_ns < SHORTEST_PAUSE_NS  ? SHORTEST_PAUSE_NS
                     : pause_ns < LONGEST_PAUSE_NS ? pause_ns
                                                   : LONGEST_PAUSE_NS);
}

/* Adds to the plan's state where a receive would stop now. */
static gjc_status plan_first_stop(gjc_log_walk *walk, gjc_watch_plan *plan, gjc_error **error)
{
    uint64_t held = 0;
    for (bool is_held = true; is_held; held += is_held) {
        GJC_TRY(gjc_log_walk_next(walk, error));
        is_held = false;
        if (walk->stop == GJC_STOP_MESSAGE)
            GJC_TRY(gjc_log_walk_is_held(walk, &is_held, error));
    }
    /* Between two rechecks, a receiver may take a lock file, make another pass the message over, and die. */
    const bool reminds = walk->reader.mailbox->settings.has_lock_files && !gjc_log_walk_has_ended(walk);
    const uint64_t state[] = {held, walk->stop, walk->record.at.sequence, walk->record.deliveries,
                              reminds ? (uint64_t)(gjc_os_monotonic_ns() / LOCK_FILE_REMINDER_NS) : 0};
    gjc_watch_plan_state(plan, state, sizeof state);
    return GJC_OK;
}

/* Adds all that can change without a notice: the locks, and on a shared mount the files too. */
static gjc_status plan_state(gjc_mailbox *mailbox, gjc_watch_plan *plan, gjc_error **error)
{
    gjc_log_walk walk;
    GJC_TRY(gjc_mailbox_connect(mailbox, error));
    GJC_TRY(gjc_log_walk_start(&walk, mailbox, error));
    uint64_t log_held_end = 0;
    if (walk.reader.state.is_wanted)
        GJC_TRY(gjc_mail_hold_probe(mailbox, GJC_HOLD_LOG, &log_held_end, error));
    if (log_held_end > 0)
        gjc_watch_plan_recheck(plan, gjc_os_monotonic_ns() + WANTED_RECHECK_NS);
    const gjc_mail_settings *settings = &mailbox->settings;
    const uint64_t state[] = {(uint64_t)settings->id,           (uint64_t)settings->most_messages,
                              (uint64_t)settings->most_bytes,   settings->is_retired,
                              walk.reader.state.is_wanted,      log_held_end,
                              walk.reader.state.synced.sequence};
    gjc_watch_plan_state(plan, state, sizeof state);
    return plan_first_stop(&walk, plan, error);
}

static gjc_status plan_mailbox(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    gjc_mailbox *mailbox = context;
    const int64_t start_ns = gjc_os_monotonic_ns();
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = plan_state(mailbox, plan, &caught);
    gjc_mailbox_end_call(mailbox);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &caught);
    /* On a shared mount the state above shows more than polling the files could, and costs less. */
    if (status != GJC_OK || mailbox->settings.is_local) {
        gjc_watch_plan_directory(plan, mailbox->path, NULL, GJC_WATCH_WRITES);
        gjc_watch_plan_directory(plan, mailbox->path, GJC_MAILBOX_STATE, GJC_WATCH_CLOSES);
    }
    if (mailbox->settings.has_lock_files)
        gjc_watch_plan_recheck(plan, next_check(start_ns));
    return GJC_OK;
}

/* A host may watch many mailboxes, so no file stays open. */
static gjc_status plan_path(void *path, gjc_watch_plan *plan, gjc_error **error)
{
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    GJC_TRY(gjc_mailbox_open_existing(path, true, &mailbox, error));
    return plan_mailbox(mailbox, plan, error);
}

gjc_status gjc_mailbox_watch(const gjc_mailbox *mailbox, gjc_watch *watch, int64_t tag, gjc_error **error)
{
    static const gjc_watch_source source = {.plan = plan_path, .free = gjc_os_free, .replans = true};
    GJC_REQUIRE(mailbox && watch, error);
    char *path = gjc_text_copy(mailbox->path);
    return path ? gjc_watch_add(watch, tag, &source, path, error) : gjc_fail_memory(error);
}

static void free_mailbox(void *mailbox)
{
    gjc_mailbox_free(mailbox);
}

gjc_status gjc_mailbox_watch_for_receive(const gjc_mailbox *mailbox, gjc_watch *watch, gjc_error **error)
{
    static const gjc_watch_source source = {.plan = plan_mailbox, .free = free_mailbox, .replans = true};
    gjc_mailbox *own = NULL;
    GJC_TRY(gjc_mailbox_open_existing(mailbox->path, true, &own, error));
    return gjc_watch_add(watch, 0, &source, own, error);
}
