#include "index.h"

#define PROGRAM "GJC_CODING_AGENT_DIR=agent gjc-sessions "

TEST(it_lists_sessions_and_names_the_occupant)
{
    make_directories("agent");
    CHECK_STR(run(PROGRAM "list").out, "no sessions\n");
    APPEND(.id = "a\\u001b[2J", .pid = getpid(), .host = incarnation_of(getpid()), .time_ms = wall_ms());
    APPEND(.id = "b", .type = "session_closed");
    const char *out = run(PROGRAM "list").out;
    CHECK(strstr(out, "  live  ") && strstr(out, "b  closed") && !strchr(out, '\033'));
    CHECK_STR(json_at(run(PROGRAM "list --json").out, "sessions.1.terminal"), "true");
    CHECK_HAS(run(PROGRAM "occupant /w/a").out, "occupied by a");
    CHECK_STR(json_at(run(PROGRAM "occupant /w/a --json").out, "sessionId"), "a\033[2J");
    CHECK_STR(run(PROGRAM "occupant /w/b").out, "free\n");
    CHECK_STR(json_at(run(PROGRAM "--json occupant /w/b").out, "sessionId"), "null");
}

TEST(a_corrupt_index_exits_1_and_is_never_free)
{
    write_file(LOG, text("%sdamage\n", log_of(1, 1)));
    static const char *const commands[] = {"list", "list --json", "occupant /w/b", "occupant /w/b --json"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        const struct outcome outcome = run(PROGRAM "%s", commands[i]);
        CHECK_INT(outcome.status, 1);
        CHECK_STR(outcome.out, "");
        CHECK_HAS(outcome.err, "damaged at line 2");
    }
    const struct outcome salvaged = run(PROGRAM "list --salvage --json");
    CHECK_INT(salvaged.status, 1);
    CHECK_STR(json_at(salvaged.out, "sessions.0.sessionId"), "s1");
    CHECK_HAS(json_at(salvaged.out, "damage"), "line 2");
}

TEST(other_exit_statuses)
{
    CHECK_INT(run(PROGRAM "occupant").status, 2);
    CHECK_INT(run(PROGRAM "occupant /w --salvage").status, 2);
    write_file(LOG, "{");
    make_directories(LOG ".lock");
    CHECK_INT(run(PROGRAM "list --timeout 0").status, 75);
}

TEST(a_wrong_agent_directory_is_never_free)
{
    APPEND(.pid = getpid(), .host = incarnation_of(getpid()));
    const struct outcome above = run("gjc-sessions occupant --agent-dir . /w/a");
    CHECK_INT(above.status, 1);
    CHECK_HAS(above.err, absolute("agent"));
    CHECK_INT(run("gjc-sessions occupant --agent-dir agent/sdk /w/a").status, 1);
    CHECK_INT(run("gjc-sessions occupant --agent-dir agent/sdk/sessions /w/a").status, 1);
    CHECK_INT(run("GJC_CONFIG_DIR=.typo gjc-sessions occupant /w/a").status, 1);
    CHECK_INT(run("PI_CONFIG_DIR=.typo gjc-sessions occupant /w/a").status, 1);
}

TEST(a_free_worktree_that_does_not_exist_is_pointed_out)
{
    make_directories("agent");
    CHECK_HAS(run(PROGRAM "occupant typo").err, "typo does not exist");
    CHECK_STR(run(PROGRAM "occupant .").err, "");
}
