/* Registering, reporting and releasing, beside a peer that follows gjc's protocol. */
#include "peer.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>

#define ENDPOINT "{\"url\":\"ws://localhost:1\",\"token\":\"secret\"}"
#define ENDPOINT_FILE "w/.gjc/state/sdk/s1.json"

static gjc_sessions *sessions;

static void open_with(uint32_t flags)
{
    gjc_sessions_free(sessions);
    make_directories("agent");
    make_directories("w/.git");
    make_directories("w/sub");
    OK(read_with(flags, 0, &sessions));
}

static void start(void)
{
    open_with(GJC_SESSIONS_ALL_VISIBLE);
}

static void stop(void)
{
    gjc_sessions_free(sessions);
    sessions = NULL;
}

static void start_afresh(void)
{
    remove_tree("agent");
    remove_tree("w");
    reset_index();
    start();
}

static gjc_status enter(const char *id, pid_t pid, const char *endpoint)
{
    return gjc_sessions_register(sessions, id, pid, "w", endpoint, 0, 0, &err);
}

static gjc_status report(pid_t pid, uint32_t event)
{
    return gjc_sessions_report(sessions, "s1", pid, event, 0, &err);
}

TEST(a_session_occupies_its_worktree_until_it_unregisters)
{
    start();
    OK(enter("s1", 0, ENDPOINT));
    CHECK_STR(occupant_of("w/sub"), "s1");
    CHECK_STR(listed("sessions.0.live"), "true");
    CHECK_STR(listed("sessions.0.hostIncarnation"), incarnation_of(getpid()));
    gjc_endpoint *endpoint = NULL;
    OK(gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    CHECK_STR(gjc_endpoint_token(endpoint), "secret");
    gjc_endpoint_free(endpoint);
    CHECK_STR(run("stat -c %%a " ENDPOINT_FILE " " LOG " " INDEX_DIRECTORY).out, "600\n600\n700\n");
    CHECK(!strstr(read_file(LOG), "secret"));

    OK(report(0, GJC_SESSIONS_IDLE));
    CHECK_STR(listed("sessions.0.activity.state"), "idle");
    OK(report(0, GJC_SESSIONS_UNREGISTER));
    OK(report(0, GJC_SESSIONS_UNREGISTER));
    FAILS(GJC_ERR_CONFLICT, report(0, GJC_SESSIONS_ACTIVE));
    CHECK_STR(occupant_of("w"), "free");
    CHECK(!exists(ENDPOINT_FILE));
    CHECK_INT(peer_check(), 3);
    OK(enter("s1", 0, NULL));
    CHECK_STR(occupant_of("w"), "s1");
    CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl");
}

TEST(only_the_host_has_the_id_and_the_worktree_until_it_dies)
{
    const pid_t host = start_sleeper();
    start();
    OK(enter("s1", host, ENDPOINT));
    const char *endpoint = read_file(ENDPOINT_FILE);
    FAILS(GJC_ERR_CONFLICT, enter("s1", 0, ENDPOINT));
    FAILS(GJC_ERR_CONFLICT, gjc_sessions_register(sessions, "s2", 0, "w/sub", NULL, 0, 0, &err));
    CHECK_STR(gjc_error_code(err), "worktree_in_use");
    FAILS(GJC_ERR_CONFLICT, report(0, GJC_SESSIONS_ACTIVE));
    FAILS(GJC_ERR_CONFLICT, report(0, GJC_SESSIONS_UNREGISTER));
    FAILS(GJC_ERR_CONFLICT, gjc_sessions_release(sessions, "s1", 0, &err));
    CHECK_STR(read_file(ENDPOINT_FILE), endpoint);
    CHECK_INT(peer_check(), 1);
    kill_child(host);
    OK(gjc_sessions_register(sessions, "s1", 0, "w/sub", NULL, 0, 0, &err));
    CHECK_STR(listed("sessions.0.live"), "true");
    CHECK(!exists(ENDPOINT_FILE));
    OK(gjc_sessions_register(sessions, "s2", 0, "w", NULL, GJC_SESSIONS_SHARE, 0, &err));
}

TEST_EACH(a_registration_without_an_endpoint_removes_the_one_before, 2)
{
    const pid_t host = each ? start_sleeper() : 0;
    start();
    OK(enter("s1", host, ENDPOINT));
    if (each)
        kill_child(host);
    OK(enter("s1", 0, NULL));
    CHECK(!exists(ENDPOINT_FILE));
}

TEST(a_released_host_that_may_still_run_keeps_its_endpoint)
{
    const pid_t host = start_sleeper();
    start();
    OK(enter("s1", host, ENDPOINT));
    /* The same row, as a gjc that could not see the host would release it. */
    const char *line = read_file(LOG);
    const char *members = strchr(line, ',');
    append_text(LOG, text("%s\n", seal(text("{\"type\":\"lifecycle_terminal\"%.*s,\"terminalUncertain\":true,"
                                            "\"forcedStaleRelease\":true,\"version\":4,\"indexSeq\":2}",
                                            (int)(strstr(line, ",\"version\"") - members), members))));
    OK(gjc_sessions_register(sessions, "s1", 0, "w/sub", NULL, 0, 0, &err));
    CHECK_STR(listed("sessions.0.live"), "true");
    CHECK(exists(ENDPOINT_FILE));
}

/* The kernel copies a write page by page, and a kill can end it between two. */
TEST(an_append_that_ends_at_a_page_boundary_leaves_a_healthy_index)
{
    start();
    for (int i = 0; i < 30; i++)
        OK(gjc_sessions_register(sessions, "s1", 0, i % 2 ? "w" : "w/sub", NULL, 0, 0, &err));
    CHECK_INT(peer_check(), 59);
    const char *whole = read_file(LOG);
    for (size_t size = 4096; size < strlen(whole); size += 4096) {
        write_file(LOG, text("%.*s", (int)size, whole));
        start();
        const long before = peer_check();
        OK(gjc_sessions_register(sessions, "s2", 0, "w", NULL, GJC_SESSIONS_SHARE, 0, &err));
        CHECK_INT(peer_check(), before + 1);
    }
}

TEST(bad_arguments_write_nothing)
{
    start();
    FAILS(GJC_ERR_INVALID, enter("../s", 0, NULL));
    FAILS(GJC_ERR_INVALID, enter("", 0, NULL));
    FAILS(GJC_ERR_NOT_FOUND, enter("s1", NO_PID, NULL));
    FAILS(GJC_ERR_INVALID, enter("s1", 0, "{}"));
    FAILS(GJC_ERR_INVALID, enter("s1", 0, "{\"url\":\"u\",\"token\":\"t\",\"pid\":1}"));
    FAILS(GJC_ERR_LIMIT, enter("s1", 0, text("{\"url\":\"u\",\"token\":\"%4050s\"}", "")));
    FAILS(GJC_ERR_NOT_FOUND, gjc_sessions_register(sessions, "s1", 0, "typo", NULL, 0, 0, &err));
    make_directories("\xff");
    FAILS(GJC_ERR_INVALID, gjc_sessions_register(sessions, "s1", 0, "\xff", NULL, 0, 0, &err));
    FAILS(GJC_ERR_INVALID, report(0, 0));
    FAILS(GJC_ERR_NOT_FOUND, gjc_sessions_release(sessions, "s1", 0, &err));
    CHECK_STR(list_directory("agent"), "");
    remove_tree("agent");
    FAILS(GJC_ERR_NOT_FOUND, enter("s1", 0, NULL));
    CHECK(!exists("agent"));
}

TEST_EACH(only_a_healthy_index_of_version_4_is_written, 7)
{
    static const char form[] =
        "{\"type\":\"host_registered\",\"sessionId\":\"old\",\"locator\":{\"repo\":\"/r\"},"
        "\"endpointGeneration\":1,\"version\":%d,\"indexSeq\":1}";
    const char *const logs[] = {text("%s{\"type\"", log_of(1, 1)),
                                text("%s%s", log_of(1, 1), log_of(3, 3)),
                                text("\xEF\xBB\xBF%s", log_of(1, 1)),
                                text("%s \n", log_of(1, 1)),
                                text("%s\n", seal(text(form, 1))),
                                text("%s\n", seal(text(form, 5))),
                                ""};
    open_with(GJC_SESSIONS_SALVAGE);
    write_file(LOG, logs[each]);
    if (each == 6)
        write_file(SNAPSHOT, "{\"version\":2,\"indexSeq\":0,\"events\":[]}");
    FAILS(each < 4 ? GJC_ERR_CORRUPT : GJC_ERR_UNSUPPORTED,
          gjc_sessions_register(sessions, "new", 0, "w", ENDPOINT, 0, -1, &err));
    CHECK_STR(read_file(LOG), logs[each]);
    CHECK(!exists(INDEX_LOCK) && !exists("w/.gjc"));
}

TEST(a_release_frees_each_claim_that_is_not_proven_alive)
{
    APPEND(.pid = getpid(), .host = "other:1", .more = ",\"endpointMtimeMs\":1.5,\"endpointFileId\":\"1:2\"");
    APPEND(.pid = getpid(), .host = "other:2", .root = "/second", .worktree = "/w/b");
    start();
    CHECK_STR(occupant_of("/w/b"), "s1");
    OK(gjc_sessions_release(sessions, "s1", 0, &err));
    OK(gjc_sessions_release(sessions, "s1", 0, &err));
    CHECK_STR(occupant_of("/w/a"), "free");
    CHECK_STR(occupant_of("/w/b"), "free");
    CHECK_INT(peer_check(), 4);
    const char *released = strstr(read_file(LOG), "lifecycle_terminal");
    CHECK_HAS(released, "\"endpointMtimeMs\":1.5,\"hostIncarnation\":\"other:1\"");
    CHECK(!strstr(released, "endpointFileId"));
}

static void register_successor(void *unused)
{
    (void)unused;
    APPEND(.pid = getpid(), .host = "other:2");
}

TEST(a_release_spares_a_host_that_came_just_before_the_lock)
{
    APPEND(.pid = getpid(), .host = "other:1");
    start();
    fault_run_at("rename_no_replace", 1, register_successor, NULL);
    FAILS(GJC_ERR_CONFLICT, gjc_sessions_release(sessions, "s1", 0, &err));
    CHECK_STR(occupant_of("/w/a"), "s1");
}

TEST_EACH(a_lock_that_is_not_proven_dead_is_respected, 5)
{
    const char *const infos[] = {peer_info(getpid()), "", "{\"pid\":0}", peer_info(getpid()), ""};
    const char *path = each < 3 ? INDEX_LOCK "/info" : REMOVING "/info";
    write_file(path, infos[each]);
    start();
    FAILS(GJC_ERR_TIMEOUT, gjc_sessions_register(sessions, "s1", 0, "w", NULL, 0, 10, &err));
    CHECK_STR(read_file(path), infos[each]);
    CHECK_STR(list_directory(INDEX_DIRECTORY), each < 3 ? "index.jsonl.lock" : "index.jsonl.lock.removing");
}

TEST_EACH(what_a_dead_gjc_left_is_cleared, 5)
{
    static const char *const places[] = {INDEX_LOCK, REMOVING, INDEX_LOCK ".pending.2000000000.x", REMOVING,
                                         REMOVING};
    make_directories(places[each]);
    if (each < 4)
        write_file(text("%s/info", places[each]), each < 3 ? peer_info(NO_PID) : "");
    struct stat status;
    CHECK_INT(stat(places[each], &status), 0);
    if (each == 3)
        write_file(REMOVING ".owner", text("{\"owner\":%s,\"rootDev\":\"0\",\"rootIno\":\"%llu\"}",
                                           peer_info(NO_PID), (unsigned long long)status.st_ino));
    start();
    OK(enter("s1", 0, NULL));
    CHECK(!exists(places[each]));
}

static void begin_removal(void *unused)
{
    (void)unused;
    write_file(REMOVING "/info", peer_info(getpid()));
}

static void replace_lock(void *unused)
{
    (void)unused;
    CHECK_INT(rename(INDEX_LOCK, "evicted"), 0);
    write_file(INDEX_LOCK "/info", peer_info(getpid()));
}

TEST(a_lock_is_given_up_if_a_removal_began_meanwhile)
{
    make_directories(INDEX_DIRECTORY);
    start();
    fault_run_at("rename_no_replace", 1, begin_removal, NULL);
    FAILS(GJC_ERR_TIMEOUT, enter("s1", 0, NULL));
    CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl.lock.removing");
}

TEST(an_eviction_that_moves_a_successor_puts_it_back)
{
    write_file(INDEX_LOCK "/info", peer_info(NO_PID));
    start();
    fault_run_at("rename_no_replace", 2, replace_lock, NULL);
    FAILS(GJC_ERR_TIMEOUT, enter("s1", 0, NULL));
    CHECK_STR(read_file(INDEX_LOCK "/info"), peer_info(getpid()));
}

TEST(a_writer_that_lost_the_lock_appends_nothing)
{
    write_file(LOG, "");
    start();
    fault_run_at("rename", 1, replace_lock, NULL); /* the endpoint's */
    FAILS(GJC_ERR_LOCK_LOST, enter("s1", 0, ENDPOINT));
    CHECK_STR(read_file(LOG), "");
    CHECK(!exists(ENDPOINT_FILE));
    CHECK_STR(read_file(INDEX_LOCK "/info"), peer_info(getpid()));
}

TEST(the_lock_has_the_host_id_by_which_gjc_recovers_it)
{
    need_namespaces(CLONE_NEWNS);
    if (!exists("/etc/machine-id"))
        SKIP("an /etc/machine-id to cover");
    write_file("id", "0123456789ABCDEF0123456789abcdef\n");
    write_file("agent/sdk/machine-identity.secret", text("%064d\n", 7));
    start();
    make_directories(INDEX_DIRECTORY);
    IN_CHILD_KILLED_AT ("rename_no_replace", 2) {
        enter_namespaces(CLONE_NEWNS);
        CHECK_INT(mount("id", "/etc/machine-id", NULL, MS_BIND, NULL), 0);
        OK(enter("s1", 0, NULL));
    }
    CHECK_STR(json_at(read_file(INDEX_LOCK "/info"), "owner_host_id"),
              "39e3a01f0574e1e84c7b6dfcf3040f00c55bc0f4417835c34760b483855bebd2");
}

static void leave_dead_lock(void)
{
    make_directories(INDEX_DIRECTORY);
    IN_CHILD_KILLED_AT ("rename_no_replace", 2) {
        FAILS(GJC_ERR_NOT_FOUND, report(0, GJC_SESSIONS_ACTIVE));
    }
    CHECK(exists(INDEX_LOCK));
}

TEST_EACH(a_killed_writer_leaves_an_index_that_both_can_use, 2)
{
    const pid_t host = getpid();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        start_afresh();
        if (each == 1)
            leave_dead_lock();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(enter("s1", host, ENDPOINT));
            if (each == 0)
                OK(report(host, GJC_SESSIONS_UNREGISTER));
        }
        if (each == 0 && sweep.nth % 2 == 0) {
            peer_lock();
            peer_unlock();
        }
        const long before = peer_check();
        OK(enter("s1", host, ENDPOINT));
        OK(report(host, GJC_SESSIONS_UNREGISTER));
        CHECK_INT(peer_check(), before + 2);
        CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl");
        CHECK(!exists(ENDPOINT_FILE));
    }
}

TEST(in_a_container_only_our_own_dead_lock_is_recovered)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        open_with(0);
        leave_dead_lock();
        OK(enter("s1", 0, NULL));
        write_file(INDEX_LOCK "/info", peer_info(NO_PID));
        FAILS(GJC_ERR_TIMEOUT, report(0, GJC_SESSIONS_ACTIVE));
        CHECK_HAS(gjc_error_message(err), "not proven gone");
        start();
        OK(report(0, GJC_SESSIONS_ACTIVE));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(each_fault_leaves_the_index_sound_and_unlocked, 3)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        APPEND(.id = "lost", .pid = getpid(), .host = "other:1");
        if (each == 1)
            OK(enter("s1", 0, ENDPOINT));
        OK(gjc_sessions_refresh(sessions, 0, &err));
        const long before = peer_check();
        const gjc_status status =
            FAULTED(&sweep, each == 0   ? enter("s1", 0, ENDPOINT)
                            : each == 1 ? report(0, GJC_SESSIONS_UNREGISTER)
                                        : gjc_sessions_release(sessions, "lost", 0, &err));
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(peer_check(), before + (status == GJC_OK));
        CHECK(sweep.persistent || !exists(INDEX_LOCK));
        stop();
        CHECK(!exists(INDEX_LOCK));
    }
}

#define OTHER_ENDPOINT "{\"url\":\"ws://localhost:2\",\"token\":\"other\"}"

/* Registers "s1" again: with another endpoint, with none, or in another directory. */
static gjc_status enter_again(int way, pid_t host)
{
    return gjc_sessions_register(sessions, "s1", host, way == 2 ? "w/sub" : "w",
                                 way == 1 ? NULL : OTHER_ENDPOINT, 0, 0, &err);
}

static const char *token_now(void)
{
    gjc_sessions *rows = NULL;
    gjc_endpoint *endpoint = NULL;
    OK(read_with(0, 0, &rows));
    (void)gjc_endpoint_read(rows, "s1", &endpoint, NULL);
    gjc_sessions_free(rows);
    const char *token = text("%s", endpoint ? gjc_endpoint_token(endpoint) : "none");
    gjc_endpoint_free(endpoint);
    return token;
}

TEST_EACH(a_registration_that_fails_leaves_the_endpoint_before_it, 3)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        OK(enter("s1", 0, ENDPOINT));
        const gjc_status status = FAULTED(&sweep, enter_again(each, 0));
        stop();
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_STR(token_now(), status != GJC_OK ? "secret" : each == 1 ? "none" : "other");
    }
}

TEST_EACH(a_registration_that_is_killed_leaves_no_token_once_it_is_repeated_and_ended, 3)
{
    const pid_t host = getpid();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        start_afresh();
        OK(enter("s1", host, ENDPOINT));
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(enter_again(each, host));
        }
        OK(enter_again(each, host));
        CHECK_STR(token_now(), each == 1 ? "none" : "other");
        OK(report(host, GJC_SESSIONS_UNREGISTER));
        CHECK_STR(run("find w -type f").out, "");
    }
}

/* A kill can end a write at any page, so no byte of such a line may go into the file that readers have. */
TEST(a_line_that_is_longer_than_a_page_arrives_whole)
{
    char *deep = text("w");
    for (int level = 0; level < 12; level++)
        deep = text("%s/%0200d", deep, level);
    start();
    make_directories(deep);
    OK(enter("s0", 0, NULL));
    CHECK(link(LOG, "before") == 0);
    const char *before = read_file(LOG);
    OK(gjc_sessions_register(sessions, "s1", 0, deep, NULL, GJC_SESSIONS_SHARE, 0, &err));
    CHECK(strlen(read_file(LOG)) > strlen(before) + 4096);
    CHECK_STR(read_file("before"), before);
    OK(report(0, GJC_SESSIONS_UNREGISTER));
    CHECK_INT(peer_check(), 3);
    CHECK_STR(list_directory(INDEX_DIRECTORY), "index.jsonl");
}

/* The only write under the lock is the event's. */
static int fill_disk_halfway(const char *call, const char *path)
{
    (void)path;
    if (!strstr(call, "write") || !exists(INDEX_LOCK))
        return 0;
    append_text(LOG, "{\"type\":\"host_");
    return ENOSPC;
}

TEST(a_full_disk_leaves_no_half_line)
{
    start();
    OK(enter("s1", 0, NULL));
    const char *before = read_file(LOG);
    fault_watch(fill_disk_halfway);
    FAILS(GJC_ERR_IO, report(0, GJC_SESSIONS_ACTIVE));
    CHECK_STR(read_file(LOG), before);
}

TEST(writers_and_a_rotating_peer_lose_no_event)
{
    enum {
        WRITERS = 3,
        ROUNDS = 40
    };
    start();
    pid_t writers[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        IN_CHILD (writers[i]) {
            const char *id = text("w%d", i);
            OK(gjc_sessions_register(sessions, id, 0, "w", NULL, GJC_SESSIONS_SHARE, 20000, &err));
            for (int round = 1; round < ROUNDS; round++)
                OK(gjc_sessions_report(sessions, id, 0, GJC_SESSIONS_ACTIVE, 20000, &err));
        }
    for (int round = 0; round < ROUNDS; round++) {
        peer_lock();
        const long last = peer_check();
        sleep_ms(1);
        append_text(LOG, log_of(last + 1, last + 1));
        if (round % 8 == 7)
            peer_rotate();
        peer_unlock();
        sleep_ms(1);
    }
    for (int i = 0; i < WRITERS; i++)
        CHECK_INT(finish_child(writers[i]), 0);
    CHECK_INT(peer_check(), (WRITERS + 1) * ROUNDS);
    CHECK_INT(gjc_sessions_count(read_index()), WRITERS + ROUNDS);
}

TEST(what_root_writes_in_a_users_directories_is_that_users)
{
    if (!is_the_systems_root())
        SKIP("root");
    start();
    CHECK_INT(run("chown -R 65534:65534 agent w").status, 0);
    OK(enter("s1", 0, ENDPOINT));
    CHECK_STR(run("find agent w ! -user 65534").out, "");
}

static void *host_a_session(void *unused)
{
    OK(enter("s1", 0, ENDPOINT));
    OK(report(0, GJC_SESSIONS_UNREGISTER));
    return unused;
}

TEST(a_small_stack_is_enough_to_evict_and_register)
{
    write_file(INDEX_LOCK "/info", peer_info(NO_PID));
    start();
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, (size_t)64 * 1024) != 0)
        SKIP("threads with a stack of 64 KiB");
    CHECK_INT(pthread_create(&thread, &attributes, host_a_session, NULL), 0);
    pthread_join(thread, NULL);
    CHECK_INT(peer_check(), 2);
}

TEST(a_script_can_host_and_release_a_session)
{
    start();
    const char *common = text("--agent-dir agent --pid %d", getpid());
    CHECK_INT(run("gjc-sessions register --agent-dir agent s1 w").status, 2);
    CHECK_STR(
        json_at(run("echo '" ENDPOINT "' | gjc-sessions register %s --endpoint - --json s1 w", common).out,
                "live"),
        "true");
    CHECK_INT(run("gjc-sessions endpoint --agent-dir agent s1").status, 0);
    CHECK_INT(run("gjc-sessions heartbeat %s --idle s1", common).status, 0);
    CHECK_HAS(run("gjc-sessions release --agent-dir agent s1 --force").err, "still runs");
    CHECK_INT(run("gjc-sessions unregister %s s1", common).status, 0);
    append_text(
        LOG, text("%s\n", event_text(4, (struct event){.id = "lost", .pid = getpid(), .host = "other:1"})));
    CHECK_INT(run("gjc-sessions release --agent-dir agent lost").status, 2);
    peer_lock();
    CHECK_INT(run("gjc-sessions release --agent-dir agent lost --force --timeout 0").status, 75);
    peer_unlock();
    CHECK_STR(run("gjc-sessions release --agent-dir agent lost --force").out, "released lost\n");
    CHECK_STR(occupant_of("/w/a"), "free");
}

TEST_EACH(an_endpoint_is_not_written_through_a_link_that_leaves_the_worktree, 3)
{
    static const char *const directories[] = {"w", "w/.gjc", "w/.gjc/state"};
    const char *link = (const char *[]){"w/.gjc", "w/.gjc/state", "w/.gjc/state/sdk"}[each];
    start();
    make_directories(directories[each]);
    make_directories("outside");
    CHECK(symlink(absolute("outside"), link) == 0);
    FAILS(GJC_ERR_REFUSED, enter("s1", 0, ENDPOINT));
    CHECK_STR(list_directory("outside"), "");
    CHECK(unlink(link) == 0 && symlink(absolute("w/sub"), link) == 0);
    OK(enter("s1", 0, ENDPOINT));
    CHECK(exists(ENDPOINT_FILE));
    stop();
}
