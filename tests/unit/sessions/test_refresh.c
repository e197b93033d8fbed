/* Reading the index again, and watching it. */
#include "peer.h"

static gjc_sessions *open_index(uint32_t flags)
{
    gjc_sessions *sessions = NULL;
    make_directories("agent");
    OK(read_with(GJC_SESSIONS_ALL_VISIBLE | flags, 0, &sessions));
    return sessions;
}

static char *json_of(const gjc_sessions *sessions)
{
    char *json = NULL;
    OK(gjc_sessions_to_json(sessions, &json, &err));
    return taken(json);
}

static void check_refreshed(gjc_sessions *sessions)
{
    OK(gjc_sessions_refresh(sessions, 0, &err));
    CHECK_STR(json_of(sessions), json_of(read_index()));
    for (size_t i = 0, found; i < gjc_sessions_count(sessions); i++) {
        OK(gjc_sessions_find(sessions, gjc_sessions_id(sessions, i), &found, &err));
        CHECK_INT(found, i);
    }
}

TEST_EACH(a_refresh_agrees_with_a_full_read, 4)
{
    static const char *const types[] = {"host_registered",  "host_registered", "host_heartbeat",
                                        "host_heartbeat",   "session_deleted", "lifecycle_terminal",
                                        "host_unregistered"};
    uint64_t seed = (uint64_t)each + 1;
    gjc_sessions *sessions = open_index(0);
    for (int step = 0; step < 100; step++) {
        for (uint32_t count = 1 + random_below(&seed, 3); count > 0; count--) {
            const uint32_t place = random_below(&seed, 2);
            APPEND(.type = types[random_below(&seed, COUNT(types))],
                   .id = text("s%u", random_below(&seed, 8)), .root = text("/state%u", place),
                   .worktree = text("/w/%u", place), .pid = getpid(),
                   .generation = 1 + (int)random_below(&seed, 2), .time_ms = step,
                   .host = text("other:%u", random_below(&seed, 2)));
        }
        if (random_below(&seed, 25) == 0)
            peer_rotate();
        check_refreshed(sessions);
        const char *id = NULL;
        OK(gjc_sessions_occupant(sessions, "/w/1", &id, NULL, &err));
        CHECK_STR(id ? id : "free", occupant_of("/w/1"));
    }
    gjc_sessions_free(sessions);
}

static long calls;

static int count_call(const char *call, const char *path)
{
    (void)call, (void)path;
    calls++;
    return 0;
}

/* Allocations pass the seam too, so parsing or projecting an old event would count. */
static long calls_after_append(long events)
{
    reset_index();
    write_file(SNAPSHOT, snapshot_of(1, events));
    write_file(LOG, log_of(events + 1, 2 * events));
    gjc_sessions *sessions = open_index(0);
    append_text(LOG, log_of(2 * events + 1, 2 * events + 1));
    calls = 0;
    fault_watch(count_call);
    OK(gjc_sessions_refresh(sessions, 0, &err));
    fault_clear();
    CHECK_INT(gjc_sessions_count(sessions), 2 * events + 1);
    gjc_sessions_free(sessions);
    return calls;
}

TEST(an_append_costs_the_same_in_a_large_index)
{
    CHECK(calls_after_append(500) <= calls_after_append(5) + 4);
}

TEST_EACH(a_log_with_other_content_is_read_whole, 4)
{
    write_file(LOG, log_of(1, 2));
    gjc_sessions *sessions = open_index(0);
    if (each == 0)
        CHECK_INT(unlink(LOG), 0);
    /* The same inode, and lines that end where the old ones did. */
    const char *first = event_text(1, (struct event){.id = "t1"});
    const char *second = event_text(2, (struct event){.id = "t2"});
    write_file(LOG, each == 3 ? text("%s\n", first)
                              : text("%s\n%s\n%s", first, second, each == 2 ? "" : log_of(3, 3)));
    check_refreshed(sessions);
    CHECK_STR(gjc_sessions_id(sessions, 0), "t1");
    reset_index();
    check_refreshed(sessions);
    CHECK_INT(gjc_sessions_count(sessions), 0);
    gjc_sessions_free(sessions);
}

TEST_EACH(a_torn_line_is_damage_until_it_is_finished_or_repaired, 4)
{
    const bool salvages = each & 1;
    write_file(LOG, log_of(1, 2));
    gjc_sessions *sessions = open_index(salvages ? GJC_SESSIONS_SALVAGE : 0);
    const char *line = log_of(3, 3);
    append_text(LOG, text("%.40s", line));
    FAILS(salvages ? GJC_OK : GJC_ERR_CORRUPT, gjc_sessions_refresh(sessions, 0, &err));
    CHECK_HAS(salvages ? gjc_sessions_damage(sessions) : gjc_error_message(err), "at line 3");
    CHECK_INT(gjc_sessions_count(sessions), 2);
    if (each & 2) {
        write_file(SNAPSHOT, snapshot_of(1, 2));
        write_file(LOG, line);
    } else {
        append_text(LOG, line + 40);
    }
    check_refreshed(sessions);
    CHECK_INT(gjc_sessions_count(sessions), 3);
    append_text(LOG, log_of(3, 3));
    FAILS(salvages ? GJC_OK : GJC_ERR_CORRUPT, gjc_sessions_refresh(sessions, 0, &err));
    gjc_sessions_free(sessions);
}

TEST(a_refresh_survives_each_fault)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset_index();
        APPEND(.id = "a");
        APPEND(.id = "b");
        gjc_sessions *sessions = open_index(0);
        APPEND(.id = "a", .type = "session_deleted");
        APPEND(.id = "b", .root = "/other");
        APPEND(.id = "c");
        FAULTED(&sweep, gjc_sessions_refresh(sessions, 0, &err));
        CHECK(json_of(sessions));
        OK(gjc_sessions_refresh(sessions, 0, &err));
        gjc_sessions *whole = open_index(0);
        CHECK_STR(json_of(sessions), json_of(whole));
        gjc_sessions_free(whole);
        gjc_sessions_free(sessions);
    }
}

static void expect_rows(gjc_watch *watch, gjc_sessions *sessions, size_t count)
{
    int64_t tag = 0;
    do {
        OK(gjc_watch_next(watch, 20000, &tag, &err));
        CHECK_INT(tag, 7);
        OK(gjc_sessions_refresh(sessions, 0, &err));
    } while (gjc_sessions_count(sessions) != count);
    while (gjc_watch_next(watch, 0, &tag, NULL) == GJC_OK)
        continue;
}

TEST(a_watch_sees_creation_appends_and_rotation_but_not_locking)
{
    gjc_sessions *sessions = open_index(0);
    gjc_watch *watch = NULL;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_sessions_watch(sessions, watch, 7, &err));
    APPEND(.id = "a");
    expect_rows(watch, sessions, 1);
    APPEND(.id = "b");
    expect_rows(watch, sessions, 2);
    peer_rotate();
    expect_rows(watch, sessions, 2);
    APPEND(.id = "c");
    expect_rows(watch, sessions, 3);
    peer_lock();
    peer_unlock();
    if (on_local_file_system())
        FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 0, &(int64_t){0}, &err));
    remove_tree("agent/sdk");
    expect_rows(watch, sessions, 0);
    gjc_watch_free(watch);
    gjc_sessions_free(sessions);
}
