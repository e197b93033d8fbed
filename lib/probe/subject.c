#include "probe/subject.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "file/read.h"
#include "os/file_clock.h"
#include "os/locking.h"
#include "os/system.h"

#define SECOND (1000 * GJC_MILLISECOND)
#define COARSEST_TICK (2 * SECOND) /* FAT's */
#define LONGEST_WAIT_MS 50

void gjc_probe_subject_clear(gjc_probe_subject *subject)
{
    gjc_os_free(subject->path);
    gjc_os_free(subject->target);
    gjc_os_close(subject->pin);
    *subject = GJC_PROBE_NO_SUBJECT;
}

/* No call tells a file system's resolution, so it is the coarsest one that could have made this time. */
static int64_t tick_of(int64_t time_ns)
{
    int64_t tick = 1;
    while (tick < SECOND && time_ns % (tick * 10) == 0)
        tick *= 10;
    return tick == SECOND ? COARSEST_TICK : tick;
}

/* The time from which any change to the file gets another ctime, or GJC_FOREVER. */
static int64_t settles_at(const gjc_os_stat *status, bool is_local)
{
    const int64_t tick = is_local ? tick_of(status->changed_ns) : COARSEST_TICK;
    /* squashfs, FAT and sshfs give the mtime again, and so does overlayfs above one of them. */
    if (tick == COARSEST_TICK && status->changed_ns == status->modified_ns)
        return GJC_FOREVER;
    return status->changed_ns < GJC_FOREVER - tick ? status->changed_ns + tick : GJC_FOREVER;
}

/* Gives 0 or a failure. The clock is read first: a change after that either shows in the facts or comes later
 * than they do. */
static gjc_os_result describe_settled(gjc_probe_subject *subject)
{
    const gjc_os_result local = gjc_os_is_local(subject->pin);
    gjc_deadline patience;
    (void)gjc_deadline_start(&patience, LONGEST_WAIT_MS, NULL, NULL);
    for (;;) {
        int64_t now;
        gjc_os_result result = gjc_os_file_clock(&now);
        if (result < 0 || (result = gjc_file_describe(subject->pin, &subject->facts)) < 0)
            return result;
        const int64_t settled = settles_at(&subject->facts.status, local > 0);
        subject->ctime_tells = now >= settled;
        if (subject->ctime_tells || subject->facts.status.type != GJC_OS_TYPE_FILE ||
            settled > now + LONGEST_WAIT_MS * GJC_MILLISECOND || gjc_deadline_check(&patience) != GJC_OK)
            return 0;
        if ((result = gjc_deadline_wait(&patience, NULL, 0, GJC_MILLISECOND)) < 0)
            return result;
    }
}

/* A program need not be readable. Then, as when it has been replaced meanwhile, it stays without a hash. */
static gjc_status add_hash(gjc_probe_subject *subject, gjc_error **error)
{
    if (subject->facts.known & GJC_FIELD_SHA256)
        return GJC_OK;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_os_stat status;
    const gjc_status opened =
        gjc_file_open(GJC_OS_CWD, subject->target, subject->path, 0, &fd, &status, &caught);
    if (opened != GJC_OK)
        return opened == GJC_ERR_PERMISSION ? GJC_OK : gjc_error_forward(error, &caught);
    GJC_TRY(gjc_file_hash_fd(NULL, fd, subject->path, &status, subject->facts.sha256, error));
    if (gjc_os_same_file(&status, &subject->facts.status) &&
        gjc_file_is_untouched(&status, &subject->facts.status))
        subject->facts.known |= GJC_FIELD_SHA256;
    return GJC_OK;
}

gjc_status gjc_probe_subject_see(gjc_probe_subject *subject, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_path_absolute(path, &subject->path, error));
    char target[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_real_path(path, target);
    if (result >= 0)
        result = subject->pin = gjc_os_open(GJC_OS_CWD, target, GJC_OS_PIN, 0);
    if (result < 0 || (result = describe_settled(subject)) < 0)
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    if (subject->facts.status.type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, subject->facts.status.type, GJC_OS_TYPE_FILE);
    subject->seen_ms = gjc_os_wall_clock_ms();
    GJC_TRY(gjc_text_set(&subject->target, target, error));
    return subject->ctime_tells ? GJC_OK : add_hash(subject, error);
}

gjc_status gjc_probe_subject_is(gjc_probe_subject *subject, const char *target, const gjc_file_facts *earlier,
                                bool *is_same, gjc_error **error)
{
    const gjc_file_facts *facts = &subject->facts;
    *is_same = strcmp(subject->target, target) == 0 && gjc_file_differences(earlier, facts) == 0 &&
               gjc_file_is_untouched(&earlier->status, &facts->status);
    if (!*is_same || !(earlier->known & GJC_FIELD_SHA256))
        return GJC_OK;
    GJC_TRY(add_hash(subject, error));
    *is_same = (facts->known & GJC_FIELD_SHA256) && gjc_file_differences(earlier, facts) == 0;
    return GJC_OK;
}
