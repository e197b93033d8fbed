#include "support/test.h"

static char *succeeds(const char *arguments)
{
    const struct outcome outcome = run("hub %s", arguments);
    CHECK_MSG(outcome.status == 0, "hub %s: %s", arguments, outcome.err);
    return outcome.out;
}

static char *open_session(const char *command, const char *conversation)
{
    return succeeds(text("%s h %s --pid %d", command, conversation, getpid()));
}

TEST(hooks_bind_a_conversation_to_one_session)
{
    CHECK_HAS(open_session("turn", "a"), "opened session/a/: generation 1");
    CHECK_HAS(open_session("start --facts 5", "a"), "resumed session/a/: generation 1");
    CHECK_HAS(open_session("turn", "a"), "renewed session/a/: generation 1");
    CHECK_STR(json_at(succeeds("agents h --json"), "payload"), "5");
    CHECK_HAS(succeeds("end h a"), "closed session/a/");
    CHECK_STR(succeeds("end h a"), "");
    CHECK_HAS(open_session("turn", "a"), "opened session/a/: generation 2");
    CHECK_INT(run("hub start h a/b --pid $$").status, 2);
}

TEST(a_hook_cannot_act_for_another_agent)
{
    const pid_t other = start_sleeper();
    succeeds(text("start h a --pid %d", other));
    CHECK_INT(run("hub turn h a --pid $$").status, 1);
    CHECK_INT(run("hub send h a a hello").status, 1);
    CHECK_STR(succeeds("end h a"), "");
    CHECK_HAS(succeeds("agents h"), "session/a/");
    kill_child(other);
    CHECK_STR(succeeds("agents h"), "");
    CHECK_HAS(open_session("turn", "a"), "took over");
}

TEST(messages_wait_for_a_conversation_until_it_is_retired)
{
    open_session("start", "a");
    open_session("start", "b");
    succeeds("end h b");
    CHECK_INT(run("hub send h a typo hello").status, 1);
    for (int i = 0; i < 2; i++)
        CHECK_STR(succeeds("send h a b one/two --once k"), "sent message 1\n");
    open_session("start", "b");
    CHECK_INT(run("hub receive h b >/dev/full").status, 1);
    CHECK_STR(succeeds("receive h b"), "1 from a: one/two\n");
    CHECK_STR(succeeds("receive h b"), "");
    succeeds("end h b --retire");
    CHECK_INT(run("hub send h a b late").status, 1);
}

TEST(two_conversations_of_one_process_do_not_share_a_worktree)
{
    CHECK(mkdir("tree", 0700) == 0 && symlink("tree", "link") == 0);
    open_session("start", "a");
    open_session("start", "b");
    succeeds("lease h a tree");
    succeeds("lease h a tree");
    succeeds("return h b tree");
    CHECK_INT(run("hub lease h b link").status, 75);
    succeeds("end h a");
    succeeds("lease h b link");
}

TEST(a_directory_inside_a_worktree_stands_for_the_worktree)
{
    write_file("tree/.git/HEAD", "ref: refs/heads/main\n");
    write_file("tree/src/main.c", "");
    open_session("start", "a");
    open_session("start", "b");
    succeeds("lease h a tree");
    CHECK_INT(run("hub lease h b tree/src").status, 75);
    CHECK_INT(run("hub lease h b tree/src/main.c").status, 1);
    CHECK_HAS(succeeds("return h a tree/src"), "returned");
}

TEST(a_mistake_in_a_command_is_no_success)
{
    open_session("start", "a");
    CHECK_INT(run("hub agents typo").status, 1);
    CHECK_INT(run("hub end typo a").status, 1);
    CHECK_INT(run("hub end h typo").status, 1);
    CHECK_INT(run("hub send h a a '' --once k").status, 2);
}

TEST(a_worktree_that_was_removed_is_returned)
{
    CHECK(mkdir("tree", 0700) == 0);
    open_session("start", "a");
    succeeds("lease h a tree");
    CHECK(rmdir("tree") == 0);
    CHECK_INT(run("hub lease h a tree").status, 1);
    CHECK_HAS(succeeds("return h a ./tree/"), "returned");
}

TEST(a_session_that_ends_while_it_waits_keeps_no_lease)
{
    need_local_file_system();
    CHECK(mkdir("tree", 0700) == 0);
    open_session("start", "a");
    open_session("start", "b");
    succeeds("lease h a tree");
    pid_t waiter;
    IN_CHILD (waiter) {
        CHECK_HAS(run("echo $$ >pid; exec hub lease h b tree --timeout 60s").err, "has ended");
    }
    EVENTUALLY(run("ls -l /proc/$(cat pid)/fd | grep -E 'inotify|eventpoll'").status == 0);
    succeeds("end h b");
    succeeds("return h a tree");
    CHECK_INT(finish_child(waiter), 0);
    CHECK(!strstr(succeeds("agents h"), "worktree"));
}

TEST(a_lease_that_a_killed_hook_took_for_an_ended_session_is_free)
{
    CHECK(mkdir("tree", 0700) == 0);
    open_session("start", "a");
    open_session("start", "b");
    succeeds("lease h a tree");
    CHECK_INT(run("gjc-claim release h session/a/ --generation 1").status, 0);
    CHECK_HAS(succeeds("lease h b tree"), "leased");
}

TEST(a_group_keeps_its_worktree_while_a_dead_agents_child_runs)
{
    CHECK(mkdir("tree", 0700) == 0 && mkfifo("go", 0600) == 0);
    write_file("agent", "read _ <go; hub turn h a --pid $$ && hub lease h a tree || exit\n"
                        "setsid sleep 60 & echo $! $$ >new; mv new pids; kill -9 $$\n");
    const struct outcome group = run("gjc-proc spawn --contain -- sh agent");
    if (group.status != 0)
        SKIP("contained spawns");
    succeeds(text("start h a --owner %s", group.out));
    open_session("start", "b");
    CHECK_INT(run("echo >go").status, 0);
    EVENTUALLY(run("read child agent <pids && ! kill -0 $agent").status == 0);
    CHECK_INT(run("hub lease h b tree").status, 75);
    CHECK_INT(run("read child agent <pids && kill $child").status, 0);
    CHECK_HAS(succeeds("lease h b tree --timeout 20s"), "recovered");
}

TEST(a_follower_sees_an_agent_die)
{
    const pid_t agent = start_sleeper();
    succeeds(text("start h a --pid %d", agent));
    pid_t follower;
    IN_CHILD (follower) {
        run("hub agents h --follow >seen");
    }
    EVENTUALLY(read_file("seen") && strstr(read_file("seen"), "session/a/"));
    kill_child(agent);
    EVENTUALLY(strstr(read_file("seen"), "\n\n\n"));
}
