#include "sets.h"

#include "support/replaying.h"

static char *rules_of(const char *directory)
{
    return json_at(copy_of(directory), "rules");
}

TEST(rules_are_added_and_deleted)
{
    CHECK_STR(copy_of("a"),
              "{\"rev\":0,\"rules\":[],\"quarantined\":[],\"version\":1,\"entries\":[],\"dropped\":[]}");
    CHECK(access("a", F_OK) != 0);
    change("a", GJC_RULES_ADD, "z");
    const char *both = change("a", GJC_RULES_ADD, "\"é\n");
    CHECK_STR(json_at(both, "rules"), "[\"\\\"é\\n\",\"z\"]");
    CHECK_STR(both, copy_of("a"));
    CHECK_STR(change("a", GJC_RULES_ADD, "z"), both);
    CHECK_STR(change("a", GJC_RULES_DELETE, "absent"), both);
    CHECK_STR(change("a", GJC_RULES_MERGE, both), both);
    const char *deleted = change("a", GJC_RULES_DELETE, "z");
    CHECK_STR(json_at(deleted, "rev"), "3");
    CHECK(json_at(deleted, "entries.0.deletedAtMs"));
    CHECK_STR(json_at(change("a", GJC_RULES_MERGE, both), "rules"), "[\"\\\"é\\n\"]");
    CHECK_STR(json_at(change("a", GJC_RULES_ADD, "z"), "rules.1"), "z");
}

TEST(a_result_has_the_revision_that_follows_an_erase)
{
    change("a", GJC_RULES_ADD, "x");
    CHECK_INT(run("gjc-store erase a s k").status, 0);
    const char *set = change("a", GJC_RULES_ADD, "y");
    CHECK_STR(set, copy_of("a"));
}

TEST(a_quarantine_admits_only_what_restricts_and_spreads_by_merging)
{
    change("a", GJC_RULES_ADD, "allow x");
    const char *quarantined = change("a", GJC_RULES_QUARANTINE, "leak");
    FAILS(GJC_ERR_REFUSED, try_change("a", GJC_RULES_ADD, "allow y"));
    change("a", GJC_RULES_TIGHTEN, "deny z");
    change("a", GJC_RULES_DELETE, "allow x");
    change("a", GJC_RULES_DELETE, "leak");
    CHECK_STR(rules_of("a"), "[\"deny z\"]");
    change("b", GJC_RULES_MERGE, quarantined);
    FAILS(GJC_ERR_REFUSED, try_change("b", GJC_RULES_ADD, "allow y"));

    /* Lifting one quarantine does not lift another that it never saw. */
    change("b", GJC_RULES_QUARANTINE, "audit");
    const char *lifted = change("a", GJC_RULES_LIFT, "leak");
    OK(try_change("a", GJC_RULES_ADD, "allow y"));
    CHECK_STR(json_at(change("b", GJC_RULES_MERGE, lifted), "quarantined"), "[\"audit\"]");
}

TEST(a_copy_with_a_byte_order_mark_and_crlf_merges)
{
    change("b", GJC_RULES_MERGE, text("\xEF\xBB\xBF\r\n%s\r\n", change("a", GJC_RULES_ADD, "x")));
    CHECK_STR(rules_of("b"), "[\"x\"]");
}

TEST(only_old_tombstones_are_dropped)
{
    change("a", GJC_RULES_MERGE,
           "{\"version\":1,\"dropped\":[],\"entries\":["
           "{\"rule\":\"old\",\"replica\":\"r\",\"counter\":2,\"deletedAtMs\":5},"
           "{\"rule\":\"young\",\"replica\":\"r\",\"counter\":1}]}");
    change("a", GJC_RULES_DELETE, "young");
    gjc_store *store = NULL;
    OK(gjc_store_open("a", &store, &err));
    FAILS(GJC_ERR_INVALID, gjc_rules_drop_tombstones(store, "s", "k", -1, 0, NULL, &err));
    OK(gjc_rules_drop_tombstones(store, "s", "k", INT64_MAX, 0, NULL, &err));
    CHECK_STR(json_at(copy_of("a"), "dropped"), "[]");
    OK(gjc_rules_drop_tombstones(store, "s", "k", 3600000, 0, NULL, &err));
    gjc_store_free(store);
    CHECK_STR(json_at(copy_of("a"), "entries.0.rule"), "young");
    CHECK(!json_at(copy_of("a"), "entries.1"));
    CHECK_STR(json_at(copy_of("a"), "dropped"), "[{\"replica\":\"r\",\"counter\":2}]");
}

TEST(a_set_does_not_grow_with_its_history)
{
    skip_syncs();
    for (int i = 0; i < 200; i++) {
        change("a", GJC_RULES_ADD, text("%d", i));
        change("a", GJC_RULES_DELETE, text("%d", i));
    }
    CHECK(strlen(change("a", DROP, NULL)) < 200);
}

TEST(a_store_that_was_copied_as_files_adds_under_a_name_of_its_own)
{
    change("a", GJC_RULES_ADD, "shared");
    copy_tree("a", "b");
    change("b", GJC_RULES_ADD, "of b");
    sleep_ms(5);
    change("a", GJC_RULES_ADD, "brief");
    change("a", GJC_RULES_DELETE, "brief");
    change("b", GJC_RULES_MERGE, change("a", DROP, NULL));
    CHECK_STR(rules_of("b"), "[\"of b\",\"shared\"]");
}

TEST(a_record_that_was_restored_in_place_repeats_no_tag)
{
    change("a", GJC_RULES_ADD, "shared");
    CHECK_INT(run("cp a/s/k.row backup").status, 0);
    change("a", GJC_RULES_ADD, "brief");
    change("a", GJC_RULES_DELETE, "brief");
    const char *later = change("a", DROP, NULL);
    CHECK_INT(run("cp backup a/s/k.row").status, 0);
    sleep_ms(5);
    change("a", GJC_RULES_ADD, "new");
    CHECK_STR(json_at(change("a", GJC_RULES_MERGE, later), "rules"), "[\"new\",\"shared\"]");
}

TEST(bad_input_is_refused_and_changes_nothing)
{
    static const char *const copies[] = {
        "",
        "[]",
        "{\"version\":1,\"entries\":[]}",
        "{\"version\":1,\"dropped\":[],\"entries\":[1]}",
        "{\"version\":1,\"dropped\":[],\"entries\":[{\"replica\":\"r\",\"counter\":1}]}",
        "{\"version\":1,\"dropped\":[],\"entries\":[{\"rule\":\"\\u0000\",\"replica\":\"r\",\"counter\":1}]}",
        "{\"version\":1,\"entries\":[],\"dropped\":[{\"replica\":\"r\",\"counter\":1e30}]}",
    };
    const char *before = change("a", GJC_RULES_ADD, "x");
    for (size_t i = 0; i < COUNT(copies); i++)
        FAILS(GJC_ERR_INVALID, try_change("a", GJC_RULES_MERGE, copies[i]));
    FAILS(GJC_ERR_UNSUPPORTED, try_change("a", GJC_RULES_MERGE, "{\"version\":2}"));
    FAILS(GJC_ERR_INVALID, try_change("a", GJC_RULES_ADD, "\xff"));
    FAILS(GJC_ERR_INVALID, try_change("a", GJC_RULES_ADD, NULL));
    FAILS(GJC_ERR_INVALID, try_change("a", GJC_RULES_MERGE + 1, "x"));
    FAILS(GJC_ERR_LIMIT, try_change("a", GJC_RULES_ADD, text("%*s", GJC_RULES_TEXT_MAX + 1, "")));
    CHECK_STR(copy_of("a"), before);
}

TEST_EACH(a_damaged_set_is_never_empty, 2)
{
    change("a", GJC_RULES_ADD, "deny x");
    CHECK_INT(run(each ? "echo rubbish >a/s/k.row" : "echo '{\"a\":1}' | gjc-store put a s k").status, 0);
    const char *before = run("cksum a/s/k.row").out;
    for (int32_t kind = -1; kind < GJC_RULES_MERGE; kind++) {
        FAILS(GJC_ERR_CORRUPT, try_change("a", kind, "x"));
        CHECK_HAS(gjc_error_path(err), "a/s/k.row");
    }
    CHECK_STR(run("cksum a/s/k.row").out, before);
}

TEST(changes_from_several_processes_are_all_kept)
{
    skip_syncs();
    pid_t writers[4];
    for (size_t i = 0; i < COUNT(writers); i++)
        IN_CHILD (writers[i])
            for (int n = 0; n < 20; n++)
                change("a", GJC_RULES_ADD, text("%zu %d", i, n));
    for (size_t i = 0; i < COUNT(writers); i++)
        CHECK_INT(finish_child(writers[i]), 0);
    CHECK(json_at(copy_of("a"), "rules.79"));
}
