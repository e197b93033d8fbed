/* What holds for all the programs alike. */
#include "support/test.h"

static const char *const programs[] = {"claim",   "file",     "lock",     "owner",  "proc",
                                       "receipt", "registry", "sessions", "skills", "store"};

static void check_failure(const char *command, int status, const char *cause, const char *words)
{
    const struct outcome outcome = run("%s", command);
    CHECK_INT(outcome.status, status);
    CHECK_STR(outcome.out, "");
    CHECK_STR(json_at(outcome.err, "status"), cause);
    CHECK_HAS(json_at(outcome.err, "message"), words);
}

TEST_EACH(wrong_usage_is_json_when_json_is_asked_for, COUNT(programs))
{
    const char *name = programs[each];
    check_failure(text("gjc-%s --json", name), 2, "invalid", "a command is needed");
    check_failure(text("gjc-%s --wrong --json", name), 2, "invalid", "unknown option --wrong");
    CHECK_STR(run("gjc-%s -- --json", name).err,
              text("gjc-%s: unknown command '--json'; see gjc-%s --help\n", name, name));
}

TEST(a_programs_own_failure_is_json_too)
{
    check_failure("gjc-file unlink --json a absent.json", 1, "not_found", "cannot read absent.json");
    check_failure("gjc-registry verify --json tide", 1, "not_found", "no plugin named tide");
    check_failure("gjc-lock run --json a.lock -- ./absent", 127, "not_found", "cannot run ./absent");
    check_failure("gjc-lock --json 'é\"\\\n\033\377'", 2, "invalid", "'é\"\\\\n\\x1b\\xff'");
}

TEST(a_negative_duration_is_wrong_usage)
{
    static const char *const commands[] = {
        "gjc-claim sweep c --timeout",         "gjc-file probe /bin/sh --timeout",
        "gjc-lock break a.lock --timeout",     "gjc-proc wait \"$gone\" --timeout",
        "gjc-proc stop \"$gone\" --timeout",   "gjc-proc stop \"$gone\" --grace",
        "gjc-receipt uninstall l n --timeout", "gjc-registry remove n --timeout",
        "gjc-sessions list --timeout",         "gjc-store erase s scope --timeout"};
    for (size_t i = 0; i < COUNT(commands); i++)
        check_failure(text("gone=$(gjc-proc spawn -- true) && %s -2 --json", commands[i]), 2, "invalid",
                      "must be milliseconds");
}

TEST(an_option_that_is_given_again_has_its_last_value)
{
    const struct outcome outcome = run("echo 1 | gjc-store put --expect 7 s --json scope --expect=0 key");
    CHECK_STR(json_at(outcome.out, "rev"), "1");
}

TEST(quiet_success_prints_nothing)
{
    static const char *const commands[] = {
        "mkdir -p s/tea && printf -- '---\\nname: tea\\ndescription: Tea\\n---\\nSteep.\\n' >s/tea/SKILL.md",
        "gjc-skills discover -q --custom s",
        "gjc-skills show -q --custom s tea",
        "gjc-skills validate -q s",
        "mkdir agent && gjc-sessions occupant -q --agent-dir agent .",
        "gjc-receipt install -q ledger tool made -- touch made",
        "gjc-receipt uninstall -q ledger tool",
        "gjc-lock run -q a.lock -- true",
        "gjc-proc run -q -- true",
        "echo 1 | gjc-file replace -q file",
        "echo 1 | gjc-store put -q store scope key",
        "gjc-claim take -q --pid $$ claims name",
    };
    for (size_t i = 0; i < COUNT(commands); i++) {
        const struct outcome outcome = run("%s", commands[i]);
        CHECK_STR(text("%s: %d %s%s", commands[i], outcome.status, outcome.out, outcome.err),
                  text("%s: 0 ", commands[i]));
    }
}
