#include "helpers.h"

#include <sys/prctl.h>

#define LONG_NAME "a-program-with-a-long-name"

static gjc_process_info *info_of(pid_t pid)
{
    gjc_process *process = opened(pid);
    gjc_process_info *info;
    OK(gjc_process_inspect(process, &info, &err));
    gjc_process_free(process);
    return info;
}

/* Runs a program that starts a grandchild through a shell and then waits. Gives the grandchild. */
static pid_t start_below(const char *program, const char *const *arguments, pid_t *top)
{
    write_file("below", "sh -c 'sleep 1000 & echo $! >pid.new; mv pid.new pid; wait'; :\n");
    unlink("pid");
    gjc_spawn_options *options;
    gjc_process *process;
    OK(gjc_spawn_options_new(&options, &err));
    OK(gjc_spawn_options_set_program(options, program, &err));
    OK(gjc_process_spawn(arguments, options, &process, &err));
    *top = (pid_t)gjc_process_pid(process);
    gjc_process_free(process);
    gjc_spawn_options_free(options);
    EVENTUALLY(exists("pid"));
    return (pid_t)strtol(read_file("pid"), NULL, 10);
}

/* Gives the ancestor's pid, or 0. */
static int64_t nearest(pid_t pid, const char *program)
{
    gjc_process *process = NULL;
    clear_error();
    (void)gjc_process_find_ancestor(pid, program, &process, &err);
    const int64_t found = gjc_process_pid(process);
    gjc_process_free(process);
    return found;
}

TEST_EACH(what_a_process_runs_where_and_as_whom, KERNELS)
{
    act_as_kernel(each);
    CHECK_INT(run("cp /bin/sh 'tool (deleted)'").status, 0);
    const char *large = text("%0100000d", 7);
    pid_t top;
    start_below("./tool (deleted)", (const char *const[]){"sh", "below", "", "\xff\n", large, NULL}, &top);
    for (int round = 0; round < 2; round++) {
        gjc_process_info *info = info_of(top);
        CHECK_INT(gjc_process_info_argument_count(info), 5);
        CHECK_STR(gjc_process_info_argument(info, 2), "");
        CHECK_STR(gjc_process_info_argument(info, 3), "\xff\n");
        CHECK(strcmp(gjc_process_info_argument(info, 4), large) == 0 && !gjc_process_info_argument(info, 5));
        CHECK_STR(gjc_process_info_executable(info), absolute("tool (deleted)"));
        CHECK_STR(text("%s/x", gjc_process_info_directory(info)), absolute("x"));
        CHECK_INT(gjc_process_info_user(info), geteuid());
        gjc_process_info_free(info);
        unlink("tool (deleted)");
    }
}

TEST(a_process_without_its_main_thread_still_has_facts)
{
    gjc_process_info *ours = info_of(getpid());
    const pid_t pid = start_headless();
    gjc_process_info *theirs = info_of(pid);
    CHECK(gjc_process_info_executable(ours));
    CHECK_STR(gjc_process_info_executable(theirs), gjc_process_info_executable(ours));
    gjc_process_info_free(theirs);
    gjc_process_info_free(ours);

    gjc_process *process = opened(pid);
    kill_to_zombie(pid);
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_inspect(process, &theirs, &err));
    gjc_process_free(process);
}

TEST(what_is_kept_from_us_is_unknown)
{
    need_other_users();
    pid_t pid;
    IN_CHILD (pid) {
        CHECK(drop_root());
        gjc_process_info *info = info_of(getppid());
        CHECK(!gjc_process_info_executable(info) && !gjc_process_info_directory(info));
        CHECK_INT(gjc_process_info_user(info), 0);
        CHECK_INT(nearest(getpid(), "/bin/sh"), 0);
        CHECK_STR(gjc_error_details(err), "{\"reason\":\"unreadable_ancestor\"}");
    }
    CHECK_INT(finish_child(pid), 0);
}

TEST_EACH(the_facts_of_a_pids_next_owner_are_not_given, KERNELS)
{
    need_pid_steering();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t pid = start_sleeper();
        gjc_process *process = opened(pid);
        gjc_process_info *info;
        fault_run_at("read_link", 1, reuse_pid_at, &pid);
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_inspect(process, &info, &err));
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_inspect(process, &info, &err));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(an_ancestor_is_found_by_its_whole_name_or_its_file)
{
    CHECK_INT(run("cp /bin/sh " LONG_NAME " && ln -s " LONG_NAME " alias").status, 0);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t top;
        const pid_t leaf = start_below("./" LONG_NAME, (const char *const[]){"sh", "below", NULL}, &top);
        CHECK_INT(nearest(leaf, LONG_NAME), top);
        CHECK_INT(nearest(leaf, "sh"), strtol(stat_field(leaf, 4), NULL, 10));
        CHECK_INT(nearest(leaf, "./alias"), top);
        CHECK_INT(nearest(leaf, "a-program-with-another-name"), 0);
        CHECK_INT(nearest(leaf, "a-program-with-"), 0);
        CHECK_INT(nearest(leaf, "sleep"), 0);
        CHECK_INT(gjc_error_status(err), GJC_ERR_UNCERTAIN);
        CHECK_STR(gjc_error_details(err), "{\"reason\":\"outer_pid_namespace\"}");

        CHECK_INT(run("cp /bin/sh new && mv new " LONG_NAME).status, 0);
        CHECK_INT(nearest(leaf, "./alias"), top);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(an_ancestor_is_found_by_its_script)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t top;
        write_file(LONG_NAME, "#!/bin/sh\n. ./below\n");
        CHECK(chmod(LONG_NAME, 0755) == 0);
        pid_t leaf = start_below(NULL, (const char *const[]){"./" LONG_NAME, NULL}, &top);
        CHECK_INT(nearest(leaf, LONG_NAME), top);

        write_file("bin/agent.mjs", ". ./below\n");
        leaf = start_below("sh", (const char *const[]){"/usr/bin/node", "-e", "bin/agent.mjs", NULL}, &top);
        CHECK_INT(nearest(leaf, "agent"), top);
        CHECK_INT(nearest(leaf, "age"), 0);
        leaf = start_below("sh", (const char *const[]){"editor", "bin/agent.mjs", NULL}, &top);
        CHECK_INT(nearest(leaf, "agent"), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_name_that_may_have_been_cut_is_uncertain)
{
    CHECK(prctl(PR_SET_NAME, LONG_NAME) == 0);
    CHECK_INT(nearest(start_sleeper(), LONG_NAME), 0);
    CHECK_INT(gjc_error_status(err), GJC_ERR_UNCERTAIN);
}

TEST(a_fault_gives_neither_a_farther_ancestor_nor_fewer_facts)
{
    const pid_t *line = start_line(2);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_process *process = NULL;
        gjc_process_info *info = NULL;
        char *json = NULL;
        FAULTED(&sweep, gjc_process_find_ancestor(line[1], "/proc/self/exe", &process, &err)
                            ?: gjc_process_inspect(process, &info, &err)
                            ?: gjc_process_info_to_json(info, &json, &err));
        CHECK(!process || gjc_process_pid(process) == line[0]);
        CHECK(!json || !strstr(json, ":null"));
        gjc_string_free(json);
        gjc_process_info_free(info);
        gjc_process_free(process);
    }
}

/* A spawn returns while the kernel is still loading the program. */
TEST(a_child_has_its_arguments_as_soon_as_it_is_spawned)
{
    const char *large = text("%0100000d", 0);
    for (int round = 0; round < 200; round++) {
        gjc_process *child;
        gjc_process_info *info;
        OK(gjc_process_spawn((const char *const[]){"sleep", "1000", large, NULL}, NULL, &child, &err));
        OK(gjc_process_inspect(child, &info, &err));
        kill_child((pid_t)gjc_process_pid(child));
        CHECK_INT(gjc_process_info_argument_count(info), 3);
        gjc_process_info_free(info);
        gjc_process_free(child);
    }
}
