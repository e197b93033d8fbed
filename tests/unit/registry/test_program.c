#include "plugins.h"

#include "support/gjc_peer.h"

TEST(a_plugin_is_added_listed_switched_verified_and_removed)
{
    set_up();
    write_reef("reef");
    write_tide("tide");
    CHECK_STR(run("gjc-registry list").out, "no plugins\n");
    CHECK_STR(json_at(run("gjc-registry compile reef").out, "surfaces.tools.0.name"), "depth");
    CHECK_STR(json_at(run("gjc-registry add reef --json").out, "added.0"), absolute(ROOT "/reef"));
    CHECK_INT(run("gjc-registry --scope user add tide && gjc-registry disable reef").status, 0);
    CHECK_STR(run("gjc-registry list").out, "user     enabled   tide 1.0.0\nproject  disabled  reef 0.2.0\n");
    CHECK_INT(run("gjc-registry enable reef && gjc-registry disable reef --surface mcp:maps").status, 0);
    CHECK_STR(json_at(run("gjc-registry list --scope project --raw --json").out, "plugins"),
              json_at(read_file(REGISTRY), "plugins"));
    CHECK_STR(run("gjc-registry fingerprint reef").out,
              "2c01351322e694b8ac2b665c95beae093e087959fff592402e1b2b6d41087a9e\n");

    CHECK_INT(run("gjc-registry verify reef").status, 0);
    write_file(ROOT "/reef/t/Log.js", "changed");
    const struct outcome verified = run("gjc-registry verify reef --json");
    CHECK_INT(verified.status, 1);
    CHECK_STR(json_at(verified.out, "changed.0"), absolute(ROOT "/reef/t/Log.js"));
    CHECK_HAS(run("gjc-registry list --no-write").out, "failed (hash_mismatch)");
    const char *replaced = run("gjc-registry replace reef").out;
    CHECK_HAS(replaced, "/.kept/reef-");
    CHECK_STR(strstr(replaced, "added "), text("added %s\n", absolute(ROOT "/reef")));
    CHECK_INT(run("gjc-registry verify reef && gjc-registry remove reef").status, 0);
    CHECK_STR(json_at(run("gjc-registry list --json").out, "plugins.0.scope"), "user");
}

TEST(failures_have_their_exit_statuses)
{
    set_up();
    write_tide("tide");
    CHECK_INT(run("gjc-registry list --scope both").status, 2);
    CHECK_INT(run("gjc-registry list --raw --no-write").status, 2);
    CHECK_INT(run("gjc-registry add tide --timeout -2").status, 2);
    CHECK_INT(run("gjc-registry remove tide").status, 1);
    CHECK_INT(run("gjc-registry verify tide").status, 1);
    CHECK_HAS(run("gjc-registry add absent").err, "missing_file");
    const char *token = peer_acquire(LOCK, 0);
    const struct outcome blocked = run("gjc-registry add tide --timeout 10");
    CHECK_INT(blocked.status, 75);
    CHECK_HAS(blocked.err, "install_conflict");
    CHECK(peer_release(LOCK, token));

    write_file(REGISTRY, "{\n  \"version\": 1,");
    const struct outcome corrupt = run("gjc-registry add tide");
    CHECK_INT(corrupt.status, 1);
    CHECK_HAS(corrupt.err, "registry.json is not valid JSON at line 2, column 15");
    CHECK_STR(list_directory(ROOT), "registry.json");
}

TEST(a_manifest_cannot_write_to_the_terminal)
{
    set_up();
    write_manifest(ROOT "/p", "\\u001b[2Jp", "");
    const struct outcome listed = run("gjc-registry list");
    CHECK_HAS(listed.out, "[2Jp");
    CHECK(!strchr(listed.out, '\x1b'));
}

TEST(of_two_entries_with_one_name_the_one_that_works_is_verified)
{
    set_up();
    write_tide(ROOT "/tide");
    write_registry(bare_entry("tide", absolute(".a/tide")));
    CHECK_INT(run("gjc-registry list").status, 0);
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW), "tide[missing_file] tide");
    CHECK_INT(run("gjc-registry verify tide").status, 0);
}

TEST(lost_output_does_not_hide_a_change)
{
    set_up();
    write_tide("tide");
    CHECK_INT(run("gjc-registry add tide >/dev/full").status, 0);
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW), "tide");
    CHECK_INT(run("gjc-registry fingerprint tide >/dev/full").status, 1);
    CHECK_INT(run("gjc-registry list >&-").status, 1);
}
