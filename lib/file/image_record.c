/* Recording a program's file, and comparing the record with what is at its path now. */
#include "file/image.h"
#include "file/lookup.h"
#include "os/image.h"
#include "os/pid_lookup.h"
#include "os/traits.h"

#include <stdio.h>

/* The view stays empty if the system does not tell it. */
static gjc_os_result describe_view(char view[GJC_IMAGE_VIEW_SIZE])
{
    gjc_os_pid_view processes;
    char paths[GJC_OS_PATH_VIEW_SIZE];
    view[0] = '\0';
    gjc_os_result result = gjc_os_path_view(paths);
    if (result < 0 || !paths[0] || (result = gjc_os_pid_view_get(&processes)) < 0)
        return result;
    snprintf(view, GJC_IMAGE_VIEW_SIZE, "%s:%s", processes.context.boot, paths);
    return 0;
}

gjc_os_result gjc_image_record_file(gjc_image_record *record, gjc_os_result opened)
{
    const gjc_os_result result = opened < 0 ? opened : gjc_file_describe(opened, &record->facts);
    return result < 0 ? result : describe_view(record->view);
}

static gjc_image_verdict judge_path(const gjc_image_record *record)
{
    gjc_file_facts found;
    /* A program need not be readable, so it is only pinned. */
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_file_open_current(GJC_OS_CWD, record->path, GJC_OS_PIN, 0, &(gjc_os_stat){0});
    const gjc_os_result result = fd < 0 ? fd : gjc_file_describe(fd, &found);
    if (gjc_os_is_missing(result))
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
    if (!(found.status.mode & GJC_OS_MAY_RUN))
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
