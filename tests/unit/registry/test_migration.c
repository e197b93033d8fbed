#include "plugins.h"

#include "support/gjc_peer.h"

#include <sys/mount.h>

#define EFFECTIVE summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE)
#define MIGRATED summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING)
#define RAW summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW)

static void edit_registry(const char *part, const char *replacement)
{
    write_file(REGISTRY, replaced(read_file(REGISTRY), quoted(part), quoted(replacement)));
}

TEST(only_a_migrating_read_saves_what_it_discovers)
{
    set_up();
    write_tide(ROOT "/elsewhere");
    make_directories(ROOT "/junk");
    CHECK_STR(RAW, "");
    const char *json = read_json(GJC_REGISTRY_EFFECTIVE);
    CHECK_STR(json_at(json, "saved"), "false");
    CHECK_STR(json_at(json, "plugins.0.version"), "unknown");
    CHECK_STR(json_at(json, "plugins.0.manifestHash"), "");
    CHECK_HAS(json_at(json, "plugins.0.migration"),
              quoted("{'status':'failed','metadataVersion':2,'failure':{'code':'missing_file','surface':'"
                     "plugin:junk','cause':'"));
    CHECK_STR(json_at(json, "plugins.1.source.uri"), absolute(ROOT "/elsewhere"));
    CHECK_STR(json_at(json, "plugins.1.migration.migratedAt"), json_at(json, "plugins.1.installedAt"));
    CHECK_STR(list_directory(ROOT), "elsewhere junk");

    CHECK_STR(json_at(read_json(GJC_REGISTRY_MIGRATING), "saved"), "true");
    CHECK_STR(RAW, "junk[missing_file] tide");
    CHECK_STR(list_directory(ROOT), "elsewhere junk registry.json");
}

TEST(a_failed_entry_does_not_make_every_read_lock_and_write)
{
    set_up();
    make_directories(ROOT "/junk");
    CHECK_STR(MIGRATED, "junk[missing_file]");
    fault_deny("create", NULL, EIO);
    fault_deny("create_unnamed", NULL, EIO);
    CHECK_STR(json_at(read_json(GJC_REGISTRY_MIGRATING), "saved"), "true");
    CHECK(!fault_fired());
}

TEST(links_hidden_directories_and_an_installers_leftovers_are_no_plugins)
{
    set_up();
    static const char *const ignored[] = {".hidden", "tide.installing-7-ab", "tide.backup-7-ab",
                                          "tide.uninstalling-7-1", "../../outside"};
    for (size_t i = 0; i < COUNT(ignored); i++)
        write_tide(text(ROOT "/%s", ignored[i]));
    CHECK(symlink("../../outside", ROOT "/link") == 0);
    write_manifest(ROOT "/db.backup-tool", "db.backup-tool", "");
    CHECK_STR(MIGRATED, "db.backup-tool");
}

TEST(a_broken_bundle_is_named_by_its_manifest_and_recovers)
{
    set_up();
    write_bundle(ROOT "/d", "p", "t", "");
    CHECK(unlink(ROOT "/d/t/main.js") == 0);
    CHECK_STR(MIGRATED, "p[missing_file]");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.migration.failure.surface"), "tool:t");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.version"), "1.0.0");
    write_file(ROOT "/d/t/main.js", "");
    CHECK_STR(MIGRATED, "p");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.surfaces.tools.0.name"), "t");
}

TEST(a_changed_tool_fails_until_it_is_restored)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *installed = read_file(REGISTRY);
    CHECK_STR(MIGRATED, "reef");
    CHECK_STR(read_file(REGISTRY), installed);
    write_file(ROOT "/reef/t/Log.js", "changed");
    CHECK_STR(MIGRATED, "reef[hash_mismatch]");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.migration.failure.surface"), "tool:depth");
    CHECK_STR(MIGRATED, "reef[hash_mismatch]");
    write_file(ROOT "/reef/t/Log.js", "two\n");
    CHECK_STR(MIGRATED, "reef");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.updatedAt"), json_at(installed, "plugins.0.updatedAt"));
    edit_registry("'number'", "'string'");
    CHECK_STR(EFFECTIVE, "reef[hash_mismatch]");
}

TEST(an_old_entry_is_rebuilt_unless_it_lost_a_surface)
{
    set_up();
    write_reef("reef");
    add("reef");
    const char *surfaces = json_at(read_file(REGISTRY), "plugins.0.surfaces");
    edit_registry("'metadataVersion': 2", "'metadataVersion': 1");
    edit_registry("'version': 1,", "'version': 1, 'note': 'mine',");
    edit_registry("mcp:maps", "mcp:gone");
    CHECK_STR(EFFECTIVE, "reef[missing_surface]");
    edit_registry("mcp:gone", "mcp:maps");
    CHECK_STR(MIGRATED, "reef");
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.surfaces"), surfaces);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.migration.status"), "migrated");
    CHECK_STR(json_at(read_file(REGISTRY), "note"), "mine");
}

TEST(a_bundle_that_only_gjc_can_compile_gets_a_partial_entry_that_is_left_alone)
{
    set_up();
    write_manifest(ROOT "/p", "p", "'tools':[{'name':'t','path':'f'}]");
    write_file(ROOT "/p/f", "parameters: z.object({})");
    const char *json = read_json(GJC_REGISTRY_MIGRATING);
    CHECK_STR(json_at(json, "deferred.0"), absolute(ROOT "/p"));
    CHECK_HAS(json_at(json, "reasons.0.reason"), "declares no schema");
    const char *saved = read_file(REGISTRY);
    CHECK_HAS(run("sha256sum " ROOT "/p/gajae-plugin.json").out, json_at(saved, "plugins.0.manifestHash"));
    CHECK_STR(json_at(saved, "plugins.0.copiedFiles.1.relativePath"), "f");
    CHECK_STR(json_at(saved, "plugins.0.surfaces.tools.0.name"), "t");
    CHECK(!json_at(saved, "plugins.0.migration"));
    CHECK_STR(read_json(GJC_REGISTRY_MIGRATING), json);
    CHECK_STR(read_file(REGISTRY), saved);
}

/* gjc's installer takes collisions from the stored surfaces. Its migration rebuilds an entry that has a tool
 * with no metadataVersion or a hook with no implementationHash. */
TEST_EACH(a_partial_entry_shows_gjc_its_surfaces_and_that_it_must_be_rebuilt, 2)
{
    set_up();
    const char *directory = each ? ROOT "/p" : "b";
    write_file(text("%s/f", directory), "");
    write_manifest(
        directory, "p",
        "'tools':[{'name':'t','path':'f','schema':true}],'hooks':[{'name':'h','event':'e','path':'f'}],"
        "'mcpServers':{'m':{'command':'node','args':['f']}}");
    if (each)
        write_registry(bare_entry("p", absolute(directory))); /* as 1.0.0 left it */
    else
        add(directory);
    CHECK_STR(MIGRATED, "p");
    const char *entry = json_at(read_file(REGISTRY), "plugins.0");
    CHECK_STR(json_at(entry, "surfaces.tools.0.name"), "t");
    CHECK_STR(json_at(entry, "surfaces.hooks.0.extensionId"), "hook:e:::h");
    CHECK_STR(json_at(entry, "surfaces.mcps.0.name"), "m");
    CHECK(!json_at(entry, "surfaces.tools.0.metadataVersion") && !json_at(entry, "migration"));
    CHECK(!json_at(entry, "surfaces.hooks.0.implementationHash"));
    CHECK_STR(json_at(read_json(GJC_REGISTRY_EFFECTIVE), "saved"), "true");
    write_file(ROOT "/p/f", "changed");
    CHECK_INT(run("gjc-registry verify p").status, 1);
}

TEST_EACH(a_deleted_file_of_a_stdio_server_fails_until_it_is_restored, 2)
{
    set_up();
    write_manifest("b", "p", "'mcpServers':{'m':{'command':'node','args':['main.js','./data']}}");
    write_file("b/main.js", "");
    write_file("b/data", "");
    add("b");
    const char *path = each ? ROOT "/p/data" : ROOT "/p/main.js";
    CHECK(unlink(path) == 0);
    CHECK_STR(MIGRATED, "p[missing_file]");
    CHECK_STR(json_at(read_json(GJC_REGISTRY_EFFECTIVE), "saved"), "true");
    write_file(path, "");
    CHECK_STR(MIGRATED, "p");
}

TEST_EACH(a_failure_that_only_gjc_can_judge_stays, 2)
{
    set_up();
    write_manifest(ROOT "/p", "p",
                   text("'mcpServers':{'m':{'command':'node','args':['f'%s]}}", each ? ",'./absent'" : ""));
    write_file(ROOT "/p/f", "");
    const char *code = each ? "missing_file" : "security_policy";
    write_registry(replaced(bare_entry("p", absolute(ROOT "/p")), "{",
                            quoted(text("{'migration':{'status':'failed','failure':{'code':'%s'}},", code))));
    CHECK_STR(MIGRATED, text("p[%s]", code));
}

TEST(an_entry_with_a_schema_that_gjc_scraped_stays_good_while_its_source_does)
{
    set_up();
    write_bundle("b", "p", "t", "parameters: z.any()");
    add("b");
    write_manifest(ROOT "/p", "p", "'tools':[{'name':'t','path':'t/main.js'}]");
    CHECK_STR(json_at(read_json(GJC_REGISTRY_EFFECTIVE), "saved"), "true");
    write_file(ROOT "/p/t/main.js", "changed");
    CHECK_STR(EFFECTIVE, "p[hash_mismatch]");
}

TEST(a_manifest_that_only_we_cannot_read_is_no_failure)
{
    set_up();
    write_manifest(ROOT "/a", "a", "'system_appendix':[{'name':'n','content':'\\ud800'}]");
    write_manifest(ROOT "/b", "b", "'system_appendix':[{'name':'n','content':'caf\xE9'}]");
    write_tide(ROOT "/caf\xE9");
    write_registry(bare_entry("a", absolute(ROOT "/a")));
    const char *before = read_file(REGISTRY);
    CHECK(json_at(read_json(GJC_REGISTRY_MIGRATING), "deferred.2"));
    CHECK_STR(read_file(REGISTRY), before);
}

TEST(a_held_lock_neither_fails_nor_stalls_a_migrating_read)
{
    set_up();
    write_tide(ROOT "/tide");
    const char *token = peer_acquire(LOCK, 0);
    fault_deny("poll", NULL, EIO);
    const char *json = read_json(GJC_REGISTRY_MIGRATING);
    CHECK(!fault_fired());
    CHECK_STR(json_at(json, "plugins.0.name"), "tide");
    CHECK_STR(json_at(json, "saved"), "false");
    CHECK_HAS(json_at(json, "unsaved"), "registry.lock");
    CHECK(!exists(REGISTRY) && peer_release(LOCK, token));
}

TEST_EACH(a_root_that_cannot_be_written_does_not_fail_a_migrating_read, 2)
{
    set_up();
    write_tide(ROOT "/tide");
    if (each)
        need_namespaces(CLONE_NEWNS);
    CHECK(chmod(".", 0755) == 0 && chmod(ROOT, each ? 0755 : 0555) == 0);
    pid_t child;
    IN_CHILD (child) {
        if (each) {
            enter_namespaces(CLONE_NEWNS);
            CHECK(mount("none", ROOT, "tmpfs", 0, NULL) == 0);
            write_tide(ROOT "/tide");
            CHECK(mount(NULL, ROOT, NULL, MS_REMOUNT | MS_RDONLY, NULL) == 0);
        } else if (!drop_root()) {
            fault_deny("create", NULL, EACCES);
            fault_deny("create_unnamed", NULL, EACCES);
        }
        const char *json = read_json(GJC_REGISTRY_MIGRATING);
        CHECK_STR(json_at(json, "plugins.0.migration.status"), "migrated");
        CHECK_HAS(json_at(json, "unsaved"), "the project registry was not saved");
    }
    CHECK_INT(finish_child(child), 0);
    CHECK(chmod(ROOT, 0755) == 0 && !exists(REGISTRY));
}

static void remove_in_another_process(void *name)
{
    CHECK_INT(run("gjc-registry remove %s", (char *)name).status, 0);
}

TEST(a_commit_during_a_read_is_not_taken_for_damage)
{
    set_up();
    write_tide("tide");
    add("tide");
    fault_run_at("open_beneath", 1, remove_in_another_process, text("tide"));
    CHECK_STR(EFFECTIVE, "");
    CHECK(fault_fired());
}

static void prepare_migration(void)
{
    remove_tree(".gjc");
    write_tide(ROOT "/tide");
    make_directories(ROOT "/junk");
    write_bundle(ROOT "/p", "p", "t", "");
    write_registry(bare_entry("p", absolute(ROOT "/p")));
}

TEST(no_fault_is_recorded_as_a_failed_bundle)
{
    set_up();
    skip_syncs();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare_migration();
        gjc_registry *registry = NULL;
        const gjc_status status = FAULTED(
            &sweep, gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING, &registry, &err));
        const char *stored = RAW;
        const bool is_saved = strcmp(stored, "junk[missing_file] p tide") == 0;
        CHECK_MSG(is_saved || strcmp(stored, "p") == 0, "%s", stored);
        if (status == GJC_OK) {
            CHECK(gjc_registry_count(registry) == 3 && (is_saved || gjc_registry_unsaved(registry)));
            CHECK(!gjc_registry_failure_code(registry, 1) && !gjc_registry_failure_code(registry, 2));
            CHECK_HAS(gjc_registry_failure_message(registry, 0), "No such file");
        }
        gjc_registry_free(registry);
    }
}

TEST(a_kill_during_a_migrating_read_leaves_the_old_file_or_the_new)
{
    need_local_file_system();
    set_up();
    skip_syncs();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare_migration();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            CHECK_STR(MIGRATED, "junk[missing_file] p tide");
        }
        CHECK(strcmp(RAW, "junk[missing_file] p tide") == 0 || (sweep.killed && strcmp(RAW, "p") == 0));
        CHECK_STR(json_at(read_json(GJC_REGISTRY_MIGRATING), "saved"), "true");
    }
}
