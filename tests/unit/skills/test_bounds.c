/* Hostile sizes cost a bounded number of diagnostics and a bounded amount of memory. */
#include "scanning.h"

#define USER "../home/.gjc/agent/config.yml"

static char *repeated(const char *head, const char *item, size_t count, const char *tail)
{
    return text("%s%s", head, nested(item, count, tail, ""));
}

static size_t diagnostic_count(const gjc_catalog *catalog)
{
    return gjc_report_count(gjc_catalog_diagnostics(catalog));
}

static long most_blocks;

static int note_blocks(const char *call, const char *path)
{
    (void)call;
    (void)path;
    most_blocks = live_blocks() > most_blocks ? live_blocks() : most_blocks;
    return 0;
}

static const char *const bad_items[] = {"a,", "[],", "{},"};

TEST_EACH(bad_items_are_counted_and_not_kept, COUNT(bad_items))
{
    enter_project();
    write_skill(".gjc/skills/tea", NULL);
    write_file(USER, repeated("skills: {trustUserSkills: false}\ndisabledExtensions: [", bad_items[each],
                              50100, "skill:tea]"));
    fault_watch(note_blocks);
    const gjc_catalog *catalog = scan(NULL);
    CHECK_INT(diagnostic_count(catalog), 103);
    CHECK_HAS(codes_of(catalog), "bad_setting level_closed bad_setting disabled");
    CHECK_HAS(message_of(catalog, 101), "50000 more");
    CHECK(most_blocks < 1000);
}

TEST(bad_plugins_are_counted)
{
    enter_project();
    gjc_buffer list = {0};
    for (int i = 0; i < 1000; i++)
        gjc_buffer_format(&list, "\"p%d\":1,", i);
    write_file(".gjc/plugins/installed_plugins.json",
               text("{\"version\":2,\"plugins\":{%s\"last\":1}}", taken(gjc_buffer_take(&list))));
    const gjc_catalog *catalog = scan(NULL);
    CHECK_INT(diagnostic_count(catalog), 101);
    CHECK_HAS(message_of(catalog, 100), "901 more");
}

TEST(a_message_quotes_only_the_ends_of_a_long_text)
{
    enter_project();
    write_file(USER, repeated("disabledExtensions: 'skill:a, ", "\u8336", 100000, "'"));
    const char *message = message_of(scan(NULL), 0);
    CHECK(strlen(message) < 10000);
    CHECK_HAS(message, "config.yml");
}

TEST(json_with_too_many_collections_is_refused)
{
    enter_project();
    write_file(".gjc/settings.json", repeated("{\"a\":[", "{},", 100000, "1]}"));
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(NULL, &catalog, &err));
}

TEST(skipped_files_past_the_limit_are_counted)
{
    write_skill("root/tea", "name: other\ndescription: d");
    for (int i = 0; i < 10003; i++)
        CHECK(symlink("nowhere", text("root/link%05d", i)) == 0);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_INT(diagnostic_count(catalog), 10002);
    CHECK_STR(gjc_report_outcome(gjc_catalog_diagnostics(catalog), 10000), "name_mismatch");
    CHECK_HAS(message_of(catalog, 10001), "3 more");
    const gjc_skill *skill = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_find(catalog, "link10002", &skill, &err));
    CHECK_HAS(gjc_error_message(err), "3 more");
}
