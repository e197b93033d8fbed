/* The row that is overwritten in place: torn writes, damage, and what is on disk when. */
#include "stores.h"

#include "support/replaying.h"

#define ROW "db/s/k.row"

enum {
    SECTOR = 512
};

/* It reaches into three sectors, and differs from the others in each. */
static char *value_of(char letter)
{
    return text("\"%s\"", (char *)memset(keep(calloc(1201, 1)), letter, 1200));
}

static char *image;

static void keep_image(void *unused)
{
    (void)unused;
    image = read_file(ROW);
}

/* Gives the row as the put's sync found it. */
static char *put_and_capture(const char *value)
{
    fault_run_at("sync_data", 1, keep_image, NULL);
    put("s", "k", value);
    CHECK(fault_fired());
    fault_clear();
    return image;
}

/* The disk has what the last sync wrote. Each sector that has changed since, the note's too, is old or new.
 */
TEST(every_torn_write_leaves_the_old_record_or_the_new)
{
    skip_syncs();
    put("s", "k", value_of('a'));
    const char *synced = put_and_capture(value_of('b'));
    const char *written = put_and_capture(value_of('c'));
    const size_t size = strlen(written);
    CHECK_INT(strlen(synced), size);
    unsigned changed = 0;
    for (size_t sector = 0; sector < size / SECTOR; sector++)
        changed |= (unsigned)(memcmp(synced + sector * SECTOR, written + sector * SECTOR, SECTOR) != 0)
                   << sector;
    CHECK_INT(changed, 0xF);
    for (unsigned arrived = 0; arrived <= changed; arrived++) {
        char *torn = text("%s", synced);
        for (size_t sector = 0; sector < size / SECTOR; sector++)
            if (arrived >> sector & 1)
                memcpy(torn + sector * SECTOR, written + sector * SECTOR, SECTOR);
        write_file(ROW, torn);
        const bool is_whole = (arrived | 1) == changed;
        CHECK_STR(shown("s", "k"), is_whole ? text("3/1 %s", value_of('c')) : text("2/1 %s", value_of('b')));
        const int64_t revision = put("s", "k", "0");
        CHECK(revision > (is_whole ? 3 : 2));
        CHECK_STR(shown("s", "k"), text("%d/1 0", (int)revision));
    }
}

TEST(damage_is_an_error_or_harmless_and_never_brings_the_older_record_back)
{
    skip_syncs();
    work_in_memory();
    put("s", "k", "[1]");
    put("s", "k", "[2]");
    char *good = read_file(ROW);
    const size_t size = strlen(good);
    const size_t value_at = (size_t)(strstr(good, "[2]") - good);
    for (size_t at = 0; at < size; at++) {
        write_bytes(ROW, good, at);
        CHECK_STR(shown("s", "k"), "corrupt");
        for (int bit = 0; bit < (good[at] == ' ' && good[at + 1] == ' ' ? 1 : 8); bit++) {
            good[at] = (char)(good[at] ^ 1 << bit);
            write_bytes(ROW, good, size);
            const char *now = shown("s", "k");
            CHECK_MSG(strcmp(now, "corrupt") == 0 || (strcmp(now, "2/1 [2]") == 0 && at - value_at > 2),
                      "bit %d of byte %zu gives %s", bit, at, now);
            good[at] = (char)(good[at] ^ 1 << bit);
        }
    }
}

static char *trace;

static int trace_call(const char *call, const char *path)
{
    if (strcmp(call, "write") == 0 || strncmp(call, "sync", 4) == 0)
        trace = text("%s %.4s", trace, call[0] == 'w' ? "put" : call);
    else if (path && (strstr(call, "rename") || strcmp(call, "unlink") == 0))
        trace = text("%s %s:%s", trace, call, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    return 0;
}

static void start_trace(void)
{
    trace = "";
    fault_watch(trace_call);
}

/* A kill cannot show a missing sync, so the order is checked by itself. */
TEST(a_change_is_synced_before_what_relies_on_it)
{
    put("s", "first", "1");
    start_trace();
    put("s", "k", "1");
    CHECK_ORDER(trace, "sync k.row sync put");
    start_trace();
    put("s", "k", "2");
    CHECK_ORDER(trace, "put sync put");
    CHECK(!strstr(strstr(trace, "sync") + 1, "sync") && !strstr(trace, "k.row"));
    start_trace();
    OK(try_erase("s", "k", 0));
    CHECK_ORDER(trace, "rename:000 sync unlink:k.row sync");
    start_trace();
    OK(gjc_store_move_scope(open_store(), "s", "t", 0, 0, NULL, &err));
    CHECK_ORDER(trace, "sync first.row sync unlink:first.row sync");
}

TEST_EACH(nobody_relies_on_a_dead_writers_change_before_it_is_synced, 4)
{
    need_local_file_system();
    const bool creates = each % 2;
    put("s", creates ? "other" : "k", "1");
    IN_CHILD_KILLED_AT (creates ? "sync" : "sync_data", creates ? 2 : 1) {
        put("s", "k", "2");
    }
    start_trace();
    if (each < 2) {
        CHECK_HAS(shown("s", "k"), " 2");
        CHECK_ORDER(trace, creates ? "sync sync" : "sync");
        fault_deny("sync_data", NULL, EIO);
        CHECK_STR(shown("s", "k"), "io");
        return;
    }
    FAILS(GJC_ERR_CONFLICT, try_put("s", "k", "3", GJC_STORE_ABSENT, 0));
    CHECK_ORDER(trace, "sync put sync put");
    start_trace();
    CHECK_HAS(shown("s", "k"), " 2");
    CHECK_STR(trace, "");
}

static int syncs_until_failure;

static int trace_from_failed_sync(const char *call, const char *path)
{
    if (strcmp(call, "sync_data") != 0 || --syncs_until_failure != 0)
        return trace_call(call, path);
    trace = "";
    return EIO;
}

/* After a failed sync the pages look clean, so a second sync succeeds and writes nothing. */
TEST(a_slot_whose_sync_failed_is_written_again_for_readers_to_sync)
{
    need_local_file_system();
    put("s", "k", "1");
    trace = "";
    syncs_until_failure = 1;
    fault_watch(trace_from_failed_sync);
    FAILS(GJC_ERR_MAYBE_COMMITTED, try_put("s", "k", "2", 1, 0));
    CHECK_STR(shown("s", "k"), "2/1 2");
    CHECK_ORDER(trace, "put sync");
}

static gjc_status commit_two(void)
{
    const char changes[] = "[{\"key\":\"a\",\"value\":2},{\"key\":\"k\",\"value\":2}]";
    return gjc_store_commit(open_store(), "s", changes, strlen(changes), 0, -1, NULL, &err);
}

TEST(a_commit_syncs_its_file_and_then_each_row_once)
{
    need_local_file_system();
    OK(commit_two());
    start_trace();
    OK(commit_two());
    CHECK_ORDER(trace, "sync rename sync put put sync sync rename sync put put");
    int syncs = 0;
    for (const char *rest = trace; (rest = strstr(rest, "sync")); rest++)
        syncs++;
    CHECK_INT(syncs, 5);
}

/* Without the commit's file, a slot that a power cut brought back would count. */
TEST(a_failed_commit_is_forgotten_only_once_its_slots_are_gone_from_the_disk)
{
    need_local_file_system();
    put("s", "a", "1");
    put("s", "k", "1");
    trace = "";
    syncs_until_failure = 2;
    fault_watch(trace_from_failed_sync);
    FAILS(GJC_ERR_IO, commit_two());
    CHECK_ORDER(trace,
                "a.mark.gjc-staged put sync sync a.lock k.mark.gjc-staged put sync sync k.lock .undecided");
    CHECK_STR(shown("s", "a"), "1/1 1");
    CHECK_STR(list_directory("db/.commits"), ".ready");
}

/* A power cut in a second commit can keep its slot and lose the first one's note. */
TEST(a_commit_stands_without_its_notes)
{
    need_local_file_system();
    put("s", "a", "1");
    put("s", "k", "1");
    const char *header = read_file(ROW);
    OK(commit_two());
    IN_CHILD_KILLED_AT ("sync_data", 1)
        OK(commit_two());
    write_file(ROW, memcpy(read_file(ROW), header, SECTOR));
    CHECK_STR(shown("s", "k"), "2/1 2");
    CHECK_INT(put("s", "k", "3"), 3);
    CHECK_STR(shown("s", "a"), "2/1 2");
}

TEST(values_grow_and_shrink_and_leave_no_large_file)
{
    skip_syncs();
    const int sizes[] = {1, 1400, 1500, 9000, 8000, 65000, 66000, 66000, 300000, 40000, 1, 1};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const char *value = text("%*zu", sizes[i], i % 10);
        put("s", "k", value);
        CHECK_STR(shown("s", "k"), text("%zu/1 %s", i + 1, value));
        CHECK(strlen(read_file(ROW)) < 4 * (size_t)sizes[i] + 12000);
    }
}

TEST(a_snapshot_of_hard_links_does_not_change_with_the_store)
{
    put("s", "k", "1");
    CHECK(link(ROW, "snapshot") == 0);
    const char *before = read_file("snapshot");
    put("s", "k", "2");
    CHECK_STR(read_file("snapshot"), before);
    CHECK_STR(shown("s", "k"), "2/1 2");
}

TEST_EACH(a_replaced_value_is_gone_from_the_file, 4)
{
    const bool is_commit = each % 2;
    put("s", "k", text("%*s", each < 2 ? 1 : 100000, "\"secret\""));
    OK(is_commit ? commit_two() : try_put("s", "k", "2", 1, 0));
    CHECK_STR(shown("s", "k"), "2/1 2");
    CHECK_STR(run("grep -r secret db").out, "");
}

static void break_the_lock_and_put(void *unused)
{
    (void)unused;
    CHECK(unlink("db/s/.locks/k.lock") == 0);
    CHECK_INT(run("printf 3 | gjc-store put db s k").status, 0);
}

TEST(a_writer_that_lost_its_lock_does_not_blank_the_next_writers_record)
{
    put("s", "k", "1");
    fault_run_at("sync_data", 1, break_the_lock_and_put, NULL);
    (void)try_put("s", "k", "2", 1, 0);
    CHECK(fault_fired());
    CHECK_STR(shown("s", "k"), "3/1 3");
}

TEST(erased_keys_leave_no_file_and_no_value_and_repeat_no_revision)
{
    skip_syncs();
    put("s", "stays", "1");
    const char *files = run("find db | wc -l").out;
    int64_t revisions[50];
    for (size_t i = 0; i < COUNT(revisions); i++) {
        for (size_t round = 0; round < 2 + i % 3; round++)
            revisions[i] = put("s", text("%zu", i), "\"secret\"");
        OK(try_erase("s", text("%zu", i), 0));
    }
    CHECK_STR(run("find db | wc -l").out, files);
    CHECK_STR(run("grep -r secret db").out, "");
    for (size_t i = 0; i < COUNT(revisions); i++)
        CHECK(put("s", text("%zu", i), "1") > revisions[i]);
    CHECK_INT(put("s", "stays", "2"), 2);
}

static void erase_the_other(void *key)
{
    OK(try_erase("s", key, 0));
}

TEST_EACH(two_erases_at_once_leave_the_higher_floor, 2)
{
    for (int i = 0; i < 5; i++)
        put("s", "high", "1");
    put("s", "low", "1");
    fault_run_at("rename", 1, erase_the_other, each ? "high" : "low");
    CHECK(gjc_store_erase(open_store(), "s", each ? "low" : "high", GJC_STORE_ANY, 0, 0, NULL, NULL) ==
          GJC_OK);
    CHECK(fault_fired());
    CHECK_INT(put("s", "high", "1"), 6);
}
