/* Queries, order, pages and their messages. */
#include "scanning.h"
#include "skills/fold.h"
#include "skills/search.h"

#include <pthread.h>
#include <utf8proc.h>

static gjc_catalog *numbered(int count)
{
    for (int i = 0; i < count; i++)
        write_skill(text("root/s%03d", i), i % 2 ? "description: odd" : "description: even");
    return scan_root("root");
}

static const struct {
    const char *query;
    const char *names;
} queries[] = {
    {"", "greek korean pot street tea"},
    {" \t\u3000", "greek korean pot street tea"},
    {"USER", "greek korean pot street tea"},
    {"brews", "pot tea"},
    {"green\u3000BREWS", "tea"},
    {"pot green", "pot"},
    {"TEA pot nonsense", "pot tea"},
    {"thirst", "tea"},
    {"green.when", ""},
    {"root", ""},
    {"br*s", ""},
    {"THE\u0301", "pot"},
    {"STRASSE", "street"},
    {"οδοσ", "greek"},
    {"\u1112\u1161\u11AB\u1100\u1173\u11AF", "korean"},
    {"\uCC28", "korean"},
    {"\uD558", ""},
};

TEST(a_query_matches_by_name_or_by_every_word)
{
    write_skill("root/tea", "description: Brews green.\nuse_when: [when thirsty]");
    write_skill("root/pot", "description: Brews th\u00E9.");
    write_skill("root/street", "description: Straße");
    write_skill("root/greek", "description: ΟΔΟΣ");
    write_skill("root/korean", "description: \uD55C\uAE00 \u110E\u1161");
    const gjc_catalog *catalog = scan_root("root");
    for (size_t i = 0; i < COUNT(queries); i++)
        CHECK_STR(text("%s: %s", queries[i].query, names_on(page_of(catalog, queries[i].query, 0, 0))),
                  text("%s: %s", queries[i].query, queries[i].names));
    gjc_page *page = NULL;
    FAILS(GJC_ERR_INVALID, gjc_catalog_page(catalog, "\xE9", 0, 0, &page, &err));
    FAILS(GJC_ERR_LIMIT, gjc_catalog_page(catalog, text("%04097d", 0), 0, 0, &page, &err));
}

static void check_folding(const char *given)
{
    utf8proc_uint8_t *expected = NULL;
    CHECK(utf8proc_map((const utf8proc_uint8_t *)given, 0, &expected,
                       UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD) >= 0);
    GJC_AUTO_BUFFER folded = {0};
    gjc_fold_for_search(&folded, given, strlen(given));
    CHECK_STR(folded.data, (const char *)expected);
    free(expected);
}

TEST(folding_in_pieces_equals_folding_the_whole)
{
    static const char *const pieces[] = {"A",      "Zebra@[`{", "e", " ", "\u0301", "\u0323",
                                         "\u1112", "\u1161",    "ß", "İ", "\u212A"};
    uint64_t seed = 3;
    for (int round = 0; round < 3000; round++) {
        const char *given = "";
        for (uint32_t count = 1 + random_below(&seed, 12); count > 0; count--)
            given = text("%s%s", given, pieces[random_below(&seed, COUNT(pieces))]);
        check_folding(given);
    }
    for (int32_t code_point = 1; code_point < 0x20000; code_point++) {
        utf8proc_uint8_t bytes[5] = {0};
        if (utf8proc_codepoint_valid(code_point) && utf8proc_encode_char(code_point, bytes) > 0)
            check_folding((const char *)bytes);
    }
}

TEST(the_order_is_javascripts)
{
    /* By UTF-16 code units, with a final sigma and a dotted I lowercased as toLowerCase() does. */
    static const char *const ordered[] = {
        "a", "a-b", "A0", "a_b", "alphabetical-1", "Alphabetical-2", "B", "iz", "İa",
        "j", "ΑΣ",  "ασ", "🍵",   "\uFF41"};
    for (size_t i = 0; i < COUNT(ordered); i++)
        write_skill(text("root/%zu", i * 5 % COUNT(ordered)), text("name: %s\ndescription: x", ordered[i]));
    const gjc_catalog *catalog = scan_root("root");
    for (size_t i = 0; i < COUNT(ordered); i++) {
        CHECK_STR(gjc_skill_name(gjc_catalog_skill(catalog, i)), ordered[i]);
        CHECK(skill_named(catalog, ordered[i]) == gjc_catalog_skill(catalog, i));
    }
    const gjc_skill *skill = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_find(catalog, "alpha", &skill, &err));
}

TEST(a_name_is_found_in_either_composition)
{
    write_skill("root/\u110E\u1161", "name: \uCC28\ndescription: Tea.");
    CHECK_STR(description_of(scan_root("root"), "\u110E\u1161"), "Tea.");
    CHECK_STR(codes_of(scan_root("root")), "");
}

TEST(every_match_is_on_exactly_one_page)
{
    const gjc_catalog *catalog = numbered(123);
    for (int64_t limit = -1; limit <= 52; limit++) {
        for (int step = 1; step <= 2; step++) {
            const size_t full = limit == 0 ? 20 : limit < 0 ? 1 : limit > 50 ? 50 : (size_t)limit;
            int next = 0;
            for (int64_t offset = 0; offset >= 0;) {
                const gjc_page *page = page_of(catalog, step == 2 ? "even" : NULL, offset, limit);
                CHECK_INT(gjc_page_matching(page), step == 2 ? 62 : 123);
                for (size_t i = 0; i < gjc_page_count(page); i++, next += step)
                    CHECK(gjc_page_skill(page, i) == gjc_catalog_skill(catalog, (size_t)next));
                offset = gjc_page_next_offset(page);
                CHECK(offset < 0 || gjc_page_count(page) == full);
            }
            CHECK_INT(next, step == 2 ? 124 : 123);
        }
    }
}

TEST(the_paging_notice_says_where_the_page_lies)
{
    const gjc_catalog *catalog = numbered(7);
    CHECK_STR(gjc_page_message(page_of(catalog, NULL, -5, 3), 0),
              "showing 1-3 of 7 skills; go on with --offset 3, or refine the query");
    CHECK_STR(gjc_page_message(page_of(catalog, NULL, 6, 3), 0), "showing 7-7 of 7 skills");
    CHECK_STR(gjc_page_message(page_of(catalog, NULL, 7, 3), 0),
              "offset 7 is past the end of 7 matching skills; go back with --offset 0");
    CHECK_STR(gjc_page_message(page_of(catalog, "s001", INT64_MAX, 3), 0),
              "offset 9223372036854775807 is past the end of 1 matching skill; go back with --offset 0");
    CHECK_INT(gjc_page_message_count(page_of(catalog, NULL, 0, 7)), 0);
    CHECK_INT(gjc_page_message_count(page_of(catalog, "absent", 3, 3)), 0);
}

TEST(ten_diagnostics_are_shown_and_skipped_files_come_first)
{
    for (int i = 0; i < 12; i++)
        write_skill(text("root/A%d", i), NULL);
    write_skill("root/z", "");
    const gjc_catalog *catalog = scan_root("root");
    const gjc_page *page = page_of(catalog, NULL, 0, 1);
    CHECK_INT(gjc_report_count(gjc_catalog_diagnostics(catalog)), 13);
    CHECK_INT(gjc_page_message_count(page), 12);
    CHECK_HAS(gjc_page_message(page, 0), "no description");
    CHECK_HAS(gjc_page_message(page, 10), "3 more");
    CHECK_HAS(gjc_page_message(page, 11), "showing 1-1 of 12");
}

TEST(the_json_has_gjcs_shape_and_a_page_outlives_its_catalog)
{
    write_skill("root/a", "description: \"One\\n\"\nglobs: [x]\nhide: true");
    write_skill("root/b", NULL);
    const gjc_catalog_options *options = root_options("root", 1);
    const long blocks = live_blocks();
    gjc_catalog *catalog = NULL;
    gjc_page *page = NULL;
    char *json = NULL;
    OK(gjc_catalog_scan(options, &catalog, &err));
    OK(gjc_catalog_page(catalog, NULL, 0, 1, &page, &err));
    gjc_catalog_free(catalog);
    CHECK(live_blocks() > blocks + 1);
    OK(gjc_page_to_json(page, &json, &err));
    gjc_page_free(page);
    CHECK_STR(
        taken(json),
        text("{\n  \"candidates\": [\n    {\n      \"name\": \"a\",\n      \"description\": \"One\\n\",\n"
             "      \"source\": \"user\",\n      \"path\": \"%s\",\n      \"useWhen\": [\n        \"x\"\n    "
             "  ]\n"
             "    }\n  ],\n  \"scanned\": 2,\n  \"matching\": 2,\n  \"offset\": 0,\n  \"nextOffset\": 1,\n"
             "  \"diagnostics\": [\n    \"showing 1-1 of 2 skills; go on with --offset 1, or refine the "
             "query\"\n"
             "  ]\n}",
             absolute("root/a/SKILL.md")));
    CHECK_INT(live_blocks(), blocks);
}

static void *use_catalog(void *catalog)
{
    bool is_right = true;
    for (int i = 0; i < 20; i++) {
        gjc_page *page = NULL;
        gjc_catalog *fresh = NULL;
        is_right &=
            gjc_catalog_page(catalog, "ODD", i, 0, &page, NULL) == GJC_OK && gjc_page_matching(page) == 50;
        is_right &= gjc_catalog_refresh(catalog, NULL, &fresh, NULL) == GJC_OK && fresh == catalog;
        gjc_page_free(page);
        gjc_catalog_free(fresh);
    }
    return is_right ? catalog : NULL;
}

TEST(threads_may_share_a_catalog)
{
    gjc_catalog *catalog = numbered(100);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, use_catalog, catalog) == 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result = NULL;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
    }
}

TEST(wrong_arguments_are_refused_and_getters_take_null)
{
    gjc_catalog_options *options = default_options();
    gjc_page *page = NULL;
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_layouts(options, 1U << 29, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_policy(options, 16, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_source(options, 3, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_profile(options, 3, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_threads(options, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_set_home(options, "", &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_root(options, "", GJC_SOURCE_USER, 1, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_root(options, "a", GJC_SOURCE_USER, 17, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_root(options, "a", GJC_SOURCE_ALL, 1, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_rule(options, 0, "a", &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "\xE9", &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_options_add_bundled(options, "", "a", NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_page(NULL, NULL, 0, 0, &page, &err));
    FAILS(GJC_ERR_INVALID, gjc_catalog_scan(NULL, NULL, &err));
    OK(gjc_catalog_options_set_directory(options, "absent", &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_scan(options, &catalog, &err));
    CHECK(!gjc_catalog_count(NULL) && !gjc_catalog_skill(NULL, 0) && !gjc_catalog_roots(NULL) &&
          !gjc_page_skill(NULL, 0));
    CHECK(!gjc_page_message(NULL, 0) && !gjc_page_notice(NULL) && gjc_page_next_offset(NULL) == -1);
    CHECK(!gjc_skill_name(NULL) && !gjc_skill_source(NULL) && !gjc_skill_condition(NULL, 0) &&
          !gjc_skill_is_hidden(NULL));
}

/* More queries than a catalog keeps matches for, so that they take each other's places. */
TEST(queries_that_are_paged_in_turns_keep_their_own_matches)
{
    const gjc_catalog *catalog = numbered(200);
    for (int64_t offset = 0; offset < 10; offset++) {
        for (int tens = 0; tens < 20; tens++) {
            const gjc_page *page = page_of(catalog, text("s%02d", tens), offset, 1);
            CHECK_INT(gjc_page_matching(page), 10);
            CHECK_STR(names_on(page), text("s%02d%d", tens, (int)offset));
        }
    }
}

TEST(a_later_page_of_a_query_does_not_search_again)
{
    const gjc_catalog *catalog = numbered(10);
    CHECK_STR(names_on(page_of(catalog, "odd", 1, 1)), "s003");
    /* A search would now come to other numbers. */
    gjc_search_text_free(atomic_exchange(&catalog->self->search_text, NULL));
    catalog->skills[0] = catalog->skills[1];
    CHECK_INT(gjc_page_matching(page_of(catalog, "odd", 2, 1)), 5);
    CHECK_INT(gjc_page_matching(page_of(catalog, "odd", 0, 1)), 6);
}

TEST(any_eight_queries_that_are_paged_in_turns_are_all_kept)
{
    const gjc_catalog *catalog = numbered(80);
    for (int tens = 0; tens < GJC_PAGED_QUERIES; tens++)
        CHECK_INT(gjc_page_matching(page_of(catalog, text("s%02d", tens), 1, 1)), 10);
    /* A search would now find none or all. */
    gjc_search_text_free(atomic_exchange(&catalog->self->search_text, NULL));
    for (size_t i = 0; i < catalog->count; i++)
        catalog->skills[i] = catalog->skills[0];
    for (int64_t offset = 2; offset < 4; offset++)
        for (int tens = 0; tens < GJC_PAGED_QUERIES; tens++)
            CHECK_INT(gjc_page_matching(page_of(catalog, text("s%02d", tens), offset, 1)), 10);
}
