#include "owner/lifecycle.h"

#include "base/path.h"
#include "base/text.h"
#include "file/read.h"
#include "file/stage.h"
#include "os/system.h"

#define RECORD_MAX ((size_t)64 * 1024)

gjc_status gjc_lifecycle_uuid(char uuid[GJC_UUID_SIZE], gjc_error **error)
{
    const gjc_os_result result = gjc_uuid_random(uuid);
    return result < 0 ? gjc_fail_os(error, result, NULL, "cannot get random bytes") : GJC_OK;
}

char *gjc_lifecycle_path(const gjc_launch *launch, enum gjc_lifecycle_file file, const char *token)
{
    static const char *const affixes[][2] = {[GJC_LIFECYCLE_BINDING] = {"child-", ".binding.json"},
                                             [GJC_LIFECYCLE_RECEIPT] = {"sigabrt-", ".receipt.json"},
                                             [GJC_LIFECYCLE_HANDOFF] = {"admission-handoff-", ".json"}};
    GJC_AUTO_BUFFER path = {0};
    gjc_path_add(&path, launch->values[GJC_LAUNCH_STATE_DIRECTORY]);
    gjc_path_add(&path, launch->values[GJC_LAUNCH_SESSION]);
    gjc_path_add(&path, "owner-lifecycle");
    gjc_path_add(&path, affixes[file][0]);
    gjc_buffer_format(&path, "%s%s", token, affixes[file][1]);
    return gjc_buffer_take(&path);
}

static gjc_status read_text(const gjc_launch *launch, const char *path, gjc_buffer *text, gjc_error **error)
{
    const char *state = launch->values[GJC_LAUNCH_STATE_DIRECTORY];
    GJC_AUTO_FD const gjc_os_handle root = gjc_os_open(GJC_OS_CWD, state, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    if (root < 0)
        return gjc_file_fail_os(error, root, state, "cannot open the state directory %s", state);
    const uint32_t flags = GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK | GJC_FILE_STABLE;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    GJC_TRY(gjc_file_open_beneath(root, path + strlen(state) + 1, path, flags, &fd, &status, error));
    return gjc_file_read_fd(fd, path, RECORD_MAX, flags, text, &status, error);
}

gjc_status gjc_lifecycle_read(const gjc_launch *launch, const char *path, json_t **record, gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(read_text(launch, path, &text, error));
    GJC_TRY(gjc_json_parse(text.data, text.length, path, &value, error));
    /* gjc writes under the final name, so the line feed is what shows that it finished. */
    if (!text.data || memchr(text.data, '\n', text.length) != text.data + text.length - 1)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is not one line with a line feed at its end", path);
    *record = GJC_TAKE(value);
    return GJC_OK;
}

static gjc_status make_directory(const char *parent, const char *path, gjc_error **error)
{
    gjc_os_stat status;
    if (gjc_os_stat_link(GJC_OS_CWD, path, &status) == 0 && status.type == GJC_OS_TYPE_SYMLINK)
        return gjc_fail_coded(error, GJC_ERR_REFUSED, "managed_owner_lifecycle_path_unsafe", path,
                              "%s is a symlink, and so may lead out of the state directory", path);
    GJC_TRY(gjc_path_make_directories(path, 0700, true, error));
    /* Another process may have created the directory and died before syncing. */
    return gjc_path_sync_or_fail(parent, error);
}

gjc_status gjc_lifecycle_write(const gjc_launch *launch, const char *path, const gjc_buffer *text,
                               gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_path_parent(path);
    GJC_AUTO_FREE char *session = directory ? gjc_path_parent(directory) : NULL;
    if (!session)
        return gjc_fail_memory(error);
    GJC_TRY(make_directory(launch->values[GJC_LAUNCH_STATE_DIRECTORY], session, error));
    GJC_TRY(make_directory(session, directory, error));

    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_publish(path, text->data, text->length, 0600, 0, &caught);
    if (status != GJC_OK && status != GJC_ERR_EXISTS)
        return gjc_error_forward(error, &caught);
    GJC_AUTO_BUFFER found = {0};
    const gjc_status reread = read_text(launch, path, &found, error);
    if (reread != GJC_OK) {
        gjc_error_set_code(error, "managed_owner_durable_reread_failed");
        return reread;
    }
    if (found.length != text->length || memcmp(found.data, text->data, found.length) != 0)
        return caught ? gjc_error_forward(error, &caught)
                      : gjc_fail_coded(error, GJC_ERR_CORRUPT, "managed_owner_durable_reread_failed", path,
                                       "%s does not read back as it was written", path);
    /* If the file existed, an earlier attempt published it and may have failed to sync the directory. */
    const gjc_os_result result = caught ? gjc_path_sync_directory(GJC_OS_CWD, directory) : 0;
    return result < 0
               ? gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path, "cannot sync %s", directory)
               : GJC_OK;
}

gjc_status gjc_lifecycle_finish(gjc_json_writer *writer, const char *key, gjc_error **error)
{
    char now[GJC_OS_TIMESTAMP_SIZE];
    const gjc_os_result result = gjc_os_format_timestamp(gjc_os_wall_clock_ms(), now);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot tell the time");
    gjc_json_text(writer, key, now);
    gjc_json_end_object(writer);
    gjc_buffer_add_char(&writer->text, '\n');
    if (writer->text.failed)
        return gjc_fail_memory(error);
    if (writer->text.length > RECORD_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                        "the command and ids make a record of %zu bytes, past the limit of %zu",
                        writer->text.length, RECORD_MAX);
    return GJC_OK;
}
