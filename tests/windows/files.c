/* Files, with other programs in the way. What Wine does differently from Windows is injected at the seam. */
#include "support.h"

#include "os/windows/traits.h"

#include "base/path.h"
#include "os/common/seam.h"
#include "os/listing.h"
#include "os/retry_limit.h"
#include "os/system.h"
#include "os/windows/file.h"
#include "os/windows/process.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static gjc_status replace(const char *path, const char *text)
{
    return gjc_file_replace(path, text, strlen(text), 0, 0, &failure);
}

static uint32_t mode_of(const char *path)
{
    gjc_os_stat status;
    CHECK_OK(gjc_os_stat_path(GJC_OS_CWD, path, &status));
    CHECK_IS(status.owner, gjc_os_user());
    return status.mode;
}

static void unusual_names(void)
{
    CHECK_OK(replace("\xED\x95\x9C\xF0\x9F\x98\x80", "wide"));
    CHECK(GetFileAttributesW(L"\xD55C\xD83D\xDE00") != INVALID_FILE_ATTRIBUTES);
    CHECK_OK(replace("Case", "one"));
    CHECK_IS(gjc_file_publish("cASE", "two", 3, 0, 0, &failure), GJC_ERR_EXISTS);
    CHECK_OK(replace("nul.txt", "kept"));
    CHECK_TEXT(read_text("nul.txt"), "kept");
    CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "nul.txt"));
    /* On Windows this would be a stream of the file "Case". */
    CHECK(replace("Case:stream", "hidden") != GJC_OK);
    CHECK_TEXT(read_text("Case:stream"), "absent");
    CHECK_IS(count_entries("."), 2);
}

static void long_path(void)
{
    char path[1000] = "";
    while (strlen(path) < 600)
        strcat(path, "a-directory-with-a-name-that-is-fifty-bytes-long/");
    strcat(path, "a.lock");
    gjc_lock *lock = lock_at(path, GJC_LOCK_MODE_FILE);
    CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
    gjc_lock_free(lock);
    CHECK_OK(replace(path, "deep"));
    CHECK_TEXT(read_text(path), "deep");
    path[strcspn(path, "/")] = '\0';
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    CHECK_OK(gjc_tree_snapshot(path, 0, &tree, &failure));
    CHECK_OK(gjc_tree_remove(path, tree, 0, &report, &failure));

    CHECK_IS(count_entries("."), 0);
    gjc_report_free(report);
    gjc_tree_free(tree);
}

/* Stored formats have slashes, and paths for the caller have backslashes. */
static void nested_trees(void)
{
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    char *json = NULL;
    CHECK(CreateDirectoryA("t", NULL) && CreateDirectoryA("t/a", NULL));
    write_text("t/a/f", "text");
    write_text("t/a.b", "sorts between a directory and its content");
    CHECK_OK(gjc_tree_snapshot("t", 0, &tree, &failure));
    CHECK_OK(gjc_tree_to_json(tree, &json, &failure));
    CHECK(strstr(json, "\"a/f\""));
    gjc_tree_free(tree);
    CHECK_OK(gjc_tree_from_json(json, strlen(json), &tree, &failure));
    CHECK_OK(gjc_tree_remove("t", tree, 0, &report, &failure));
    CHECK_TEXT(gjc_report_path(report, 0), "t\\a\\f");
    CHECK_IS(count_entries("."), 0);
    gjc_string_free(json);
    gjc_report_free(report);
    gjc_tree_free(tree);
}

/* Wine, FAT and SMB cannot replace a file that is open, so an identity must not keep it open. */
static void batch_with_an_identity(void)
{
    gjc_file_identity *identity = NULL;
    gjc_batch *batch = NULL;
    CHECK(CreateDirectoryA("d", NULL));
    write_text("d/f", "old");
    CHECK_OK(gjc_file_identify("d/f", 0, &identity, &failure));
    CHECK_OK(gjc_batch_begin(".", 0, NULL, &batch, NULL, &failure));
    CHECK_OK(gjc_batch_put(batch, "d\\f", "new", 3, 0, identity, 0, &failure));
    CHECK_OK(gjc_batch_put(batch, "e/g", "made", 4, 0644, NULL, 0, &failure));
    CHECK_OK(gjc_batch_commit(batch, &failure));
    CHECK_TEXT(read_text("d/f"), "new");
    CHECK_TEXT(read_text("e/g"), "made");
    gjc_batch_free(batch);
    gjc_file_identity_free(identity);
}

static void batch_with_two_spellings(void)
{
    gjc_batch *batch = NULL;
    CHECK_OK(gjc_batch_begin(".", 0, NULL, &batch, NULL, &failure));
    CHECK_OK(gjc_batch_put(batch, "F", "one", 3, 0, NULL, 0, &failure));
    CHECK_IS(gjc_batch_put(batch, "f", "two", 3, 0, NULL, 0, &failure), GJC_ERR_INVALID);
    gjc_batch_free(batch);
    CHECK_OK(gjc_batch_begin(".", 0, NULL, &batch, NULL, &failure));
    CHECK_OK(gjc_batch_put(batch, "F", "one", 3, 0, NULL, 0, &failure));
    CHECK_OK(gjc_batch_remove(batch, "f", NULL, 0, &failure));
    CHECK_IS(gjc_batch_commit(batch, &failure), GJC_ERR_INVALID);
    gjc_batch_free(batch);
    CHECK_IS(count_entries("."), 0);
}

/* To a glob a backslash is an escape, and to a path a separator. */
static void skills_turned_off_by_path(void)
{
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    CHECK(CreateDirectoryA(".git", NULL) && CreateDirectoryA("home", NULL));
    for (const char *const *name = (const char *const[]){"glob", "exact", "kept", NULL}; *name; name++) {
        char path[64];
        char text[64];
        sprintf(path, ".pi/skills/%s", *name);
        sprintf(text, "---\r\nname: %s\r\ndescription: text\r\n---\r\n", *name);
        CHECK_OK(gjc_path_make_directories(path, 0777, false, &failure));
        write_text(strcat(path, "/SKILL.md"), text);
    }
    write_text(".pi/settings.json", "{\"skills\":[\"!skills/gl*\",\"-skills/exact\"]}");
    CHECK_OK(gjc_catalog_options_new(&options, &failure));
    CHECK_OK(gjc_catalog_options_set_home(options, "home", &failure));
    CHECK_OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_PI, &failure));
    CHECK_OK(gjc_catalog_scan(options, &catalog, &failure));
    CHECK_IS(gjc_catalog_count(catalog), 1);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
}

static void store_keys(void)
{
    static const char *const keys[] = {"con", "nul", "Key", "key", "a:b", "a."};
    gjc_store *store = NULL;
    gjc_store_listing *listing = NULL;
    CHECK_OK(gjc_store_open("store", &store, &failure));
    for (size_t i = 0; i < ARRAYSIZE(keys); i++)
        CHECK_OK(
            gjc_store_put(store, "aux", keys[i], &"012345"[i], 1, GJC_STORE_ABSENT, 0, 0, NULL, &failure));
    for (size_t i = 0; i < ARRAYSIZE(keys); i++) {
        gjc_record *record = NULL;
        CHECK_OK(gjc_store_get(store, "aux", keys[i], &record, &failure));
        CHECK_IS(atoi(gjc_record_value(record)), i);
        gjc_record_free(record);
    }
    CHECK_OK(gjc_store_list(store, "aux", &listing, &failure));
    CHECK_IS(gjc_store_listing_count(listing), ARRAYSIZE(keys));
    gjc_store_listing_free(listing);
    gjc_store_free(store);
}

static void scanner_lets_go(void)
{
    write_text("f", "old");
    close_soon(open_sharing("f", GENERIC_READ, 0));
    CHECK_TEXT(read_text("f"), "old");
    close_soon(open_sharing("f", GENERIC_READ, FILE_SHARE_READ));
    CHECK_OK(replace("f", "new"));
    CHECK_TEXT(read_text("f"), "new");
    close_soon(open_sharing("f", GENERIC_READ, FILE_SHARE_READ));
    inject("unlink", ERROR_FILE_READ_ONLY, 2); /* has the outcome of a file that is mapped */
    CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "f"));
    CHECK_IS(count_entries("."), 0);
}

static unsigned tries;
static HANDLE scanner;
static ULONGLONG scan_end_ms;

static int end_scan_when_due(const char *call, const char *path)
{
    (void)call;
    (void)path;
    if (scanner && GetTickCount64() >= scan_end_ms && CloseHandle(scanner))
        scanner = NULL;
    return 0;
}

static void long_timeout_outlasts_a_scan(void)
{
    gjc_batch *batch = NULL;
    write_text("f", "old");
    CHECK_OK(gjc_batch_begin(".", 60000, NULL, &batch, NULL, &failure));
    CHECK_OK(gjc_batch_put(batch, "f", "new", 3, 0, NULL, 0, &failure));
    CHECK(scanner = open_sharing("f", GENERIC_READ, FILE_SHARE_READ));
    scan_end_ms = GetTickCount64() + 5000;
    gjc_os_seam.before = end_scan_when_due;
    CHECK_OK(gjc_batch_commit(batch, &failure));
    gjc_batch_free(batch);
    CHECK(!scanner);
    CHECK_TEXT(read_text("f"), "new");
}

static int hold_the_record(const char *call, const char *path)
{
    if (strcmp(call, "open") != 0 || !path || !strstr(path, "held.") || strstr(path, ".lock"))
        return 0;
    tries++;
    return ERROR_SHARING_VIOLATION;
}

/* The pauses grow by a millisecond each, so 250 ms have room for 27 tries, and a slow machine makes fewer. */
static void short_timeout_gives_up_soon(void)
{
    gjc_store *store = NULL;
    CHECK_OK(gjc_store_open("store", &store, &failure));
    CHECK_OK(gjc_store_put(store, "s", "held", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &failure));
    gjc_os_seam.before = hold_the_record;
    CHECK_IS(gjc_store_put(store, "s", "held", "2", 1, GJC_STORE_ANY, 0, 0, NULL, &failure), GJC_ERR_IO);
    CHECK(tries > 1 && tries <= 30);
    gjc_store_free(store);
}

static void cancelling_ends_the_retries(void)
{
    const gjc_os_handle cancel = gjc_os_event_new();
    gjc_os_event_set(cancel);
    GJC_OS_LIMIT_RETRIES(-1, cancel);
    inject("open", ERROR_SHARING_VIOLATION, 31);
    CHECK(gjc_os_is(gjc_os_open(GJC_OS_CWD, "f", GJC_OS_READ, 0), GJC_OS_IN_USE));
    CHECK(injections_left() > 0);
    gjc_os_close(cancel);
}

static int deny_replacing(const char *call, const char *path)
{
    (void)path;
    const bool replaces = strcmp(call, "replace_open_file") == 0;
    tries += replaces;
    return replaces || strcmp(call, "test_rights") == 0 ? ERROR_ACCESS_DENIED : 0;
}

static void missing_right_is_not_retried(void)
{
    tries = 0;
    write_text("f", "old");
    gjc_os_seam.before = deny_replacing;
    CHECK_IS(replace("f", "new"), GJC_ERR_PERMISSION);
    CHECK_IS(tries, 1);
}

/* Windows denies making a drive's top directory, and changing attributes through a handle that only reads. */
static void denials_that_wine_lacks(void)
{
    inject("make_directory", ERROR_ACCESS_DENIED, 1);
    CHECK(gjc_os_is(gjc_os_make_directory(GJC_OS_CWD, "C:\\", 0777), GJC_OS_EXISTS));
    CHECK_OK(replace("f", "text"));
    const gjc_os_handle reader = gjc_os_open(GJC_OS_CWD, "f", GJC_OS_READ, 0);
    inject("set_attributes", ERROR_ACCESS_DENIED, 1);
    CHECK_OK(gjc_os_set_mode(reader, 0400));
    gjc_os_close(reader);
    CHECK_IS(mode_of("f"), 0400);
    CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "f"));
}

static char keeper_directory[GJC_OS_PATH_MAX];

static int swap_keeper_directory(const char *call, const char *path)
{
    if (strcmp(call, "open") == 0 && path && strstr(path, ".exe") && MoveFileA(keeper_directory, "moved"))
        CHECK(CreateDirectoryA(keeper_directory, NULL));
    return 0;
}

/* Whoever may rename what is in a shared TEMP must not choose the program that runs. */
static void keeper_is_run_where_it_was_checked(void)
{
    char before[MAX_PATH];
    char path[GJC_OS_PATH_MAX];
    CHECK(GetTempPathA(sizeof before, before) && gjc_os_working_directory(path) > 0);
    CHECK(SetEnvironmentVariableA("TMP", path));
    gjc_os_close(gjc_win_open_keeper_program(keeper_directory));
    *strrchr(keeper_directory, '\\') = '\0';
    gjc_os_seam.before = swap_keeper_directory;
    const gjc_os_handle program = gjc_win_open_keeper_program(path);
    gjc_os_seam.before = NULL;
    CHECK(SetEnvironmentVariableA("TMP", before));
    gjc_os_stat checked;
    gjc_os_stat named;
    CHECK_IS(count_entries("."), 2);
    if (program < 0) /* Wine loses the path of a file whose directory has moved */
        return;
    CHECK_OK(gjc_os_stat_fd(program, &checked));
    CHECK_OK(gjc_os_stat_path(GJC_OS_CWD, path, &named));
    CHECK(gjc_os_same_file(&checked, &named));
    gjc_os_close(program);
}

static void reader_stays(void)
{
    write_text("f", "old");
    HANDLE reader = open_sharing("f", GENERIC_READ, FILE_SHARE_READ);
    const gjc_status status = replace("f", "new");
    CHECK(status == GJC_ERR_IO || status == GJC_ERR_PERMISSION);
    CHECK(strstr(gjc_error_message(failure), "cannot put f in place"));
    CloseHandle(reader);
    CHECK_TEXT(read_text("f"), "old");
    CHECK_IS(count_entries("."), 1);
}

/* The second round is a volume without the extended class. */
static void removal_frees_the_name(void)
{
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        write_text("f", "old");
        HANDLE reader = open_sharing("f", GENERIC_READ, SHARE_ALL);
        inject("unlink", ERROR_INVALID_PARAMETER, is_plain);
        CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "f"));
        CHECK_IS(gjc_os_has_entries(GJC_OS_CWD), 0);
        write_text("f", "new");
        CloseHandle(reader);
        CHECK_TEXT(read_text("f"), "new");
        CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "f"));
        CHECK_IS(count_entries("."), 0);
    }
}

static void pending_deletion(void)
{
    CHECK(gjc_os_is(gjc_win_from_status((NTSTATUS)0xC0000056), GJC_OS_ABSENT));
    inject("create", ERROR_DELETE_PENDING, 3);
    write_text("f", "text");
    CHECK_IS(injections_left(), 0);
}

/* Windows refuses while a file in the directory is open. */
static void renaming_a_busy_directory(void)
{
    CHECK_OK(gjc_os_make_directory(GJC_OS_CWD, "d", 0777));
    write_text("d/f", "text");
    inject("rename_no_replace", ERROR_ACCESS_DENIED, 3);
    CHECK_OK(gjc_os_rename(GJC_OS_CWD, "d", GJC_OS_CWD, "e", GJC_OS_NO_REPLACE));
    CHECK_IS(injections_left(), 0);
    CHECK_TEXT(read_text("e/f"), "text");
}

/* Windows can replace a file that is open, and only the extended class asks for that. */
static void replacing_asks_for_the_extended_class(void)
{
    write_text("f", "old");
    inject("replace_open_file", ERROR_DISK_FULL, 1);
    CHECK_IS(replace("f", "new"), GJC_ERR_IO);
    CHECK_TEXT(read_text("f"), "old");
}

static bool rival_has_moved;

static int move_as_rival(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "rename_no_replace") == 0)
        rival_has_moved = MoveFileA("f", "rival");
    return 0;
}

static void one_of_two_renames_wins(void)
{
    write_text("f", "text");
    gjc_os_seam.before = move_as_rival;
    CHECK_OK(gjc_os_rename(GJC_OS_CWD, "f", GJC_OS_CWD, "ours", GJC_OS_NO_REPLACE));
    CHECK(!rival_has_moved);
}

static void private_and_read_only(void)
{
    CHECK_OK(gjc_os_make_directory(GJC_OS_CWD, "d", 0700));
    CHECK_IS(mode_of("d"), 0700);
    CHECK_OK(replace("f", "text"));
    CHECK_IS(mode_of("f"), 0600);
    CHECK_OK(replace("f", "more"));
    CHECK_IS(mode_of("f"), 0600);
    CHECK_OK(gjc_file_publish("r", "old", 3, 0400, 0, &failure));
    CHECK_OK(replace("r", "new"));
    CHECK_IS(mode_of("r"), 0400);
    CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "r"));
    CHECK_TEXT(read_text("r"), "absent");
}

static void writable_by_others(void)
{
    SECURITY_DESCRIPTOR open_to_all;
    gjc_root *root = NULL;
    char *data = NULL;
    CHECK_OK(replace("f", "text"));
    CHECK_OK(gjc_root_open(".", &root, &failure));
    CHECK_OK(gjc_root_read(root, "f", 9, GJC_FILE_OWNED, &data, &(size_t){0}, NULL, &failure));
    gjc_string_free(data);
    CHECK(InitializeSecurityDescriptor(&open_to_all, SECURITY_DESCRIPTOR_REVISION) &&
          SetSecurityDescriptorDacl(&open_to_all, TRUE, NULL, FALSE) &&
          SetFileSecurityA("f", DACL_SECURITY_INFORMATION, &open_to_all));
    CHECK_IS(gjc_root_read(root, "f", 9, GJC_FILE_OWNED, &data, &(size_t){0}, NULL, &failure),
             GJC_ERR_REFUSED);
    gjc_root_free(root);
}

static void confined_reading(void)
{
    gjc_root *root = NULL;
    char *data = NULL;
    CHECK_OK(gjc_os_make_directory(GJC_OS_CWD, "root", 0777));
    CHECK_OK(gjc_os_make_directory(GJC_OS_CWD, "root/sub", 0777));
    write_text("secret", "text");
    write_text("root/f", "inside");
    CHECK_OK(gjc_root_open("root", &root, &failure));
    CHECK_OK(gjc_root_read(root, "sub\\../f", 9, 0, &data, &(size_t){0}, NULL, &failure));
    CHECK_TEXT(data, "inside");
    gjc_string_free(data);
    const char *const outside[] = {"..\\secret", "sub/..\\..\\secret", "\\secret", "C:\\secret",
                                   "\\\\?\\C:\\secret"};
    for (size_t i = 0; i < ARRAYSIZE(outside); i++)
        CHECK_IS(gjc_root_read(root, outside[i], 9, 0, &data, &(size_t){0}, NULL, &failure), GJC_ERR_REFUSED);
    CHECK_IS(gjc_root_read(root, "C:secret", 9, 0, &data, &(size_t){0}, NULL, &failure), GJC_ERR_NOT_FOUND);
    gjc_root_free(root);
}

static void symlinks(void)
{
    const DWORD unprivileged = 2;
    char target[GJC_OS_PATH_MAX];
    write_text("f", "text");
    if (!CreateSymbolicLinkW(L"link", L"f", unprivileged) || count_entries(".") == 1) {
        skip("this system makes no symlinks");
        return;
    }
    CHECK(gjc_os_is(gjc_os_open(GJC_OS_CWD, "link", GJC_OS_NOFOLLOW, 0), GJC_OS_SYMLINK));
    CHECK_IS(gjc_os_read_link(GJC_OS_CWD, "link", target), 1);
    CHECK_TEXT(target, "f");
    CHECK_OK(gjc_os_unlink(GJC_OS_CWD, "link"));
    CHECK_TEXT(read_text("f"), "text");
}

#define PAINT 0xA5
#define PAINTED ((size_t)256 * 1024)

__attribute__((noinline)) static uintptr_t paint_stack(void)
{
    volatile unsigned char area[PAINTED];
    for (size_t i = 0; i < PAINTED; i++)
        area[i] = PAINT;
    volatile uintptr_t lowest = (uintptr_t)area;
    return lowest; /* NOLINT(clang-analyzer-core.StackAddressEscape): it is read on purpose */
}

/* Wine gives no thread a small stack, so this measures the use. Windows keeps 12 KiB of 64 for guard pages.
 */
static void small_stack(void)
{
    gjc_store *store = NULL;
    gjc_catalog *catalog = NULL;
    const volatile unsigned char *area = (const void *)paint_stack();
    CHECK(gjc_os_environment("SystemRoot"));
    long_path();
    batch_with_an_identity();
    CHECK_OK(gjc_store_open("store", &store, &failure));
    CHECK_OK(gjc_store_put(store, "s", "k", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &failure));
    CHECK_OK(gjc_store_move_scope(store, "s", "t", 0, 0, NULL, &failure));
    CHECK_OK(gjc_catalog_scan(NULL, &catalog, &failure));
    size_t unused = 0;
    while (area[unused] == PAINT)
        unused++;
    CHECK(PAINTED - unused < (size_t)52 * 1024);
    gjc_catalog_free(catalog);
    gjc_store_free(store);
}

static char order[16];

static int note_order(const char *call, const char *path)
{
    (void)path;
    const char *letter = strcmp(call, "sync") == 0 ? "S" : strcmp(call, "replace_open_file") == 0 ? "R" : "";
    strncat(order, letter, sizeof order - 1 - strlen(order));
    return 0;
}

static void durability(void)
{
    gjc_os_seam.before = note_order;
    CHECK_OK(replace("f", "text"));
    CHECK_TEXT(order, "SRS");
    /* Windows flushes only through a handle that may write. */
    const gjc_os_handle reader = gjc_os_open(GJC_OS_CWD, "f", GJC_OS_READ, 0);
    inject("sync", ERROR_ACCESS_DENIED, 1);
    CHECK_OK(gjc_os_sync(reader));
    inject("sync", ERROR_IO_DEVICE, 1);
    CHECK_IS(gjc_os_native_code(gjc_os_sync(reader)), ERROR_IO_DEVICE);
    gjc_os_close(reader);
}

const struct test file_tests[] = {TEST(unusual_names),
                                  TEST(long_path),
                                  TEST(nested_trees),
                                  TEST(batch_with_an_identity),
                                  TEST(batch_with_two_spellings),
                                  TEST(skills_turned_off_by_path),
                                  TEST(store_keys),
                                  TEST(scanner_lets_go),
                                  TEST(long_timeout_outlasts_a_scan),
                                  TEST(short_timeout_gives_up_soon),
                                  TEST(cancelling_ends_the_retries),
                                  TEST(missing_right_is_not_retried),
                                  TEST(denials_that_wine_lacks),
                                  TEST(keeper_is_run_where_it_was_checked),
                                  TEST(reader_stays),
                                  TEST(removal_frees_the_name),
                                  TEST(pending_deletion),
                                  TEST(renaming_a_busy_directory),
                                  TEST(replacing_asks_for_the_extended_class),
                                  TEST(one_of_two_renames_wins),
                                  TEST(private_and_read_only),
                                  TEST(writable_by_others),
                                  TEST(confined_reading),
                                  TEST(symlinks),
                                  TEST(small_stack),
                                  TEST(durability),
                                  {0}};
