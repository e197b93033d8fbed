#include "helpers.h"

#include "process/table.h"

#include <sys/prctl.h>

/* Frees the table, and gives its pids with spaces between. */
static char *pids_of(gjc_process_table *table)
{
    char *list = text("%s", "");
    for (size_t i = 0; i < gjc_process_table_count(table); i++)
        list = text("%s%s%d", list, i ? " " : "", (int)gjc_process_table_pid(table, i));
    gjc_process_table_free(table);
    return list;
}

TEST(a_snapshot_has_every_process_but_zombies)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        CHECK(prctl(PR_SET_NAME, "a) Z 1\n\xff") == 0);
        const pid_t *line = start_line(3);
        const pid_t headless = start_headless();
        kill_to_zombie(start_sleeper());
        gjc_process_table *table;
        gjc_process_table *part;
        OK(gjc_process_table_read(&table, &err));
        CHECK_STR(gjc_process_table_reason(table), NULL);
        CHECK_STR(gjc_process_table_name(table, 1), "a) Z 1\n\xff");
        CHECK_INT(gjc_process_table_parent(table, 2), line[0]);
        char *string;
        OK(gjc_process_table_identity(table, 2, &string, &err));
        CHECK_STR(checked(string), "alive same_process");
        const char *identity = taken(string);
        OK(gjc_process_table_to_json(table, &string, &err));
        CHECK_STR(json_at(string, "complete"), "true");
        CHECK_STR(json_at(string, "processes.2.identity"), identity);

        OK(gjc_process_table_children(table, 1, &part, &err));
        CHECK_STR(pids_of(part), text("%d %d", line[0], headless));
        OK(gjc_process_table_descendants(table, 1, &part, &err));
        CHECK_STR(pids_of(part), text("%d %d %d %d", line[0], headless, line[1], line[2]));
        OK(gjc_process_table_descendants(table, line[2], &part, &err));
        CHECK_STR(pids_of(part), "");
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_table_children(table, 999, &part, &err));
        FAILS(GJC_ERR_INVALID, gjc_process_table_children(table, 0, &part, &err));
        CHECK(!gjc_process_table_name(table, 5) && !gjc_process_table_pid(table, 5));
        CHECK_STR(pids_of(table), text("1 %d %d %d %d", line[0], line[1], line[2], headless));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(reused_pids_in_a_snapshot_make_no_false_kin)
{
    const gjc_process_row rows[] = {
        {.pid = 10, .facts = {.parent = 12, .ticks = 50}}, {.pid = 11, .facts = {.parent = 10, .ticks = 49}},
        {.pid = 12, .facts = {.parent = 10, .ticks = 50}}, {.pid = 13, .facts = {.parent = 11, .ticks = 60}},
        {.pid = 20, .facts = {.ticks = 1844674407000}},    {.pid = 21, .facts = {.parent = 20, .ticks = 3}},
    };
    gjc_process_table *table = gjc_process_table_new(&(gjc_os_pid_context){0}, NULL);
    for (size_t i = 0; i < COUNT(rows); i++)
        CHECK(gjc_process_table_add(table, &rows[i]));
    gjc_process_table *part;
    OK(gjc_process_table_descendants(table, 10, &part, &err));
    CHECK_STR(pids_of(part), "12");
    OK(gjc_process_table_descendants(table, 20, &part, &err));
    CHECK_STR(pids_of(part), "21");
    gjc_process_table_free(table);
}

TEST(a_snapshot_is_whole_while_processes_come_and_go)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t churner;
        IN_CHILD (churner) {
            for (;;)
                kill_child(start_sleeper());
        }
        for (const int64_t end = now_ms() + 500; now_ms() < end;) {
            gjc_process_table *table;
            OK(gjc_process_table_read(&table, &err));
            CHECK_STR(gjc_process_table_reason(table), NULL);
            CHECK_INT(gjc_process_table_pid(table, 1), churner);
            gjc_process_table_free(table);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(ancestors_come_in_order, KERNELS)
{
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t *line = start_line(3);
        gjc_process_table *table;
        char *identity;
        OK(gjc_process_ancestors(line[2], &table, &err));
        CHECK_STR(gjc_process_table_reason(table), NULL);
        OK(gjc_process_table_identity(table, 0, &identity, &err));
        CHECK_STR(identity, identity_of(line[1]));
        CHECK_STR(pids_of(table), text("%d %d 1", line[1], line[0]));
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_ancestors(999, &table, &err));
        FAILS(GJC_ERR_INVALID, gjc_process_ancestors(0, &table, &err));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(only_the_initial_pid_namespace_shows_that_there_is_no_such_ancestor)
{
    gjc_process *found;
    pid_t container;
    IN_CONTAINER (container, NULL) {
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_find_ancestor(start_sleeper(), "no-such-name", &found, &err));
        CHECK_STR(json_at(gjc_error_details(err), "reason"), "outer_pid_namespace");
    }
    CHECK_INT(finish_child(container), 0);
    struct stat space;
    if (stat("/proc/self/ns/pid", &space) != 0 || space.st_ino != GJC_OS_INITIAL_PID_NAMESPACE)
        SKIP("the rest needs the initial pid namespace");
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_find_ancestor(getpid(), "no-such-name", &found, &err));
    CHECK_STR(json_at(gjc_error_details(err), "reason"), "reached_root");
}

TEST_EACH(the_next_owner_of_a_parents_pid_is_no_ancestor, KERNELS)
{
    need_pid_steering();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t *line = start_line(2);
        observed(1);
        fault_run_at("pidfd_open", 2, reuse_pid_at, &line[0]);
        gjc_process_table *table;
        OK(gjc_process_ancestors(line[1], &table, &err));
        CHECK_STR(pids_of(table), "1");
    }
    CHECK_INT(finish_child(container), 0);
}

static gjc_status read_everything(pid_t leaf, gjc_process_table *tables[4], char *strings[2])
{
    return gjc_process_table_read(&tables[0], &err)
               ?: gjc_process_table_children(tables[0], 1, &tables[1], &err)
               ?: gjc_process_table_descendants(tables[0], 1, &tables[2], &err)
               ?: gjc_process_ancestors(leaf, &tables[3], &err)
               ?: gjc_process_table_identity(tables[3], 0, &strings[0], &err)
               ?: gjc_process_table_to_json(tables[0], &strings[1], &err);
}

TEST(a_fault_never_gives_a_short_table)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t *line = start_line(2);
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            gjc_process_table *tables[4] = {NULL};
            char *strings[2] = {NULL};
            FAULTED(&sweep, read_everything(line[1], tables, strings));
            const size_t counts[] = {3, 1, 2, 2};
            for (size_t i = 0; i < COUNT(tables); i++) {
                CHECK(!tables[i] || gjc_process_table_count(tables[i]) == counts[i]);
                gjc_process_table_free(tables[i]);
            }
            gjc_string_free(strings[0]);
            gjc_string_free(strings[1]);
        }
    }
    CHECK_INT(finish_child(container), 0);
}
