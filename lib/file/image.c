#include "file/image.h"

#include "base/cancel.h"
#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "process/view.h"

#include <inttypes.h>
#include <stdio.h>

/* An emulator answers only the first with its guest's path; only the second answers after the main thread has
 * left. */
#define OWN_IMAGE "/proc/self/exe"
#define THREADS_IMAGE "/proc/thread-self/exe"
#define OWN_MOUNTS "/proc/thread-self/ns/mnt"
#define DELETED " (deleted)"

/* Gives 0 or a failure, and an empty view where no procfs tells it. */
static gjc_os_result describe_view(char view[GJC_IMAGE_VIEW_SIZE])
{
    gjc_pid_view processes;
    gjc_os_stat mounts;
    gjc_os_stat root;
    view[0] = '\0';
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, OWN_MOUNTS, &mounts);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_DENIED) ? 0 : result;
    if ((result = gjc_os_stat_path(GJC_OS_CWD, "/", &root)) < 0 ||
        (result = gjc_pid_view_get(&processes)) < 0)
        return result;
    snprintf(view, GJC_IMAGE_VIEW_SIZE, "%s:%" PRIu64 ":%" PRIu64 ":%" PRIu64, processes.realm.boot,
             mounts.inode, root.device, root.inode);
    return 0;
}

/* A program need not be readable, so it is only pinned. */
static gjc_os_result describe_program(const char *path, gjc_file_facts *facts)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
    return fd < 0 ? fd : gjc_file_describe(fd, facts);
}

static gjc_image_verdict judge_path(const gjc_image_record *record)
{
    gjc_file_facts found;
    const gjc_os_result result = describe_program(record->path, &found);
    if (gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return (gjc_image_verdict){GJC_IMAGE_GONE, "not_found"};
    if (result < 0)
        return (gjc_image_verdict){GJC_IMAGE_UNKNOWN,
                                   gjc_os_is(result, GJC_OS_DENIED) ? "permission_denied" : "io_error"};
    if (found.status.type != GJC_OS_TYPE_FILE)
        return (gjc_image_verdict){GJC_IMAGE_GONE, "not_regular_file"};

    const uint32_t differences = gjc_file_differences(&record->facts, &found);
    if (differences & (GJC_FIELDS_OF_INODE | GJC_FIELDS_OF_ORIGIN))
        return (gjc_image_verdict){GJC_IMAGE_REPLACED, "other_file"};
    if (differences & (GJC_FIELD_SIZE | GJC_FIELD_MTIME))
        return (gjc_image_verdict){GJC_IMAGE_REPLACED, "modified"};
    if (!(found.status.mode & 0111))
        return (gjc_image_verdict){GJC_IMAGE_REPLACED, "not_executable"};
    if (!record->facts.known)
        return (gjc_image_verdict){GJC_IMAGE_PRESENT, "executable"};
    /* A new link or mode explains a new ctime. Without either it may hide a write. */
    if (!differences && found.status.changed_ns != record->facts.status.changed_ns)
        return (gjc_image_verdict){GJC_IMAGE_UNKNOWN, "touched"};
    return (gjc_image_verdict){GJC_IMAGE_PRESENT, "same_file"};
}

gjc_image_verdict gjc_image_judge(const gjc_image_record *record)
{
    const gjc_image_verdict verdict = judge_path(record);
    if (!record->view[0] || (verdict.state != GJC_IMAGE_GONE && verdict.state != GJC_IMAGE_REPLACED))
        return verdict;
    char view[GJC_IMAGE_VIEW_SIZE];
    if (describe_view(view) < 0)
        return (gjc_image_verdict){GJC_IMAGE_UNKNOWN, "io_error"};
    return strcmp(view, record->view) == 0 ? verdict : (gjc_image_verdict){GJC_IMAGE_UNKNOWN, "other_view"};
}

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
    gjc_os_result result = describe_program(path, &made->record.facts);
    if (result == 0)
        result = describe_view(made->record.view);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    if (status->type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, status->type, GJC_OS_TYPE_FILE);
    if (!(status->mode & 0111))
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path, "%s is not executable", path);
    *image = GJC_TAKE(made);
    return GJC_OK;
}

/* The kernel appends a note to a deleted image's path, but a name may also end like that. */
static gjc_os_result drop_deleted_note(gjc_image_record *record)
{
    if (!gjc_text_ends_with(record->path, DELETED))
        return 0;
    gjc_os_stat named;
    const gjc_os_result result = record->facts.status.links == 0
                                     ? GJC_OS_FAILURE(GJC_OS_ABSENT)
                                     : gjc_os_stat_link(GJC_OS_CWD, record->path, &named);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT) && !gjc_os_is(result, GJC_OS_NOT_DIRECTORY) &&
        !gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
        return result;
    if (result < 0 || !gjc_os_same_file(&named, &record->facts.status))
        record->path[strlen(record->path) - strlen(DELETED)] = '\0';
    return 0;
}

gjc_status gjc_image_self(gjc_image **image, gjc_error **error)
{
    GJC_REQUIRE(image, error);
    GJC_AUTO(gjc_image) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    gjc_image_record *record = &made->record;
    const char *link = OWN_IMAGE;
    gjc_os_result result = gjc_os_read_link(GJC_OS_CWD, link, record->path);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        result = gjc_os_read_link(GJC_OS_CWD, link = THREADS_IMAGE, record->path);
    if (result < 0 || (result = describe_program(link, &record->facts)) < 0 ||
        (result = drop_deleted_note(record)) < 0 || (result = describe_view(record->view)) < 0)
        return gjc_fail_os_as(error,
                              gjc_os_is(result, GJC_OS_ABSENT) ? GJC_ERR_UNSUPPORTED : gjc_status_of(result),
                              result, OWN_IMAGE, "cannot find this program's image through %s", OWN_IMAGE);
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
    if (has_path && path.data[0] == '/') {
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
