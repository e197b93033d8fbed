/* Every area on a machine that is really short of something, or hostile. */
#include "operations.h"

#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/time.h>

static void check_cause(gjc_status status, int number)
{
    CHECK_INT(gjc_error_status(err), status);
    CHECK_MSG(status == GJC_OK || gjc_error_errno(err) == number || status == GJC_ERR_INCOMPLETE,
              "it failed with: %s", gjc_error_message(err));
    clear_error();
}

static void mount_small_disk(void)
{
    need_namespaces(0);
    enter_namespaces(0);
    make_directories("disk");
    CHECK(mount("none", "disk", "tmpfs", 0, "size=4m,nr_inodes=128") == 0);
}

static void fill_disk(bool of_inodes, unsigned long left)
{
    struct statvfs space;
    write_file("disk/filler/data", "");
    for (int i = 0; statvfs("disk", &space) == 0 && of_inodes && space.f_ffree > left; i++)
        write_file(text("disk/filler/%d", i), "");
    const int fd = open("disk/filler/data", O_WRONLY | O_CLOEXEC);
    CHECK(of_inodes || posix_fallocate(fd, 0, (off_t)((space.f_bfree - left) * space.f_frsize)) == 0);
    close(fd);
}

TEST_EACH(a_full_disk_loses_nothing, 2 * OPERATION_COUNT)
{
    const struct operation *operation = &operations[each / 2];
    mount_small_disk();
    gjc_status status = GJC_ERR_IO;
    for (unsigned long left = 0; status != GJC_OK; left++) {
        const char *in = prepared(operation, "disk");
        fill_disk(each % 2, left);
        status = operation->run(in, &err);
        check_cause(status, ENOSPC);
        remove_tree("disk/filler");
        check_outcome(operation, in, status);
        remove_tree(in);
    }
    CHECK_INT(live_blocks(), 0);
}

TEST_EACH(a_read_only_disk_is_an_error_at_once, OPERATION_COUNT)
{
    mount_small_disk();
    const char *in = prepared(&operations[each], "disk");
    prepare_reading(absolute("disk/reading"));
    CHECK(mount("none", "disk", NULL, MS_REMOUNT | MS_RDONLY, NULL) == 0);
    OK(read_everything(absolute("disk/reading"), &err));
    const gjc_status status = operations[each].run(in, &err);
    CHECK(status == GJC_ERR_PERMISSION || status == GJC_ERR_INCOMPLETE);
    check_cause(status, EROFS);
    CHECK(mount("none", "disk", NULL, MS_REMOUNT, NULL) == 0);
    CHECK_INT(operations[each].look(in), OLD);
    finish(&operations[each], in);
}

static char *prepared_here(const struct operation *operation)
{
    if (strcmp(operation->name, "recover a lock") == 0)
        need_local_file_system();
    return prepared(operation, ".");
}

static gjc_status with_free_descriptors(int count, gjc_status (*action)(const char *, gjc_error **),
                                        const char *in)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    struct rlimit scarce = {0, usual.rlim_max};
    for (int left = count; left > 0; scarce.rlim_cur++)
        left -= fcntl((int)scarce.rlim_cur, F_GETFD) < 0;
    const long before = open_descriptors();
    CHECK(setrlimit(RLIMIT_NOFILE, &scarce) == 0);
    const gjc_status status = action(in, &err);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    check_cause(status, EMFILE);
    CHECK_INT(open_descriptors(), before);
    return status;
}

TEST_EACH(running_out_of_descriptors_loses_nothing, OPERATION_COUNT)
{
    gjc_status status = GJC_ERR_IO;
    for (int count = 0; status != GJC_OK; count++) {
        const char *in = prepared_here(&operations[each]);
        status = with_free_descriptors(count, operations[each].run, in);
        CHECK(count > 0 || status != GJC_OK);
        check_outcome(&operations[each], in, status);
    }
    CHECK_INT(live_blocks(), 0);
}

TEST(running_out_of_descriptors_is_not_read_as_absence)
{
    prepare_reading(absolute("reading"));
    for (int count = 0; with_free_descriptors(count, read_everything, absolute("reading")) != GJC_OK; count++)
        continue;
}

TEST(a_failed_call_is_not_read_as_absence)
{
    prepare_reading(absolute("reading"));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);)
        FAULTED(&sweep, read_everything(absolute("reading"), &err));
}

/* A host that prints at this moment must not hit a file of ours. */
static int expect_closed_streams(const char *call, const char *path)
{
    (void)path;
    const bool is_moving_one = strcmp(call, "duplicate") == 0 || strcmp(call, "close") == 0;
    struct stat status;
    for (int fd = 0; fd <= STDERR_FILENO && !is_moving_one; fd++)
        if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
            _exit(CHILD_FAILED);
    return 0;
}

TEST_EACH(closed_standard_streams_stay_closed, OPERATION_COUNT)
{
    const char *in = prepared_here(&operations[each]);
    prepare_reading(absolute("reading"));
    pid_t child;
    IN_CHILD (child) {
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            close(fd);
        fault_watch(expect_closed_streams);
        OK(operations[each].run(in, &err));
        OK(read_everything(absolute("reading"), &err));
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            CHECK(fcntl(fd, F_GETFD) < 0);
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_INT(operations[each].look(in), NEW);
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void storm(long interval_us)
{
    /* Without SA_RESTART, so that every call that can be interrupted is. */
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, interval_us}, {0, interval_us}}, NULL) == 0);
}

TEST_EACH(a_storm_of_signals_changes_nothing, OPERATION_COUNT)
{
    prepare_reading(absolute("reading"));
    while (signals < 200) {
        const char *in = prepared_here(&operations[each]);
        storm(100);
        OK(operations[each].run(in, &err));
        OK(read_everything(absolute("reading"), &err));
        storm(0);
        CHECK_INT(operations[each].look(in), NEW);
    }
}

TEST(a_storm_of_signals_neither_ends_nor_prolongs_a_wait)
{
    gjc_lock *locks[2];
    for (size_t i = 0; i < COUNT(locks); i++)
        OK(gjc_lock_open("a.lock", &locks[i], &err));
    OK(gjc_lock_acquire(locks[0], 0, &err));
    const int64_t start = now_ms();
    storm(100);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(locks[1], 100, &err));
    storm(0);
    CHECK(now_ms() - start >= 100 && signals > 0);
    gjc_lock_free(locks[0]);
    gjc_lock_free(locks[1]);
}

static int interrupt_every_other_call(const char *call, const char *path)
{
    (void)path;
    static long calls;
    return !strstr(call, "alloc") && strcmp(call, "close") != 0 && calls++ % 2 == 0 ? EINTR : 0;
}

TEST_EACH(every_call_may_be_interrupted, OPERATION_COUNT)
{
    const char *in = prepared_here(&operations[each]);
    prepare_reading(absolute("reading"));
    fault_watch(interrupt_every_other_call);
    OK(operations[each].run(in, &err));
    OK(read_everything(absolute("reading"), &err));
    CHECK_INT(operations[each].look(in), NEW);
}
