/* gjc-file's replace, commit and recover. */
#include "batches.h"

#include "support/sanitizers.h"

static struct outcome exits(int status, const char *command)
{
    const struct outcome outcome = run("%s", command);
    CHECK_MSG(outcome.status == status, "%s gave %d: %s", command, outcome.status, outcome.err);
    return outcome;
}

TEST(output_replaces_the_file_only_after_success)
{
    write_file("f", "b\na\n");
    CHECK_HAS(exits(3, "gjc-file replace f -- sh -c 'echo half; exit 3'").err, "f was not changed");
    exits(3, "gjc-file replace f -- sh -c 'head -c 3000000 /dev/zero; exit 3'");
    exits(137, "gjc-file replace f -- sh -c 'echo half; kill -9 $$'");
    CHECK_STR(json_at(exits(127, "gjc-file replace --json f -- ./typo").err, "status"), "not_found");
    exits(143, "gjc-file replace f -- sh -c 'trap \"exit 0\" TERM; head -c 3000000 /dev/zero; kill $PPID; "
               "while :; do sleep 0.1; done'");
    exits(126, "gjc-file replace f -- ./f");
    CHECK_HAS(exits(1, "gjc-file replace f -- true").err, "--allow-empty");
    exits(1, "gjc-file replace typo/f -- touch ran");
    exits(2, "gjc-file replace f --");
    exits(2, "gjc-file replace f sort f");
    CHECK_STR(list_directory("."), "f");
    exits(0, "gjc-file replace f -- sort f");
    CHECK_STR(read_file("f"), "a\nb\n");
    exits(1, "ln -s f link && gjc-file replace link -- echo x");
    exits(1, "gjc-file replace --follow link </dev/null");
    exits(0, "gjc-file replace --follow link -- ls -A && test -L link");
    CHECK_STR(read_file("f"), "f\nlink\n");
}

TEST(a_source_is_moved)
{
    exits(0, "echo old >f && echo new >g && gjc-file replace f g");
    CHECK_STR(read_file("f"), "new\n");
    exits(0, "ln -s a current && ln -s f next && gjc-file replace current next");
    CHECK_STR(read_file("current"), "new\n");
    CHECK_STR(list_directory("."), "current f");
}

TEST(a_failed_producer_empties_no_file)
{
    write_file("f", "old");
    write_file("empty", "");
    exits(1, "false | gjc-file commit . --put f=/dev/stdin");
    exits(1, "gjc-file commit . --put f=empty");
    exits(1, "gjc-file replace f empty");
    exits(1, "echo >line && gjc-file replace f line");
    exits(1, "printf ' \\r\\n\\n' | gjc-file replace f");
    CHECK_STR(read_file("f"), "old");
    exits(0, "gjc-file commit . --put new=empty --put line=line");
    exits(0, "gjc-file replace --allow-empty f empty");
    CHECK_STR(read_file("f"), "");
}

TEST(large_content_takes_little_memory)
{
    if (IS_SANITIZED)
        SKIP("a sanitizer needs more address space");
    work_in_memory();
    exits(0, "ulimit -v 30000 && mkdir d && gjc-file replace d/f -- head -c 40000000 /dev/zero && "
             "gjc-file commit d --put g=d/f --remove f && test $(wc -c <d/g) = 40000000");
}

#define EXAMPLE "gjc-file commit d --put a=a --put sub/b=b --remove gone --create x/y/c=c"

TEST(a_commit_makes_all_or_none)
{
    prepare_example();
    exits(0, "for f in a b c; do printf \"new $f\" >$f; done; gjc-file identify d/a >a.id");
    CHECK_HAS(exits(1, EXAMPLE " --put z=typo").err, "cannot read typo");
    exits(1, EXAMPLE " --put z=d");
    exits(1, EXAMPLE " --put ../z=a");
    exits(1, EXAMPLE " --remove ''");
    exits(1, EXAMPLE " --remove a");
    exits(1, EXAMPLE " --expect gone=a.id");
    exits(1, "false | gjc-file commit d --remove gone --put a=-");
    exits(1, "gjc-file commit typo --put a=a");
    exits(2, EXAMPLE " --put z=");
    exits(2, EXAMPLE " --put z");
    exits(2, EXAMPLE " --put y=- --put z=-");
    exits(2, EXAMPLE " --expect typo=a.id");
    exits(2, "gjc-file commit d");
    gjc_batch *holder = begun();
    exits(75, EXAMPLE " --timeout 0");
    exits(75, "gjc-file recover d --timeout 0");
    gjc_batch_free(holder);
    CHECK(!is_example_made());
    exits(0, EXAMPLE " --expect a=a.id >&-");
    CHECK(is_example_made());
    CHECK_STR(list_directory("."), "a a.id b c d");
}

TEST(whoever_comes_next_is_told)
{
    interrupt_example(1);
    CHECK_HAS(exits(0, "gjc-file recover d").out, "finished an interrupted commit");
    CHECK(is_example_made());
    CHECK_STR(json_at(exits(0, "gjc-file recover d --json").out, "state"), "clean");
    interrupt_example(1);
    CHECK_STR(json_at(exits(0, "gjc-file commit d --remove z --json").out, "recovered.state"), "finished");
    interrupt_example(1);
    CHECK_HAS(exits(1, "echo edit >d/sub/b; gjc-file recover d").out, "kept sub/b: someone else changed it");
    interrupt_example(1);
    CHECK_HAS(exits(1, "echo edit >d/sub/b; gjc-file commit d --put z=typo").err, "kept sub/b");
}

TEST(quiet_leaves_only_failures_and_raw_data)
{
    const struct outcome outcome =
        exits(0, "gjc-file replace -q f -- echo 1 && gjc-file commit -q . --put g=f --timeout 2s && "
                 "gjc-file replace -q f g && gjc-file recover -q . && gjc-file read -q . f");
    CHECK_STR(outcome.out, "1\n");
    CHECK_STR(outcome.err, "");
    CHECK_HAS(exits(1, "gjc-file commit -q . --create f=f").err, "exists");
}
