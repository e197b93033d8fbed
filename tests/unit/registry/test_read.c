#include "plugins.h"

#include "registry/collation.h"

static char *fingerprint_of(int32_t mode, size_t index)
{
    gjc_registry *registry = NULL;
    char *hash = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, mode, &registry, &err));
    OK(gjc_registry_fingerprint(registry, index, &hash, &err));
    gjc_registry_free(registry);
    return taken(hash);
}

TEST(roots_follow_the_environment_and_the_options)
{
    set_up();
    char *root = NULL;
    OK(gjc_registry_root(NULL, GJC_REGISTRY_USER, &root, &err));
    CHECK_STR(taken(root), absolute(USER_ROOT));
    setenv("GJC_CODING_AGENT_DIR", "agent", 1);
    OK(gjc_registry_root(NULL, GJC_REGISTRY_USER, &root, &err));
    CHECK_STR(taken(root), absolute("agent/gjc-plugins"));
    FAILS(GJC_ERR_INVALID, gjc_registry_root(NULL, GJC_REGISTRY_BOTH, &root, &err));

    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_registry_options *options = NULL;
        fault_sweep_arm(&sweep);
        gjc_status status = gjc_registry_options_new(&options, &err);
        status = status ? status : gjc_registry_options_set_project(options, "a/../p/", &err);
        status = status ? status : gjc_registry_options_set_agent_directory(options, "/x", &err);
        status = status ? status : gjc_registry_root(options, GJC_REGISTRY_PROJECT, &root, &err);
        if (fault_sweep_disarm(&sweep, status) == GJC_OK) {
            CHECK_STR(taken(root), absolute("p/" ROOT));
            OK(gjc_registry_root(options, GJC_REGISTRY_USER, &root, &err));
            CHECK_STR(taken(root), "/x/gjc-plugins");
        }
        gjc_registry_options_free(options);
    }
}

TEST_EACH(a_missing_registry_is_empty_and_nothing_is_created, 3)
{
    set_up();
    CHECK_STR(summary(GJC_REGISTRY_BOTH, each), "");
    CHECK_STR(list_directory("."), "");
}

TEST(entries_are_sorted_as_icu_does_with_the_users_first)
{
    set_up();
    static const char *const names[] = {"Ab", "b",   "a9", "a.b", "A",   "ab-", "a10",
                                        "aB", "a-b", "9x", "ab",  "a_b", "a"};
    char *entries = text("%s,%s", bare_entry("z", "/b"), bare_entry("z", "/A"));
    for (size_t i = 0; i < COUNT(names); i++)
        entries = text("%s,%s", entries, bare_entry(names[i], "/x"));
    write_registry(entries);
    write_file(USER_ROOT "/registry.json", text("{\"version\":1,\"scope\":\"user\",\"plugins\":[%s]}",
                                                replaced(bare_entry("b", "/u"), "project", "user")));
    CHECK_STR(summary(GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW), "b 9x a A a_b a-b a.b a10 a9 ab aB Ab ab- b z z");

    gjc_registry *registry = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW, &registry, &err));
    CHECK_INT(gjc_registry_scope(registry, 0), GJC_REGISTRY_USER);
    CHECK_INT(gjc_registry_scope(registry, 1), GJC_REGISTRY_PROJECT);
    CHECK_STR(gjc_registry_directory(registry, 14), "/A");
    CHECK_STR(gjc_registry_version(registry, 14), "1");
    CHECK(!gjc_registry_name(registry, 16) && !gjc_registry_scope(registry, 16) && !gjc_registry_count(NULL));
    gjc_registry_free(registry);
}

TEST(the_order_equals_locale_compare_wherever_we_say_that_it_is_exact)
{
    if (run("node -e 'process.exit(process.versions.icu ? 0 : 1)'").status != 0)
        SKIP("node with ICU is not installed");
    enum {
        PAIRS = 5000
    };
    static const char *const others[] = {"a", "A", "b", "B", "é", "É", "ß", "한", "\xC2\xAD", "-"};
    static char words[2 * PAIRS][24];
    uint64_t seed = 3;
    FILE *out = fopen("words", "we");
    CHECK(out);
    for (size_t i = 0; i < COUNT(words); i++) {
        for (uint32_t left = 1 + random_below(&seed, 4), at = 0; left > 0; left--)
            at += (uint32_t)(random_below(&seed, 2)
                                 ? sprintf(words[i] + at, "%c", ' ' + random_below(&seed, 95))
                                 : sprintf(words[i] + at, "%s",
                                           others[random_below(&seed, i % 4 < 2 ? 4 : 10)]));
        fprintf(out, "%s\n", words[i]);
    }
    CHECK(fclose(out) == 0);
    write_file("order.js", "const w = require('fs').readFileSync('words', 'utf8').split('\\n');\n"
                           "let s = '';\n"
                           "for (let i = 0; i + 1 < w.length; i += 2) s += '<=>'[1 + "
                           "Math.sign(w[i].localeCompare(w[i + 1], 'en-US'))];\n"
                           "console.log(s);\n");
    const char *expected = run("node order.js").out;
    CHECK_INT(strlen(expected), PAIRS + 1);
    for (size_t i = 0; i < PAIRS; i++) {
        const char *a = words[2 * i];
        const char *b = words[2 * i + 1];
        const int order = gjc_collate(a, b);
        CHECK(i % 2 == 1 || gjc_collation_is_exact(a, b));
        CHECK_MSG(!gjc_collation_is_exact(a, b) || "<=>"[1 + (order > 0) - (order < 0)] == expected[i],
                  "<%s> <%s>", a, b);
    }
}

TEST(fingerprints_are_gjcs)
{
    set_up();
    make_directories(ROOT "/junk");
    write_reef(ROOT "/reef");
    write_tide(ROOT "/tide");
    CHECK_STR(fingerprint_of(GJC_REGISTRY_EFFECTIVE, 0),
              "49e14388137209e68b3eca6d18b42ee8e67c54c628f13bcdea7b4541f3514d50");
    CHECK_STR(fingerprint_of(GJC_REGISTRY_EFFECTIVE, 1),
              "2c01351322e694b8ac2b665c95beae093e087959fff592402e1b2b6d41087a9e");
    CHECK_STR(fingerprint_of(GJC_REGISTRY_EFFECTIVE, 2),
              "87397e1ba6d70c34661beee6f123ddeaaf5162129e725b276ba242c7c4e694b7");

    write_registry(
        replaced(bare_entry("p", "/p"), "Files\":[]",
                 quoted("Files':[{'relativePath':'a','sha256':'1'},{'relativePath':'a b','sha256':'2'}]")));
    write_file("hashed", quoted("{'name':'p','manifestHash':'','files':[['a b','2'],['a','1']]}"));
    CHECK_HAS(run("sha256sum hashed").out, fingerprint_of(GJC_REGISTRY_RAW, 0));
}

/* No read takes it for empty, and no change overwrites it. */
static void check_refused(const char *content, gjc_status status, const char *message)
{
    write_file(REGISTRY, content);
    write_tide("tide");
    write_reef(ROOT "/reef");
    FAILS(status, transact(gjc_registry_transaction_add, "tide", NULL, &err));
    for (int32_t mode = 0; mode < 3; mode++) {
        gjc_registry *registry = NULL;
        FAILS(status, gjc_registry_read(NULL, GJC_REGISTRY_BOTH, mode, &registry, &err));
        CHECK_HAS(gjc_error_message(err), message);
        CHECK_STR(gjc_error_path(err), absolute(REGISTRY));
    }
    CHECK_STR(read_file(REGISTRY), content);
    CHECK_STR(list_directory(ROOT), "reef registry.json");
}

TEST(a_registry_that_is_cut_off_anywhere_is_corrupt_and_stays)
{
    set_up();
    const char *whole =
        quoted(text("{\n'version':1,\n'scope':'project','plugins':[%s]}", bare_entry("é", "/p")));
    for (int length = 0; length < (int)strlen(whole); length += length < 60 ? 1 : 7) {
        check_refused(text("%.*s", length, whole), GJC_ERR_CORRUPT, "is not valid JSON at line");
        CHECK_STR(gjc_error_code(err), "invalid_manifest");
        CHECK_STR(json_at(gjc_error_details(err), "line"), length < 2 ? "1" : length < 15 ? "2" : "3");
        CHECK(json_at(gjc_error_details(err), "column"));
    }
}

TEST(a_shape_that_gjc_refuses_is_named)
{
    set_up();
    static const char *const cases[][3] = {
        {"'version':1", "'version':'1'", "\"version\": 1"},
        {"'scope':'project'", "'scope':'user'", ": scope is not"},
        {"'plugins':[", "'plugins':1,'x':[", "plugins is not an array"},
        {"'plugins':[", "'plugins':[null,", "plugins[0] is not an object"},
        {"'project','enabled'", "'user','enabled'", "plugins[0].scope"},
        {"'enabled'", "'private'", "plugins[0].private is a key"},
        {"'name':'p'", "'name':7", "plugins[0].name is not a string"},
        {"'pluginRoot':'/p',", "", "plugins[0].pluginRoot is missing"},
        {"'kind'", "'sort'", "plugins[0].source.sort"},
        {"'hooks':[],", "", "surfaces.hooks is missing"},
        {"'tools':[]", "'tools':[{},{'agent':1}]", "surfaces.tools[1].agent"},
        {"'systemAppendices':[]", "'systemAppendices':[{'agent':1}]", "systemAppendices[0].agent"},
        {"'copiedFiles':[]", "'copiedFiles':[],'migration':null", "migration is not an object"},
        {"'copiedFiles':[]", "'copiedFiles':[],'quarantine':{}", "quarantine is not an array"},
    };
    write_registry(bare_entry("p", "/p"));
    const char *good = read_file(REGISTRY);
    for (size_t i = 0; i < COUNT(cases); i++) {
        check_refused(replaced(good, quoted(cases[i][0]), quoted(cases[i][1])), GJC_ERR_CORRUPT, cases[i][2]);
        CHECK_STR(gjc_error_code(err), "invalid_manifest");
    }
    check_refused(replaced(good, ":1,", ":2,"), GJC_ERR_UNSUPPORTED, "version 2");
    check_refused(replaced(good, "then", "\\ud800"), GJC_ERR_UNSUPPORTED, "surrogate");
    check_refused(replaced(good, "then", "caf\xE9"), GJC_ERR_UNSUPPORTED, "it is not valid UTF-8");
}

TEST(size_and_nesting_are_limited)
{
    set_up();
    char deep[300] = {0};
    check_refused(memset(deep, '[', sizeof deep - 1), GJC_ERR_LIMIT, "256 levels");
    CHECK(truncate(REGISTRY, (64 << 20) + 1) == 0);
    fault_deny("read", NULL, EIO);
    gjc_registry *registry = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW, &registry, &err));
}

TEST(an_unreadable_registry_is_not_an_empty_one)
{
    set_up();
    write_registry("");
    gjc_registry *registry = NULL;
    fault_deny("open", "registry.json", EACCES);
    FAILS(GJC_ERR_PERMISSION,
          gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW, &registry, &err));
    fault_clear();
    CHECK(unlink(REGISTRY) == 0 && mkfifo(REGISTRY, 0600) == 0);
    FAILS(GJC_ERR_WRONG_TYPE,
          gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW, &registry, &err));
}

TEST(a_byte_order_mark_and_crlf_read_the_same)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *clean = read_json(GJC_REGISTRY_RAW);
    CHECK_INT(
        run("(printf '\\357\\273\\277'; sed 's/$/\\r/' " REGISTRY ") > saved && mv saved " REGISTRY).status,
        0);
    CHECK_HAS(read_file(REGISTRY), "\xBF{\r\n");
    CHECK_STR(read_json(GJC_REGISTRY_RAW), clean);
    CHECK_STR(read_json(GJC_REGISTRY_MIGRATING), clean);
}

static char *verified(void)
{
    gjc_registry *registry = NULL;
    gjc_report *report = NULL;
    char *json = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW, &registry, &err));
    OK(gjc_registry_verify(registry, 0, &report, &err));
    gjc_registry_free(registry);
    OK(gjc_report_to_json(report, &json, &err));
    gjc_report_free(report);
    return taken(json);
}

TEST(verifying_names_each_file_that_differs)
{
    set_up();
    CHECK_INT(run("mkdir b && cd b && echo 1 | tee a b c d e").status, 0);
    write_manifest("b", "p", "'tools':['a','b','c','d','e']");
    add("b");
    CHECK(json_at(verified(), "intact.5"));
    CHECK_INT(run("cd " ROOT "/p && echo 2 > a && rm b && ln -sf e c").status, 0);
    fault_deny(NULL, "/p/d", EACCES);
    fault_deny("open_beneath", "d", EACCES);
    const char *report = verified();
    CHECK_STR(json_at(report, "changed"),
              text("[\"%s\",\"%s\"]", absolute(ROOT "/p/a"), absolute(ROOT "/p/c")));
    CHECK_STR(json_at(report, "missing"), text("[\"%s\"]", absolute(ROOT "/p/b")));
    CHECK_STR(json_at(report, "unreadable"), text("[\"%s\"]", absolute(ROOT "/p/d")));
    CHECK_STR(json_at(report, "intact.1"), absolute(ROOT "/p/e"));
}

TEST(a_malformed_list_of_files_is_an_error_only_where_it_is_used)
{
    set_up();
    write_registry(replaced(bare_entry("p", "/p"), "Files\":[]", "Files\":[null]"));
    gjc_registry *registry = NULL;
    gjc_report *report = NULL;
    char *hash = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW, &registry, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_registry_verify(registry, 0, &report, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_registry_fingerprint(registry, 0, &hash, &err));
    FAILS(GJC_ERR_INVALID, gjc_registry_fingerprint(registry, 1, &hash, &err));
    gjc_registry_free(registry);
}

TEST(a_snapshots_calls_survive_every_fault)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *expected = read_json(GJC_REGISTRY_RAW);
    const char *fingerprint = fingerprint_of(GJC_REGISTRY_RAW, 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_registry *registry = NULL;
        gjc_report *report = NULL;
        char *json = NULL;
        char *hash = NULL;
        fault_sweep_arm(&sweep);
        gjc_status status = gjc_registry_read(NULL, GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW, &registry, &err);
        status = status ? status : gjc_registry_to_json(registry, &json, &err);
        status = status ? status : gjc_registry_fingerprint(registry, 0, &hash, &err);
        status = status ? status : gjc_registry_verify(registry, 0, &report, &err);
        CHECK(fault_sweep_disarm(&sweep, status) != GJC_ERR_CORRUPT);
        CHECK(!json || strcmp(taken(json), expected) == 0);
        CHECK(!hash || strcmp(taken(hash), fingerprint) == 0);
        for (size_t i = 0; i < gjc_report_count(report); i++)
            CHECK_HAS("intact unreadable", gjc_report_outcome(report, i));
        gjc_report_free(report);
        gjc_registry_free(registry);
    }
}
