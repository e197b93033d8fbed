/* The file is written under its final name, since a rename would cost a second commit of the file system's
 * journal. A crash can therefore tear it. To tell that from damage, one byte of the header is changed after
 * the syncs: a bad checksum is damage only with that byte. */
#include "batch/intent.h"

#include "base/checksum.h"
#include "base/ownership.h"
#include "base/shape.h"
#include "file/place.h"
#include "file/read.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

#define FAMILY "gjc-intent"
#define MAGIC FAMILY "1 "
#define UNSYNCED '-'
#define SYNCED "+"

enum {
    STATE_AT = sizeof MAGIC - 1,
    CHECKSUM_AT = STATE_AT + 2,
    HEADER_SIZE = CHECKSUM_AT + 16 + 1,
};

static void format_header(char header[HEADER_SIZE + 1], const char *payload, size_t size)
{
    snprintf(header, HEADER_SIZE + 1, MAGIC "%c %016" PRIx64 "\n", UNSYNCED, gjc_checksum(0, payload, size));
}

static gjc_os_result sync_with_name(const gjc_intent *intent, gjc_os_handle fd)
{
    const gjc_os_result result = gjc_os_sync(fd);
    return result < 0 ? result : gjc_os_sync_directory(intent->directory);
}

gjc_status gjc_intent_decide(const gjc_intent *intent, const void *payload, size_t size, uint32_t mode,
                             gjc_error **error)
{
    char header[HEADER_SIZE + 1];
    format_header(header, payload, size);
    GJC_AUTO_FD gjc_os_handle fd = gjc_ownership_create_file(intent->directory, intent->name, mode);
    if (fd < 0)
        return gjc_file_fail_os(error, fd, intent->path, "cannot create %s", intent->path);
    /* The header comes last, so a failure of the first write cannot leave a sound file. */
    gjc_os_result result = gjc_os_write_at(fd, payload, size, HEADER_SIZE);
    const bool may_be_sound = result >= 0;
    if (result >= 0)
        result = gjc_os_write_at(fd, header, HEADER_SIZE, 0);
    if (result >= 0)
        result = sync_with_name(intent, fd);
    if (result >= 0) {
        (void)gjc_os_write_at(fd, SYNCED, 1, STATE_AT);
        return GJC_OK;
    }
    /* After a failed sync, a finder's own sync may succeed without writing anything. */
    gjc_os_close(gjc_take_fd(&fd));
    (void)gjc_os_unlink(intent->directory, intent->name);
    return gjc_fail_os_as(error, may_be_sound ? GJC_ERR_MAYBE_COMMITTED : gjc_status_of(result), result,
                          intent->path, "cannot write %s", intent->path);
}

static bool is_sound(const gjc_buffer *content)
{
    if (content->length < HEADER_SIZE)
        return false;
    char header[HEADER_SIZE + 1];
    format_header(header, content->data + HEADER_SIZE, content->length - HEADER_SIZE);
    header[STATE_AT] = content->data[STATE_AT];
    return memcmp(header, content->data, HEADER_SIZE) == 0;
}

/* Whether each byte up to the state is either unwritten or as it is before the syncs. */
static bool is_torn(const gjc_buffer *content)
{
    for (size_t i = 0; i <= STATE_AT && i < content->length; i++)
        if (content->data[i] != '\0' && content->data[i] != (i < STATE_AT ? MAGIC[i] : UNSYNCED))
            return false;
    return true;
}

gjc_status gjc_intent_check_owner(const gjc_intent *intent, const gjc_os_stat *status, gjc_error **error)
{
    if (status->owner == gjc_os_user())
        return GJC_OK;
    gjc_os_stat directory;
    const gjc_os_result result = gjc_os_stat_fd(intent->directory, &directory);
    if (result < 0)
        return gjc_fail_os(error, result, intent->path, "cannot examine the directory of %s", intent->path);
    if (gjc_ownership_may_be_planted(status, &directory))
        return gjc_fail(error, GJC_ERR_REFUSED, intent->path,
                        "%s is another user's file in a shared sticky directory; only that user can finish "
                        "the changes that it lists",
                        intent->path);
    return GJC_OK;
}

gjc_status gjc_intent_find(const gjc_intent *intent, size_t limit, enum gjc_intent_state *state,
                           gjc_buffer *payload, gjc_error **error)
{
    const char *path = intent->path;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_os_stat status;
    *state = GJC_INTENT_ABSENT;
    const gjc_status opening =
        gjc_file_open(intent->directory, intent->name, path, GJC_FILE_NO_SYMLINKS, &fd, &status, &caught);
    if (opening != GJC_OK)
        return opening == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
    GJC_TRY(gjc_intent_check_owner(intent, &status, error));
    /* Without the lock, a plain read could pair the final header with a payload that was still short. */
    GJC_TRY(gjc_file_read_fd(fd, path, limit < SIZE_MAX / 2 ? limit + HEADER_SIZE : limit, GJC_FILE_STABLE,
                             &content, &status, error));
    *state = GJC_INTENT_UNDECIDED;
    if (!is_sound(&content)) {
        if (is_torn(&content))
            return GJC_OK;
        if (gjc_text_has_version_prefix(content.data, FAMILY, ' ') &&
            strncmp(content.data, MAGIC, STATE_AT) != 0)
            return gjc_fail_later_version(error, "list of changes", path);
        return gjc_fail(error, GJC_ERR_CORRUPT, path,
                        "%s is damaged, so the changes that it lists may have been made only in part", path);
    }
    const gjc_os_result result = content.data[STATE_AT] == SYNCED[0] ? 0 : sync_with_name(intent, fd);
    if (result < 0 && !gjc_os_is(result, GJC_OS_READ_ONLY))
        return gjc_fail_os(error, result, path, "cannot sync %s", path);
    memmove(content.data, content.data + HEADER_SIZE, content.length - HEADER_SIZE);
    gjc_buffer_set_length(&content, content.length - HEADER_SIZE);
    gjc_buffer_clear(payload);
    *payload = content;
    content = (gjc_buffer){0};
    *state = GJC_INTENT_DECIDED;
    return GJC_OK;
}

gjc_status gjc_intent_retire(const gjc_intent *intent, uint32_t flags, gjc_error **error)
{
    gjc_os_result result = gjc_os_unlink(intent->directory, intent->name);
    if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT))
        result = flags & GJC_FILE_NO_SYNC ? 0 : gjc_os_sync_directory(intent->directory);
    return result < 0 ? gjc_file_fail_os(error, result, intent->path, "cannot remove %s", intent->path)
                      : GJC_OK;
}
