/* Failing calls, deaths and rivals. */
#include "probes.h"

static gjc_status probe_and_store(const char *fact, gjc_error **error)
{
    gjc_probe *probe = NULL;
    int32_t state = 0;
    gjc_status status = gjc_probe_open("cache", "features", "1", &probe, error);
    if (status == GJC_OK)
        status = gjc_probe_set_lifetimes(probe, -1, -1, error);
    if (status == GJC_OK)
        status = gjc_probe_lookup(probe, TOOL, &state, error);
    if (status == GJC_OK && state != GJC_PROBE_MISS)
        CHECK(state == GJC_PROBE_SUCCESS && strchr("12", gjc_probe_fact(probe)[0]));
    if (status == GJC_OK)
        status = gjc_probe_store(probe, GJC_PROBE_SUCCESS, fact, strlen(fact), error);
    gjc_probe_free(probe);
    return status;
}

TEST(a_failing_call_leaves_the_old_fact_or_the_new)
{
    write_tool(TOOL, "one");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remember(TOOL, "1");
        CHECK(unlink("cache/.gjc-probe-swept") == 0);
        const gjc_status status = FAULTED(&sweep, probe_and_store("2", &err));
        CHECK_STR(recall(TOOL), status == GJC_OK ? "2" : "1");
    }
}

TEST(a_failing_call_never_makes_a_stale_entry_hit)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    edit_secretly(TOOL, "two");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_probe *probe = open_probe("1");
        int32_t state = GJC_PROBE_MISS;
        (void)FAULTED(&sweep, gjc_probe_lookup(probe, TOOL, &state, &err));
        CHECK_INT(state, GJC_PROBE_MISS);
        gjc_probe_free(probe);
    }
}

TEST(a_death_leaves_the_old_fact_or_the_new)
{
    need_local_file_system();
    write_tool(TOOL, "one");
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remember(TOOL, "1");
        CHECK(!strstr(list_directory("cache"), "staged"));
        CHECK(unlink("cache/.gjc-probe-swept") == 0);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(probe_and_store("2", &err));
        }
        const char *fact = recall(TOOL);
        CHECK(strcmp(fact, "2") == 0 || (sweep.killed && strcmp(fact, "1") == 0));
    }
}

TEST(rivals_always_find_a_whole_entry)
{
    need_local_file_system();
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    pid_t children[4];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            for (int round = 0; round < 100; round++) {
                OK(probe_and_store(i % 2 ? "1" : "22222222", &err));
                CHECK(strchr("12", recall(TOOL)[0]));
            }
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK(!strstr(list_directory("cache"), "staged"));
}
