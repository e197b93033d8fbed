#include "file/image.h"

#include "base/cancel.h"
#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "os/image.h"
#include "os/traits.h"

gjc_status gjc_image_open(const char *path, gjc_image **image, gjc_error **error)
{
    GJC_REQUIRE(path && image, error);
    GJC_REQUIRE_THAT(path[0], error, "the program's path is empty");
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_path_absolute(path, &absolute, error));
    if (strlen(absolute) >= GJC_OS_PATH_MAX)
        return gjc_fail_os_as(error, GJC_ERR_INVALID, GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG), path,
                              "cannot use %s", path);
    gjc_image *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    memcpy(made->record.path, absolute, strlen(absolute) + 1);
    *image = made;
    return GJC_OK;
}

gjc_status gjc_image_identify(const char *path, gjc_image **image, gjc_error **error)
{
    GJC_REQUIRE(path && image, error);
    GJC_AUTO(gjc_image) made = NULL;
    GJC_TRY(gjc_image_open(path, &made, error));
    const gjc_os_stat *status = &made->record.facts.status;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
    const gjc_os_result result = gjc_image_record_file(&made->record, fd);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    if (status->type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, status->type, GJC_OS_TYPE_FILE);
    if (!(status->mode & GJC_OS_MAY_RUN))
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path, "%s is not executable", path);
    *image = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_image_self(gjc_image **image, gjc_error **error)
{
    GJC_REQUIRE(image, error);
    GJC_AUTO(gjc_image) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    gjc_image_record *record = &made->record;
    const char *source = gjc_os_own_image_source;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open_own_image(record->path);
    const gjc_os_result result = gjc_image_record_file(record, fd);
    if (result < 0)
        return gjc_fail_os_as(error,
                              gjc_os_is(result, GJC_OS_ABSENT) ? GJC_ERR_UNSUPPORTED : gjc_status_of(result),
                              result, source, "cannot find this program's image through %s", source);
    *image = GJC_TAKE(made);
    return GJC_OK;
}

const char *gjc_image_path(const gjc_image *image)
{
    return image ? image->record.path : NULL;
}

gjc_status gjc_image_to_json(const gjc_image *image, char **json, gjc_error **error)
{
    GJC_REQUIRE(image && json, error);
    const gjc_image_record *record = &image->record;
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "version", GJC_FILE_FORMAT_VERSION);
    gjc_json_path(&writer, "path", record->path);
    if (record->facts.known) {
        gjc_json_begin_object(&writer, "file");
        gjc_file_facts_write(&record->facts, &writer);
        gjc_json_end_object(&writer);
    }
    if (record->view[0])
        gjc_json_text(&writer, "view", record->view);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

/* Gives NULL, or the name of the member that is at fault. */
static const char *read_members(const json_t *value, gjc_image_record *record)
{
    const json_t *stated_view = json_object_get(value, "view");
    const char *view = stated_view ? gjc_json_as_text(stated_view) : "";
    if (!view || strlen(view) >= sizeof record->view)
        return "view";
    memcpy(record->view, view, strlen(view) + 1);
    const json_t *file = json_object_get(value, "file");
    const uint32_t needed = GJC_FIELDS_OF_INODE | GJC_FIELD_SIZE | GJC_FIELD_MTIME | GJC_FIELD_CTIME;
    return file ? gjc_file_facts_read(file, needed, &record->facts) : NULL;
}

gjc_status gjc_image_from_json(const char *json, size_t length, gjc_image **image, gjc_error **error)
{
    GJC_REQUIRE(json && image, error);
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(gjc_file_parse_record(json, length, GJC_FILE_RECORD_MAX, "image", &value, error));
    GJC_TRY(gjc_file_check_format(value, "image", NULL, error));
    GJC_AUTO_BUFFER path = {0};
    const bool has_path = gjc_json_as_path(json_object_get(value, "path"), &path);
    if (path.failed)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_image) made = NULL;
    const char *faulty = "path";
    if (has_path && gjc_os_is_absolute(path.data)) {
        GJC_TRY(gjc_image_open(path.data, &made, error));
        faulty = read_members(value, &made->record);
    }
    if (faulty)
        return gjc_file_fail_field(error, "image", (const char *)NULL, faulty);
    *image = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_image_set_cancel(gjc_image *image, gjc_cancel *cancel)
{
    if (image)
        gjc_cancel_attach(&image->cancel, cancel);
}

void gjc_image_free(gjc_image *image)
{
    if (!image)
        return;
    gjc_image_abandon(image->pending);
    gjc_cancel_free(image->cancel);
    gjc_os_free(image);
}
