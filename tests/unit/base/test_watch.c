#include "base/deadline.h"
#include "base/watch.h"
#include "os/system.h"
#include "support/test.h"

#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>

#define LONG_MS 20000

enum mode {
    NOTICES,
    NO_INSTANCE,
    NO_WATCHES,
    MODES
};

static gjc_watch *watch;
static bool is_polling;

static void start(int mode)
{
    if (mode == NO_INSTANCE)
        fault_deny("watcher_new", NULL, EMFILE);
    if (mode == NO_WATCHES)
        fault_deny("watch", NULL, ENOSPC);
    is_polling = mode != NOTICES || !on_local_file_system();
    OK(gjc_watch_new(&watch, &err));
}

struct directory {
    const char *path;
    const char *name;
    unsigned flags;
};

static gjc_status plan_directory(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    (void)error;
    const struct directory *directory = context;
    gjc_watch_plan_directory(plan, directory->path, directory->name, directory->flags);
    return GJC_OK;
}

static const gjc_watch_source DIRECTORY = {.plan = plan_directory};

static void add(int64_t tag, const char *path, const char *name, unsigned flags)
{
    struct directory directory = {text("%s/%s", absolute("."), path), name, flags};
    OK(gjc_watch_add(watch, tag, &DIRECTORY, &directory, &err));
}

static int64_t next(void)
{
    int64_t tag = -1;
    OK(gjc_watch_next(watch, LONG_MS, &tag, &err));
    return tag;
}

#define QUIET() FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, is_polling ? 130 : 0, &(int64_t){0}, &err))

/* The tag is reported, and then no more. */
#define REPORTS(tag)            \
    do {                        \
        CHECK_INT(next(), tag); \
        QUIET();                \
    } while (0)

static bool is_readable(int timeout_ms)
{
    int64_t fd = -1;
    OK(gjc_watch_fd(watch, &fd, &err));
    return poll(&(struct pollfd){.fd = (int)fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

static void add_plan(int64_t tag, gjc_status (*plan)(void *, gjc_watch_plan *, gjc_error **), void *context,
                     bool replans)
{
    OK(gjc_watch_add(watch, tag, &(gjc_watch_source){.plan = plan, .replans = replans}, context, &err));
}

#define PLAN(name)                                                                      \
    static gjc_status name(__attribute__((unused)) void *context, gjc_watch_plan *plan, \
                           __attribute__((unused)) gjc_error **error)

TEST_EACH(reports_entries_and_writes_but_no_readers, MODES)
{
    write_file("d/old", "1");
    start(each);
    add(7, "d", NULL, GJC_WATCH_WRITES | GJC_WATCH_CLOSES);
    read_file("d/old");
    list_directory("d");
    QUIET();
    write_file("d/new", "1");
    REPORTS(7);
    write_file("d/old", "2");
    REPORTS(7);
    CHECK(unlink("d/new") == 0);
    REPORTS(7);
    gjc_watch_free(watch);
}

TEST_EACH(names_and_prefixes_select, 2)
{
    make_directories("d");
    start(each);
    add(1, "d", "key", GJC_WATCH_WRITES);
    add(2, "d", "log.", GJC_WATCH_PREFIX);
    write_file("d/key2", "");
    write_file("d/log", "");
    QUIET();
    write_file("d/key", "");
    REPORTS(1);
    write_file("d/log.1", "");
    REPORTS(2);
    gjc_watch_free(watch);
}

static const char *const path_changes[] = {
    "mv a a.old && mkdir -p a/b/c",         "mv a/b a/b.old && mkdir -p a/b/c",
    "rmdir a/b/c && mkdir a/b/other a/b/c", "mkdir a/b/new && mv -T a/b/new a/b/c",
    "mkdir -p x/b/c && ln -sfn x link",     "mkdir -p x/c && mv a/b a/b.old && ln -s ../x a/b",
};

TEST_EACH(follows_a_path_that_comes_to_lead_elsewhere, 2 * COUNT(path_changes))
{
    make_directories("a/b/c");
    CHECK(symlink("./a", "link") == 0);
    /* While it is open, a removed directory gives no notice of its own. */
    const int held = open("a/b/c", O_RDONLY);
    start(each % 2);
    add(1, "link/b/c", NULL, 0);
    CHECK_INT(run("%s", path_changes[each / 2]).status, 0);
    REPORTS(1);
    write_file("link/b/c/file", "");
    REPORTS(1);
    close(held);
    gjc_watch_free(watch);
}

TEST_EACH(follows_a_directory_that_does_not_exist_yet, 2)
{
    start(each);
    add(1, "a/b/c", "file", 0);
    for (int round = 0; round < 2; round++) {
        make_directories("a/b");
        while (gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_OK) {
        }
        make_directories("a/b/c");
        REPORTS(1);
        write_file("a/b/c/file", "");
        REPORTS(1);
        remove_tree("a");
        REPORTS(1);
    }
    gjc_watch_free(watch);
}

static void make_directory(void *path)
{
    make_directories(path);
}

/* Whenever an ancestor appears during the add, a later change beneath it is seen. */
TEST(a_directory_made_during_the_add_is_watched)
{
    need_local_file_system();
    for (long nth = 1, fired = 1; fired; nth++) {
        start(NOTICES);
        fault_run_at(NULL, nth, make_directory, text("a"));
        add(1, "a/b", NULL, 0);
        fired = fault_fired();
        fault_clear();
        while (gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_OK) {
        }
        write_file("a/b/second", "");
        CHECK_INT(next(), 1);
        gjc_watch_free(watch);
        remove_tree("a");
    }
}

TEST(an_ancestor_that_cannot_be_watched_is_polled)
{
    make_directories("a/b/c");
    start(NOTICES);
    is_polling = true;
    fault_deny("watch", "/a", EACCES);
    CHECK(symlink("a/b/c", "link") == 0);
    add(1, "link/missing", NULL, 0);
    QUIET();
    write_file("a/b/c/missing/file", "");
    REPORTS(1);
    gjc_watch_free(watch);
}

TEST(a_shared_mount_is_polled)
{
    make_directories("d");
    fault_deny("is_local", NULL, ENOSYS);
    start(NOTICES);
    add(1, "d", NULL, 0);
    is_polling = true;
    QUIET();
    /* With every notice withheld, as for another machine's writes. */
    fault_deny("read", NULL, EAGAIN);
    write_file("d/file", "");
    REPORTS(1);
    gjc_watch_free(watch);
}

TEST(polling_sees_a_write_that_leaves_the_metadata_alone)
{
    need_local_file_system();
    write_file("d/file", "1");
    /* Only the first write to a mapped page sets the times, like the first of two writes in one tick. */
    const int fd = open("d/file", O_RDWR);
    volatile char *content = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(content != MAP_FAILED);
    *content = '2';
    start(NO_INSTANCE);
    add(1, "d", "file", GJC_WATCH_WRITES);
    *content = '3';
    REPORTS(1);
    gjc_watch_free(watch);
}

PLAN(plan_tree)
{
    gjc_watch_plan_tree(plan, context, 2, GJC_WATCH_WRITES | GJC_WATCH_FOLLOW);
    return GJC_OK;
}

TEST_EACH(a_tree_is_watched_to_its_depth_and_through_symlinks, 2)
{
    write_file("outside/file", "");
    write_file("single", "");
    make_directories("t");
    CHECK(symlink("../outside", "t/link") == 0 && symlink(".", "t/loop") == 0);
    CHECK(symlink("../single", "t/single") == 0 && symlink("self", "t/self") == 0);
    start(each);
    add_plan(1, plan_tree, absolute("t"), false);
    make_directories("t/1/2/3");
    REPORTS(1);
    write_file("t/1/2/3/too-deep", "");
    QUIET();
    static const char *const files[] = {"t/1/2/file", "outside/file", "single"};
    for (size_t i = 0; i < COUNT(files); i++) {
        write_file(files[i], "x");
        REPORTS(1);
    }
    gjc_watch_free(watch);
}

TEST(an_overflowed_queue_reports_everything)
{
    need_local_file_system();
    const char *limit = read_file("/proc/sys/fs/inotify/max_queued_events");
    const long most = limit ? strtol(limit, NULL, 10) : 0;
    if (most <= 0 || most > 100000)
        SKIP("a queue of events that is small enough to fill");
    write_file("busy/a", "");
    start(NOTICES);
    add(1, "busy", NULL, 0);
    add(2, "late", NULL, 0);
    for (long i = 0; i < most / 4 + 1; i++)
        CHECK(rename("busy/a", "busy/b") == 0 && rename("busy/b", "busy/a") == 0);
    make_directories("late");
    CHECK_INT(next() + next(), 3);
    while (gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_OK) {
    }
    write_file("late/file", "");
    REPORTS(2);
    gjc_watch_free(watch);
}

PLAN(plan_process)
{
    gjc_watch_plan_process(plan, *(pid_t *)context);
    return GJC_OK;
}

TEST_EACH(reports_each_exit_once_with_few_descriptors, 2)
{
    pid_t pids[50];
    for (size_t i = 0; i < COUNT(pids); i++)
        pids[i] = start_sleeper();
    if (each)
        fault_deny("pidfd_open", NULL, ENOSYS);
    const long before = open_descriptors();
    start(NOTICES);
    is_polling = true;
    for (size_t i = 0; i < COUNT(pids); i++)
        add_plan((int64_t)i, plan_process, &pids[i], true);
    CHECK(open_descriptors() - before <= 35);
    QUIET();
    kill_to_zombie(pids[0]);
    REPORTS(0);
    kill_child(pids[49]);
    REPORTS(49);
    add_plan(100, plan_process, &pids[49], true);
    REPORTS(100);
    gjc_watch_free(watch);
    CHECK_INT(open_descriptors(), before);
}

PLAN(plan_time)
{
    gjc_watch_plan_time(plan, *(int64_t *)context);
    return GJC_OK;
}

TEST(times_are_reported_in_order)
{
    start(NOTICES);
    const int64_t first_ns = gjc_os_monotonic_ns() + 20 * GJC_MILLISECOND;
    for (int64_t i = 0; i < 101; i++) {
        const int64_t tag = i * 37 % 101;
        add_plan(tag, plan_time, &(int64_t){first_ns + tag * 1000}, false);
    }
    for (int64_t tag = 0; tag < 101; tag += 3)
        gjc_watch_remove(watch, tag);
    CHECK(is_readable(LONG_MS));
    CHECK(gjc_os_monotonic_ns() >= first_ns);
    for (int64_t tag = 0; tag < 101; tag++)
        if (tag % 3 != 0)
            CHECK_INT(next(), tag);
    QUIET();
    CHECK(!is_readable(0));
    gjc_watch_free(watch);
}

/* Watches the directory that the file "pointer" names. */
PLAN(plan_pointed)
{
    gjc_watch_plan_directory(plan, absolute("."), "pointer", GJC_WATCH_WRITES);
    const char *name = read_file("pointer");
    if (!name)
        return GJC_ERR_NOT_FOUND;
    gjc_watch_plan_directory(plan, absolute(name), NULL, 0);
    return GJC_OK;
}

TEST_EACH(a_plan_is_run_again_after_each_change, 2)
{
    make_directories("a");
    make_directories("b");
    write_file("pointer", "a");
    start(each);
    add_plan(1, plan_pointed, NULL, true);
    write_file("pointer", "b");
    REPORTS(1);
    write_file("a/file", "");
    QUIET();
    write_file("b/file", "");
    REPORTS(1);
    CHECK(unlink("pointer") == 0);
    REPORTS(1);
    write_file("b/while-the-plan-fails", "");
    REPORTS(1);
    gjc_watch_free(watch);
}

PLAN(plan_holder)
{
    gjc_watch_plan_directory(plan, absolute("."), "held", GJC_WATCH_CLOSES);
    const int fd = open("held", O_RDONLY);
    const bool is_free = flock(fd, LOCK_SH | LOCK_NB) == 0;
    close(fd);
    gjc_watch_plan_state(plan, &is_free, sizeof is_free);
    return GJC_OK;
}

TEST_EACH(a_kernel_lock_that_ends_after_a_close_is_reported, 2)
{
    write_file("held", "");
    const int holder = open("held", O_RDONLY);
    CHECK(flock(holder, LOCK_EX) == 0);
    start(each);
    add_plan(1, plan_holder, NULL, true);
    close(open("held", O_RDWR));
    if (!is_polling)
        CHECK_INT(next(), 1);
    close(holder);
    REPORTS(1);
    gjc_watch_free(watch);
}

TEST(the_descriptor_is_readable_while_a_tag_is_due)
{
    need_local_file_system();
    make_directories("top/p/d");
    start(NOTICES);
    add(1, "top/p/d", NULL, 0);
    add(2, "top/p/d", NULL, 0);
    add(3, "top/p/d", NULL, 0);
    write_file("top/unrelated", "");
    CHECK(!is_readable(0));
    write_file("top/p/d/file", "");
    gjc_watch_remove(watch, 3);
    for (int i = 0; i < 2; i++) {
        CHECK(is_readable(LONG_MS));
        CHECK(next() != 3);
    }
    CHECK(!is_readable(0));

    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_watch_set_cancel(watch, cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    CHECK(is_readable(LONG_MS));
    FAILS(GJC_ERR_CANCELLED, gjc_watch_next(watch, -1, &(int64_t){0}, &err));
    gjc_watch_set_cancel(watch, NULL);
    CHECK(!is_readable(0));
    gjc_watch_free(watch);
}

TEST(a_busy_thing_does_not_hide_another)
{
    need_local_file_system();
    start(NOTICES);
    add(1, ".", "busy", GJC_WATCH_WRITES);
    add(2, ".", "calm", GJC_WATCH_WRITES);
    write_file("busy", "1");
    write_file("calm", "1");
    CHECK_INT(next(), 1);
    write_file("busy", "2");
    CHECK_INT(next(), 2);
    REPORTS(1);
    gjc_watch_free(watch);
}

TEST_EACH(parent_and_child_of_a_fork_both_see_changes, 2)
{
    make_directories("d");
    pid_t sleeper = start_sleeper();
    start(each);
    add(1, "d", NULL, 0);
    add_plan(2, plan_process, &sleeper, false);
    pid_t child;
    IN_CHILD (child) {
        CHECK(is_readable(LONG_MS));
        CHECK_INT(next() + next(), 3);
        QUIET();
        write_file("d/file", "");
        REPORTS(1);
        gjc_watch_remove(watch, 1);
        gjc_watch_free(watch);
    }
    CHECK_INT(finish_child(child), 0);
    REPORTS(1);
    write_file("d/later", "");
    REPORTS(1);
    kill_child(sleeper);
    REPORTS(2);
    gjc_watch_free(watch);
}

static gjc_status make_full_watch(pid_t *process)
{
    int64_t number;
    GJC_TRY(gjc_watch_new(&watch, &err));
    GJC_TRY(gjc_watch_fd(watch, &number, &err));
    GJC_TRY(gjc_watch_add(watch, 1, &(gjc_watch_source){.plan = plan_process}, process, &err));
    return gjc_watch_add(watch, 1, &(gjc_watch_source){.plan = plan_tree}, absolute("link"), &err);
}

TEST(a_failure_while_adding_leaks_nothing)
{
    pid_t self = getpid();
    write_file("d/sub/file", "");
    CHECK(symlink("d", "link") == 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        watch = NULL;
        FAULTED(&sweep, make_full_watch(&self));
        gjc_watch_free(watch);
    }
}

TEST(a_failure_while_waiting_loses_no_change)
{
    need_local_file_system();
    for (long nth = 1, fired = 1; fired; nth++) {
        start(NOTICES);
        add(1, "d", NULL, 0);
        CHECK(!is_readable(0));
        make_directories("d");
        fault_fail_at(NULL, nth, ENOMEM);
        const gjc_status status = gjc_watch_next(watch, LONG_MS, &(int64_t){0}, NULL);
        fired = fault_fired();
        fault_clear();
        if (status != GJC_OK)
            CHECK_INT(next(), 1);
        write_file("d/file", "");
        CHECK_INT(next(), 1);
        gjc_watch_free(watch);
        remove_tree("d");
    }
}

static void *watch_deep_tree(void *unused)
{
    add_plan(1, plan_tree, absolute("t"), true);
    write_file("t/1/2/file", "x");
    CHECK_INT(next(), 1);
    return unused;
}

TEST_EACH(works_on_a_small_stack, 2)
{
    write_file("t/1/2/file", "");
    start(each);
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    if (pthread_attr_setstacksize(&attributes, (size_t)64 * 1024) != 0)
        SKIP("threads with a stack of 64 KiB");
    CHECK(pthread_create(&thread, &attributes, watch_deep_tree, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    gjc_watch_free(watch);
}

TEST(bad_arguments_are_refused)
{
    start(NOTICES);
    FAILS(GJC_ERR_INVALID, gjc_watch_new(NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_watch_fd(watch, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_watch_next(watch, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_watch_next(watch, -2, &(int64_t){0}, &err));
    FAILS(GJC_ERR_INVALID, gjc_watch_add(NULL, 1, &DIRECTORY, &(struct directory){.path = "/"}, &err));
    gjc_watch_remove(watch, 5);
    gjc_watch_remove(NULL, 5);
    gjc_watch_set_cancel(NULL, NULL);
    gjc_watch_free(NULL);
    gjc_watch_free(watch);
}

TEST_EACH(a_mount_above_on_or_in_the_directory_is_reported, MODES * 3)
{
    need_namespaces(CLONE_NEWNS);
    make_directories("above/d/entry");
    const char *point = (const char *[]){"above", "above/d", "above/d/entry"}[each % 3];
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        start(each / 3);
        add(1, "above/d", NULL, 0);
        int64_t fd;
        OK(gjc_watch_fd(watch, &fd, &err));
        QUIET();
        CHECK(mount("none", point, "tmpfs", 0, NULL) == 0);
        CHECK_INT(poll(&(struct pollfd){.fd = (int)fd, .events = POLLIN}, 1, LONG_MS), 1);
        REPORTS(1);
        make_directories("above/d/new");
        REPORTS(1);
        /* A file system that stays in use gives no notice of its own. */
        CHECK(open(point, O_RDONLY) >= 0 && umount2(point, MNT_DETACH) == 0);
        REPORTS(1);
    }
    CHECK_INT(finish_child(child), 0);
}
