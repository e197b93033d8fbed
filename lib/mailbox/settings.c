#include "mailbox/settings.h"

#include "base/checksum.h"
#include "base/path.h"
#include "base/shape.h"
#include "base/text.h"
#include "base/value.h"
#include "file/read.h"
#include "os/mount.h"
#include "os/system.h"
#include "os/traits.h"

#define VERSION 1
#define FILE_SIZE_MAX 65536
#define DEFAULT_MOST_MESSAGES 10000000
#define DEFAULT_MOST_BYTES (INT64_C(1) << 30)

void gjc_mail_settings_clear(gjc_mail_settings *settings)
{
    if (settings->is_open)
        gjc_os_close(settings->fd);
    gjc_os_free(settings->name);
    gjc_os_free(settings->path);
    *settings = (gjc_mail_settings){0};
}

static void encode(const gjc_mail_settings *settings, const char *name, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "version", VERSION);
    gjc_json_text(writer, "name", name);
    gjc_json_int64(writer, "id", settings->id);
    gjc_json_text(writer, "locks", settings->has_lock_files ? "file" : "kernel");
    gjc_json_int64(writer, "mostMessages", settings->most_messages);
    gjc_json_int64(writer, "mostBytes", settings->most_bytes);
    gjc_json_boolean(writer, "retired", settings->is_retired);
    gjc_json_uint64(writer, "checksum", gjc_checksum(0, writer->text.data, writer->text.length));
    gjc_json_end_object(writer);
    gjc_buffer_add_char(&writer->text, '\n');
}

static gjc_status decode(const gjc_buffer *content, gjc_mail_settings *settings, gjc_error **error)
{
    const char *path = settings->path;
    GJC_AUTO(gjc_value) json = NULL;
    if (gjc_value_parse(content->data ? content->data : "", content->length, &json, NULL) ==
        GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    if (gjc_value_integer(gjc_value_member(json, "version"), 0) > VERSION)
        return gjc_fail_later_version(error, "mailbox file", path);
    const char *name = gjc_value_text(gjc_value_member(json, "name"));
    const char *locks = gjc_value_text(gjc_value_member(json, "locks"));
    settings->id = gjc_value_integer(gjc_value_member(json, "id"), 0);
    settings->has_lock_files = locks && strcmp(locks, "file") == 0;
    settings->most_messages = gjc_value_integer(gjc_value_member(json, "mostMessages"), 0);
    settings->most_bytes = gjc_value_integer(gjc_value_member(json, "mostBytes"), 0);
    settings->is_retired = gjc_value_type(gjc_value_member(json, "retired")) == GJC_VALUE_TRUE;

    /* Writing the settings again checks their shape and their checksum at once. */
    GJC_AUTO_JSON_WRITER again = {0};
    encode(settings, name, &again);
    if (again.text.failed)
        return gjc_fail_memory(error);
    if (!name || settings->id <= 0 || settings->most_messages <= 0 || settings->most_bytes <= 0 ||
        !content->data || again.text.length != content->length ||
        memcmp(again.text.data, content->data, content->length) != 0)
        return gjc_fail(error, GJC_ERR_CORRUPT, path,
                        "%s is damaged; remove it to go on with the default settings", path);
    return gjc_text_set(&settings->name, name, error);
}

static gjc_status read_settings(gjc_mail_settings *settings, gjc_error **error)
{
    const char *path = settings->path;
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_read_with(gjc_file_open, GJC_OS_CWD, path, path, FILE_SIZE_MAX, 0,
                                                 &content, &fd, &settings->status, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
    const gjc_os_result is_local = gjc_os_is_local(fd);
    if (is_local < 0)
        return gjc_fail_os(error, is_local, path, "cannot examine the file system of %s", path);
    settings->is_local = is_local > 0;
    settings->is_open = settings->is_local && GJC_OS_REPLACES_OPEN_FILES;
    if (settings->is_open)
        settings->fd = gjc_take_fd(&fd);
    return decode(&content, settings, error);
}

gjc_status gjc_mail_settings_refresh(const char *directory, gjc_mail_settings *settings, gjc_error **error)
{
    gjc_os_stat now;
    if (settings->is_open && gjc_os_stat_path(GJC_OS_CWD, settings->path, &now) == 0 &&
        gjc_os_same_file(&settings->status, &now) && gjc_file_is_untouched(&settings->status, &now))
        return GJC_OK;
    __attribute__((cleanup(gjc_mail_settings_clear)))
    gjc_mail_settings fresh = {.path = gjc_path_join(directory, GJC_MAILBOX_SETTINGS)};
    if (!fresh.path)
        return gjc_fail_memory(error);
    GJC_TRY(read_settings(&fresh, error));
    const gjc_mail_settings old = *settings;
    *settings = fresh;
    fresh = old;
    return GJC_OK;
}

gjc_status gjc_mail_settings_create(const char *directory, const char *name, bool wants_lock_files,
                                    gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, GJC_MAILBOX_SETTINGS);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(directory, 0700, false, error));
    /* Nothing is written to a mailbox without settings, so this makes the directories durable for everyone.
     */
    GJC_TRY(gjc_path_sync_ancestors(directory, SIZE_MAX, error));
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_begin(&stage, GJC_OS_CWD, path, path, 0600, GJC_FILE_NO_REPLACE, error));
    /* Ask about the file, as its readers will. In some sandboxes its directory gives another answer. */
    const gjc_os_result is_local = gjc_os_is_local(stage.fd);
    uint64_t random = 0;
    const gjc_os_result result = is_local < 0 ? is_local : gjc_os_random(&random, sizeof random);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot create %s", path);
    const gjc_mail_settings settings = {
        .id = (int64_t)(random >> 1 | 1),
        .has_lock_files = wants_lock_files || !is_local,
        .most_messages = DEFAULT_MOST_MESSAGES,
        .most_bytes = DEFAULT_MOST_BYTES,
    };
    GJC_AUTO_JSON_WRITER writer = {0};
    encode(&settings, name, &writer);
    if (writer.text.failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_file_stage_add(&stage, writer.text.data, writer.text.length, error));
    return gjc_mail_file_commit_new(&stage, error);
}

gjc_status gjc_mail_settings_replace(const gjc_mail_settings *settings, gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    encode(settings, settings->name, &writer);
    if (writer.text.failed)
        return gjc_fail_memory(error);
    return gjc_file_write(GJC_OS_CWD, settings->path, settings->path, writer.text.data, writer.text.length,
                          0600, GJC_FILE_LOCKED, error);
}
