/* Receiving. It never waits for a lock, so a stopped process holds up only the message that it has. */
#include "mailbox/message.h"
#include "mailbox/tail.h"
#include "mailbox/tidy.h"
#include "mailbox/watch.h"

/* Stepping over this many acknowledged records costs less than linking over them each time. */
#define STEPS_BEFORE_TIDYING 8

/* What one walk met. */
struct findings {
    bool has_held;
    bool is_untidy;
    bool has_gap;
    bool is_unsure;
    gjc_error **postponed; /* why damage could not be set aside; it outlasts the walk */
};

/* Damage stays where it is until its bytes are saved. On a full disk that must not hold up the messages after
 * it, since receiving them is what makes room. Takes the caught error. */
static gjc_status postpone_if_unsaved(const struct findings *findings, gjc_status status, gjc_error **caught,
                                      gjc_error **error)
{
    if (status != GJC_ERR_IO)
        return status == GJC_OK ? GJC_OK : gjc_error_forward(error, caught);
    if (!*findings->postponed)
        *findings->postponed = GJC_TAKE(*caught);
    return GJC_OK;
}

static gjc_status drop_damaged(gjc_log_reader *reader, const gjc_log_record *record,
                               const struct findings *findings, gjc_error **error)
{
    gjc_log_damage damage = {.from = record->at, .to = gjc_log_after(record)};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_log_save_damage(reader, &damage, &caught);
    if (status != GJC_OK)
        return postpone_if_unsaved(findings, status, &caught, error);
    GJC_TRY(gjc_mail_file_write_word(reader->segment->file, record->at.offset + GJC_LOG_ACKNOWLEDGED_AT,
                                     record->acknowledgement, error));
    return gjc_log_report_damage(reader->mailbox, &damage, error);
}

/* Delivers a message whose lock we have, unless another receiver has acknowledged it since it was read. */
static gjc_status deliver(gjc_log_reader *reader, gjc_log_position at, const struct findings *findings,
                          gjc_message *message, gjc_error **error)
{
    gjc_log_record *record = &message->record;
    gjc_log_reader_forget(reader);
    GJC_TRY(gjc_log_read(reader, at, record, error));
    if (record->kind != GJC_LOG_MESSAGE || record->is_acknowledged)
        return GJC_OK;
    bool is_sound;
    GJC_TRY(gjc_log_read_body(reader, record, &message->body, &is_sound, error));
    if (!is_sound)
        return drop_damaged(reader, record, findings, error);
    gjc_mail_file *segment = reader->segment->file;
    /* Its sender is still syncing, or died. A power cut must not take back a message that was delivered. */
    if (!gjc_log_is_synced(reader, at))
        GJC_TRY(gjc_mail_file_sync(segment, error));
    record->deliveries += record->deliveries < UINT32_MAX;
    GJC_TRY(gjc_mail_file_write_word(segment, at.offset + GJC_LOG_DELIVERIES_AT,
                                     gjc_log_deliveries_word(record->deliveries), error));
    message->segment = gjc_mail_file_share(segment);
    message->state = gjc_mail_file_share(reader->mailbox->state);
    return GJC_OK;
}

static gjc_status take(gjc_log_walk *walk, struct findings *findings, gjc_message **message,
                       gjc_error **error)
{
    const gjc_mailbox *mailbox = walk->reader.mailbox;
    const gjc_log_position at = walk->record.at;
    GJC_AUTO_HOLD hold = {0};
    bool is_held;
    /* The probe also finds the messages that this handle holds, whose locks it could take again. */
    GJC_TRY(gjc_log_walk_is_held(walk, &is_held, error));
    if (!is_held)
        GJC_TRY(gjc_mail_hold_try(mailbox, GJC_HOLD_MESSAGES + at.sequence, &hold, error));
    if (!gjc_mail_hold_is_set(&hold)) {
        findings->has_held = true;
        /* This can fail if the holder has finished and the segment is gone. */
        if (gjc_log_is_untouched(&walk->record))
            (void)gjc_mail_file_write_word(walk->reader.segment->file, at.offset + GJC_LOG_PASSED_AT, 1,
                                           NULL);
        return GJC_OK;
    }
    GJC_AUTO(gjc_message) made = gjc_os_alloc(sizeof *made);
    const gjc_status status =
        made ? deliver(&walk->reader, at, findings, made, error) : gjc_fail_memory(error);
    if (status != GJC_OK) {
        /* Another receiver may have gone to sleep because we had the lock. */
        gjc_mail_hold_release(&hold);
        (void)gjc_mail_file_write_word(mailbox->state, GJC_STATE_RETURNED_AT, at.sequence, NULL);
    } else if (made->segment) {
        made->hold = hold;
        hold = (gjc_mail_hold){0};
        *message = GJC_TAKE(made);
    }
    return status;
}

static gjc_status search(gjc_mailbox *mailbox, bool stops_at_gap, struct findings *findings,
                         gjc_message **message, gjc_error **error)
{
    gjc_log_walk walk;
    GJC_TRY(gjc_log_walk_start(&walk, mailbox, error));
    *findings =
        (struct findings){.is_untidy = walk.reader.state.is_removing, .postponed = findings->postponed};
    do {
        GJC_TRY(gjc_log_walk_next(&walk, error));
        findings->is_untidy |= walk.left_segment || walk.steps >= STEPS_BEFORE_TIDYING;
        findings->has_gap |= walk.stop == GJC_STOP_GAP;
        if (walk.stop == GJC_STOP_MESSAGE)
            GJC_TRY(take(&walk, findings, message, error));
    } while (!*message && !gjc_log_walk_has_ended(&walk) && !(stops_at_gap && findings->has_gap));
    findings->is_unsure = walk.stop == GJC_STOP_UNSURE;
    return GJC_OK;
}

/* If a sender has the lock, it does the same, and what it writes wakes us. */
static gjc_status settle_tail(gjc_mailbox *mailbox, gjc_error **error)
{
    GJC_AUTO_HOLD hold = {0};
    GJC_TRY(gjc_mail_hold_try(mailbox, GJC_HOLD_LOG, &hold, error));
    return gjc_mail_hold_is_set(&hold) ? gjc_log_find_tail(mailbox, &(gjc_log_tail){0}, error) : GJC_OK;
}

/* Leaves *message NULL if there is none to take now. */
static gjc_status try_once(gjc_mailbox *mailbox, gjc_message **message, gjc_error **error)
{
    GJC_AUTO(gjc_error) postponed = NULL;
    struct findings findings = {.postponed = &postponed};
    GJC_TRY(gjc_mailbox_connect(mailbox, error));
    GJC_TRY(gjc_mailbox_attach(mailbox, error));
    GJC_TRY(search(mailbox, true, &findings, message, error));
    if (findings.is_unsure) {
        GJC_TRY(settle_tail(mailbox, error));
        GJC_TRY(search(mailbox, true, &findings, message, error));
    }
    if (findings.has_gap) {
        /* This returns if the gap was none, or if another process is tidying. */
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = gjc_log_tidy(mailbox, true, &caught);
        GJC_TRY(postpone_if_unsaved(&findings, status, &caught, error));
        GJC_TRY(search(mailbox, false, &findings, message, error));
    }
    if (findings.is_untidy)
        (void)gjc_log_tidy(mailbox, false, NULL);
    if (!*message && postponed)
        return gjc_error_forward(error, &postponed);
    if (!*message && mailbox->settings.is_retired && !findings.has_held && !findings.has_gap)
        return gjc_fail(error, GJC_ERR_REFUSED, mailbox->path, "%s is retired, and has no messages left",
                        mailbox->path);
    return GJC_OK;
}

/* The first call only starts the watch, since a message may have come before that. */
static gjc_status wait_for_change(gjc_mailbox *mailbox, const gjc_deadline *deadline, gjc_error **error)
{
    if (mailbox->watch) {
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status =
            gjc_watch_next(mailbox->watch, gjc_deadline_remaining_ms(deadline), &(int64_t){0}, &caught);
        return status == GJC_OK || status == GJC_ERR_TIMEOUT ? GJC_OK : gjc_error_forward(error, &caught);
    }
    GJC_AUTO(gjc_watch) watch = NULL;
    GJC_TRY(gjc_watch_new(&watch, error));
    gjc_watch_set_cancel(watch, mailbox->cancel);
    GJC_TRY(gjc_mailbox_watch_for_receive(mailbox, watch, error));
    mailbox->watch = GJC_TAKE(watch);
    return GJC_OK;
}

gjc_status gjc_mailbox_receive(gjc_mailbox *mailbox, int64_t timeout_ms, gjc_message **message,
                               gjc_error **error)
{
    GJC_REQUIRE(mailbox && message, error);
    GJC_LIMIT_RETRIES(timeout_ms, mailbox->cancel);
    gjc_deadline deadline;
    GJC_TRY(gjc_mailbox_start_call(mailbox, timeout_ms, &deadline, error));
    for (;;) {
        gjc_message *taken = NULL;
        const gjc_status status = try_once(mailbox, &taken, error);
        gjc_mailbox_end_call(mailbox);
        GJC_TRY(status);
        if (taken) {
            *message = taken;
            return GJC_OK;
        }
        if (gjc_deadline_check(&deadline) == GJC_ERR_TIMEOUT)
            return gjc_fail(error, GJC_ERR_TIMEOUT, mailbox->path, "%s has no message to take",
                            mailbox->path);
        GJC_TRY(wait_for_change(mailbox, &deadline, error));
    }
}
