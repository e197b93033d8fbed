/* What a commit puts on the disk before the receipt says that it is installed. */
#include "receipts.h"

static const char *opened = "";
static const char *synced = "";
static int syncs;
static bool is_saved;

static int note_sync(const char *call, const char *path)
{
    if (path && strcmp(call, "open") == 0)
        opened = text("%s", path);
    is_saved |= path && strstr(path, "app.receipt");
    const bool is_volume = strcmp(call, "sync_file_system") == 0;
    if (!is_saved && (is_volume || strcmp(call, "sync") == 0)) {
        synced = text("%s%s ", synced, is_volume ? "/volume" : opened);
        syncs++;
    }
    return 0;
}

static gjc_receipt *write_tree(int files)
{
    make_directories("home");
    gjc_receipt *receipt = declare("home/new/tree");
    for (int i = 0; i < files; i++)
        write_file(text("home/new/tree/sub/%d", i), "x");
    return receipt;
}

TEST(a_commit_first_syncs_the_files_and_each_directory_that_changed)
{
    gjc_receipt *receipt = write_tree(2);
    fault_watch(note_sync);
    commit(receipt);
    const char *const paths[] = {"/sub/0 ", "/sub/1 ", "/sub ", "/tree ", "/new ", "/home "};
    for (size_t i = 0; i < COUNT(paths); i++)
        CHECK_HAS(synced, paths[i]);
}

TEST_EACH(a_large_tree_takes_one_sync_where_the_system_has_that, 2)
{
    need_local_file_system();
    gjc_receipt *receipt = write_tree(100);
    if (each)
        fault_deny("sync_file_system", NULL, ENOSYS);
    fault_watch(note_sync);
    commit(receipt);
    CHECK_HAS(synced, each ? "/sub/99 " : "/volume ");
    CHECK(each || syncs < 5);
}

TEST(a_commit_whose_sync_failed_syncs_again)
{
    gjc_receipt *receipt = write_tree(1);
    fault_fail_at("sync", 1, EIO);
    FAILS(GJC_ERR_IO, gjc_receipt_commit(receipt, &err));
    CHECK_STR(state(), "unfinished app");
    fault_watch(note_sync);
    commit(receipt);
    CHECK_HAS(synced, "/sub/0 ");
}
