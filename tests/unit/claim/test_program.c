#include "owners.h"

static char *succeeds(const char *arguments)
{
    const struct outcome outcome = run("gjc-claim %s", arguments);
    CHECK_STR(outcome.err, "");
    CHECK_INT(outcome.status, 0);
    return outcome.out;
}

static void fails(const char *arguments, int status, const char *message)
{
    const struct outcome outcome = run("gjc-claim %s", arguments);
    CHECK_INT(outcome.status, status);
    CHECK_STR(outcome.out, "");
    CHECK_HAS(outcome.err, message);
}

TEST(a_claim_outlives_the_program)
{
    const pid_t first = start_sleeper();
    const char *mine = text("take c n --pid %d --json", getpid());
    CHECK_HAS(succeeds(text("take c n --pid %d", first)), "took n: generation 1");
    fails(mine, 1, "is alive");
    fails("release c n --generation 1 --force", 1, "never released by force");
    CHECK_STR(
        fields(succeeds("list c --json"), "claims.0.name claims.0.generation claims.0.pid claims.0.verdict"),
        text("n 1 %d alive", first));
    kill_child(first);
    fails(text("take c n --pid %d", first), 1, "no running process");
    CHECK_STR(fields(succeeds(mine), "generation outcome"), "2 recovered");
    CHECK_STR(fields(succeeds(mine), "generation outcome"), "2 resumed");
    fails("release c n --generation 1", 1, "generation 1 is not in force");
    succeeds("release c n --generation 2 --reason detached_idle");
    succeeds("release c n --generation 2");
    CHECK_STR(succeeds("list c --json"), "{\"claims\":[]}\n");
    CHECK_HAS(succeeds("list c --all"), "released: detached_idle\n");
    CHECK_STR(succeeds("sweep c --forget"), "forgotten n\n");
    fails("get c n", 1, "no claim 'n'");
}

TEST(a_token_stands_for_name_and_generation)
{
    const char *token = json_at(
        succeeds(text("take c 'a\033b' --pid %d --unconfirmed --payload 1 --json", getpid())), "token");
    CHECK_HAS(succeeds(text("check c %s", token)), "a\\x1bb: generation 1");
    succeeds(text("confirm c %s", token));
    write_file("payload", "[2]\n");
    succeeds(text("update c %s --payload - < payload", token));
    succeeds(text("heartbeat c %s", token));
    CHECK_STR(fields(succeeds("inherited c --json"), "confirmed payload"), "true [2]");
    take("other", NULL, NULL, 0);
    CHECK_HAS(succeeds("same-owner c other 'a\033b'"), "holds both");
    fails(text("release c %.*s", (int)strlen(token) - 1, token), 1, "cut short");
    succeeds(text("release c %s", token));
    fails(text("check c %s", token), 1, "was released");
}

TEST(wrong_usage_and_uncertain_owners)
{
    fails("take c n", 2, "--pid");
    fails("release c n", 2, "--generation");
    fails("take c n --owner " STRANGER " --payload {", 1, "not valid JSON");
    succeeds("take c n --owner " STRANGER);
    fails("release c n --generation 1", 1, "force a release");
    succeeds("release c n --generation 1 --force");
    CHECK_HAS(succeeds("get c n"), "released by force");
    write_file(ROWS "/n.row", "rubbish");
    fails("list c", 1, "n.row is damaged");
    CHECK_HAS(succeeds("repair c --all"), "set_aside");
}

TEST(a_mistyped_directory_is_not_one_without_claims)
{
    const char *const commands[] = {"get typo n",     "list typo",     "sweep typo",
                                    "inherited typo", "repair typo n", "release typo n --generation 1"};
    for (size_t i = 0; i < COUNT(commands); i++)
        fails(commands[i], 1, "typo: No such file or directory");
    CHECK(!exists("typo"));
    fails("list ''", 1, "the claims' directory is empty");
    CHECK(symlink("unmounted", "c") == 0);
    CHECK_STR(claim_of("n"), "io");
    FAILS(GJC_ERR_IO, try_release("n", 1, 0));
    FAILS(GJC_ERR_IO, gjc_claims_sweep(open_claims(), 0, 0, NULL, &err));
}

TEST(lost_output_fails_a_read_but_not_a_change)
{
    const char *const changes[] = {text("take c n --pid %d", getpid()), "heartbeat c n --generation 1",
                                   "release c n --generation 1", "sweep c --forget"};
    for (size_t i = 0; i < COUNT(changes); i++)
        fails(text("%s >/dev/full", changes[i]), 0, "output was lost");
    take("n", NULL, NULL, 0);
    fails("get c n >/dev/full", 1, "cannot write the output");
}

TEST(an_empty_variable_repairs_nothing)
{
    take("n", NULL, NULL, 0);
    write_file(ROWS "/n.row", "rubbish");
    fails("repair c $name", 2, "--all");
    fails("repair c n --all", 2, "--all");
    CHECK_STR(read_file(ROWS "/n.row"), "rubbish");
}

TEST(a_script_gets_the_bare_token)
{
    CHECK_INT(
        run("t=$(gjc-claim take c n --pid $$ --token) && t=$(gjc-claim transfer c $t --pid %d --token) && "
            "gjc-claim check c $t",
            getpid())
            .status,
        0);
    CHECK_STR(succeeds("get c n --token"), text("%s\n", json_at(claim_of("n"), "token")));
    CHECK_STR(succeeds("inherited c --token -q"), succeeds("get c n --token"));
    fails("get c n --token --json", 2, "either");
}
