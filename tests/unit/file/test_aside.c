/* The private names that an interrupted call leaves, and finding them again. */
#include "helpers.h"

static long calls;
static long listings;

static int count_calls(const char *call, const char *path)
{
    (void)path;
    calls++;
    listings += strcmp(call, "list") == 0;
    return 0;
}

static void need_local(void)
{
    if (!on_local_file_system())
        SKIP("this file system has no kernel locks that all removers see");
}

static gjc_tree *snapshot_of(const char *path)
{
    gjc_tree *tree = NULL;
    OK(gjc_tree_snapshot(path, 0, &tree, &err));
    return tree;
}

static gjc_status remove_against(const gjc_tree *tree, uint32_t flags)
{
    gjc_report *report = NULL;
    const gjc_status status = gjc_tree_remove("d/t", tree, flags | GJC_FILE_NO_SYNC, &report, &err);
    gjc_report_free(report);
    return status;
}

static gjc_status unlink_victim(const gjc_file_identity *identity)
{
    return gjc_file_unlink("d/f", identity, GJC_FILE_NO_SYNC, &err);
}

/* Starts a remover that sends itself the signal just before its first such call. */
static pid_t remove_until(const char *call, int signal_number, const gjc_file_identity *identity)
{
    pid_t remover;
    IN_CHILD (remover) {
        fault_signal_at(call, 1, signal_number);
        const gjc_status status = unlink_victim(identity);
        if (gjc_error_details(err))
            write_file("details", gjc_error_details(err));
        _exit(status);
    }
    CHECK(signal_number == SIGSTOP ? wait_for_stop(remover) : finish_child(remover) == 128 + SIGKILL);
    return remover;
}

static gjc_status let_finish(pid_t remover)
{
    CHECK(kill(remover, SIGCONT) == 0);
    return finish_child(remover);
}

TEST_EACH(what_is_missing_or_replaced_costs_the_same_in_a_directory_of_any_size, SYSTEMS)
{
    need_local();
    use_system(each);
    write_file("d/f", "victim");
    write_file("d/t/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    gjc_tree *tree = snapshot_of("d/t");
    CHECK(rename("d/f", "f") == 0 && rename("d/t", "t") == 0);
    write_file("d/other", "");
    fault_watch(count_calls);
    long costs[2];
    for (size_t round = 0; round < COUNT(costs); round++) {
        calls = 0;
        FAILS(GJC_ERR_NOT_FOUND, unlink_victim(identity));
        FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/other", identity, 0, &err));
        FAILS(GJC_ERR_NOT_FOUND, gjc_file_detach("d/f", identity, "aside", 0, &err));
        FAILS(GJC_ERR_NOT_FOUND, gjc_file_restore("d/f", identity, "aside", 0, &err));
        OK(remove_against(tree, 0));
        OK(remove_against(tree, GJC_FILE_BY_CONTENT));
        costs[round] = calls;
        for (int i = 0; round == 0 && i < 1000; i++)
            write_file(text("d/%0100d", i), "");
    }
    CHECK_INT(listings, 0);
    CHECK_INT(costs[1], costs[0]);
    gjc_tree_free(tree);
    gjc_file_identity_free(identity);
}

TEST(a_stored_identity_finishes_what_its_live_one_began)
{
    write_file("d/f", "victim");
    gjc_file_identity *live = identify("d/f");
    gjc_file_identity *identity = stored("d/f");
    remove_until("unlink", SIGKILL, live);
    gjc_file_identity_free(live);
    for (int crash = 0; crash < 20; crash++)
        remove_until("unlink", SIGKILL, identity);
    OK(unlink_victim(identity));
    CHECK_STR(visible_names("d"), "");
    gjc_file_identity_free(identity);
}

TEST(unfinished_removals_of_one_name_do_not_use_up_its_private_names)
{
    gjc_file_identity *identities[20];
    for (size_t i = 0; i < COUNT(identities); i++) {
        write_file("d/f", "victim");
        remove_until("unlink", SIGKILL, identities[i] = stored("d/f"));
    }
    for (size_t i = 0; i < COUNT(identities); i++) {
        OK(unlink_victim(identities[i]));
        gjc_file_identity_free(identities[i]);
    }
    CHECK_STR(visible_names("d"), "");
}

TEST_EACH(a_tree_is_found_again_whether_it_is_matched_by_identity_or_content, 4)
{
    write_file("d/t/f", "victim");
    gjc_tree *tree = snapshot_of("d/t");
    pid_t remover;
    IN_CHILD (remover) {
        fault_signal_at("unlink", 1, SIGKILL);
        OK(remove_against(tree, each % 2 ? GJC_FILE_BY_CONTENT : 0));
    }
    CHECK_INT(finish_child(remover), 128 + SIGKILL);
    OK(remove_against(tree, each / 2 ? GJC_FILE_BY_CONTENT : 0));
    CHECK_STR(visible_names("d"), "");
    gjc_tree_free(tree);
}

TEST_EACH(a_killed_unlink_is_finished_where_no_name_can_be_reserved, 2)
{
    write_file("d/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    if (each)
        fault_deny("hold_offset", NULL, ENOLCK);
    else
        CHECK(fcntl(open("d", O_RDONLY), F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    remove_until("unlink", SIGKILL, identity);
    OK(unlink_victim(identity));
    CHECK_STR(visible_names("d"), "");
    gjc_file_identity_free(identity);
}

TEST(a_directory_that_cannot_be_read_still_allows_an_unlink)
{
    CHECK(chmod(".", 0777) == 0);
    if (!drop_root())
        SKIP("it needs a user who is not root");
    write_file("d/f", "victim");
    CHECK(chmod("d", 0300) == 0);
    gjc_file_identity *identity = stored("d/f");
    OK(unlink_victim(identity));
    FAILS(GJC_ERR_NOT_FOUND, unlink_victim(identity));
    CHECK(chmod("d", 0700) == 0);
    gjc_file_identity_free(identity);
}

/* The slow one has verified its private name, and must not find another file there when it unlinks. */
TEST(a_private_name_is_not_used_again_while_its_remover_lives)
{
    write_file("d/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    const pid_t slow = remove_until("unlink", SIGSTOP, identity);
    CHECK(rename(text("d/%s", visible_names("d")), "d/f") == 0);
    pid_t late;
    IN_CHILD (late) {
        fault_signal_at("rename", 1, SIGSTOP);
        fault_signal_at("rename_no_replace", 1, SIGSTOP);
        FAILS(GJC_ERR_MISMATCH, unlink_victim(identity));
    }
    CHECK(wait_for_stop(late));
    swap_in("d/f", "second");
    CHECK(kill(late, SIGCONT) == 0 && wait_for_stop(late));
    CHECK_INT(let_finish(slow), GJC_ERR_NOT_FOUND);
    CHECK_INT(let_finish(late), 0);
    CHECK_STR(read_file("d/f"), "second");
    gjc_file_identity_free(identity);
}

/* Whoever has reserved that name since would rename over it. */
TEST(nothing_is_put_back_to_a_private_name)
{
    need_local();
    write_file("d/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    remove_until("unlink", SIGKILL, identity);
    const char *left = text("d/%s", visible_names("d"));
    const pid_t resumer = remove_until("rename", SIGSTOP, identity);
    swap_in(left, "second");
    CHECK_INT(let_finish(resumer), GJC_ERR_MISMATCH);
    CHECK(!exists(left));
    CHECK_STR(read_file(json_at(read_file("details"), "retainedPath")), "second");
    gjc_file_identity_free(identity);
}

TEST(a_ninth_remover_at_once_is_refused_and_changes_nothing)
{
    need_local();
    write_file("d/f", "victim");
    gjc_file_identity *identity = stored("d/f");
    pid_t removers[8];
    for (size_t i = 0; i < COUNT(removers); i++)
        removers[i] = remove_until("rename", SIGSTOP, identity);
    FAILS(GJC_ERR_CONFLICT, unlink_victim(identity));
    CHECK_STR(visible_names("d"), "f");
    kill_child(removers[0]);
    OK(unlink_victim(identity));
    for (size_t i = 1; i < COUNT(removers); i++)
        CHECK_INT(let_finish(removers[i]), GJC_ERR_NOT_FOUND);
    gjc_file_identity_free(identity);
}

TEST(a_repeated_unlink_never_calls_a_file_missing_for_a_fault)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        write_file("d/f", "victim");
        gjc_file_identity *identity = stored("d/f");
        remove_until("unlink", SIGKILL, identity);
        const gjc_status status = FAULTED(&sweep, unlink_victim(identity));
        CHECK(status != GJC_ERR_NOT_FOUND);
        if (copies_of("victim") > 0)
            OK(unlink_victim(identity));
        CHECK_STR(visible_names("d"), "");
        gjc_file_identity_free(identity);
    }
}
