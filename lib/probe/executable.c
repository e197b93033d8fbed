#include "probe/executable.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "file/lookup.h"
#include "file/place.h"
#include "file/read.h"
#include "os/file_clock.h"
#include "os/mount.h"
#include "os/system.h"

#define LONGEST_WAIT_MS 50

void gjc_probe_executable_clear(gjc_probe_executable *executable)
{
    gjc_os_free(executable->path);
    gjc_os_free(executable->target);
    gjc_os_close(executable->pin);
    *executable = GJC_PROBE_NO_EXECUTABLE;
}

/* The time from which any change to the file gets another ctime, or GJC_FOREVER. */
static int64_t settles_at(const gjc_os_stat *status, bool is_local)
{
    const int64_t tick = is_local ? gjc_timestamp_tick(status->changed_ns) : GJC_TIMESTAMP_COARSEST_TICK_NS;
    /* Some file systems, such as FAT, have no ctime and report the mtime in its place. */
    if (tick == GJC_TIMESTAMP_COARSEST_TICK_NS && status->changed_ns == status->modified_ns)
        return GJC_FOREVER;
    return gjc_timestamp_settles_at(status->changed_ns, tick);
}

/* Reads the file's facts, after a short wait if that makes its ctime reliable. The clock is read first, so
 * any change that the facts miss gets a later ctime. */
static gjc_os_result describe_settled(gjc_probe_executable *executable)
{
    const gjc_os_result local = gjc_os_is_local(executable->pin);
    gjc_deadline deadline;
    (void)gjc_deadline_start(&deadline, LONGEST_WAIT_MS, NULL, NULL);
    for (;;) {
        int64_t now;
        gjc_os_result result = gjc_os_file_clock(&now);
        if (result < 0 || (result = gjc_file_describe(executable->pin, &executable->facts)) < 0)
            return result;
        const int64_t settled = settles_at(&executable->facts.status, local > 0);
        executable->is_ctime_reliable = now >= settled;
        if (executable->is_ctime_reliable || executable->facts.status.type != GJC_OS_TYPE_FILE ||
            settled > now + LONGEST_WAIT_MS * GJC_MILLISECOND || gjc_deadline_check(&deadline) != GJC_OK)
            return 0;
        if ((result = gjc_deadline_wait(&deadline, NULL, 0, GJC_MILLISECOND)) < 0)
            return result;
    }
}

/* Adds no hash if the file is unreadable, which a program may be, or has been replaced meanwhile. */
static gjc_status add_hash(gjc_probe_executable *executable, gjc_error **error)
{
    if (executable->facts.known & GJC_FIELD_SHA256)
        return GJC_OK;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_os_stat status;
    const gjc_status opened =
        gjc_file_open(GJC_OS_CWD, executable->target, executable->path, 0, &fd, &status, &caught);
    if (opened != GJC_OK)
        return opened == GJC_ERR_PERMISSION ? GJC_OK : gjc_error_forward(error, &caught);
    GJC_TRY(gjc_file_hash_fd(NULL, fd, executable->path, &status, executable->facts.sha256, error));
    if (gjc_os_same_file(&status, &executable->facts.status) &&
        gjc_file_is_untouched(&status, &executable->facts.status))
        executable->facts.known |= GJC_FIELD_SHA256;
    return GJC_OK;
}

gjc_status gjc_probe_executable_examine(gjc_probe_executable *executable, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_path_absolute(path, &executable->path, error));
    char target[GJC_OS_PATH_MAX];
    /* This also brings the cache of a shared mount up to date for the lookups after it. */
    gjc_os_result result = gjc_file_stat_current(GJC_OS_CWD, path, 0, &(gjc_os_stat){0});
    if (result == 0)
        result = gjc_os_real_path(path, target);
    if (result >= 0)
        result = executable->pin = gjc_os_open(GJC_OS_CWD, target, GJC_OS_PIN, 0);
    if (result < 0 || (result = describe_settled(executable)) < 0)
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    if (executable->facts.status.type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, executable->facts.status.type, GJC_OS_TYPE_FILE);
    executable->seen_ms = gjc_os_wall_clock_ms();
    GJC_TRY(gjc_text_set(&executable->target, target, error));
    return executable->is_ctime_reliable ? GJC_OK : add_hash(executable, error);
}

gjc_status gjc_probe_executable_matches(gjc_probe_executable *executable, const char *target,
                                        const gjc_file_facts *earlier, bool *is_same, gjc_error **error)
{
    const gjc_file_facts *facts = &executable->facts;
    *is_same = strcmp(executable->target, target) == 0 && gjc_file_differences(earlier, facts) == 0 &&
               gjc_file_is_untouched(&earlier->status, &facts->status);
    if (!*is_same || !(earlier->known & GJC_FIELD_SHA256))
        return GJC_OK;
    GJC_TRY(add_hash(executable, error));
    *is_same = (facts->known & GJC_FIELD_SHA256) && gjc_file_differences(earlier, facts) == 0;
    return GJC_OK;
}
