/* Describing the mailboxes in a directory. */
#include "base/path.h"
#include "base/text.h"
#include "base/value.h"
#include "file/directory.h"
#include "mailbox/walk.h"

#include <inttypes.h>
#include <stdlib.h>

struct description {
    const char *file_name;
    char *name;
    char *json;
};

struct counts {
    int64_t messages;
    int64_t held;
    uint64_t bytes;
    int32_t receiver;
    uint64_t first_unreadable; /* a sequence number, or 0 */
};

static gjc_status count(gjc_mailbox *mailbox, struct counts *counts, gjc_error **error)
{
    gjc_log_walk walk;
    GJC_TRY(gjc_mailbox_find_receiver(mailbox, &counts->receiver, error));
    GJC_TRY(gjc_log_walk_start(&walk, mailbox, error));
    do {
        GJC_TRY(gjc_log_walk_next(&walk, error));
        if (walk.stop == GJC_STOP_GAP && counts->first_unreadable == 0)
            counts->first_unreadable = walk.record.at.sequence;
        if (walk.stop != GJC_STOP_MESSAGE)
            continue;
        bool is_held = false;
        if (walk.record.deliveries > 0)
            GJC_TRY(gjc_log_walk_is_held(&walk, &is_held, error));
        counts->messages++;
        counts->held += is_held;
        counts->bytes += walk.record.size;
    } while (!gjc_log_walk_has_ended(&walk));
    return GJC_OK;
}

/* Without settings, it gives GJC_ERR_NOT_FOUND only if there is no log either. */
static gjc_status connect_if_created(gjc_mailbox *mailbox, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    if (gjc_mailbox_connect(mailbox, &caught) != GJC_ERR_NOT_FOUND)
        return caught ? gjc_error_forward(error, &caught) : GJC_OK;
    uint64_t first;
    uint64_t last;
    GJC_TRY(gjc_file_find_directory(mailbox->path, NULL, error));
    GJC_TRY(gjc_segments_find(mailbox, 0, &first, &last, error));
    /* The settings are created before the log, so they may have come in between. */
    const gjc_status status = gjc_mailbox_connect(mailbox, first == 0 ? error : NULL);
    if (status == GJC_OK || first == 0)
        return status;
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    return gjc_fail(error, GJC_ERR_CORRUPT, mailbox->path,
                    "%s has a log, but no usable " GJC_MAILBOX_SETTINGS, mailbox->path);
}

/* A gap may be a segment that was removed during the walk, but a second walk does not come to that one. */
static gjc_status count_unless_damaged(gjc_mailbox *mailbox, struct counts *counts, gjc_error **error)
{
    GJC_TRY(connect_if_created(mailbox, error));
    GJC_TRY(count(mailbox, counts, error));
    const uint64_t unreadable = counts->first_unreadable;
    if (unreadable == 0)
        return GJC_OK;
    *counts = (struct counts){0};
    GJC_TRY(count(mailbox, counts, error));
    if (counts->first_unreadable != unreadable)
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_CORRUPT, mailbox->path,
                    "%s is damaged: message %" PRIu64 " cannot be read", mailbox->path, unreadable);
}

static void write_counts(gjc_json_writer *writer, const gjc_mail_settings *settings,
                         const struct counts *counts)
{
    gjc_json_integer(writer, "messages", counts->messages);
    gjc_json_integer(writer, "held", counts->held);
    gjc_json_uint64(writer, "bytes", counts->bytes);
    gjc_json_int64(writer, "mostMessages", settings->most_messages);
    gjc_json_int64(writer, "mostBytes", settings->most_bytes);
    gjc_json_text(writer, "locks", settings->has_lock_files ? "file" : "kernel");
    gjc_json_boolean(writer, "hasReceiver", counts->receiver == GJC_LOCK_HELD);
    gjc_json_boolean(writer, "retired", settings->is_retired);
}

/* Leaves the description empty for a mailbox whose creation has not finished. */
static gjc_status describe(const char *directory, struct description *description, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, description->file_name);
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    GJC_AUTO(gjc_error) caught = NULL;
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_mailbox_open_existing(path, true, &mailbox, error));
    struct counts counts = {0};
    const gjc_status status = count_unless_damaged(mailbox, &counts, &caught);
    if (status == GJC_ERR_NOT_FOUND)
        return GJC_OK;
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    if (status == GJC_OK) {
        description->name = GJC_TAKE(mailbox->settings.name);
        gjc_json_text(&writer, "name", description->name);
    }
    gjc_json_path(&writer, "path", path);
    if (status == GJC_OK)
        write_counts(&writer, &mailbox->settings, &counts);
    else
        gjc_json_text(&writer, "error", gjc_error_message(caught));
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, &description->json, error);
}

static int compare(const void *left, const void *right)
{
    const struct description *a = left;
    const struct description *b = right;
    if (a->name && b->name)
        return strcmp(a->name, b->name);
    return a->name ? -1 : b->name ? 1 : strcmp(a->file_name, b->file_name);
}

gjc_status gjc_mailbox_list(const char *directory, gjc_value **list, gjc_error **error)
{
    GJC_REQUIRE(directory && list, error);
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_path_absolute(directory, &absolute, error));
    GJC_TRY(gjc_file_find_directory(absolute, NULL, error));
    GJC_TRY(gjc_mail_list_directory(absolute, &names, error));
    GJC_AUTO_FREE struct description *descriptions = gjc_os_alloc((names.count + 1) * sizeof *descriptions);
    if (!descriptions)
        return gjc_fail_memory(error);
    gjc_status status = GJC_OK;
    for (size_t i = 0; i < names.count; i++) {
        descriptions[i].file_name = names.entries[i].name;
        if (status == GJC_OK && gjc_text_ends_with(names.entries[i].name, GJC_MAILBOX_SUFFIX))
            status = describe(absolute, &descriptions[i], error);
    }
    qsort(descriptions, names.count, sizeof *descriptions, compare);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_array(&writer, NULL);
    for (size_t i = 0; i < names.count; i++) {
        if (descriptions[i].json)
            gjc_json_raw(&writer, NULL, descriptions[i].json, strlen(descriptions[i].json));
        gjc_os_free(descriptions[i].json);
        gjc_os_free(descriptions[i].name);
    }
    gjc_json_end_array(&writer);
    return status == GJC_OK ? gjc_value_from_writer(&writer, list, error) : status;
}
