/* Exact unlink, detach and restore. */
#include "helpers.h"

#include "file/place.h"

/* What a test is run with: each system, by a live identity and by a stored one. */
#define CASES (2 * SYSTEMS)
#define SYSTEM(each) ((each) / 2)

static gjc_file_identity *fresh_victim(int each)
{
    use_system(SYSTEM(each));
    remove_tree("d");
    write_file("d/f", "victim");
    return each % 2 ? stored("d/f") : identify("d/f");
}

TEST_EACH(unlink_leaves_nothing_and_never_truncates, CASES)
{
    gjc_file_identity *identity = fresh_victim(each);
    CHECK(chmod("d/f", 0444) == 0);
    const int reader = open("d/f", O_RDONLY);
    trace_changes();
    OK(gjc_file_unlink("d/f", identity, 0, &err));
    CHECK_ORDER(changes(), "rename unlink sync");
    CHECK(!strstr(changes(), "write"));
    CHECK_STR(visible_names("d"), "");
    char content[16] = "";
    CHECK_INT(read(reader, content, sizeof content), 6);
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_unlink("d/f", identity, 0, &err));
    gjc_file_identity_free(identity);
}

TEST_EACH(a_twin_survives_an_unlink_meant_for_its_predecessor, CASES)
{
    gjc_file_identity *identity = fresh_victim(each);
    swap_in("d/f", "victim");
    trace_changes();
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, 0, &err));
    CHECK_HAS(gjc_error_message(err), "ino");
    CHECK_STR(changes(), "");
    gjc_file_identity_free(identity);
}

/* ext4 gives the twin its predecessor's inode number, unless that is pinned. */
TEST_EACH(a_twin_made_after_an_unlink_survives, 2)
{
    int reused = 0;
    for (int round = 0; round < 50; round++) {
        gjc_file_identity *identity = fresh_victim(each);
        const struct stat old = status_of("d/f");
        const char *json = identity_json("d/f");
        CHECK(unlink("d/f") == 0);
        write_file("d/f", "victim");
        set_mtime("d/f", old.st_mtim);
        reused += status_of("d/f").st_ino == old.st_ino;
        const char *birth = json_at(json, "birthNs");
        const bool can_tell = each == 0 || json_at(json, "generation") ||
                              (birth && strcmp(birth, json_at(identity_json("d/f"), "birthNs")) != 0);
        if (can_tell)
            FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, GJC_FILE_NO_SYNC, &err));
        gjc_file_identity_free(identity);
    }
    if (each == 1 && reused == 0)
        SKIP("this file system does not reuse inode numbers");
}

TEST(unlink_takes_symlinks_special_files_hard_links_and_long_names)
{
    const char *long_name = text("%0253d\xC3\xA9", 0);
    write_file("kept", "content");
    write_file(long_name, "");
    CHECK(symlink("kept", "link") == 0 && mkfifo("fifo", 0600) == 0 && link("kept", "\xFF\n") == 0);
    const char *const names[] = {"link", "fifo", "\xFF\n", long_name};
    for (size_t i = 0; i < COUNT(names); i++) {
        gjc_file_identity *identity = stored(names[i]);
        OK(gjc_file_unlink(names[i], identity, 0, &err));
        gjc_file_identity_free(identity);
    }
    CHECK_STR(list_directory("."), "kept");
    CHECK_STR(read_file("kept"), "content");

    make_directories("d");
    gjc_file_identity *identity = identify("d");
    FAILS(GJC_ERR_WRONG_TYPE, gjc_file_unlink("d", identity, 0, &err));
    gjc_file_identity_free(identity);
}

static void successor_arrives(void)
{
    swap_in("d/f", "second");
}

static void twin_arrives(void)
{
    swap_in("d/f", "victim");
}

static void third_arrives(void)
{
    swap_in("d/f", "third");
}

static void victim_is_edited(void)
{
    edit_in_secret("d/f", "edited");
}

static void directory_arrives(void)
{
    CHECK(unlink("d/f") == 0);
    write_file("d/f/inner", "second");
}

TEST_EACH(a_successor_at_any_moment_is_never_destroyed, CASES)
{
    for (long nth = 1;; nth++) {
        gjc_file_identity *identity = fresh_victim(each);
        race_at(NULL, nth, successor_arrives);
        clear_error();
        const gjc_status status = gjc_file_unlink("d/f", identity, GJC_FILE_NO_SYNC, &err);
        const bool raced = copies_of("second") > 0 || exists("d/f");
        const char *retained =
            gjc_error_details(err) ? json_at(gjc_error_details(err), "retainedPath") : NULL;
        CHECK(status == GJC_OK || status == GJC_ERR_MISMATCH);
        CHECK(!retained || SYSTEM(each) >= NO_LINKS);
        use_system(FULL_SYSTEM);
        gjc_file_identity_free(identity);
        if (!raced) {
            CHECK_MSG(status == GJC_OK && nth > 12, "the successor at call %ld was destroyed", nth);
            break;
        }
        CHECK_STR(read_file(retained ? retained : "d/f"), "second");
        CHECK(!strchr(visible_names("d"), ' '));
    }
}

TEST_EACH(what_arrives_at_the_last_moment_is_put_back, 6)
{
    static void (*const races[])(void) = {twin_arrives, victim_is_edited, directory_arrives};
    static const char *const contents[] = {"victim", "edited", "second"};
    gjc_file_identity *identity = fresh_victim(each % 2 ? 2 * NO_RENAME_FLAGS : 0);
    race_at("rename", 1, races[each / 2]);
    trace_changes();
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, 0, &err));
    CHECK_STR(strstr(changes(), "sync"), "sync");
    CHECK_STR(visible_names("d"), "f");
    CHECK_INT(copies_of(contents[each / 2]), 1);
    gjc_file_identity_free(identity);
}

TEST(the_error_says_where_a_file_is_that_could_not_be_put_back)
{
    gjc_file_identity *identity = fresh_victim(1);
    race_at("rename", 1, successor_arrives);
    race_at("rename_no_replace", 1, third_arrives);
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, 0, &err));
    const char *retained = json_at(gjc_error_details(err), "retainedPath");
    CHECK_HAS(gjc_error_message(err), retained);
    CHECK_HAS(json_at(gjc_error_details(err), "differs"), "ino");
    CHECK_STR(read_file("d/f"), "third");

    /* A retry must not take that file for its own leftover. */
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, 0, &err));
    CHECK_STR(read_file(retained), "second");
    gjc_file_identity_free(identity);
}

TEST(of_eight_removers_one_succeeds)
{
    for (int round = 0; round < 20; round++) {
        gjc_file_identity *identity = fresh_victim(round % 2);
        gate *start = gate_new();
        pid_t removers[8];
        for (size_t i = 0; i < COUNT(removers); i++) {
            IN_CHILD (removers[i]) {
                gate_wait(start);
                _exit(gjc_file_unlink("d/f", identity, GJC_FILE_NO_SYNC, NULL));
            }
        }
        for (size_t i = 0; i < COUNT(removers); i++)
            gate_open(start);
        int winners = 0;
        for (size_t i = 0; i < COUNT(removers); i++) {
            const int status = finish_child(removers[i]);
            CHECK_MSG(status == GJC_OK || status == GJC_ERR_NOT_FOUND, "%s", gjc_status_name(status));
            winners += status == GJC_OK;
        }
        CHECK_INT(winners, 1);
        CHECK_STR(visible_names("d"), "");
        gjc_file_identity_free(identity);
    }
}

TEST_EACH(unlink_tells_the_truth_after_every_fault, CASES)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_file_identity *identity = fresh_victim(each);
        const gjc_status status = FAULTED(&sweep, gjc_file_unlink("d/f", identity, 0, &err));
        if (status == GJC_OK)
            CHECK_STR(visible_names("d"), "");
        else if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(copies_of("victim"), 1);
        if (status != GJC_OK && status != GJC_ERR_MAYBE_COMMITTED && !sweep.persistent && !exists("d/f"))
            CHECK_STR(read_file(json_at(gjc_error_details(err), "retainedPath")), "victim");
        gjc_file_identity_free(identity);
    }
}

TEST_EACH(a_killed_unlink_is_finished_by_the_next, CASES)
{
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        gjc_file_identity *identity = fresh_victim(each | 1);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(gjc_file_unlink("d/f", identity, 0, &err));
        }
        const bool remains = copies_of("victim") > 0;
        const bool has_successor = each % 2 && !exists("d/f");
        if (has_successor)
            successor_arrives();
        FAILS(remains         ? GJC_OK
              : has_successor ? GJC_ERR_MISMATCH
                              : GJC_ERR_NOT_FOUND,
              gjc_file_unlink("d/f", identity, 0, &err));
        CHECK_STR(visible_names("d"), has_successor ? "f" : "");
        gjc_file_identity_free(identity);
    }
}

TEST(a_caller_that_has_swept_can_spare_each_call_the_listing)
{
    write_file("d/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    OK(gjc_tree_snapshot("d/f", GJC_FILE_ANY_TYPE, &tree, &err));
    IN_CHILD_KILLED_AT ("unlink", 1) {
        OK(gjc_file_unlink("d/f", identity, GJC_FILE_NO_RESUME, &err));
    }
    CHECK_HAS(run("gjc-file sweep --dry-run d").out, ".f.gjc-aside-");

    fault_fail_at("list", 1, EIO);
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_unlink("d/f", identity, GJC_FILE_NO_RESUME, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_detach("d/f", identity, "aside", GJC_FILE_NO_RESUME, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_restore("d/f", identity, "aside", GJC_FILE_NO_RESUME, &err));
    OK(gjc_tree_remove("d/f", tree, GJC_FILE_NO_RESUME, &report, &err));
    CHECK_STR(gjc_report_outcome(report, 0), "missing");
    CHECK(!fault_fired());
    fault_clear();

    OK(gjc_file_unlink("d/f", identity, 0, &err));
    CHECK_STR(visible_names("d"), "");
    gjc_report_free(report);
    gjc_tree_free(tree);
    gjc_file_identity_free(identity);
}

TEST_EACH(detach_and_restore_a_file, CASES)
{
    gjc_file_identity *identity = fresh_victim(each);
    if (SYSTEM(each) >= NO_LINKS) {
        FAILS(GJC_ERR_UNSUPPORTED, gjc_file_detach("d/f", identity, "aside", 0, &err));
        CHECK_STR(visible_names("d"), "f");
        gjc_file_identity_free(identity);
        return;
    }
    write_file("d/taken", "other");
    FAILS(GJC_ERR_EXISTS, gjc_file_detach("d/f", identity, "taken", 0, &err));
    FAILS(GJC_ERR_EXISTS, gjc_file_detach("d/f", identity, "f", 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_file_detach("d/f", identity, "../aside", 0, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_restore("d/f", identity, "aside", 0, &err));
    OK(gjc_file_detach("d/f", identity, "aside", 0, &err));
    CHECK_STR(visible_names("d"), "aside taken");

    successor_arrives();
    FAILS(GJC_ERR_EXISTS, gjc_file_restore("d/f", identity, "aside", 0, &err));
    CHECK_STR(read_file("d/f"), "second");
    CHECK(unlink("d/f") == 0);
    FAILS(GJC_ERR_MISMATCH, gjc_file_restore("d/f", identity, "taken", 0, &err));
    OK(gjc_file_restore("d/f", identity, "aside", 0, &err));
    CHECK_STR(visible_names("d"), "f taken");

    OK(gjc_file_detach("d/f", identity, "aside", 0, &err));
    OK(gjc_file_unlink("d/aside", identity, 0, &err));
    CHECK_STR(visible_names("d"), "taken");
    gjc_file_identity_free(identity);
}

TEST_EACH(detach_and_restore_a_directory, SYSTEMS)
{
    use_system(each);
    write_file("d/f", "content");
    make_directories("empty");
    gjc_file_identity *identity = stored("d");
    write_file("d/later", "content");
    FAILS(GJC_ERR_EXISTS, gjc_file_detach("d", identity, "empty", 0, &err));
    FAILS(GJC_ERR_MISMATCH, gjc_file_detach("empty", identity, "aside", 0, &err));
    OK(gjc_file_detach("d", identity, "aside", 0, &err));
    CHECK_STR(list_directory("."), "aside empty");
    OK(gjc_file_restore("d", identity, "aside", 0, &err));
    CHECK_STR(list_directory("."), "d empty");
    CHECK_STR(visible_names("d"), "f later");
    gjc_file_identity_free(identity);
}

static gjc_status detach_or_restore(bool restores, const gjc_file_identity *identity)
{
    return (restores ? gjc_file_restore : gjc_file_detach)("d/f", identity, "aside", 0, &err);
}

static gjc_file_identity *victim_to_move(int each)
{
    gjc_file_identity *identity = fresh_victim(each | 1);
    CHECK(each % 2 == 0 || rename("d/f", "d/aside") == 0);
    return identity;
}

static bool has_raced;

static void note_and_race(void *unused)
{
    (void)unused;
    has_raced = true;
    successor_arrives();
}

TEST_EACH(a_successor_keeps_its_name_through_a_detach_or_restore, 4)
{
    has_raced = true;
    for (long nth = 1; has_raced; nth++) {
        gjc_file_identity *identity = victim_to_move(each);
        has_raced = false;
        fault_run_at(NULL, nth, note_and_race, NULL);
        clear_error();
        const gjc_status status = detach_or_restore(each % 2, identity);
        use_system(FULL_SYSTEM);
        if (has_raced)
            CHECK_STR(read_file("d/f"), "second");
        if (status == GJC_OK && each % 2 == 0)
            CHECK_STR(read_file("d/aside"), "victim");
        gjc_file_identity_free(identity);
    }
}

TEST_EACH(detach_and_restore_lose_nothing_to_a_fault_or_kill, 4)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_file_identity *identity = victim_to_move(each);
        const gjc_status status = FAULTED(&sweep, detach_or_restore(each % 2, identity));
        CHECK(copies_of("victim") >= 1);
        if (status == GJC_OK || (status != GJC_ERR_MAYBE_COMMITTED && !sweep.persistent))
            CHECK_STR(visible_names("d"), (status == GJC_OK) == each % 2 ? "f" : "aside");
        gjc_file_identity_free(identity);
    }
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        gjc_file_identity *identity = victim_to_move(each);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(detach_or_restore(each % 2, identity));
        }
        if (!exists("d/f") && !exists("d/aside"))
            OK(detach_or_restore(each % 2, identity));
        CHECK_STR(read_file(exists("d/f") ? "d/f" : "d/aside"), "victim");
        CHECK(SYSTEM(each) != FULL_SYSTEM || !on_local_file_system() || copies_of("victim") == 1);
        gjc_file_identity_free(identity);
    }
}

static void link_is_made(void)
{
    CHECK(link("d/f", "d/aside") == 0);
}

TEST(a_detach_sees_through_a_lost_answer)
{
    gjc_file_identity *identity = fresh_victim(2 * NO_RENAME_FLAGS + 1);
    race_at("link", 1, link_is_made);
    OK(detach_or_restore(false, identity));
    CHECK_STR(visible_names("d"), "aside");
    gjc_file_identity_free(identity);
}

static int restore_and_lose_the_answer(const char *call, const char *path)
{
    if (strcmp(call, "rename_no_replace") != 0 || strcmp(path, "f") != 0)
        return 0;
    CHECK(rename(text("d/%s", visible_names("d")), "d/f") == 0);
    return EIO;
}

TEST(a_restore_sees_through_a_lost_answer)
{
    gjc_file_identity *identity = victim_to_move(1);
    fault_watch(restore_and_lose_the_answer);
    OK(detach_or_restore(true, identity));
    CHECK_STR(visible_names("d"), "f");
    gjc_file_identity_free(identity);
}

TEST(a_detach_that_died_with_two_names_can_be_undone)
{
    gjc_file_identity *identity = fresh_victim(2 * NO_RENAME_FLAGS + 1);
    IN_CHILD_KILLED_AT ("unlink", 1) {
        OK(detach_or_restore(false, identity));
    }
    OK(detach_or_restore(true, identity));
    CHECK_STR(read_file("d/f"), "victim");
    gjc_file_identity_free(identity);
}

TEST(restore_refuses_a_directory_that_only_has_the_inode_number)
{
    int reused = 0;
    for (int round = 0; round < 50; round++) {
        make_directories("d");
        if (!json_at(identity_json("d"), "generation"))
            SKIP("this file system tells no generation");
        const ino_t inode = status_of("d").st_ino;
        gjc_file_identity *identity = stored("d");
        OK(gjc_file_detach("d", identity, "aside", GJC_FILE_NO_SYNC, &err));
        CHECK(rmdir("aside") == 0 && mkdir("aside", 0700) == 0);
        reused += status_of("aside").st_ino == inode;
        FAILS(GJC_ERR_MISMATCH, gjc_file_restore("d", identity, "aside", GJC_FILE_NO_SYNC, &err));
        CHECK(rmdir("aside") == 0);
        gjc_file_identity_free(identity);
    }
    if (reused == 0)
        SKIP("this file system does not reuse inode numbers");
}

TEST(a_listing_that_fails_half_way_gives_no_names)
{
    write_file("d/f", "");
    GJC_AUTO_NAMES names = {0};
    fault_fail_at("list", 2, ENOENT);
    CHECK_INT(gjc_file_list(open("d", O_PATH), "", SIZE_MAX, &names), -ENOENT);
    CHECK_INT(names.count, 0);
}
