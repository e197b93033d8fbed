#include "index.h"

#define UNCERTAIN ",\"terminalUncertain\":true"
#define FORCED ",\"forcedStaleRelease\":true"
#define OURS .pid = getpid(), .host = incarnation_of(getpid())

TEST(a_row_has_gjcs_shape)
{
    APPEND(.generation = 3, .pid = 7, .host = "linux:5",
           .more =
               ",\"processIncarnation\":\"linux:4\",\"lifecycleRequestId\":\"r\",\"masterRole\":{\"a\":1}");
    APPEND(.type = "host_heartbeat", .generation = 3, .host = "linux:5", .time_ms = 9,
           .more = ",\"activity\":{\"state\":\"idle\",\"at\":8}");
    const gjc_sessions *sessions = read_index();
    char *json = NULL;
    OK(gjc_sessions_row_to_json(sessions, 0, &json, &err));
    CHECK_STR(
        taken(json),
        "{\"sessionId\":\"s1\",\"locator\":{\"cwd\":\"/w/a\",\"worktreeRoot\":\"/w/a\",\"stateRoot\":"
        "\"/state\"},\"endpointGeneration\":3,\"pid\":7,\"processIncarnation\":\"linux:4\","
        "\"lifecycleRequestId\":\"r\",\"terminalUncertain\":false,\"indexSeq\":1,\"hostIncarnation\":"
        "\"linux:5\",\"masterRole\":{\"a\":1},\"identityProvenance\":\"composite\",\"activity\":{\"state\":"
        "\"idle\",\"at\":8},\"lastHeartbeatAt\":9,\"ambiguous\":false,\"terminal\":false,\"live\":false}");
    CHECK_INT(gjc_sessions_pid(sessions, 0), 7);
    CHECK_STR(gjc_sessions_directory(sessions, 0), "/w/a");
    CHECK_STR(gjc_sessions_worktree(sessions, 0), "/w/a");
}

TEST(rows_come_in_order_of_appearance_and_are_found_by_id)
{
    write_file(LOG, log_of(1, 12));
    const gjc_sessions *sessions = read_index();
    size_t index;
    for (size_t i = 0; i < 12; i++) {
        OK(gjc_sessions_find(sessions, text("s%zu", i + 1), &index, &err));
        CHECK_INT(index, i);
    }
    FAILS(GJC_ERR_NOT_FOUND, gjc_sessions_find(sessions, "s", &index, &err));
}

TEST(a_predecessor_cannot_close_its_successor)
{
    APPEND(.host = "linux:1");
    APPEND(.host = "linux:2");
    APPEND(.type = "host_unregistered", .host = "linux:1");
    CHECK_STR(listed("sessions.0.indexSeq"), "2");
}

TEST(only_a_registration_revives_a_deleted_session)
{
    APPEND(.generation = 1);
    APPEND(.type = "session_deleted");
    APPEND(.type = "record_reconciled", .generation = 2);
    CHECK_STR(listed("sessions"), "[]");
    APPEND(.generation = 1);
    CHECK_STR(listed("sessions.0.indexSeq"), "4");
}

TEST(two_state_roots_are_ambiguous_unless_one_is_the_agent_directory)
{
    CHECK(symlink("agent", "link") == 0);
    APPEND(.root = "/one");
    APPEND(.root = absolute("link"), .generation = -1);
    CHECK_STR(listed("sessions.0.ambiguous"), "false");
    APPEND(.root = "/two", .generation = -1);
    CHECK_INT(gjc_sessions_flags(read_index(), 0), GJC_SESSION_AMBIGUOUS);
    APPEND(.type = "session_closed", .root = "/one");
    CHECK_STR(listed("sessions.0.locator.stateRoot"), "/two");
}

TEST(live_needs_the_same_process_and_a_recent_sign_of_it)
{
    APPEND(.id = "fresh", OURS, .time_ms = wall_ms());
    APPEND(.id = "old", OURS, .time_ms = wall_ms() - 121000);
    APPEND(.id = "beating", OURS);
    APPEND(.id = "beating", .type = "host_heartbeat", OURS, .time_ms = wall_ms());
    APPEND(.id = "reconciled", .type = "record_reconciled", OURS, .time_ms = wall_ms());
    APPEND(.id = "reused", .pid = getpid(), .host = "linux:1", .time_ms = wall_ms());
    APPEND(.id = "unproven", .pid = getpid(), .time_ms = wall_ms());
    APPEND(.id = "uncertain", OURS, .time_ms = wall_ms(), .more = UNCERTAIN);
    static const uint32_t states[] = {
        GJC_SESSION_LIVE, 0, GJC_SESSION_LIVE, 0, 0, 0, GJC_SESSION_TERMINAL_UNCERTAIN};
    for (size_t i = 0; i < COUNT(states); i++)
        CHECK_INT(gjc_sessions_flags(read_index(), i), states[i]);
}

TEST(who_occupies_a_worktree)
{
    const struct {
        struct event event;
        const char *occupant;
    } cases[] = {
        {{OURS}, "s1"},
        {{.pid = getpid()}, "s1"},
        {{.pid = -1}, "s1"},
        {{.host = "darwin:1:2"}, "s1"},
        {{.type = "of_a_later_gjc", OURS}, "s1"},
        {{.type = "lifecycle_terminal", OURS}, "s1"},
        {{OURS, .more = UNCERTAIN}, "s1"},
        {{OURS, .more = FORCED}, "s1"},
        {{OURS, .more = UNCERTAIN FORCED}, "free"},
        {{.type = "lifecycle_terminal", OURS, .more = FORCED}, "free"},
        {{.type = "lifecycle_terminal"}, "free"},
        {{.type = "host_unregistered", OURS}, "free"},
        {{.type = "session_closed", OURS}, "free"},
        {{.pid = getpid(), .host = "linux:99999999999"}, "free"},
        {{OURS, .worktree = "/w/a/b"}, "free"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        reset_index();
        append_event(cases[i].event);
        CHECK_MSG(strcmp(occupant_of("/w/a"), cases[i].occupant) == 0, "case %zu", i);
    }
}

TEST(a_worktree_is_free_once_its_last_session_has_exited)
{
    pid_t hosts[2];
    for (size_t i = 0; i < COUNT(hosts); i++) {
        IN_CHILD (hosts[i])
            sleep_for_ever();
        APPEND(.id = text("s%zu", i), .pid = hosts[i], .host = incarnation_of(hosts[i]));
    }
    kill(hosts[0], SIGSTOP);
    CHECK_STR(occupant_of("/w/a"), "s0");
    kill_to_zombie(hosts[0]);
    CHECK_STR(occupant_of("/w/a"), "s1");
    kill_child(hosts[1]);
    CHECK_STR(occupant_of("/w/a"), "free");
}

TEST(a_worktree_is_known_by_any_of_its_paths)
{
    make_directories("real/tree");
    CHECK(symlink("real", "link") == 0);
    APPEND(OURS, .worktree = absolute("link/tree"));
    APPEND(OURS, .id = "s2", .worktree = absolute("missing"));
    CHECK_STR(occupant_of("real/tree/"), "s1");
    CHECK_STR(occupant_of("./real/nothing/../tree"), "s1");
    CHECK_STR(occupant_of("missing/."), "s2");
    CHECK_STR(occupant_of("real"), "free");
}

TEST(each_claim_on_an_ambiguous_session_occupies_its_worktree)
{
    APPEND(OURS, .root = "/one", .worktree = "/w/a");
    APPEND(.root = "/two", .worktree = "/w/b");
    CHECK_STR(listed("sessions.0.locator.worktreeRoot"), "/w/b");
    CHECK_STR(occupant_of("/w/a"), "s1");
    CHECK_STR(occupant_of("/w/b"), "free");
    APPEND(.type = "lifecycle_terminal", OURS, .root = "/one", .more = FORCED);
    CHECK_STR(occupant_of("/w/a"), "free");
}

TEST(no_fault_frees_a_worktree)
{
    make_directories("tree");
    CHECK(symlink("tree", "link") == 0);
    APPEND(OURS, .worktree = absolute("link"));
    const gjc_sessions *sessions = read_index();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const char *id = NULL;
        if (FAULTED(&sweep, gjc_sessions_occupant(sessions, "tree", &id, NULL, &err)) == GJC_OK)
            CHECK_STR(id, "s1");
    }
}

/* The rules again, one event against another with no sorting, to check random histories with. */
enum {
    EVENTS = 14,
    REGISTERED = 0,
    HEARTBEAT = 3,
    CLOSED = 6,
    DELETED = 7,
    AGENT_ROOT = 2,
};

struct fact {
    int type, session, root, generation, host, process;
    bool is_dropped;
};

static bool same_slot(const struct fact *a, const struct fact *b)
{
    return a->session == b->session && a->root == b->root && a->generation == b->generation;
}

static void drop_by_the_rules(struct fact *facts)
{
    for (int i = 0; i < EVENTS; i++) {
        int host = 0;
        for (int j = 0; j < EVENTS; j++)
            if (facts[j].type == REGISTERED && same_slot(&facts[i], &facts[j]))
                host = facts[j].host;
        facts[i].is_dropped = host && facts[i].host && facts[i].host != host;
    }
    for (int i = 0; i < EVENTS; i++) {
        int deletion = EVENTS;
        for (int j = 0; j < EVENTS; j++)
            if (facts[j].type == DELETED && !facts[j].is_dropped && facts[j].session == facts[i].session)
                deletion = j;
        bool is_kept = i <= deletion;
        for (int j = deletion + 1; j <= i; j++)
            is_kept = is_kept || (facts[j].type == REGISTERED && !facts[j].is_dropped &&
                                  same_slot(&facts[i], &facts[j]) &&
                                  (facts[i].host ? facts[i].host : facts[i].process) ==
                                      (facts[j].host ? facts[j].host : facts[j].process));
        facts[i].is_dropped = facts[i].is_dropped || !is_kept;
    }
}

static int winner(const struct fact *facts, int session, int root)
{
    int best = -1;
    for (int i = 0; i < EVENTS; i++)
        if (!facts[i].is_dropped && facts[i].type != HEARTBEAT && facts[i].session == session &&
            (root < 0 || facts[i].root == root) &&
            (best < 0 || facts[i].generation >= facts[best].generation))
            best = i;
    return best;
}

static void check_session(const gjc_sessions *sessions, const struct fact *facts, int session)
{
    int row = winner(facts, session, -1);
    size_t index = 0;
    const bool has_row = row >= 0 && facts[row].type != DELETED;
    FAILS(has_row ? GJC_OK : GJC_ERR_NOT_FOUND,
          gjc_sessions_find(sessions, text("s%d", session), &index, &err));
    if (!has_row)
        return;
    int open[2] = {0};
    int claims[2] = {0};
    for (int root = 0; root <= AGENT_ROOT; root++) {
        const int best = winner(facts, session, root);
        if (best < 0 || facts[best].type >= CLOSED)
            continue;
        int *group =
            root == AGENT_ROOT && facts[best].type == REGISTERED && !facts[best].generation ? open : claims;
        group[0]++;
        group[1] = best;
    }
    row = claims[0] == 1 ? claims[1] : claims[0] == 0 && open[0] == 1 ? open[1] : row;
    CHECK_INT(gjc_sessions_pid(sessions, index), NO_PID + row);
    CHECK_INT((gjc_sessions_flags(sessions, index) & GJC_SESSION_AMBIGUOUS) != 0, claims[0] > 1);
}

TEST(random_histories_follow_the_rules)
{
    static const char *const types[] = {"host_registered",
                                        NULL,
                                        NULL,
                                        "host_heartbeat",
                                        "lifecycle_terminal",
                                        "record_reconciled",
                                        "session_closed",
                                        "session_deleted"};
    const char *roots[] = {"/one", "/two", absolute("agent")};
    static const char *const hosts[] = {NULL, "linux:1", "linux:2"};
    uint64_t seed = 8;
    for (int round = 0; round < 1500; round++) {
        reset_index();
        struct fact facts[EVENTS];
        for (int i = 0; i < EVENTS; i++) {
            struct fact *fact = &facts[i];
            int *const fields[] = {&fact->type,       &fact->session, &fact->root,
                                   &fact->generation, &fact->host,    &fact->process};
            const uint32_t bounds[] = {8, 2, 1 + round % 3, 1 + round % 2, 3, 2};
            for (size_t field = 0; field < COUNT(fields); field++)
                *fields[field] = (int)random_below(&seed, bounds[field]);
            fact->type = fact->type < HEARTBEAT ? REGISTERED : fact->type;
            APPEND(.type = types[fact->type], .id = text("s%d", fact->session), .root = roots[fact->root],
                   .generation = fact->generation ? fact->generation : -1, .pid = NO_PID + i,
                   .host = hosts[fact->host],
                   .more = fact->process ? ",\"processIncarnation\":\"linux:1\"" : NULL);
        }
        drop_by_the_rules(facts);
        const gjc_sessions *sessions = read_index();
        check_session(sessions, facts, 0);
        check_session(sessions, facts, 1);
    }
}
