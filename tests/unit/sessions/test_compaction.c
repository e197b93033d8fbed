/* What a write drops from a log that has grown, and what it must keep. */
#include "peer.h"

#include "sessions/rows.h"

#include <gjc/watch.h>

#define BEAT "host_heartbeat"
#define END "host_unregistered"
#define DAY_MS INT64_C(86400000)

static gjc_sessions *sessions;

static void stop(void)
{
    gjc_sessions_free(sessions);
    sessions = NULL;
}

/* Each write of this handle compacts a log that is not empty. */
static void start_with(uint32_t flags)
{
    stop();
    make_directories("w/.git");
    OK(read_with(flags, 0, &sessions));
    sessions->compacted_log_size = 1;
}

static void start(void)
{
    start_with(GJC_SESSIONS_ALL_VISIBLE);
}

static gjc_status enter(void)
{
    return gjc_sessions_register(sessions, "new", 0, "w", NULL, GJC_SESSIONS_SHARE, 0, &err);
}

/* The sequence numbers in the snapshot. */
static const char *kept(void)
{
    const char *numbers = "";
    for (const char *at = strchr(read_file(SNAPSHOT), '['); (at = strstr(at + 1, "\"indexSeq\":"));)
        numbers = text("%s%s%ld", numbers, *numbers ? " " : "", strtol(strchr(at, ':') + 1, NULL, 10));
    return numbers;
}

/* Adds a last event, which always stays, and compacts. */
static const char *compacted(void)
{
    APPEND(.id = "last");
    start();
    OK(enter());
    return kept();
}

static char *row_in(const gjc_sessions *rows, const char *id)
{
    size_t index = 0;
    char *json = NULL;
    if (gjc_sessions_find(rows, id, &index, NULL) != GJC_OK)
        return text("none");
    OK(gjc_sessions_row_to_json(rows, index, &json, &err));
    return taken(json);
}

static char *row_of(const char *id)
{
    return row_in(read_index(), id);
}

/* A snapshot and a log, with four events of which the first heartbeat can go. Gives the row of "s1". */
static char *write_small_index(void)
{
    remove_tree("agent");
    reset_index();
    APPEND(.pid = getpid());
    peer_rotate();
    for (int i = 1; i <= 3; i++)
        APPEND(.type = BEAT, .pid = getpid(), .time_ms = i);
    return row_of("s1");
}

TEST(a_log_of_4_mib_moves_to_the_snapshot_and_is_not_rewritten_again)
{
    APPEND(.pid = getpid(), .more = text(",\"padding\":\"%*s\"", 4 * 1024 * 1024 - 400, ""));
    make_directories("w/.git");
    OK(read_with(0, 0, &sessions));
    OK(enter());
    CHECK(!exists(SNAPSHOT));
    OK(gjc_sessions_report(sessions, "new", 0, GJC_SESSIONS_ACTIVE, 0, &err));
    CHECK_STR(kept(), "1 2");
    CHECK(strlen(read_file(SNAPSHOT)) > (size_t)4 * 1024 * 1024);
    CHECK_INT(peer_check(), 3);
    OK(gjc_sessions_report(sessions, "new", 0, GJC_SESSIONS_ACTIVE, 0, &err));
    CHECK_STR(kept(), "1 2");
    CHECK_STR(run("stat -c %%a " SNAPSHOT " " LOG).out, "600\n600\n");
    CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl index.snapshot.json");
}

TEST(only_the_last_heartbeat_of_each_host_stays)
{
    const int64_t now = wall_ms();
    APPEND(.host = "a", .time_ms = now);
    APPEND(.host = "b", .root = "/second", .time_ms = now);
    for (int i = 0; i < 4; i++)
        APPEND(.type = BEAT, .host = i % 2 ? "b" : "a", .root = i % 2 ? "/second" : NULL, .time_ms = now + i);
    APPEND(.type = BEAT, .host = "replaced", .root = "/second", .time_ms = now);
    const char *row = row_of("s1");
    CHECK_STR(compacted(), "1 2 5 6 7 8");
    CHECK_STR(row_of("s1"), row);
}

TEST(a_deleted_session_stays_deleted_and_its_heartbeats_count_as_before)
{
    APPEND(.id = "deleted");
    APPEND(.id = "deleted", .type = "session_deleted");
    APPEND(.generation = 2);
    APPEND(.type = BEAT, .generation = 2, .time_ms = 1);
    APPEND(.type = "session_deleted");
    APPEND(.type = BEAT, .generation = 2, .time_ms = 2);
    CHECK_STR(compacted(), "1 2 3 4 5 6 7");
    CHECK_STR(json_at(row_of("s1"), "lastHeartbeatAt"), "1");
}

TEST(an_old_session_goes_only_if_it_was_closed_or_its_host_is_proven_dead)
{
    const char *self = incarnation_of(getpid());
    APPEND(.id = "runs", .worktree = "/w/runs", .pid = getpid(), .host = self);
    APPEND(.id = "unproven", .worktree = "/w/unproven", .pid = getpid(), .host = "other:1");
    APPEND(.id = "released", .pid = getpid(), .type = "lifecycle_terminal",
           .more = ",\"forcedStaleRelease\":true");
    APPEND(.id = "recent", .time_ms = wall_ms() - 29 * DAY_MS);
    APPEND(.id = "closed by another", .pid = getpid(), .host = self);
    APPEND(.id = "closed by another", .type = END, .host = "other:2");
    APPEND(.id = "closed before", .pid = getpid(), .generation = 2);
    APPEND(.id = "closed before", .pid = getpid(), .type = END);
    APPEND(.id = "dead", .time_ms = wall_ms() - 31 * DAY_MS);
    APPEND(.id = "closed", .pid = getpid(), .host = self);
    APPEND(.id = "closed", .pid = getpid(), .host = self, .type = BEAT);
    APPEND(.id = "closed", .pid = getpid(), .host = self, .type = END);
    CHECK_STR(compacted(), "1 2 3 4 5 6 7 8 13");
    CHECK_STR(occupant_of("/w/runs"), "runs");
    CHECK_STR(occupant_of("/w/unproven"), "unproven");
}

TEST(in_a_container_a_missing_pid_does_not_end_a_session)
{
    APPEND(.id = "outside");
    APPEND(.id = "last");
    pid_t container;
    IN_CONTAINER (container, NULL) {
        start_with(0);
        OK(enter());
    }
    CHECK_INT(finish_child(container), 0);
    CHECK_STR(kept(), "1 2");
}

TEST_EACH(sessions_that_come_and_go_do_not_fill_the_index, 4)
{
    make_directories("agent");
    start();
    sessions->retained_events = 6;
    for (int i = 0; i < 20; i++) {
        const char *id = text("s%d", each == 0 ? i : 0);
        const char *directory = text("w/%d", each == 1 ? i : 0);
        make_directories(directory);
        OK(gjc_sessions_register(sessions, id, 0, directory, NULL, 0, 0, &err));
        OK(gjc_sessions_report(sessions, id, 0, GJC_SESSIONS_ACTIVE, 0, &err));
        if (each < 3)
            OK(gjc_sessions_report(sessions, id, 0, GJC_SESSIONS_UNREGISTER, 0, &err));
    }
    CHECK(strtol(kept(), NULL, 10) > peer_check() - 16);
    CHECK_STR(occupant_of("w"), each < 3 ? "free" : "s0");
}

TEST_EACH(old_events_stay_if_the_row_depends_on_them, 3)
{
    APPEND(.generation = each == 0 ? 2 : 1, .root = each == 1 ? "/second" : NULL);
    if (each == 2)
        APPEND(.type = BEAT, .time_ms = 1);
    APPEND(.pid = getpid(), .root = each == 1 ? "/third" : NULL);
    const char *row = row_of("s1");
    CHECK_STR(compacted(), each == 2 ? "1 2 3 4" : "1 2 3");
    CHECK_STR(row_of("s1"), row);
}

TEST(events_of_an_unknown_shape_stay_byte_for_byte)
{
    static const char form[] =
        "{\"type\":\"host_heartbeat\",\"sessionId\":\"old\",\"locator\":{\"%s\":\"/r\"},"
        "\"endpointGeneration\":1,\"x\":\"\\u001b\xC3\xA9\",\"version\":4,\"indexSeq\":%d}";
    const char *events = event_text(1, (struct event){.type = "host_moved"});
    append_text(LOG, text("%s\n", events));
    for (int i = 2; i <= 5; i++) {
        const char *event = seal(text(form, i < 4 ? "place" : "repo", i));
        append_text(LOG, text("%s\n\n", event));
        events = text("%s,%s", events, event);
    }
    start();
    OK(enter());
    CHECK_STR(read_file(SNAPSHOT), text("{\"version\":4,\"indexSeq\":5,\"events\":[%s]}", events));
}

/* An edit in the middle of the log, which a refresh does not notice. */
TEST_EACH(a_damaged_index_is_not_compacted, 2)
{
    write_file(LOG, text("%s\n\n%s", log_of(1, 1), log_of(2, 3)));
    start();
    const int fd = open(LOG, O_WRONLY | O_CLOEXEC);
    CHECK_INT(pwrite(fd, " ", 1, (off_t)strlen(log_of(1, 1)) + (each ? 0 : 5)), 1);
    close(fd);
    append_text(LOG, log_of(4, 4));
    const char *before = read_file(LOG);
    FAILS(GJC_ERR_CORRUPT, enter());
    CHECK_STR(read_file(LOG), before);
    CHECK(!exists(SNAPSHOT));
}

static void write_as_another(void *takes_lock)
{
    if (takes_lock) {
        CHECK_INT(rename(INDEX_LOCK, "evicted"), 0);
        write_file(INDEX_LOCK "/info", peer_info(getpid()));
    } else {
        APPEND(.id = "late", .pid = getpid());
    }
}

TEST_EACH(a_log_that_another_process_may_write_is_not_emptied, 2)
{
    write_small_index();
    start();
    const char *before = read_file(LOG);
    fault_run_at("rename", 1, write_as_another, each ? "yes" : NULL); /* the snapshot's */
    CHECK_INT(enter(), each ? GJC_ERR_LOCK_LOST : GJC_OK);
    CHECK_HAS(read_file(LOG), before);
    CHECK_INT(gjc_sessions_count(read_index()), each ? 1 : 3);
}

TEST(no_snapshot_is_written_unless_the_log_is_on_disk)
{
    write_small_index();
    start();
    fault_fail_at("sync", 3, EIO); /* the first two are for the lock */
    FAILS(GJC_ERR_IO, enter());
    CHECK_HAS(gjc_error_message(err), "cannot sync");
    CHECK_STR(kept(), "1");
}

TEST(a_write_succeeds_if_there_is_no_room_for_the_snapshot)
{
    write_small_index();
    start();
    fault_deny("create", "snapshot", ENOSPC);
    OK(enter());
    CHECK_STR(kept(), "1");
    fault_clear();
    OK(enter());
    CHECK_STR(kept(), "1 4 5");
}

TEST(a_killed_compaction_changes_no_row)
{
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        const char *row = write_small_index();
        start();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(enter());
        }
        CHECK_STR(row_of("s1"), row);
        OK(enter());
        CHECK_STR(row_of("s1"), row);
        CHECK_HAS("1 4 5", kept());
        CHECK(peer_check() >= 5);
        CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl index.snapshot.json");
    }
}

TEST(each_fault_in_a_compaction_changes_no_row)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remove_tree("agent");
        reset_index();
        APPEND(.type = END);
        APPEND(.pid = getpid());
        start();
        const char *row = row_in(sessions, "s1");
        const gjc_status status = FAULTED(&sweep, enter());
        stop();
        start();
        CHECK_STR(row_in(sessions, "s1"), row);
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(gjc_sessions_count(sessions), 1 + (status == GJC_OK));
        if (!sweep.fired)
            CHECK_STR(kept(), "2");
        stop();
    }
}

static void compact_elsewhere(void *unused)
{
    (void)unused;
    pid_t writer;
    IN_CHILD (writer) {
        fault_clear();
        OK(enter());
    }
    CHECK_INT(finish_child(writer), 0);
}

static long calls_left;

static int compact_when_due(const char *call, const char *path)
{
    (void)path;
    if (!strstr(call, "alloc") && --calls_left == 0)
        compact_elsewhere(NULL);
    return 0;
}

TEST(a_refresh_sees_every_row_wherever_a_compaction_interrupts_it)
{
    for (long nth = 1; calls_left <= 0; nth++) {
        const char *row = write_small_index();
        start();
        gjc_sessions *reader = NULL;
        OK(read_with(0, 0, &reader));
        APPEND(.id = "late", .pid = getpid());
        calls_left = nth;
        fault_watch(compact_when_due);
        OK(gjc_sessions_refresh(reader, 0, &err));
        fault_clear();
        CHECK_STR(row_in(reader, "s1"), row);
        CHECK_HAS(row_in(reader, "late"), "\"indexSeq\":5");
        OK(gjc_sessions_refresh(reader, 0, &err));
        CHECK_INT(gjc_sessions_count(reader), calls_left <= 0 ? 3 : 2);
        CHECK(nth > 1 || calls_left <= 0);
        gjc_sessions_free(reader);
    }
}

TEST(a_watch_follows_the_log_through_compactions)
{
    write_small_index();
    start();
    gjc_watch *watch = NULL;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_sessions_watch(sessions, watch, 7, &err));
    for (int i = 0; i < 3; i++) {
        OK(enter());
        OK(gjc_watch_next(watch, 20000, &(int64_t){0}, &err));
        while (gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_OK)
            continue;
    }
    append_text(LOG, log_of(8, 8));
    OK(gjc_watch_next(watch, 20000, &(int64_t){0}, &err));
    OK(gjc_sessions_refresh(sessions, 0, &err));
    CHECK_INT(gjc_sessions_count(sessions), 3);
    gjc_watch_free(watch);
}
