/* Removing a lock on the user's word in place of proof. */
#include "base/deadline.h"
#include "base/error.h"
#include "base/text.h"
#include "file/place.h"
#include "lock/evict.h"
#include "lock/info.h"
#include "lock/queue.h"
#include "lock/sweep.h"

#include <stdio.h>

#define RETRY_NS GJC_MILLISECOND

static gjc_status refuse(const gjc_lock_place *place, gjc_status status, const char *what,
                         const gjc_lock_sight *sight, gjc_error **error)
{
    return gjc_lock_fail_with_verdict(error, status, what, place->path, sight);
}

static bool is_several_lines_of_text(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\t' && text[i] != '\n' && text[i] != '\r')
            return false;
    return memchr(text, '\n', length) != NULL;
}

static const char *sign_beside(const gjc_lock_place *place)
{
    char name[GJC_FILE_NAME_SIZE + sizeof ".lock"];
    snprintf(name, sizeof name, "%s.lock", place->name);
    const int result = gjc_os_stat_link(place->directory.fd, name, &(gjc_os_stat){0});
    if (result == -ENOENT || result == -ENAMETOOLONG)
        return NULL;
    return result == 0 ? "it has a lock file beside it" : "we cannot tell whether a lock file is beside it";
}

/* Why a file is plainly somebody's data, to which a mistyped path has led. NULL if it may be a damaged lock.
 */
static const char *sign_of_data(const gjc_lock_place *place, const gjc_lock_sight *sight)
{
    if (sight->token.pid != 0 || sight->status.mode == GJC_LOCK_MARK)
        return NULL;
    const char *text = sight->content;
    size_t length = sight->length;
    const bool is_long = sight->status.type == GJC_OS_TYPE_FILE && sight->status.size >= GJC_TOKEN_SIZE;
    gjc_text_trim(&text, &length);
    const bool has_lines = is_several_lines_of_text(text, length);
    /* Package managers give that name to their lists, such as Cargo.lock. */
    if (gjc_text_ends_with(place->name, ".lock"))
        return is_long && has_lines ? "it is a long text of several lines" : NULL;
    if (gjc_text_has_utf16_mark(sight->content, sight->length))
        return "it starts like UTF-16 text";
    if (has_lines)
        return "it has several lines of text";
    if (is_long)
        return "it is longer than any lock token";
    if (length > 0 && (text[0] == '{' || text[0] == '['))
        return "it starts like JSON";
    return sign_beside(place);
}

static gjc_status check_allowed(const gjc_lock_place *place, const gjc_lock_sight *inspected,
                                const gjc_lock_sight *now, bool forced, gjc_error **error)
{
    if (now->reason == GJC_REASON_KERNEL_LOCK_HELD && gjc_os_same_file(&inspected->status, &now->status))
        return refuse(place, GJC_ERR_CONFLICT, "cannot break it", now, error);
    if (!gjc_lock_same_sight(inspected, now))
        return refuse(place, GJC_ERR_MISMATCH, "not broken, since it changed after it was inspected", now,
                      error);
    /* A mark on a file that we cannot open says that there may be a kernel lock, which we cannot test. */
    const bool may_be_locked = now->reason == GJC_REASON_UNREADABLE && now->status.mode == GJC_LOCK_MARK;
    if (!forced && (now->reason == GJC_REASON_PID_ALIVE || may_be_locked))
        return refuse(place, GJC_ERR_CONFLICT, "breaking it needs force (--force)", now, error);
    const char *sign = forced ? NULL : sign_of_data(place, now);
    if (sign)
        return gjc_fail(
            error, GJC_ERR_REFUSED, place->path,
            "%s looks like data, not a lock: %s; check the path, or use force (--force) to delete it",
            place->path, sign);
    return GJC_OK;
}

/* Gives a gjc_eviction or -errno. */
static int remove_guarded(const gjc_lock_place *place, const gjc_lock_view *victim)
{
    /* It would only be swapped back, and a death in between would leave it under a private name. */
    GJC_AUTO_NAMES content = {0};
    if (victim->sight.status.type == GJC_OS_TYPE_DIRECTORY &&
        gjc_file_list(victim->file.fd, "", 0, &content) == -EFBIG)
        return -ENOTEMPTY;
    gjc_own_file own = {0};
    int outcome = gjc_lock_replace(&own, place, victim);
    /* Neither a full disk nor a missing exchange may leave the user with no way out. */
    if (outcome == GJC_EVICT_NO_EXCHANGE || outcome == -ENOSPC || outcome == -EDQUOT)
        return gjc_lock_remove_name(place, place->name, &victim->sight);
    if (outcome != GJC_EVICTED)
        return outcome;
    gjc_lock_sweep_staged(place, &own);
    gjc_lock_sweep_spare(place);
    if ((outcome = gjc_own_is_at(&own, place, place->directory.fd, place->name)) == 1)
        outcome = gjc_os_unlink(place->directory.fd, place->name);
    gjc_own_discard(&own, place);
    return outcome;
}

static gjc_status break_in(gjc_lock_place *place, const gjc_lock_info *info, bool forced,
                           const gjc_deadline *deadline, gjc_error **error)
{
    GJC_TRY(gjc_lock_place_init(place, info->path, error));
    GJC_TRY(gjc_lock_place_open(place, false, error));
    for (;;) {
        GJC_AUTO_VIEW view = {0};
        int outcome = gjc_lock_judge(&view, place->directory.fd, place->name);
        if (outcome == 0 && view.sight.reason == GJC_REASON_NO_FILE)
            return GJC_OK;
        if (outcome == 0) {
            GJC_TRY(check_allowed(place, &info->sight, &view.sight, forced, error));
            if ((outcome = gjc_lock_guard(place, &view, false)) == 0)
                outcome = remove_guarded(place, &view);
        }
        if (outcome == GJC_EVICTED) {
            gjc_queue_announce(&(gjc_lock_queue){0}, place);
            return GJC_OK;
        }
        if (outcome == GJC_EVICT_CHANGED)
            return gjc_fail(error, GJC_ERR_MISMATCH, place->path,
                            "the lock %s was not broken, since it changed after it was inspected",
                            place->path);
        /* Two that kept their turns while they waited would keep each other out. */
        gjc_lock_view_close(&view);
        view.sight.reason = GJC_REASON_BEING_REMOVED;
        if (outcome > 0 && gjc_deadline_check(deadline) != GJC_OK)
            return refuse(place, GJC_ERR_TIMEOUT, "timed out", &view.sight, error);
        if (outcome < 0 || (outcome = gjc_deadline_wait(deadline, NULL, 0, RETRY_NS)) < 0)
            return gjc_fail_os(error, outcome, place->path, "cannot break the lock %s", place->path);
    }
}

gjc_status gjc_lock_break(const gjc_lock_info *info, uint32_t flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(info && flags <= GJC_LOCK_BREAK_FORCE, error);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    if (info->sight.reason == GJC_REASON_NO_FILE)
        return GJC_OK;
    if (info->pin < 0)
        return gjc_fail(error, GJC_ERR_INVALID, info->path,
                        "only what gjc_lock_inspect() gave can be broken");
    gjc_lock_place place = {0};
    const gjc_status status = break_in(&place, info, flags & GJC_LOCK_BREAK_FORCE, &deadline, error);
    gjc_lock_place_clear(&place);
    return status;
}
