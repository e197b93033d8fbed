#include "plugins.h"

#include "registry/transaction.h"
#include "support/gjc_peer.h"

#include <gjc/lock.h>

#include <poll.h>
#include <sys/mount.h>

#define EFFECTIVE summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE)
#define RAW summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW)

static void check_add_fails(const char *directory, gjc_status status, const char *code)
{
    const char *before = tree_of(ROOT);
    FAILS(status, transact(gjc_registry_transaction_add, directory, NULL, &err));
    CHECK_STR(gjc_error_code(err), code);
    CHECK_STR(tree_of(ROOT), before);
}

TEST(the_file_is_byte_for_byte_gjcs)
{
    set_up();
    write_tide("source");
    CHECK_STR(json_at(add("source/"), "added.0"), absolute(ROOT "/tide"));
    const char *file = read_file(REGISTRY);
    const char *now = json_at(file, "plugins.0.installedAt");
    const char *hash = "2b50ec18caf31f97e17446bd36662a170ad61fc6c8afb8baad239384e0ce4c6f";
    CHECK(strlen(now) == 24 && now[23] == 'Z');
    CHECK_STR(file, quoted(text(
                        "{\n  'version': 1,\n  'scope': 'project',\n  'plugins': [\n    {\n"
                        "      'name': 'tide',\n      'version': '1.0.0',\n      'scope': 'project',\n"
                        "      'enabled': true,\n      'pluginRoot': '%s',\n"
                        "      'manifestPath': '%s/gajae-plugin.json',\n      'manifestHash': '%s',\n"
                        "      'source': {\n        'kind': 'path',\n        'uri': '%s',\n"
                        "        'resolvedAt': '%s'\n      },\n"
                        "      'installedAt': '%s',\n      'updatedAt': '%s',\n"
                        "      'copiedFiles': [\n        {\n          'relativePath': 'gajae-plugin.json',\n"
                        "          'sha256': '%s',\n          'bytes': 119\n        }\n      ],\n"
                        "      'surfaces': {\n        'subskills': [],\n        'tools': [],\n"
                        "        'hooks': [],\n        'mcps': [],\n        'systemAppendices': [\n"
                        "          {\n            'extensionId': 'system-appendix:tide:tone',\n"
                        "            'name': 'tone',\n            'content': 'Be brief.',\n"
                        "            'contentHash': "
                        "'213c22ed7234eb11116e1e88f314c73cb3a019b5c87fe224b6ce5665bd9ec50e',\n"
                        "            'bytes': 9\n          }\n        ],\n        'agentAppendices': []\n"
                        "      },\n      'disabledSurfaceIds': []\n    }\n  ]\n}\n",
                        absolute(ROOT "/tide"), absolute(ROOT "/tide"), hash, absolute("source"), now, now,
                        now, hash)));
    CHECK_STR(list_directory(ROOT), "registry.json tide");
}

TEST(entries_that_were_not_touched_stay_as_they_are)
{
    set_up();
    const char *odd = replaced(bare_entry("odd", "/x"), "{\"name\"",
                               quoted("{'quarantine':[{'z':0.1,'a':1e+21,'s':'\\u001b\\u0000é'}],'name'"));
    write_registry(text("%s,%s", bare_entry("p", "/p"), odd));
    CHECK(chmod(REGISTRY, 0600) == 0);
    OK(transact(disable, "p", NULL, &err));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0"), odd);
    CHECK_STR(RAW, "odd p(off)");
    CHECK_INT(strlen(json_at(read_file(REGISTRY), "plugins.1.updatedAt")), 24);
    struct stat status;
    CHECK(stat(REGISTRY, &status) == 0 && (status.st_mode & 0777) == 0600);

    fault_deny(NULL, "registry.json.gjc-staged", EIO);
    OK(transact(disable, "p", NULL, &err));
    FAILS(GJC_ERR_NOT_FOUND, transact(disable, "P", NULL, &err));
    CHECK_STR(gjc_error_code(err), "not_installed");
    fault_clear();
    OK(transact(disable, "odd", NULL, &err));
    FAILS(GJC_ERR_REFUSED, transact(enable, "odd", NULL, &err));
    CHECK_STR(gjc_error_code(err), "quarantined");
}

TEST(surfaces_are_switched_and_survive_a_replacement)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *installed_at = json_at(read_file(REGISTRY), "plugins.0.installedAt");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    FAILS(GJC_ERR_NOT_FOUND, gjc_registry_transaction_disable(transaction, "reef", "tool:other", &err));
    static const char *const ids[] = {"tool:depth", "mcp:maps", "hook:tool_call:before:read:log", "mcp:maps"};
    for (size_t i = 0; i < COUNT(ids); i++)
        OK(gjc_registry_transaction_disable(transaction, "reef", ids[i], &err));
    OK(gjc_registry_transaction_enable(transaction, "reef", ids[2], &err));
    OK(gjc_registry_transaction_disable(transaction, "reef", NULL, &err));
    commit(transaction);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.disabledSurfaceIds"),
              quoted("['mcp:maps','tool:depth']"));

    write_bundle("next", "reef", "depth", "new");
    write_file(ROOT "/reef/notes", "mine");
    check_add_fails("next", GJC_ERR_EXISTS, "already_installed_use_upgrade");
    char *report = NULL;
    OK(transact(gjc_registry_transaction_replace, "next", &report, &err));
    CHECK_STR(tree_of(ROOT "/reef"), tree_of("next"));
    CHECK_STR(read_file(json_at(report, "kept.0")), "mine");
    CHECK_STR(EFFECTIVE, "reef(off)");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.disabledSurfaceIds"), quoted("['tool:depth']"));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.installedAt"), installed_at);
    write_tide("tide");
    FAILS(GJC_ERR_NOT_FOUND, transact(gjc_registry_transaction_replace, "tide", NULL, &err));
}

TEST(only_declared_files_are_copied)
{
    set_up();
    write_manifest("b", "p--", "'tools':['./a/b/run','a/b/run']");
    write_file("b/a/b/run", "code");
    write_file("b/.env", "secret");
    CHECK(chmod("b/a/b/run", 0700) == 0);
    add("b");
    CHECK(unlink("b/.env") == 0);
    CHECK_STR(tree_of(ROOT "/p"), tree_of("b"));
    CHECK(access(ROOT "/p/a/b/run", X_OK) == 0);
    CHECK_STR(EFFECTIVE, "p--");

    write_manifest("b", "q", text("'tools':['%s']", absolute("b/a/b/run")));
    check_add_fails("b", GJC_ERR_REFUSED, "missing_file");
    write_manifest("b", "q", "'tools':['../b/a/b/run']");
    check_add_fails("b", GJC_ERR_REFUSED, "missing_file");
}

static void edit_source(void *path)
{
    write_file(path, "edited");
}

TEST(a_source_that_changes_while_it_is_copied_is_refused)
{
    set_up();
    write_bundle("b", "p", "t", "code");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    fault_run_at("make_directory", 1, edit_source, text("b/t/main.js"));
    FAILS(GJC_ERR_REFUSED, gjc_registry_transaction_add(transaction, "b", &err));
    CHECK_STR(gjc_error_code(err), "hash_mismatch");
    commit(transaction);
    CHECK_STR(list_directory(ROOT), "");
}

TEST(a_copy_loses_the_byte_order_mark_that_gjc_would_refuse)
{
    set_up();
    write_tide("tide");
    const char *clean = read_file("tide/gajae-plugin.json");
    write_file("tide/gajae-plugin.json", text("\xEF\xBB\xBF%s", clean));
    add("tide");
    CHECK_STR(read_file(ROOT "/tide/gajae-plugin.json"), clean);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.copiedFiles.0.bytes"), "119");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.source.uri"), absolute("tide"));
}

TEST(a_bundle_in_the_root_is_registered_where_it_is)
{
    set_up();
    make_directories(ROOT "/draft");
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "draft[missing_file]");
    write_reef(ROOT "/draft");
    write_tide(ROOT "/tide");
    CHECK(symlink(".", "alias") == 0);
    add(ROOT "/draft");
    add("alias/" ROOT "/tide");
    CHECK_STR(EFFECTIVE, "reef tide");
    CHECK_STR(list_directory(ROOT), "draft registry.json tide");
    check_add_fails(ROOT "/tide", GJC_ERR_EXISTS, "already_installed_use_upgrade");

    write_file(ROOT "/draft/t/depth.js", "edited");
    OK(transact(gjc_registry_transaction_replace, ROOT "/draft", NULL, &err));
    CHECK_STR(EFFECTIVE, "reef tide");
    CHECK_STR(read_file(ROOT "/draft/t/depth.js"), "edited");
}

TEST(a_place_that_is_taken_is_never_overwritten)
{
    set_up();
    write_manifest("b", "registry.json", "");
    check_add_fails("b", GJC_ERR_EXISTS, "install_conflict");
    write_tide(ROOT "/p");
    write_manifest("b", "p", "");
    check_add_fails("b", GJC_ERR_EXISTS, "install_conflict");
    write_tide("b");
    check_add_fails("b", GJC_ERR_EXISTS, "already_installed_use_upgrade");
    write_manifest("b", "q", "");
    add("b");
    remove_tree(ROOT "/q");
    write_manifest("b", "q-", "");
    check_add_fails("b", GJC_ERR_EXISTS, "install_conflict");

    write_manifest("b", "late", "");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_add(transaction, "b", &err));
    write_file(ROOT "/late/mine", "mine");
    FAILS(GJC_ERR_EXISTS, gjc_registry_transaction_commit(transaction, NULL, &err));
    gjc_registry_transaction_free(transaction);
    CHECK_STR(tree_of(ROOT "/late"), "mine<mine>");
    CHECK_STR(RAW, "q");
}

TEST_EACH(collisions_are_refused_across_both_scopes, 3)
{
    static const char *const cases[][2] = {
        {"duplicate_tool", "'tools':[{'name':'t','path':'f','schema':{}}]"},
        {"duplicate_tool", "'tools':[{'name':'t','path':'f'}]"},
        {"duplicate_hook", "'hooks':[{'name':'h','event':'e','path':'f'}]"},
        {"duplicate_mcp", "'mcpServers':{'m':{'url':'https://b.example'}}"},
        {"duplicate_arg", "'subskills':['argument.md']"},
        {"duplicate_parent_phase", "'subskills':['phase.md']"},
        {"duplicate_tool", "'tools':[{'name':'u','path':'f'},{'name':'u','path':'f'}]"},
        {"duplicate_appendix", "'system_appendix':[{'name':'n','content':'a'},{'name':'n','content':'b'}]"},
    };
    set_up();
    /* The first plugin is the project's, the user's, or a partial entry that was never registered. */
    const char *first = each == 2 ? USER_ROOT "/first" : "first";
    write_file(text("%s/f", first), "");
    write_subskill(text("%s/s.md", first), "ralplan", "planner", "a", "");
    write_manifest(first, "first",
                   text("'subskills':['s.md'],'tools':[{'name':'t','path':'f'%s}],%s,%s",
                        each == 2 ? "" : ",'schema':true", cases[2][1], cases[3][1]));
    if (each < 2) {
        gjc_registry_transaction *transaction = begin(each ? GJC_REGISTRY_USER : GJC_REGISTRY_PROJECT);
        OK(gjc_registry_transaction_add(transaction, first, &err));
        commit(transaction);
    }
    write_file("b/f", "");
    write_subskill("b/argument.md", "ralplan", "critic", "a", "");
    write_subskill("b/phase.md", "ralplan", "planner", "b", "");
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_manifest("b", "second", cases[i][1]);
        check_add_fails("b", GJC_ERR_CONFLICT, cases[i][0]);
    }
    if (each > 0) {
        write_manifest("b", "first", cases[0][1]);
        add("b");
        CHECK_STR(summary(GJC_REGISTRY_BOTH, GJC_REGISTRY_EFFECTIVE), "first first");
    }
}

TEST(servers_that_gjcs_installer_forbids_are_refused)
{
    static const char *const forbidden[] = {
        "'url':'http://a.example'",
        "'url':'https://me:word@a.example'",
        "'url':'https://LOCALHOST.:1/'",
        "'url':'https://a.localhost'",
        "'url':'https://127.0.0.1'",
        "'url':'https://0x7f.1'",
        "'url':'https://2130706433'",
        "'url':'https://%6cocalhost'",
        "'url':'https://172.31.0.1'",
        "'url':'https://[::1]'",
        "'url':'https://a.example','headers':{'a':'b\\r\\nc'}",
        "'transport':'stdio','command':'sh','args':['f']",
        "'transport':'stdio','command':'node'",
        "'transport':'stdio','command':'node','args':['--require=x','f']",
        "'transport':'stdio','command':'node','args':['f','${HOME}']",
        "'transport':'stdio','command':'node','args':['f','../x']",
    };
    set_up();
    write_file("b/f", "");
    for (size_t i = 0; i < COUNT(forbidden); i++) {
        write_manifest("b", "p", text("'mcps':[{'name':'m','transport':'http',%s}]", forbidden[i]));
        check_add_fails("b", GJC_ERR_REFUSED, "security_policy");
        CHECK(!strstr(gjc_error_message(err), "word"));
    }
    write_manifest("b", "p", "'mcpServers':{'m':{'command':'bun','args':['absent']}}");
    check_add_fails("b", GJC_ERR_REFUSED, "missing_file");
    write_manifest(
        "b", "p",
        "'mcpServers':{'a':{'url':'https://192.0.2.1:8/x?y'},'b':{'url':'https://[2001:db8::1]:8/'}}");
    add("b");
}

TEST(a_stdio_server_is_copied_and_left_for_gjc_to_complete)
{
    set_up();
    write_manifest(
        "b", "p",
        "'mcpServers':{'m':{'command':'node','cwd':'run','args':['../s/main.js','--port','./a/b']}}");
    write_file("b/s/main.js", "code");
    make_directories("b/run");
    const char *report = add("b");
    CHECK_STR(json_at(report, "deferred.0"), absolute(ROOT "/p"));
    CHECK_HAS(json_at(report, "reasons.0.reason"), "stdio");
    CHECK_STR(tree_of(ROOT "/p"), tree_of("b"));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.surfaces.mcps.0.name"), "m");
    CHECK_STR(EFFECTIVE, "p");
    write_manifest("c", "q", "'mcpServers':{'m':{'url':'https://a.example'}}");
    check_add_fails("c", GJC_ERR_CONFLICT, "duplicate_mcp");
}

TEST(removing_deletes_only_what_is_as_recorded_and_the_rest_does_not_come_back)
{
    set_up();
    write_reef("reef");
    add("reef");
    CHECK(json_at(uninstall("reef"), "removed.2"));
    CHECK_STR(list_directory(ROOT), "registry.json");

    add("reef");
    write_file(ROOT "/reef/gajae-plugin.json", text("%s\n", read_file("reef/gajae-plugin.json")));
    write_file(ROOT "/reef/notes/today", "mine");
    CHECK(unlink(ROOT "/reef/t/Log.js") == 0);
    const char *report = uninstall("reef");
    CHECK_STR(json_at(report, "removed"), text("[\"%s\"]", absolute(ROOT "/reef/t/depth.js")));
    CHECK_STR(json_at(report, "missing"), text("[\"%s\"]", absolute(ROOT "/reef/t/Log.js")));
    CHECK_HAS(read_file(json_at(report, "kept.0")), "}\n\n");
    CHECK_HAS(json_at(report, "reasons.0.reason"), "changed");
    CHECK_STR(read_file(json_at(report, "kept.1")), "mine");
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "");
    CHECK_STR(list_directory(ROOT), ".kept registry.json");
    FAILS(GJC_ERR_NOT_FOUND, transact(gjc_registry_transaction_remove, "reef", NULL, &err));
}

TEST_EACH(removing_never_reaches_outside_the_plugins_own_directory, 6)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *file = read_file(REGISTRY);
    const char *source = tree_of("reef");
    if (each == 0)
        write_file(REGISTRY, replaced(file, absolute(ROOT "/reef"), absolute("reef")));
    if (each == 1)
        write_file(REGISTRY, replaced(file, absolute(ROOT "/reef"), absolute(ROOT "/x/../../../reef")));
    if (each == 2)
        write_file(REGISTRY, replaced(file, "t/depth.js", "../../../reef/t/depth.js"));
    if (each == 3)
        CHECK_INT(run("rm -r " ROOT "/reef && ln -s ../../reef " ROOT "/reef").status, 0);
    if (each == 4)
        CHECK_INT(run("rm -r " ROOT "/reef/t && ln -s \"$PWD/reef/t\" " ROOT "/reef/t").status, 0);
    if (each == 5)
        write_file(REGISTRY, replaced(file, absolute(ROOT "/reef"), absolute(ROOT)));
    CHECK(json_at(uninstall("reef"), "kept.0"));
    CHECK_STR(tree_of("reef"), source);
    CHECK_STR(EFFECTIVE, "");
}

TEST(a_directory_that_two_plugins_share_stays_for_the_other)
{
    set_up();
    write_tide("tide");
    add("tide");
    OK(transact(put, bare_entry("other", absolute(ROOT "/tide")), NULL, &err));
    CHECK_HAS(json_at(uninstall("tide"), "reasons.0.reason"), "another plugin");
    CHECK_STR(tree_of(ROOT "/tide"), tree_of("tide"));
}

TEST(a_directory_stays_for_a_plugin_whose_way_to_it_cannot_be_examined)
{
    set_up();
    write_tide("tide");
    add("tide");
    CHECK(symlink(".", "byway") == 0);
    OK(transact(put, bare_entry("other", text("%s/byway/" ROOT "/tide", absolute("."))), NULL, &err));
    fault_deny("stat", "/byway/", EIO);
    uninstall("tide");
    fault_clear();
    CHECK(exists(ROOT "/tide/gajae-plugin.json"));
}

TEST(a_bundle_that_only_discovery_knows_can_be_switched_and_removed)
{
    set_up();
    write_tide(ROOT "/a");
    write_reef(ROOT "/b");
    const char *files = tree_of(ROOT "/b");
    OK(transact(disable, "tide", NULL, &err));
    CHECK_STR(RAW, "tide(off)");
    CHECK_STR(json_at(uninstall("reef"), "removed"), "[]");
    CHECK_STR(tree_of(text(ROOT "/.kept/%s", list_directory(ROOT "/.kept"))), files);
    CHECK_STR(EFFECTIVE, "tide(off)");
}

TEST(changes_in_one_transaction_build_on_each_other)
{
    set_up();
    write_bundle("a", "a", "t", "old");
    write_bundle("a2", "a", "u", "new");
    write_bundle("b", "b", "t", "b");
    write_manifest("c", "c", "'tools':[{'name':'v','path':'gajae-plugin.json'}]");
    write_bundle("d", "d", "v", "d");
    add("a");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    gjc_registry *before = NULL;
    gjc_registry *after = NULL;
    OK(gjc_registry_transaction_read(transaction, &before, &err));
    FAILS(GJC_ERR_CONFLICT, gjc_registry_transaction_add(transaction, "b", &err));
    OK(gjc_registry_transaction_remove(transaction, "a", &err));
    OK(gjc_registry_transaction_add(transaction, "b", &err));
    OK(gjc_registry_transaction_add(transaction, "a2", &err));
    OK(gjc_registry_transaction_add(transaction, "c", &err));
    OK(gjc_registry_transaction_disable(transaction, "c", NULL, &err));
    FAILS(GJC_ERR_CONFLICT, gjc_registry_transaction_add(transaction, "d", &err));
    OK(gjc_registry_transaction_remove(transaction, "c", &err));
    OK(gjc_registry_transaction_disable(transaction, "a", NULL, &err));
    OK(gjc_registry_transaction_read(transaction, &after, &err));
    CHECK_STR(EFFECTIVE, "a");
    CHECK_STR(json_at(commit(transaction), "deferred"), "[]");

    CHECK(gjc_registry_count(before) == 1 && gjc_registry_is_enabled(before, 0) &&
          !gjc_registry_unsaved(before));
    CHECK(gjc_registry_count(after) == 2 && !gjc_registry_is_enabled(after, 0) &&
          gjc_registry_unsaved(after));
    gjc_registry_free(before);
    gjc_registry_free(after);
    CHECK_STR(EFFECTIVE, "a(off) b");
    CHECK_STR(list_directory(ROOT), "a b registry.json");
    CHECK_STR(tree_of(ROOT "/a"), tree_of("a2"));
}

TEST(freeing_rolls_back_but_not_in_a_forked_child)
{
    set_up();
    write_tide("tide");
    write_reef("reef");
    add("tide");
    const char *before = tree_of(ROOT);
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_add(transaction, "reef", &err));
    OK(gjc_registry_transaction_remove(transaction, "tide", &err));
    gjc_registry_transaction_free(transaction);
    CHECK_STR(tree_of(ROOT), before);

    transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_add(transaction, "reef", &err));
    pid_t child;
    IN_CHILD (child) {
        FAILS(GJC_ERR_STATE, gjc_registry_transaction_commit(transaction, NULL, &err));
        gjc_registry_transaction_free(transaction);
    }
    CHECK_INT(finish_child(child), 0);
    OK(gjc_registry_transaction_commit(transaction, NULL, &err));
    CHECK(!exists(LOCK) && !exists(USER_ROOT "/registry.lock"));
    FAILS(GJC_ERR_STATE, gjc_registry_transaction_remove(transaction, "reef", &err));
    FAILS(GJC_ERR_STATE, gjc_registry_transaction_commit(transaction, NULL, &err));
    gjc_registry_transaction_free(transaction);
    CHECK_STR(EFFECTIVE, "reef tide");
}

TEST(an_entry_that_gjc_would_refuse_is_never_written)
{
    set_up();
    const char *good = bare_entry("p", "/p");
    char deep[2 * 254 + 1] = {0};
    memset(memset(deep, '[', 254) + 254, ']', 254);
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    FAILS(GJC_ERR_INVALID, put(transaction, replaced(good, "enabled", "private"), &err));
    CHECK_HAS(gjc_error_message(err), "entry.private");
    FAILS(GJC_ERR_INVALID, put(transaction, replaced(good, "project", "user"), &err));
    FAILS(GJC_ERR_INVALID, put(transaction, "{", &err));
    FAILS(GJC_ERR_LIMIT, put(transaction, replaced(good, "true", deep), &err));
    OK(put(transaction, good, &err));
    OK(put(transaction, replaced(good, "true", "false"), &err));
    commit(transaction);
    CHECK_STR(RAW, "p(off)");
}

TEST(a_registry_never_grows_past_what_can_be_read_back)
{
    set_up();
    /* Compact on the way in, and some 500 bytes a number once it is indented. */
    enum {
        DEPTH = 250,
        NUMBERS = 140000
    };
    char *wide = keep(calloc(2 * DEPTH + 2 * NUMBERS, 1));
    memset(wide, '[', DEPTH);
    for (size_t i = 0; i < 2 * NUMBERS - 1; i++)
        wide[DEPTH + i] = i % 2 ? ',' : '0';
    memset(wide + strlen(wide), ']', DEPTH);
    FAILS(GJC_ERR_LIMIT, transact(put, replaced(bare_entry("p", "/p"), "true", wide), NULL, &err));
    CHECK(!exists(REGISTRY));
}

TEST_EACH(changes_wait_for_gjc_and_fail_with_its_code, 2)
{
    set_up();
    make_directories(each ? USER_ROOT : ROOT);
    const char *path = each ? USER_ROOT "/registry.lock" : LOCK;
    const char *token = peer_acquire(path, 0);
    gjc_registry_transaction *transaction = NULL;
    FAILS(GJC_ERR_TIMEOUT, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 30, &transaction, &err));
    CHECK_STR(gjc_error_code(err), "install_conflict");
    CHECK(!exists(each ? LOCK : USER_ROOT "/registry.lock"));

    gjc_registry_options *options = NULL;
    gjc_cancel *cancel = NULL;
    OK(gjc_registry_options_new(&options, &err));
    OK(gjc_cancel_new(&cancel, &err));
    gjc_registry_options_set_cancel(options, cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_registry_begin(options, GJC_REGISTRY_PROJECT, 0, -1, &transaction, &err));
    gjc_registry_options_free(options);
    FAILS(GJC_ERR_INVALID, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 2, 0, &transaction, &err));
    CHECK(peer_release(path, token));
}

TEST(with_one_lock_the_users_is_still_needed_to_add)
{
    set_up();
    write_tide("tide");
    make_directories(USER_ROOT);
    const char *token = peer_acquire(USER_ROOT "/registry.lock", 0);
    gjc_registry_transaction *transaction = NULL;
    OK(gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_ONE_LOCK, -1, &transaction, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_registry_transaction_add(transaction, "tide", &err));
    CHECK(peer_release(USER_ROOT "/registry.lock", token));
    OK(gjc_registry_transaction_add(transaction, "tide", &err));
    CHECK(!peer_acquire(USER_ROOT "/registry.lock", 0));
    commit(transaction);
}

TEST(the_users_scope_leaves_the_project_alone_and_a_read_only_home_stops_no_project)
{
    set_up();
    write_tide("tide");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_USER);
    OK(gjc_registry_transaction_add(transaction, "tide", &err));
    commit(transaction);
    CHECK(!exists(".gjc"));
    setenv("HOME", absolute("frozen"), 1);
    fault_deny("make_directory", "frozen", EROFS);
    add("tide");
    CHECK(fault_fired());
}

TEST(a_transaction_adopts_the_lock_of_an_event_loop)
{
    set_up();
    write_registry(bare_entry("p", "/p"));
    const char *token = peer_acquire(LOCK, 0);
    gjc_lock *lock = NULL;
    gjc_registry_transaction *transaction = NULL;
    struct pollfd readable = {.events = POLLIN};
    OK(gjc_registry_open_lock(NULL, GJC_REGISTRY_PROJECT, &lock, &err));
    OK(gjc_lock_fd(lock, &readable.fd, &err));
    gjc_status status = gjc_lock_start(lock, -1, NULL);
    CHECK_INT(status, GJC_ERR_PENDING);
    FAILS(GJC_ERR_STATE, gjc_registry_begin_with_lock(NULL, GJC_REGISTRY_PROJECT, lock, &transaction, &err));
    CHECK(peer_release(LOCK, token));
    while (status == GJC_ERR_PENDING && poll(&readable, 1, -1) == 1)
        status = gjc_lock_step(lock, NULL);
    FAILS(GJC_ERR_INVALID, gjc_registry_begin_with_lock(NULL, GJC_REGISTRY_USER, lock, &transaction, &err));
    OK(gjc_registry_begin_with_lock(NULL, GJC_REGISTRY_PROJECT, lock, &transaction, &err));
    OK(gjc_registry_transaction_disable(transaction, "p", NULL, &err));
    commit(transaction);
    CHECK_STR(RAW, "p(off)");
    CHECK_STR(list_directory(ROOT), "registry.json");
}

TEST_EACH(a_commit_refuses_if_the_lock_was_lost_or_the_file_edited, 4)
{
    set_up();
    write_tide("tide");
    add("tide");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(each % 2 ? gjc_registry_transaction_remove(transaction, "tide", &err)
                : disable(transaction, "tide", &err));
    if (each < 2)
        CHECK(unlink(LOCK) == 0);
    else
        write_file(REGISTRY, "{ edited by hand");
    const char *file = read_file(REGISTRY);
    FAILS(each < 2 ? GJC_ERR_LOCK_LOST : GJC_ERR_CONFLICT,
          gjc_registry_transaction_commit(transaction, NULL, &err));
    gjc_registry_transaction_free(transaction);
    CHECK_STR(read_file(REGISTRY), file);
    CHECK_STR(list_directory(ROOT), "registry.json tide");
}

static void commit_without_the_lock(void *transaction)
{
    CHECK_INT(gjc_registry_transaction_commit(transaction, NULL, NULL), GJC_ERR_LOCK_LOST);
}

TEST(a_commit_that_lost_its_lock_leaves_the_new_holders_alone)
{
    set_up();
    write_registry(text("%s,%s", bare_entry("a", "/a"), bare_entry("b", "/b")));
    gjc_registry_transaction *robbed = NULL;
    OK(gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_ONE_LOCK, 0, &robbed, &err));
    OK(disable(robbed, "a", &err));
    CHECK(unlink(LOCK) == 0);
    gjc_registry_transaction *holder = begin(GJC_REGISTRY_PROJECT);
    OK(disable(holder, "b", &err));
    fault_run_at("sync", 1, commit_without_the_lock, robbed);
    commit(holder);
    CHECK(fault_fired());
    gjc_registry_transaction_free(robbed);
    CHECK_STR(RAW, "a b(off)");
}

TEST(a_plugin_of_a_project_that_was_moved_can_be_switched_off_and_removed)
{
    set_up();
    write_tide("before/tide");
    CHECK_INT(run("cd before && gjc-registry add tide && mv .gjc ..").status, 0);
    OK(transact(disable, "tide", NULL, &err));
    CHECK_STR(RAW, "tide(off)");
    CHECK_STR(EFFECTIVE, "tide(off)");
    const char *report = uninstall("tide");
    CHECK_STR(json_at(report, "kept"), "[]");
    CHECK_STR(json_at(report, "removed.0"), absolute(ROOT "/tide/gajae-plugin.json"));
    CHECK_STR(list_directory(ROOT), "registry.json");
}

TEST(a_name_with_a_nul_is_not_taken_for_its_beginning)
{
    set_up();
    write_tide("tide");
    write_manifest(ROOT "/odd", "tide\\u0000x", "");
    add("tide");
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "odd[invalid_manifest] tide");
    uninstall("odd");
    CHECK_STR(EFFECTIVE, "tide");
}

TEST(an_entry_that_is_put_keeps_the_files_that_a_removal_would_delete)
{
    set_up();
    write_reef("reef");
    add("reef");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_remove(transaction, "reef", &err));
    OK(put(transaction, json_at(read_file(REGISTRY), "plugins.0"), &err));
    commit(transaction);
    CHECK_STR(tree_of(ROOT "/reef"), tree_of("reef"));
}

TEST(a_surface_that_stayed_disabled_in_a_partial_entry_can_be_enabled)
{
    set_up();
    write_bundle("b", "p", "t", "");
    add("b");
    write_manifest("b", "p", "'tools':[{'name':'t','path':'t/main.js'}]");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_disable(transaction, "p", "tool:t", &err));
    OK(gjc_registry_transaction_replace(transaction, "b", &err));
    OK(gjc_registry_transaction_enable(transaction, "p", "tool:t", &err));
    commit(transaction);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.disabledSurfaceIds"), "[]");
}

TEST_EACH(a_private_registry_stays_its_owners_when_root_writes_it, 2)
{
    set_up();
    write_registry("");
    write_tide(each ? "tide" : ROOT "/tide");
    if (geteuid() != 0 || chown(REGISTRY, 65534, 65534) != 0)
        SKIP("it needs root, to be two users");
    CHECK(chmod(REGISTRY, 0640) == 0);
    CHECK_INT(run("gjc-registry %s", each ? "add tide" : "list").status, 0);
    CHECK_STR(RAW, "tide");
    struct stat status;
    CHECK(stat(REGISTRY, &status) == 0);
    CHECK_INT(status.st_mode & 0777, 0640);
    CHECK(status.st_uid == 65534 && status.st_gid == 65534);
}

TEST(removing_does_not_reach_through_a_mount)
{
    need_namespaces(CLONE_NEWNS);
    set_up();
    write_reef("reef");
    add("reef");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        CHECK(mount("none", ROOT "/reef/t", "tmpfs", 0, NULL) == 0);
        write_file(ROOT "/reef/t/depth.js", "one\n");
        const char *report = uninstall("reef");
        CHECK_STR(read_file(text("%s/depth.js", json_at(report, "kept.0"))), "one\n");
        CHECK_STR(json_at(report, "missing"), "[]");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_surface_is_switched_in_whichever_entry_of_that_name_has_it)
{
    set_up();
    write_bundle("b", "p", "t", "");
    add("b");
    write_manifest(ROOT "/p copy", "p", "");
    CHECK_INT(run("gjc-registry disable p --surface tool:t").status, 0);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.disabledSurfaceIds"), quoted("['tool:t']"));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.1.disabledSurfaceIds"), "[]");
}

/* The list is searched for each entry that leaves, so it must not grow with them. */
TEST(a_plugin_that_is_entered_many_times_uses_its_directory_once)
{
    set_up();
    const char *entry = bare_entry("a", absolute(ROOT "/a"));
    write_registry(text("%s,%s,%s,%s", entry, entry, entry, bare_entry("b", absolute(ROOT "/a"))));
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_entry_list_index_directories(&transaction->list, &err));
    CHECK_INT(json_array_size(json_object_get(transaction->list.users, "a")), 2);
    OK(gjc_registry_transaction_remove(transaction, "a", &err));
    CHECK_HAS(commit(transaction), "another plugin uses it");
}

/* Names that differ only in a second accent sort as equals, so their entries mingle. */
TEST(entries_of_one_name_change_and_leave_with_their_neighbours_in_order)
{
    static const char *const names[] = {"a", "\u00EA", "\u1EBF", "\u00EA", "\u00EA", "x", "y", "z"};
    const char *entries = "";
    for (size_t i = 0; i < COUNT(names); i++)
        entries = text("%s%s%s", entries, i ? "," : "", bare_entry(names[i], text("/nowhere/%zu", i)));
    set_up();
    write_registry(entries);
    OK(transact(disable, "\u00EA", NULL, &err));
    CHECK_STR(RAW, "a \u00EA(off) \u1EBF \u00EA(off) \u00EA(off) x y z");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.7.name"), "z");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        write_registry(entries);
        if (FAULTED(&sweep, transact(gjc_registry_transaction_remove, "\u00EA", NULL, &err)) == GJC_OK)
            CHECK_STR(RAW, "a \u1EBF x y z");
    }
}

TEST(many_entries_of_one_name_change_and_leave_with_those_behind_them_kept)
{
    const char *entries = bare_entry("a", "/nowhere/a");
    for (int i = 0; i < 70; i++)
        entries = text("%s,%s", entries, bare_entry("m", text("/nowhere/%d", i)));
    set_up();
    write_registry(text("%s,%s,%s", entries, bare_entry("y", "/nowhere/y"), bare_entry("z", "/nowhere/z")));
    OK(transact(disable, "m", NULL, &err));
    CHECK_HAS(RAW, "m(off) y z");
    OK(transact(gjc_registry_transaction_remove, "m", NULL, &err));
    CHECK_STR(RAW, "a y z");
}

TEST(a_partial_entry_does_not_declare_the_tools_of_the_bundle_that_it_replaces)
{
    set_up();
    write_bundle("p", "p", "t", "");
    write_bundle("q", "q", "t", "");
    write_bundle("r", "r", "u", "");
    add("p");
    write_manifest("p", "p", "'tools':[{'name':'u','path':'t/main.js'}]");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    OK(gjc_registry_transaction_replace(transaction, "p", &err));
    OK(disable(transaction, "p", &err));
    OK(gjc_registry_transaction_add(transaction, "q", &err));
    FAILS(GJC_ERR_CONFLICT, gjc_registry_transaction_add(transaction, "r", &err));
    OK(put(transaction, replaced(bare_entry("s", absolute("r")), "true", "false"), &err));
    OK(gjc_registry_transaction_remove(transaction, "p", &err));
    FAILS(GJC_ERR_CONFLICT, gjc_registry_transaction_add(transaction, "r", &err));
    gjc_registry_transaction_free(transaction);
}

TEST_EACH(a_surface_of_a_partial_entry_can_be_disabled, 2)
{
    set_up();
    write_file("b/f", "");
    write_manifest("b", "p", "'tools':[{'name':'t','path':'f'}]");
    if (each)
        add("b");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_PROJECT);
    if (!each)
        OK(gjc_registry_transaction_add(transaction, "b", &err));
    OK(gjc_registry_transaction_disable(transaction, "p", "tool:t", &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_registry_transaction_disable(transaction, "p", "t", &err));
    CHECK_HAS(gjc_error_message(err), "tool:NAME");
    commit(transaction);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.disabledSurfaceIds"), quoted("['tool:t']"));
}

TEST(a_bundle_whose_subskill_gjc_alone_can_read_is_not_added)
{
    set_up();
    write_tide("tide");
    add("tide");
    write_manifest("b", "p", "'subskills':['s.md']");
    write_file("b/s.md", "\uFEFF---\nname: sub\n---\n");
    check_add_fails("b", GJC_ERR_UNSUPPORTED, NULL);
    CHECK_HAS(gjc_error_message(err), "s.md");
}

TEST(an_incomplete_commit_says_what_remains)
{
    set_up();
    write_tide("tide");
    add("tide");
    write_file(ROOT "/tide/notes", "mine");
    write_file(ROOT "/.kept", "");
    FAILS(GJC_ERR_INCOMPLETE, transact(gjc_registry_transaction_remove, "tide", NULL, &err));
    CHECK(gjc_error_details(err));
    CHECK_STR(tree_of(json_at(gjc_error_details(err), "remaining.0")), "notes<mine>");
    CHECK(json_at(gjc_error_details(err), "cause"));
    CHECK(unlink(ROOT "/.kept") == 0);
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "");
    CHECK_HAS(tree_of(ROOT "/.kept"), "notes<mine>");
}
