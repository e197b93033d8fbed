#include "mailbox/holds.h"

#include "base/path.h"
#include "base/text.h"
#include "lock/held.h"
#include "mailbox/handle.h"
#include "os/slots.h"

#include <inttypes.h>
#include <stdio.h>

#define LOCK_SUFFIX ".lock"
#define RECEIVER_PREFIX "receiver-"

/* The log's lock is usually held for microseconds, and a blocking kernel lock could not time out. */
#define FIRST_PAUSE_NS INT64_C(20000)
#define LONGEST_BUSY_PAUSE_NS INT64_C(500000)
#define LONGEST_PAUSE_NS (10 * GJC_MILLISECOND)

GJC_DEFINE_AUTO(gjc_lock_info);

static gjc_status add_lock_path(const gjc_mailbox *mailbox, const char *name, gjc_buffer *path,
                                gjc_error **error)
{
    gjc_buffer_add_text(path, mailbox->path);
    gjc_path_add(path, GJC_MAILBOX_LOCKS);
    gjc_path_add(path, name);
    return path->failed ? gjc_fail_memory(error) : GJC_OK;
}

static gjc_status add_slot_path(const gjc_mailbox *mailbox, uint64_t slot, gjc_buffer *path,
                                gjc_error **error)
{
    char name[48];
    char random[17];
    if (slot == GJC_HOLD_RECEIVERS) {
        const gjc_os_result result = gjc_hex_random(random, sizeof random - 1);
        if (result < 0)
            return gjc_fail_os(error, result, NULL, "cannot make a name for a receiver");
        snprintf(name, sizeof name, RECEIVER_PREFIX "%s" LOCK_SUFFIX, random);
    } else if (slot >= GJC_HOLD_MESSAGES) {
        snprintf(name, sizeof name, "%" PRIu64 LOCK_SUFFIX, slot - GJC_HOLD_MESSAGES);
    } else {
        snprintf(name, sizeof name, "%s" LOCK_SUFFIX, slot == GJC_HOLD_LOG ? "log" : "tidying");
    }
    return add_lock_path(mailbox, name, path, error);
}

static gjc_status take_lock_file(const gjc_mailbox *mailbox, uint64_t slot, int64_t timeout_ms,
                                 gjc_mail_hold *hold, gjc_error **error)
{
    GJC_AUTO_BUFFER path = {0};
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(add_slot_path(mailbox, slot, &path, error));
    GJC_TRY(gjc_lock_open(path.data, &lock, error));
    gjc_lock_set_cancel(lock, timeout_ms == 0 ? NULL : mailbox->cancel);
    GJC_TRY(gjc_lock_acquire(lock, timeout_ms, error));
    hold->lock = GJC_TAKE(lock);
    return GJC_OK;
}

gjc_status gjc_mail_hold_try(const gjc_mailbox *mailbox, uint64_t slot, gjc_mail_hold *hold,
                             gjc_error **error)
{
    if (mailbox->settings.has_lock_files) {
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = take_lock_file(mailbox, slot, 0, hold, &caught);
        return status == GJC_OK || status == GJC_ERR_TIMEOUT ? GJC_OK : gjc_error_forward(error, &caught);
    }
    gjc_mail_file *file = mailbox->holder;
    const gjc_os_result result = gjc_os_slot_take(file->handle.fd, slot, slot == GJC_HOLD_RECEIVERS);
    if (result < 0)
        return gjc_fail_os(error, result, file->path, "cannot lock %s", file->path);
    if (result > 0)
        *hold = (gjc_mail_hold){.file = gjc_mail_file_share(file), .slot = slot};
    return GJC_OK;
}

gjc_status gjc_mail_hold_wait(const gjc_mailbox *mailbox, uint64_t slot, const gjc_deadline *deadline,
                              gjc_mail_hold *hold, gjc_error **error)
{
    const char *path = mailbox->path;
    if (mailbox->settings.has_lock_files) {
        const gjc_status status =
            take_lock_file(mailbox, slot, gjc_deadline_remaining_ms(deadline), hold, error);
        /* The lock's code for a timeout, "install_conflict", does not apply to a mailbox. */
        if (status == GJC_ERR_TIMEOUT)
            gjc_error_set_code(error, NULL);
        return status;
    }
    for (int64_t waited_ns = 0;;) {
        GJC_TRY(gjc_mail_hold_try(mailbox, slot, hold, error));
        if (gjc_mail_hold_is_set(hold))
            return GJC_OK;
        const gjc_status status = gjc_deadline_check(deadline);
        if (status == GJC_ERR_TIMEOUT)
            return gjc_fail(error, status, path, "another process is writing to %s", path);
        if (status != GJC_OK)
            return gjc_fail(error, status, path, "the wait for %s was cancelled", path);
        const int64_t pause_ns = waited_ns < LONGEST_BUSY_PAUSE_NS   ? FIRST_PAUSE_NS + waited_ns
                                 : waited_ns < 10 * LONGEST_PAUSE_NS ? LONGEST_BUSY_PAUSE_NS
                                                                     : LONGEST_PAUSE_NS;
        const gjc_os_result result = gjc_deadline_wait(deadline, NULL, 0, pause_ns);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot wait for %s", path);
        waited_ns += pause_ns;
    }
}

gjc_status gjc_mail_hold_verify(const gjc_mail_hold *hold, gjc_error **error)
{
    if (hold->lock)
        return gjc_lock_verify(hold->lock, error);
    if (!hold->file || !hold->file->handle.is_open)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "the message is held by the process that received it");
    return GJC_OK;
}

void gjc_mail_hold_release(gjc_mail_hold *hold)
{
    if (hold->file && hold->file->handle.is_open)
        gjc_os_slot_release(hold->file->handle.fd, hold->slot);
    gjc_mail_file_free(hold->file);
    gjc_lock_free(hold->lock);
    *hold = (gjc_mail_hold){0};
}

gjc_status gjc_mail_hold_probe(const gjc_mailbox *mailbox, uint64_t slot, uint64_t *end, gjc_error **error)
{
    *end = 0;
    if (!mailbox->settings.has_lock_files) {
        const gjc_os_result result =
            mailbox->state ? gjc_os_slot_is_taken(mailbox->state->handle.fd, slot, end) : 0;
        return result < 0
                   ? gjc_fail_os(error, result, mailbox->path, "cannot test a lock of %s", mailbox->path)
                   : GJC_OK;
    }
    GJC_AUTO_BUFFER path = {0};
    GJC_AUTO(gjc_lock_info) info = NULL;
    GJC_TRY(add_slot_path(mailbox, slot, &path, error));
    GJC_TRY(gjc_lock_inspect(path.data, &info, error));
    /* With this reason the holder seems gone, and an acquire may be able to prove what a look cannot. */
    const bool seems_stale = strcmp(gjc_lock_info_reason(info), "remote_file_system") == 0;
    if (gjc_lock_info_state(info) != GJC_LOCK_FREE && gjc_lock_info_state(info) != GJC_LOCK_STALE &&
        !seems_stale)
        *end = slot + 1;
    return GJC_OK;
}

/* Judges the lock files whose names start with `prefix`, and gives the strongest verdict among them. */
static gjc_status inspect_lock_files(const gjc_mailbox *mailbox, const char *prefix, bool removes_stale,
                                     int32_t *verdict, gjc_error **error)
{
    GJC_AUTO_BUFFER path = {0};
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(add_lock_path(mailbox, "", &path, error));
    GJC_TRY(gjc_mail_list_directory(path.data, &names, error));
    *verdict = GJC_LOCK_FREE;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (name[0] == '.' || !gjc_text_starts_with(name, prefix) || !gjc_text_ends_with(name, LOCK_SUFFIX))
            continue;
        GJC_AUTO(gjc_lock_info) info = NULL;
        gjc_buffer_set_length(&path, 0);
        GJC_TRY(add_lock_path(mailbox, name, &path, error));
        GJC_TRY(gjc_lock_inspect(path.data, &info, error));
        const int32_t state = gjc_lock_info_state(info);
        if (state == GJC_LOCK_STALE && removes_stale)
            (void)gjc_lock_break(info, 0, 0, NULL);
        if (state == GJC_LOCK_HELD || (state == GJC_LOCK_UNKNOWN && *verdict == GJC_LOCK_FREE))
            *verdict = state;
    }
    return GJC_OK;
}

gjc_status gjc_mailbox_attach(gjc_mailbox *mailbox, gjc_error **error)
{
    if (gjc_mail_hold_is_set(&mailbox->attachment))
        return GJC_OK;
    /* Nobody takes the lock of a dead receiver, or of a message that it acknowledged, so they would stay. */
    if (mailbox->settings.has_lock_files)
        (void)inspect_lock_files(mailbox, "", true, &(int32_t){0}, NULL);
    return gjc_mail_hold_try(mailbox, GJC_HOLD_RECEIVERS, &mailbox->attachment, error);
}

gjc_status gjc_mailbox_find_receiver(const gjc_mailbox *mailbox, int32_t *verdict, gjc_error **error)
{
    if (mailbox->settings.has_lock_files)
        return inspect_lock_files(mailbox, RECEIVER_PREFIX, false, verdict, error);
    uint64_t end;
    GJC_TRY(gjc_mail_hold_probe(mailbox, GJC_HOLD_RECEIVERS, &end, error));
    *verdict = end > 0 ? GJC_LOCK_HELD : GJC_LOCK_FREE;
    return GJC_OK;
}
