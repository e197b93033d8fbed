/* Sending, and the other changes that are made under the log's lock. */
#include "base/checksum.h"
#include "base/json_writer.h"
#include "mailbox/keys.h"
#include "mailbox/tail.h"
#include "mailbox/walk.h"

#include <inttypes.h>

struct usage {
    uint64_t messages;
    uint64_t bytes;
};

static void add_span(struct usage *usage, gjc_log_position from, gjc_log_position to)
{
    usage->messages += to.sequence > from.sequence ? to.sequence - from.sequence : 0;
    usage->bytes += to.bytes > from.bytes ? to.bytes - from.bytes : 0;
}

static bool has_room(const gjc_mail_settings *settings, struct usage usage, size_t size)
{
    return usage.messages < (uint64_t)settings->most_messages &&
           usage.bytes + size <= (uint64_t)settings->most_bytes;
}

/* Only the messages that have been delivered are looked at, so a long queue costs nothing. */
static gjc_status measure(gjc_mailbox *mailbox, gjc_log_position end, struct usage *usage, gjc_error **error)
{
    gjc_log_walk walk;
    GJC_TRY(gjc_log_walk_start(&walk, mailbox, error));
    *usage = (struct usage){0};
    for (;;) {
        GJC_TRY(gjc_log_walk_next(&walk, error));
        if (gjc_log_walk_has_ended(&walk))
            return GJC_OK;
        if (walk.stop != GJC_STOP_MESSAGE)
            continue;
        const bool is_last_to_look_at = gjc_log_is_untouched(&walk.record);
        add_span(usage, walk.record.at, is_last_to_look_at ? end : gjc_log_after(&walk.record));
        if (is_last_to_look_at)
            return GJC_OK;
    }
}

static gjc_status check_room(gjc_mailbox *mailbox, const gjc_log_tail *tail, size_t size, gjc_error **error)
{
    const gjc_mail_settings *settings = &mailbox->settings;
    struct usage usage = {0};
    add_span(&usage, tail->state.head, tail->end);
    if (!has_room(settings, usage, size))
        GJC_TRY(measure(mailbox, tail->end, &usage, error));
    if (has_room(settings, usage, size))
        return GJC_OK;
    GJC_AUTO_JSON_WRITER details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_json_uint64(&details, "messages", usage.messages);
    gjc_json_uint64(&details, "bytes", usage.bytes);
    gjc_json_int64(&details, "mostMessages", settings->most_messages);
    gjc_json_int64(&details, "mostBytes", settings->most_bytes);
    gjc_json_end_object(&details);
    gjc_error_make(error, GJC_ERR_LIMIT, 0, mailbox->path,
                   "%s is full: it has %" PRIu64 " of at most %" PRId64 " messages and %" PRIu64
                   " of at most %" PRId64 " bytes, and this message has %zu bytes",
                   mailbox->path, usage.messages, settings->most_messages, usage.bytes, settings->most_bytes,
                   size);
    gjc_error_set_details(error, &details.text);
    return GJC_ERR_LIMIT;
}

static gjc_status fail_no_receiver(const gjc_mailbox *mailbox, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_NOT_FOUND, mailbox->path, "%s has no receiver", mailbox->path);
}

static gjc_status check_receiver(const gjc_mailbox *mailbox, gjc_error **error)
{
    int32_t verdict;
    GJC_TRY(gjc_mailbox_find_receiver(mailbox, &verdict, error));
    if (verdict == GJC_LOCK_FREE)
        return fail_no_receiver(mailbox, error);
    if (verdict != GJC_LOCK_HELD)
        return gjc_fail(error, GJC_ERR_UNCERTAIN, mailbox->path, "no receiver of %s is proven to be alive",
                        mailbox->path);
    return GJC_OK;
}

static bool fits(const gjc_log_record *record)
{
    return gjc_log_after(record).offset + GJC_LOG_HEADER_SIZE <= gjc_log_capacity(record->at.segment);
}

/* Writes the message and the marker after it. A message that is larger than its segment seals it, so that the
 * segment can be removed as soon as the message is acknowledged. */
static gjc_status write_message(gjc_mailbox *mailbox, const gjc_log_record *record, const void *data,
                                gjc_error **error)
{
    const gjc_log_record marker = {.kind = fits(record) ? GJC_LOG_END : GJC_LOG_SEAL,
                                   .at = gjc_log_after(record)};
    const size_t size = (size_t)(marker.at.offset - record->at.offset);
    GJC_AUTO_FREE char *bytes = gjc_os_alloc(size + GJC_LOG_HEADER_SIZE);
    if (!bytes)
        return gjc_fail_memory(error);
    gjc_log_encode_header(record, bytes);
    memcpy(bytes + GJC_LOG_HEADER_SIZE, data, record->size);
    gjc_log_encode_header(&marker, bytes + size);
    const gjc_status status = gjc_mail_file_write(mailbox->last_segment.file, record->at.offset, bytes,
                                                  size + GJC_LOG_HEADER_SIZE, error);
    /* A write that fails may have got far enough. */
    gjc_log_tail tail;
    if (status != GJC_OK &&
        (gjc_log_find_tail(mailbox, &tail, NULL) != GJC_OK || tail.end.sequence > record->at.sequence))
        return gjc_error_restate(error, GJC_ERR_MAYBE_COMMITTED);
    return status;
}

static gjc_status append(gjc_mailbox *mailbox, gjc_mail_hold *hold, gjc_log_tail *tail,
                         gjc_log_record *record, const void *data, gjc_error **error)
{
    record->at = tail->end;
    GJC_TRY(gjc_mail_hold_verify(hold, error));
    if (!fits(record) && record->at.offset > 0) {
        GJC_TRY(gjc_log_write_marker(mailbox, GJC_LOG_SEAL, tail->end, error));
        GJC_TRY(gjc_log_find_tail(mailbox, tail, error));
        GJC_TRY(gjc_mail_hold_verify(hold, error));
        record->at = tail->end;
    }
    record->synced = tail->state.synced.sequence;
    GJC_TRY(write_message(mailbox, record, data, error));
    gjc_status status;
    if (gjc_log_has_key(record->key) || !fits(record)) {
        /* This syncs the message, and then records its key or makes the next segment. */
        status = gjc_log_find_tail(mailbox, tail, error);
    } else {
        /* Others append while we sync, and one write to the disk then serves several of us. */
        gjc_mail_hold_release(hold);
        status = gjc_mail_file_sync(mailbox->last_segment.file, error);
        if (status == GJC_OK)
            (void)gjc_log_note_synced(mailbox, gjc_log_after(record), NULL);
    }
    return status == GJC_OK ? GJC_OK : gjc_error_restate(error, GJC_ERR_MAYBE_COMMITTED);
}

/* Sets record->at.sequence. */
static gjc_status send_record(gjc_mailbox *mailbox, gjc_log_record *record, const void *data, uint32_t flags,
                              const gjc_deadline *deadline, gjc_error **error)
{
    GJC_AUTO_HOLD hold = {0};
    gjc_log_tail tail;
    /* A mailbox that does not exist has no receiver, and is not made for a send that must fail. */
    if ((flags & GJC_MAILBOX_NEED_RECEIVER) && mailbox->settings.id == 0) {
        GJC_TRY(gjc_mail_settings_refresh(mailbox->path, &mailbox->settings, error));
        if (mailbox->settings.id == 0)
            return fail_no_receiver(mailbox, error);
    }
    GJC_TRY(gjc_log_lock(mailbox, deadline, &hold, error));
    GJC_TRY(gjc_log_find_tail(mailbox, &tail, error));
    if (gjc_log_has_key(record->key))
        GJC_TRY(gjc_mail_keys_find(mailbox, record->key, &record->at.sequence, error));
    if (record->at.sequence != 0)
        return GJC_OK;
    if (mailbox->settings.is_retired)
        return gjc_fail(error, GJC_ERR_REFUSED, mailbox->path, "%s is retired", mailbox->path);
    if (flags & GJC_MAILBOX_NEED_RECEIVER)
        GJC_TRY(check_receiver(mailbox, error));
    GJC_TRY(check_room(mailbox, &tail, record->size, error));
    return append(mailbox, &hold, &tail, record, data, error);
}

gjc_status gjc_mailbox_send(gjc_mailbox *mailbox, const void *data, size_t size, const char *once_key,
                            uint32_t flags, int64_t timeout_ms, int64_t *sequence, gjc_error **error)
{
    GJC_REQUIRE(mailbox && (data || size == 0), error);
    GJC_REQUIRE_FLAGS(flags, GJC_MAILBOX_NEED_RECEIVER, error);
    GJC_LIMIT_RETRIES(timeout_ms, mailbox->cancel);
    if (size > GJC_MESSAGE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the message is larger than the limit of 16 MiB");
    if (once_key)
        GJC_TRY(gjc_mailbox_check_text(once_key, "key", error));
    gjc_deadline deadline;
    GJC_TRY(gjc_mailbox_start_call(mailbox, timeout_ms, &deadline, error));
    data = data ? data : "";
    gjc_log_record record = {
        .kind = GJC_LOG_MESSAGE,
        .size = (uint32_t)size,
        .body_checksum = gjc_checksum(0, data, size),
        .key = once_key ? gjc_mail_key_of(once_key) : (gjc_log_key){{0, 0}},
    };
    const gjc_status status = send_record(mailbox, &record, data, flags, &deadline, error);
    gjc_mailbox_end_call(mailbox);
    if (status == GJC_OK && sequence)
        *sequence = (int64_t)record.at.sequence;
    return status;
}

/* `change` has zeros for what stays. */
static gjc_status change_settings(gjc_mailbox *mailbox, gjc_mail_settings change, int64_t timeout_ms,
                                  gjc_error **error)
{
    GJC_LIMIT_RETRIES(timeout_ms, mailbox->cancel);
    gjc_deadline deadline;
    GJC_AUTO_HOLD hold = {0};
    GJC_TRY(gjc_mailbox_start_call(mailbox, timeout_ms, &deadline, error));
    GJC_TRY(gjc_log_lock(mailbox, &deadline, &hold, error));
    GJC_TRY(gjc_mail_file_write_word(mailbox->state, GJC_STATE_WANTED_AT, 0, error));
    gjc_mail_settings settings = mailbox->settings;
    if (change.has_lock_files && !settings.has_lock_files)
        return gjc_fail(error, GJC_ERR_CONFLICT, mailbox->path, "%s was already made with kernel locks",
                        mailbox->path);
    settings.is_retired |= change.is_retired;
    settings.most_messages = change.most_messages ? change.most_messages : settings.most_messages;
    settings.most_bytes = change.most_bytes ? change.most_bytes : settings.most_bytes;
    GJC_TRY(gjc_mail_hold_verify(&hold, error));
    return gjc_mail_settings_replace(&settings, error);
}

gjc_status gjc_mailbox_configure(gjc_mailbox *mailbox, int64_t most_messages, int64_t most_bytes,
                                 uint32_t flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(mailbox, error);
    GJC_REQUIRE_FLAGS(flags, GJC_MAILBOX_LOCK_FILES, error);
    GJC_REQUIRE_THAT(most_messages >= 0 && most_bytes >= 0, error, "a limit cannot be negative");
    const gjc_mail_settings change = {
        .most_messages = most_messages, .most_bytes = most_bytes, .has_lock_files = flags != 0};
    mailbox->wants_lock_files |= change.has_lock_files;
    return change_settings(mailbox, change, timeout_ms, error);
}

gjc_status gjc_mailbox_retire(gjc_mailbox *mailbox, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(mailbox, error);
    return change_settings(mailbox, (gjc_mail_settings){.is_retired = true}, timeout_ms, error);
}
