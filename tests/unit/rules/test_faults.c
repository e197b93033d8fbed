#include "sets.h"

#include "support/replaying.h"

#define OTHER "{\"version\":1,\"dropped\":[],\"entries\":[{\"rule\":\"m\",\"replica\":\"r\",\"counter\":1}]}"
#define BEFORE "[\"x\"] [] []"

static const struct {
    int32_t kind;
    const char *words;
    const char *after;
} changes[] = {
    {GJC_RULES_ADD, "y", "[\"x\",\"y\"] [] []"},
    {GJC_RULES_DELETE, "x", "[] [] []"},
    {GJC_RULES_QUARANTINE, "q", "[\"x\"] [\"q\"] []"},
    {GJC_RULES_MERGE, OTHER, "[\"m\",\"x\"] [] []"},
    {DROP, NULL, "[\"x\"] [] dropped"},
    {-1, NULL, BEFORE},
};

/* Leaves the set in "start", and gives a copy from before its deletion. */
static const char *prepare(void)
{
    skip_syncs();
    work_in_memory();
    change("start", GJC_RULES_ADD, "x");
    const char *stale = change("start", GJC_RULES_ADD, "gone");
    change("start", GJC_RULES_DELETE, "gone");
    return stale;
}

static char *summary(const char *copy)
{
    return text("%s %s %s", json_at(copy, "rules"), json_at(copy, "quarantined"),
                json_at(copy, "dropped.0") ? "dropped" : "[]");
}

static void check_repeat(int each, const char *stale)
{
    change("a", changes[each].kind, changes[each].words);
    CHECK_STR(summary(change("a", GJC_RULES_MERGE, stale)), changes[each].after);
}

TEST_EACH(a_failed_change_is_whole_or_absent, COUNT(changes))
{
    const char *stale = prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        copy_tree("start", "a");
        const gjc_status status = FAULTED(&sweep, try_change("a", changes[each].kind, changes[each].words));
        const char *found = summary(copy_of("a"));
        if (status != GJC_ERR_MAYBE_COMMITTED || strcmp(found, changes[each].after) != 0)
            CHECK_STR(found, status == GJC_OK ? changes[each].after : BEFORE);
        check_repeat(each, stale);
    }
}

TEST_EACH(a_killed_change_is_whole_or_absent, COUNT(changes))
{
    const char *stale = prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        copy_tree("start", "a");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(try_change("a", changes[each].kind, changes[each].words));
        }
        const char *found = summary(copy_of("a"));
        if (!sweep.killed || strcmp(found, BEFORE) != 0)
            CHECK_STR(found, changes[each].after);
        check_repeat(each, stale);
    }
}
