#include "index.h"

#include <stdatomic.h>

#define LOCK LOG ".lock"

static void replace(const char *path, const char *content)
{
    write_file("temporary", content);
    CHECK(rename("temporary", path) == 0);
}

static void lock_as(long pid)
{
    write_file(LOCK "/info", text("{\"pid\":%ld}", pid));
}

static void append_and_rotate(void *rotates_log)
{
    append_text(LOG, log_of(5, 5));
    replace(SNAPSHOT, snapshot_of(1, 5));
    if (rotates_log) {
        replace(LOG, "");
        append_text(LOG, log_of(6, 6));
    }
}

/* gjc acts before each call of the reader in turn, with and without an earlier snapshot. */
TEST_EACH(a_rotation_at_any_moment_loses_no_event, 4)
{
    for (long nth = 1;; nth++) {
        reset_index();
        if (each & 1)
            write_file(SNAPSHOT, snapshot_of(1, 2));
        write_file(LOG, log_of(each & 1 ? 3 : 1, 4));
        fault_run_at(NULL, nth, append_and_rotate, each & 2 ? &nth : NULL);
        gjc_sessions *sessions = NULL;
        OK(read_with(0, 0, &sessions));
        const bool fired = fault_fired();
        fault_clear();
        CHECK(gjc_sessions_count(sessions) >= 4);
        for (size_t i = 0; i < gjc_sessions_count(sessions); i++)
            CHECK_STR(gjc_sessions_id(sessions, i), text("s%zu", i + 1));
        gjc_sessions_free(sessions);
        if (!fired)
            break;
    }
}

static void finish_line(void *rest)
{
    append_text(LOG, rest);
    remove_tree(LOCK);
}

TEST(a_line_that_is_finished_at_any_moment_is_no_damage)
{
    for (long nth = 1; nth < 30; nth++) {
        write_file(LOG, text("%s%.40s", log_of(1, 1), log_of(2, 2)));
        lock_as(getpid());
        fault_run_at(NULL, nth, finish_line, log_of(2, 2) + 40);
        CHECK_INT(gjc_sessions_count(read_index()), 2);
        fault_clear();
    }
}

static void finish_and_begin(void *rest)
{
    append_text(LOG, text("%s{\"type", (char *)rest));
}

TEST(a_line_that_was_begun_later_is_not_waited_for)
{
    write_file(LOG, text("%.40s", log_of(1, 1)));
    lock_as(getpid());
    fault_run_at("poll", 1, finish_and_begin, log_of(1, 1) + 40);
    CHECK_INT(gjc_sessions_count(read_index()), 1);
}

static void repair(void *unused)
{
    (void)unused;
    replace(SNAPSHOT, snapshot_of(1, 1));
    replace(LOG, log_of(2, 3));
}

TEST(a_repair_ends_the_wait)
{
    write_file(LOG, text("%s{\"ty", log_of(1, 1)));
    lock_as(getpid());
    fault_run_at("poll", 1, repair, NULL);
    CHECK_INT(gjc_sessions_count(read_index()), 3);
}

TEST(an_unfinished_line_is_damage_only_without_a_writer)
{
    gjc_sessions *sessions = NULL;
    write_file(LOG, "{\"ty");
    FAILS(GJC_ERR_CORRUPT, read_with(0, -1, &sessions));
    lock_as(NO_PID);
    FAILS(GJC_ERR_CORRUPT, read_with(0, -1, &sessions));
    lock_as(getpid());
    FAILS(GJC_ERR_TIMEOUT, read_with(0, 150, &sessions));
    write_file(LOCK "/info", "");
    FAILS(GJC_ERR_TIMEOUT, read_with(0, 0, &sessions));

    gjc_cancel *cancel = NULL;
    gjc_sessions_options *options = options_with(0);
    OK(gjc_cancel_new(&cancel, &err));
    gjc_sessions_options_set_cancel(options, cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_sessions_read(options, -1, &sessions, &err));
    gjc_sessions_options_free(options);
}

TEST(a_fault_while_waiting_is_not_damage)
{
    write_file(LOG, "{\"ty");
    lock_as(getpid());
    gjc_sessions_options *options = options_with(0);
    for (fault_sweep sweep = {.expected = GJC_ERR_TIMEOUT}; fault_sweep_next(&sweep);) {
        gjc_sessions *sessions = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_sessions_read(options, 0, &sessions, &err));
        CHECK(status != GJC_OK && status != GJC_ERR_CORRUPT);
    }
    gjc_sessions_options_free(options);
}

TEST(reads_beside_a_real_writer_have_all_that_it_committed)
{
    enum {
        EVENTS = 300
    };
    atomic_long *committed = shared_memory(sizeof *committed);
    make_directories("agent/sdk/sessions");
    pid_t writer;
    IN_CHILD (writer) {
        for (long i = 1; i <= EVENTS; i++) {
            const char *line = log_of(i, i);
            CHECK(mkdir(LOCK, 0700) == 0);
            append_text(LOG, text("%.100s", line));
            sleep_ms(i % 3 == 0);
            append_text(LOG, line + 100);
            *committed = i;
            if (i % 10 == 0) {
                replace(SNAPSHOT, snapshot_of(1, i));
                replace(LOG, "");
            }
            CHECK(rmdir(LOCK) == 0);
        }
    }
    for (long before = 0; before < EVENTS;) {
        before = *committed;
        CHECK((long)gjc_sessions_count(read_index()) >= before);
    }
    CHECK_INT(finish_child(writer), 0);
}
