#include "mailbox/handle.h"

#include "base/cancel.h"
#include "base/path.h"
#include "base/text.h"

/* A read can see half of another process's write. */
#define STATE_READS 3

gjc_status gjc_mailbox_check_text(const char *text, const char *what, gjc_error **error)
{
    GJC_REQUIRE_THAT(text[0], error, "the %s is empty", what);
    return gjc_text_check(text, what, GJC_MAILBOX_TEXT_MAX, error);
}

gjc_status gjc_mailbox_open_existing(const char *path, bool is_read_only, gjc_mailbox **mailbox,
                                     gjc_error **error)
{
    GJC_AUTO(gjc_mailbox) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->path = gjc_text_copy(path)))
        return gjc_fail_memory(error);
    made->is_read_only = is_read_only;
    *mailbox = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_mailbox_open(const char *directory, const char *name, gjc_mailbox **mailbox, gjc_error **error)
{
    GJC_REQUIRE(directory && name && mailbox, error);
    GJC_TRY(gjc_mailbox_check_text(name, "mailbox's name", error));
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_path_absolute(directory, &absolute, error));
    GJC_AUTO_BUFFER path = {0};
    gjc_buffer_add_text(&path, absolute);
    gjc_path_add(&path, "");
    GJC_TRY(gjc_path_add_key(&path, name, error));
    gjc_buffer_add_text(&path, GJC_MAILBOX_SUFFIX);
    if (path.failed)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_mailbox) made = NULL;
    GJC_TRY(gjc_mailbox_open_existing(path.data, false, &made, error));
    GJC_TRY(gjc_text_set(&made->name, name, error));
    *mailbox = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_mailbox_set_cancel(gjc_mailbox *mailbox, gjc_cancel *cancel)
{
    if (!mailbox)
        return;
    gjc_cancel_attach(&mailbox->cancel, cancel);
    gjc_watch_set_cancel(mailbox->watch, cancel);
}

gjc_status gjc_mailbox_start_call(const gjc_mailbox *mailbox, int64_t timeout_ms, gjc_deadline *deadline,
                                  gjc_error **error)
{
    GJC_TRY(gjc_deadline_start(deadline, timeout_ms, mailbox->cancel, error));
    if (gjc_cancel_is_triggered(mailbox->cancel))
        return gjc_fail(error, GJC_ERR_CANCELLED, mailbox->path, "the call on %s was cancelled",
                        mailbox->path);
    return GJC_OK;
}

static void close_segments(gjc_mailbox *mailbox)
{
    gjc_mail_file_free(GJC_TAKE(mailbox->last_segment.file));
    gjc_mail_file_free(GJC_TAKE(mailbox->walked_segment.file));
}

void gjc_mailbox_end_call(gjc_mailbox *mailbox)
{
    if (!mailbox->settings.is_local)
        close_segments(mailbox);
}

static void disconnect(gjc_mailbox *mailbox)
{
    close_segments(mailbox);
    gjc_mail_hold_release(&mailbox->attachment);
    gjc_mail_file_free(GJC_TAKE(mailbox->holder));
    gjc_mail_file_free(GJC_TAKE(mailbox->state));
}

void gjc_mailbox_free(gjc_mailbox *mailbox)
{
    if (!mailbox)
        return;
    disconnect(mailbox);
    gjc_mail_settings_clear(&mailbox->settings);
    gjc_watch_free(mailbox->watch);
    gjc_cancel_free(mailbox->cancel);
    gjc_os_free(mailbox->name);
    gjc_os_free(mailbox->path);
    gjc_os_free(mailbox);
}

static gjc_status open_state(const gjc_mailbox *mailbox, gjc_mail_file **file, gjc_error **error)
{
    const bool is_local = mailbox->settings.is_local;
    if (mailbox->is_read_only)
        return gjc_mail_file_open(mailbox->path, GJC_MAILBOX_STATE, GJC_OS_READ, is_local, file, error);
    /* In a new file both positions are unknown, so whoever needs one finds it from the log. */
    return gjc_mail_file_provide(mailbox->path, GJC_MAILBOX_STATE, GJC_STATE_SIZE, is_local, file, error);
}

gjc_status gjc_mailbox_connect(gjc_mailbox *mailbox, gjc_error **error)
{
    gjc_mail_settings *settings = &mailbox->settings;
    const int64_t old_id = settings->id;
    GJC_TRY(gjc_mail_settings_refresh(mailbox->path, settings, error));
    if (settings->id != old_id || !gjc_mailbox_is_connected(mailbox))
        disconnect(mailbox);
    /* A handle that has used the mailbox does not make it again at once, in the middle of its deletion. */
    if (settings->id == 0 && old_id == 0 && mailbox->name) {
        GJC_TRY(gjc_mail_settings_create(mailbox->path, mailbox->name, mailbox->wants_lock_files, error));
        GJC_TRY(gjc_mail_settings_refresh(mailbox->path, settings, error));
    }
    if (settings->id == 0)
        return gjc_fail(error, GJC_ERR_NOT_FOUND, mailbox->path, "%s was deleted", mailbox->path);
    if (mailbox->state)
        return GJC_OK;
    if (!settings->has_lock_files && !settings->is_local)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, mailbox->path,
                        "%s uses kernel locks, which do not reach through this mount; to share a mailbox, "
                        "create it with lock files",
                        mailbox->path);
    if (!settings->has_lock_files && !mailbox->is_read_only)
        GJC_TRY(open_state(mailbox, &mailbox->holder, error));
    return open_state(mailbox, &mailbox->state, error);
}

gjc_status gjc_mailbox_read_state(const gjc_mailbox *mailbox, gjc_mail_state *state, gjc_error **error)
{
    *state = (gjc_mail_state){0};
    for (int reads = 0; mailbox->state && reads < STATE_READS; reads++) {
        char bytes[GJC_STATE_SIZE];
        GJC_TRY(gjc_mail_file_read(mailbox->state, 0, bytes, sizeof bytes, error));
        state->head = gjc_log_decode_position(bytes + GJC_STATE_HEAD_AT);
        state->synced = gjc_log_decode_position(bytes + GJC_STATE_SYNCED_AT);
        state->is_wanted = gjc_log_load(bytes + GJC_STATE_WANTED_AT) != 0;
        state->is_removing = gjc_log_load(bytes + GJC_STATE_REMOVING_AT) != 0;
        if (state->head.segment != 0 && state->synced.segment != 0)
            break;
    }
    return GJC_OK;
}
