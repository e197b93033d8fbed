/* gjc-file, as a user runs it. */
#include "helpers.h"

#define RUNS(expected, command) runs(__LINE__, expected, command)

static struct outcome runs(int line, int expected, const char *command)
{
    const struct outcome outcome = run("%s", command);
    CHECK_MSG(outcome.status == expected, "line %d exited with %d: %s", line, outcome.status, outcome.err);
    return outcome;
}

TEST(identifies_and_unlinks_only_that_file)
{
    write_file("f", "abc");
    CHECK_STR(json_at(RUNS(0, "gjc-file identify f | tee id").out, "sha256"), ABC_SHA256);
    CHECK_STR(RUNS(0, "gjc-file verify f id").out, "verified f\n");
    swap_in("f", "abc");
    CHECK_HAS(RUNS(1, "gjc-file unlink f id").err, "differs in ino");
    CHECK_STR(json_at(RUNS(1, "gjc-file unlink f id --json").err, "details.differs.0"), "ino");
    CHECK_STR(json_at(RUNS(0, "gjc-file identify f | gjc-file --json unlink f -").out, "result"), "removed");
    CHECK_STR(list_directory("."), "id");
    CHECK_HAS(RUNS(1, "gjc-file unlink f id").err, "No such file");
}

TEST(bad_input_gets_a_message_and_changes_nothing)
{
    write_file("f", "abc");
    CHECK_HAS(RUNS(1, "gjc-file unlink f f").err, "not valid JSON");
    CHECK_HAS(RUNS(1, "gjc-file unlink id f").err, "f must hold what gjc-file identify prints");
    CHECK_HAS(RUNS(1, "gjc-file compare-tree . - <f").err, "standard input must hold what gjc-file snapshot");
    CHECK_HAS(RUNS(1, "gjc-file probe --recorded f").err, "f must hold what gjc-file image prints");
    CHECK_HAS(RUNS(1, "gjc-file unlink f missing").err, "cannot read missing");
    CHECK_HAS(RUNS(1, "gjc-file unlink f /dev/zero").err, "limit");
    CHECK_HAS(RUNS(1, "gjc-file identify .").err, "own name");
    CHECK_HAS(RUNS(1, "gjc-file identify \"$(printf 'a\\033b')\"").err, "a\\x1bb");
    RUNS(2, "gjc-file unlink f");
    RUNS(2, "gjc-file replace f --mode 999 </dev/null");
    RUNS(2, "gjc-file read . f --limit -1");
    CHECK_STR(read_file("f"), "abc");
}

TEST(detaches_and_restores)
{
    write_file("d/f", "abc");
    RUNS(1, "gjc-file identify d");
    RUNS(0, "gjc-file identify --any-type d > id && gjc-file detach d id aside");
    CHECK_STR(list_directory("."), "aside id");
    RUNS(0, "gjc-file restore d id aside");
    CHECK_STR(read_file("d/f"), "abc");
}

TEST(publishes_replaces_and_reads)
{
    RUNS(0, "printf first | gjc-file publish f --mode 640");
    CHECK_HAS(RUNS(1, "printf second | gjc-file publish f").err, "exists");
    RUNS(0, "printf abc | gjc-file replace f && mkdir d && gjc-file publish d/g f");
    CHECK_INT(status_of("d/g").st_mode & 07777, 0640);
    CHECK_STR(RUNS(0, "gjc-file read d g").out, "abc");
    CHECK_STR(json_at(RUNS(0, "gjc-file read d g --json").out, "sha256"), ABC_SHA256);
    CHECK_HAS(RUNS(1, "gjc-file read d g --limit 2").err, "limit of 2 bytes");
    CHECK_HAS(RUNS(1, "gjc-file read d ../d/g").err, "leaves the root");
}

TEST(removes_a_tree_and_sweeps)
{
    write_file("t/a/f", "abc");
    RUNS(0, "gjc-file snapshot t > snapshot && gjc-file compare-tree t snapshot");
    write_file("t/.gjc-remove-1", "");
    CHECK_HAS(RUNS(1, "gjc-file compare-tree t snapshot").out, "added t/.gjc-remove-1\n");
    CHECK_STR(json_at(RUNS(1, "gjc-file remove-tree t snapshot --json").out, "removed"),
              "[\"t/a/f\",\"t/a\"]");
    CHECK_STR(RUNS(0, "gjc-file sweep t").out, "removed t/.gjc-remove-1\n");
    RUNS(0, "gjc-file remove-tree t snapshot");
    CHECK_STR(list_directory("."), "snapshot");
}

TEST(probes_an_image)
{
    RUNS(0, "echo > p && chmod +x p && gjc-file image p > record");
    CHECK_HAS(RUNS(0, "gjc-file probe p --timeout 60000").out, "present /");
    swap_in("p", "other");
    CHECK_STR(json_at(RUNS(0, "gjc-file probe --recorded record --timeout -1 --json").out, "state"),
              "replaced");
}

TEST(a_mistyped_option_is_never_an_operand)
{
    CHECK_HAS(RUNS(2, "echo a | gjc-file replace -f").err, "unknown option -f");
    RUNS(2, "echo a | gjc-file replace -1x");
    CHECK_HAS(RUNS(2, "echo a | gjc-file replace f --mode --no-sync").err, "--mode needs a value");
    CHECK_STR(list_directory("."), "");
    RUNS(0, "echo a | gjc-file replace -- -f && echo a | gjc-file replace -1");
    CHECK_STR(list_directory("."), "-1 -f");
}

TEST_EACH(lost_output_fails_only_a_command_that_changes_nothing, 4)
{
    /* Descriptor 9 is a pipe that nobody reads. */
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], 9) == 9);
    const char *output = (const char *[]){">&-", ">/dev/full", ">&9", ">&9 2>&9"}[each];
    RUNS(0, text("printf new | gjc-file replace f %s", output));
    CHECK_STR(read_file("f"), "new");
    CHECK(run("gjc-file read . f %s", output).status != 0);
    CHECK(run("gjc-file identify f %s", output).status != 0);
    RUNS(0, text("gjc-file identify f >id && gjc-file verify f id %s", output));
    RUNS(0, text("gjc-file unlink f id %s", output));
    CHECK(!exists("f"));
}

TEST(empty_input_replaces_no_content_unless_allowed)
{
    write_file("conf", "old");
    CHECK_HAS(RUNS(1, "false | gjc-file replace conf").err, "--allow-empty");
    CHECK_HAS(RUNS(1, "gjc-file replace conf <&-").err, "cannot read standard input");
    CHECK_STR(read_file("conf"), "old");
    CHECK_STR(list_directory("."), "conf");
    RUNS(0, "gjc-file replace conf --allow-empty </dev/null && gjc-file publish new </dev/null");
    CHECK_STR(read_file("conf"), "");
    RUNS(0, "gjc-file replace conf </dev/null && gjc-file replace other </dev/null");
    CHECK_STR(list_directory("."), "conf new other");
}

TEST(an_empty_operand_is_named)
{
    write_file("d/f", "abc");
    RUNS(0, "gjc-file snapshot d >snapshot && gjc-file identify d/f >id");
    static const char *const commands[] = {"identify ''",
                                           "unlink '' id",
                                           "detach d/f id ''",
                                           "publish g ''",
                                           "publish '' d/f",
                                           "replace '' <id",
                                           "read '' f",
                                           "read d ''",
                                           "snapshot ''",
                                           "remove-tree '' snapshot",
                                           "compare-tree '' snapshot",
                                           "image ''",
                                           "probe ''"};
    for (size_t i = 0; i < COUNT(commands); i++)
        CHECK_HAS(RUNS(1, text("gjc-file %s", commands[i])).err, "is empty");
    CHECK_STR(read_file("d/f"), "abc");
}

TEST(the_echo_of_an_empty_variable_replaces_no_content)
{
    write_file("conf", "old");
    const struct outcome outcome = run("echo \"$unset\" | gjc-file replace conf");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "--allow-empty");
    CHECK_STR(read_file("conf"), "old");
    CHECK_INT(run("echo | gjc-file replace conf --allow-empty").status, 0);
    CHECK_STR(read_file("conf"), "\n");
}
