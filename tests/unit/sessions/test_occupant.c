/* "Free" is said only of what was checked. */
#include "index.h"

#define OURS .pid = getpid(), .host = incarnation_of(getpid())

static void append_with_locator(long sequence, const char *type, long pid, const char *locator)
{
    const char *event =
        text("{\"type\":\"%s\",\"sessionId\":\"s1\",\"locator\":{%s},\"endpointGeneration\":9,"
             "\"pid\":%ld,\"version\":1,\"indexSeq\":%ld,\"ts\":1}",
             type, locator, pid, sequence);
    append_text(LOG, text("%s\n", seal(event)));
}

static char *repo_locator(const char *directory)
{
    return text("\"repo\":\"%s\",\"stateRoot\":\"/older\"", absolute(directory));
}

TEST(a_named_agent_directory_must_exist)
{
    static const char *const commands[] = {"gjc-sessions occupant --agent-dir typo .",
                                           "gjc-sessions list --agent-dir typo",
                                           "GJC_CODING_AGENT_DIR=typo gjc-sessions occupant ."};
    for (size_t i = 0; i < COUNT(commands); i++) {
        const struct outcome outcome = run("%s", commands[i]);
        CHECK_INT(outcome.status, 1);
        CHECK_STR(outcome.out, "");
        CHECK_HAS(outcome.err, absolute("typo"));
    }
    gjc_sessions *sessions = NULL;
    FAILS(GJC_ERR_NOT_FOUND, read_with(0, 0, &sessions));
    CHECK_STR(run("gjc-sessions occupant .").out, "free\n");
}

TEST(an_index_behind_a_dangling_link_is_not_empty)
{
    static const char *const links[] = {LOG, SNAPSHOT, "agent/sdk/sessions", "agent/sdk"};
    for (size_t i = 0; i < COUNT(links); i++) {
        make_directories("agent/sdk/sessions");
        CHECK_INT(run("rm -rf %s && ln -s /unmounted %s", links[i], links[i]).status, 0);
        gjc_sessions *sessions = NULL;
        FAILS(GJC_ERR_NOT_FOUND, read_with(0, 0, &sessions));
        CHECK_HAS(gjc_error_message(err), "dangling");
        remove_tree("agent");
    }
}

TEST(a_relative_agent_directory_is_resolved_when_it_is_set)
{
    write_file(LOG, log_of(1, 2));
    gjc_sessions_options *options = options_with(0);
    FAILS(GJC_ERR_INVALID, gjc_sessions_options_set_agent_directory(options, "", &err));
    CHECK_HAS(gjc_error_message(err), "agent directory is empty");
    make_directories("elsewhere/agent");
    CHECK(chdir("elsewhere") == 0);
    gjc_sessions *sessions = NULL;
    OK(gjc_sessions_read(options, 0, &sessions, &err));
    CHECK_INT(gjc_sessions_count(sessions), 2);
    gjc_sessions_free(sessions);
    gjc_sessions_options_free(options);
}

TEST(a_directory_inside_a_worktree_stands_for_it)
{
    make_directories("tree/.git");
    make_directories("tree/src/deep");
    write_file("tree/nested/.git", "gitdir: elsewhere\n");
    CHECK(symlink("tree/src", "link") == 0);
    APPEND(OURS, .worktree = absolute("tree"));
    CHECK_STR(occupant_of("tree/src/deep"), "s1");
    CHECK_STR(occupant_of("link"), "s1");
    CHECK_STR(occupant_of("tree/nested"), "free");
    CHECK_STR(occupant_of("tree/planned"), "free");
}

TEST(a_session_of_an_older_gjc_occupies_its_worktree)
{
    make_directories("tree/.git");
    make_directories("tree/src");
    make_directories("other/.git");
    const pid_t host = start_sleeper();
    append_with_locator(1, "host_registered", host, repo_locator("tree/src"));
    CHECK_STR(occupant_of("tree"), "s1");
    CHECK_STR(occupant_of("other"), "free");
    CHECK_STR(listed("sessions.0.locator.cwd"), absolute("tree/src"));
    CHECK_HAS(run("gjc-sessions occupant --agent-dir agent tree").out, "occupied by s1");
    kill_child(host);
    CHECK_STR(occupant_of("tree"), "free");

    append_with_locator(2, "host_registered", getpid(), repo_locator("missing"));
    CHECK_STR(occupant_of("missing"), "s1");
    append_with_locator(3, "host_unregistered", getpid(), repo_locator("missing"));
    CHECK_STR(occupant_of("missing"), "free");
}

TEST(an_older_event_does_not_change_the_row_that_gjc_shows)
{
    APPEND(.worktree = "/w/a");
    append_with_locator(2, "host_registered", getpid(), repo_locator("tree"));
    CHECK_INT(gjc_sessions_count(read_index()), 1);
    CHECK_STR(listed("sessions.0.indexSeq"), "1");
    CHECK_STR(listed("sessions.0.ambiguous"), "false");
    CHECK_STR(occupant_of("tree"), "s1");
}

TEST(an_unknown_locator_frees_nothing)
{
    append_with_locator(1, "host_registered", getpid(),
                        "\"cwd\":\"/w/a/b\",\"worktreeRoot\":\"/w/a\",\"stateRoot\":\"/s\",\"later\":1");
    CHECK_STR(occupant_of("/w/a"), "s1");
    CHECK_STR(occupant_of("/w/b"), "free");
    append_with_locator(2, "host_registered", getpid(), "\"place\":\"/w/b\"");
    const char *id = NULL;
    FAILS(GJC_ERR_UNSUPPORTED, gjc_sessions_occupant(read_index(), "/w/b", &id, NULL, &err));
}

TEST(a_row_has_the_reason_for_unregistering_and_no_capability)
{
    APPEND(.more =
               ",\"abortCapability\":\"secret\",\"masterRole\":{\"a\":[{\"abortCapability\":\"secret\"}]}");
    APPEND(.type = "host_heartbeat", .more = ",\"activity\":{\"at\":1,\"abortCapability\":\"secret\"}");
    APPEND(.id = "s2", .type = "host_unregistered", .more = ",\"hostUnregisteredReason\":\"detached_idle\"");
    CHECK_STR(listed("sessions.1.hostUnregisteredReason"), "detached_idle");
    CHECK_STR(listed("sessions.0.hostUnregisteredReason"), NULL);
    CHECK_STR(listed("sessions.0.activity"), "{\"at\":1}");
    CHECK(!strstr(listed("sessions"), "secret") && !strstr(listed("sessions"), "abortCapability"));
}

TEST(a_dead_writer_is_known_although_its_lock_names_a_host)
{
    need_local_file_system();
    write_file(LOG, text("%s{\"ty", log_of(1, 2)));
    gjc_sessions *sessions = NULL;
    write_file(LOG ".lock/info", text("{\"pid\":%d,\"owner_host_id\":\"h\"}", NO_PID));
    FAILS(GJC_ERR_CORRUPT, read_with(0, 0, &sessions));
    write_file(LOG ".lock/info", text("{\"pid\":%d,\"process_incarnation\":\"linux:1\"}", (int)getpid()));
    FAILS(GJC_ERR_CORRUPT, read_with(0, 0, &sessions));
    write_file(LOG ".lock/info", text("{\"pid\":%d,\"owner_host_id\":\"h\",\"process_incarnation\":\"%s\"}",
                                      (int)getpid(), incarnation_of(getpid())));
    FAILS(GJC_ERR_TIMEOUT, read_with(0, 0, &sessions));
}

TEST(salvage_gives_the_sound_rows_whoever_has_the_lock)
{
    write_file(LOG, text("%s{\"ty", log_of(1, 2)));
    const long holders[] = {NO_PID, getpid()};
    for (size_t i = 0; i < COUNT(holders); i++) {
        write_file(LOG ".lock/info", text("{\"pid\":%ld,\"owner_host_id\":\"h\"}", holders[i]));
        const struct outcome outcome =
            run("gjc-sessions list --agent-dir agent --salvage --json --timeout 20");
        CHECK_INT(outcome.status, 1);
        CHECK_STR(json_at(outcome.out, "sessions.1.sessionId"), "s2");
    }
}

TEST(a_refused_argument_is_named)
{
    APPEND(.id = "s1");
    char *json = NULL;
    FAILS(GJC_ERR_INVALID, gjc_sessions_row_to_json(read_index(), 1, &json, &err));
    CHECK_HAS(gjc_error_message(err), "no row 1");
    const char *id = NULL;
    FAILS(GJC_ERR_INVALID, gjc_sessions_occupant(read_index(), "", &id, NULL, &err));
    CHECK_HAS(gjc_error_message(err), "worktree is empty");
}

TEST(a_moved_worktree_is_known_by_its_endpoint_file)
{
    write_file("tree/.gjc/state/sdk/s1.json", "{}");
    struct stat status;
    CHECK(stat("tree/.gjc/state/sdk/s1.json", &status) == 0);
    APPEND(OURS, .worktree = absolute("tree"), .root = absolute("tree/.gjc/state"),
           .more = text(",\"endpointFileId\":\"%llu:%llu\"", (unsigned long long)status.st_dev,
                        (unsigned long long)status.st_ino));
    CHECK_INT(run("cp -R tree copy && mv tree moved").status, 0);
    CHECK_STR(occupant_of("moved"), "s1");
    CHECK_STR(occupant_of("copy"), "free");
}
