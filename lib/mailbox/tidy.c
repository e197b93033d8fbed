#include "mailbox/tidy.h"

#include "base/json_writer.h"
#include "base/path.h"

#include <inttypes.h>
#include <stdio.h>

gjc_status gjc_log_save_damage(gjc_log_reader *reader, gjc_log_damage *damage, gjc_error **error)
{
    const gjc_log_position from = damage->from;
    GJC_TRY(gjc_segment_open(reader->mailbox, from.segment, reader->segment, error));
    const gjc_mail_file *file = reader->segment->file;
    if (!file)
        return GJC_OK;
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_origin(file->handle.fd, &status, &(gjc_os_origin){0});
    if (result < 0)
        return gjc_fail_os(error, result, file->path, "cannot examine %s", file->path);
    uint64_t end =
        damage->to.segment == from.segment ? damage->to.offset : GJC_MESSAGE_MAX + GJC_LOG_SEGMENT_SIZE;
    end = end < status.size ? end : status.size;
    if (end <= from.offset)
        return GJC_OK;
    const size_t size = (size_t)(end - from.offset);
    GJC_AUTO_FREE char *bytes = gjc_os_alloc(size);
    if (!bytes)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_mail_file_read(file, from.offset, bytes, size, error));
    snprintf(damage->saved_name, sizeof damage->saved_name, "%" PRIu64 ".damaged", from.sequence);
    return gjc_mail_file_create(reader->mailbox->path, damage->saved_name, bytes, size, 0, error);
}

gjc_status gjc_log_report_damage(const gjc_mailbox *mailbox, const gjc_log_damage *damage, gjc_error **error)
{
    const uint64_t first = damage->from.sequence;
    const uint64_t last = damage->to.sequence - 1;
    GJC_AUTO_FREE char *saved =
        damage->saved_name[0] ? gjc_path_join(mailbox->path, damage->saved_name) : NULL;
    GJC_AUTO_JSON_WRITER details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_json_uint64(&details, "first", first);
    gjc_json_uint64(&details, "last", last);
    if (saved)
        gjc_json_path(&details, "saved", saved);
    gjc_json_end_object(&details);
    char which[64];
    if (first == last)
        snprintf(which, sizeof which, "message %" PRIu64, first);
    else
        snprintf(which, sizeof which, "messages %" PRIu64 " to %" PRIu64, first, last);
    gjc_error_make(error, GJC_ERR_CORRUPT, 0, mailbox->path, "%s is damaged: %s cannot be read%s%s",
                   mailbox->path, which, saved ? "; what is left was saved as " : "", saved ? saved : "");
    gjc_error_set_details(error, &details.text);
    return GJC_ERR_CORRUPT;
}

/* Makes the walk's previous stop lead to `target`. */
static gjc_status link_to(const gjc_log_walk *walk, gjc_log_position target, bool is_durable,
                          gjc_error **error)
{
    const gjc_mailbox *mailbox = walk->reader.mailbox;
    const gjc_log_position from = walk->previous;
    gjc_open_segment segment = {0};
    if (from.segment != 0)
        GJC_TRY(gjc_segment_open(mailbox, from.segment, &segment, error));
    GJC_AUTO(gjc_mail_file) file = from.segment != 0 ? segment.file : gjc_mail_file_share(mailbox->state);
    if (!file)
        return gjc_fail(error, GJC_ERR_NOT_FOUND, mailbox->path, "a part of %s was deleted", mailbox->path);
    /* The sender that made the target's segment may have died before it synced the name. */
    if (target.segment > walk->reader.state.synced.segment)
        GJC_TRY(gjc_path_sync_or_fail(mailbox->path, error));
    GJC_TRY(gjc_mail_file_write_position(
        file, from.segment != 0 ? from.offset + GJC_LOG_NEXT_AT : GJC_STATE_HEAD_AT, target, error));
    return is_durable ? gjc_mail_file_sync(file, error) : GJC_OK;
}

static gjc_status set_removing(gjc_log_walk *walk, bool is_removing, gjc_error **error)
{
    if (walk->reader.state.is_removing == is_removing)
        return GJC_OK;
    walk->reader.state.is_removing = is_removing;
    return gjc_mail_file_write_word(walk->reader.mailbox->state, GJC_STATE_REMOVING_AT, is_removing, error);
}

/* The flag makes the next receiver remove the segments if we die between the link and the removal. */
static gjc_status link_and_remove(gjc_log_walk *walk, gjc_log_position target, gjc_error **error)
{
    GJC_TRY(set_removing(walk, true, error));
    GJC_TRY(link_to(walk, target, true, error));
    return gjc_segments_remove(walk->reader.mailbox, walk->previous.segment, target.segment, error);
}

static gjc_status confirm_gap(gjc_log_walk *walk, gjc_error **error)
{
    for (uint64_t replaced = 0; walk->stop == GJC_STOP_GAP && walk->record.kind == GJC_LOG_MISSING;) {
        const char *path = walk->reader.mailbox->path;
        if (walk->record.at.segment == replaced)
            return gjc_fail(error, GJC_ERR_IO, path, "a file in %s exists, but cannot be found", path);
        replaced = walk->record.at.segment;
        GJC_TRY(gjc_segment_replace_missing(walk->reader.mailbox, replaced, error));
        GJC_TRY(gjc_log_walk_again(walk, error));
    }
    return GJC_OK;
}

/* The next receiver removes the segments, so that no failure can come between the link and the report. */
static gjc_status drop_gap(gjc_log_walk *walk, gjc_error **error)
{
    gjc_log_damage damage = {.from = walk->record.at, .to = walk->resume};
    GJC_TRY(gjc_log_save_damage(&walk->reader, &damage, error));
    GJC_TRY(set_removing(walk, true, error));
    GJC_TRY(link_to(walk, damage.to, false, error));
    return gjc_log_report_damage(walk->reader.mailbox, &damage, error);
}

gjc_status gjc_log_tidy(gjc_mailbox *mailbox, bool reports_damage, gjc_error **error)
{
    GJC_AUTO_HOLD hold = {0};
    GJC_TRY(gjc_mail_hold_try(mailbox, GJC_HOLD_TIDYING, &hold, error));
    if (!gjc_mail_hold_is_set(&hold))
        return GJC_OK;
    gjc_log_walk walk;
    GJC_TRY(gjc_log_walk_start(&walk, mailbox, error));
    const bool was_interrupted = walk.reader.state.is_removing;
    do {
        GJC_TRY(gjc_log_walk_next(&walk, error));
        if (reports_damage)
            GJC_TRY(confirm_gap(&walk, error));
        if (walk.stop == GJC_STOP_GAP && reports_damage)
            return drop_gap(&walk, error);
        if (walk.left_segment || (was_interrupted && walk.previous.segment + 1 < walk.record.at.segment))
            GJC_TRY(link_and_remove(&walk, walk.record.at, error));
        else if (walk.steps > 0)
            GJC_TRY(link_to(&walk, walk.record.at, false, error));
    } while (walk.stop == GJC_STOP_MESSAGE && !gjc_log_is_untouched(&walk.record));
    return set_removing(&walk, false, error);
}
