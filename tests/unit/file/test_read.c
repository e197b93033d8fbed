/* Whole-file reads, and the confined reader with and without the kernel's help. */
#include "helpers.h"

#include "file/read.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/un.h>

static gjc_root *root;
static char *content;

static void open_root(int system)
{
    use_system(system);
    write_file("secret", "outside");
    write_file("root/a/b/f", "abc");
    OK(gjc_root_open("root", &root, &err));
}

static gjc_status read_up_to(const char *relative, size_t limit, uint32_t flags)
{
    char *data = NULL;
    size_t size = 0;
    const gjc_status status = gjc_root_read(root, relative, limit, flags, &data, &size, NULL, &err);
    CHECK(status == GJC_OK ? strlen(data) == size : !data);
    content = data ? taken(data) : NULL;
    return status;
}

static gjc_status read_beneath(const char *relative, uint32_t flags)
{
    return read_up_to(relative, 1 << 20, flags);
}

static void make_socket(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 && close(fd) == 0);
}

static char calls[256];

static int record_call(const char *call, const char *path)
{
    (void)path;
    snprintf(calls + strlen(calls), sizeof calls - strlen(calls), "%s ", call);
    return 0;
}

TEST(a_plain_read_makes_four_system_calls_and_checks_the_size_first)
{
    write_file("f", text("%100000s", ""));
    GJC_AUTO_BUFFER buffer = {0};
    gjc_os_stat status;
    /* Without a block device, as on tmpfs, only the mount can tell that it is local. */
    const uint32_t flags = major(status_of("f").st_dev) != 0 ? 0 : GJC_FILE_LOCAL;
    fault_watch(record_call);
    OK(gjc_file_read(GJC_OS_CWD, "f", "f", 100000, flags, &buffer, &status, &err));
    CHECK_STR(calls, "open stat_fd alloc read close ");
    CHECK(buffer.length == 100000 && status.size == 100000);
    calls[0] = '\0';
    FAILS(GJC_ERR_LIMIT, gjc_file_read(GJC_OS_CWD, "f", "f", 99999, flags, &buffer, NULL, &err));
    CHECK(!strstr(calls, "read") && buffer.length == 100000);
    calls[0] = '\0';
    CHECK_INT(gjc_file_read(GJC_OS_CWD, "g", "g", 9, GJC_FILE_LOCAL, &buffer, NULL, NULL), GJC_ERR_NOT_FOUND);
    CHECK_STR(calls, "open ");
}

TEST(a_plain_read_follows_a_symlink_unless_told_and_needs_no_size)
{
    write_file("f", "abc");
    CHECK(symlink("f", "link") == 0);
    GJC_AUTO_BUFFER buffer = {0};
    FAILS(GJC_ERR_WRONG_TYPE,
          gjc_file_read(GJC_OS_CWD, "link", "link", 9, GJC_FILE_NO_SYMLINKS, &buffer, NULL, &err));
    OK(gjc_file_read(GJC_OS_CWD, "link", "link", 9, 0, &buffer, NULL, &err));
    FAILS(GJC_ERR_LIMIT, gjc_file_read(GJC_OS_CWD, "/proc/self/status", "status", 9, 0, &buffer, NULL, &err));
    OK(gjc_file_read(GJC_OS_CWD, "/proc/self/status", "status", 1 << 20, 0, &buffer, NULL, &err));
    CHECK_HAS(buffer.data, "abcName:");
}

TEST_EACH(follows_what_stays_beneath_and_refuses_what_leaves, 2)
{
    open_root(each);
    CHECK(symlink("a/b", "root/down") == 0 && symlink("../b/f", "root/a/b/near") == 0);
    CHECK(symlink("../../../secret", "root/a/b/out") == 0 && symlink("..", "root/up") == 0);
    CHECK(symlink(absolute("root/a/b/f"), "root/absolute") == 0 && symlink("loop", "root/loop") == 0);
    static const char *const inside[] = {"down/f", "a/b/near", "down/../b/near"};
    for (size_t i = 0; i < COUNT(inside); i++) {
        OK(read_beneath(inside[i], 0));
        CHECK_STR(content, "abc");
        FAILS(GJC_ERR_REFUSED, read_beneath(inside[i], GJC_FILE_NO_SYMLINKS));
    }
    OK(read_beneath("./a//../a/b/f", GJC_FILE_NO_SYMLINKS));
    const char *const outside[] = {"../secret", "a/../../secret",  "../root/a/b/f",
                                   "a/b/out",   "up/secret",       "absolute",
                                   "..",        absolute("secret")};
    for (size_t i = 0; i < COUNT(outside); i++)
        FAILS(GJC_ERR_REFUSED, read_beneath(outside[i], 0));
    FAILS(GJC_ERR_IO, read_beneath("loop", 0));
    CHECK_INT(gjc_error_errno(err), ELOOP);
    CHECK(rename("root", "renamed") == 0);
    OK(read_beneath("a/b/f", 0));
    gjc_root_free(root);
}

TEST_EACH(absent_wrong_type_too_large_and_unreadable_are_four_results, 2)
{
    open_root(each);
    CHECK(mkfifo("root/fifo", 0666) == 0);
    make_socket("root/socket");
    FAILS(GJC_ERR_NOT_FOUND, read_beneath("missing/f", 0));
    CHECK_STR(gjc_error_path(err), "root/missing/f");
    static const char *const wrong[] = {"fifo", "socket", "a", ".", "a/b/f/", "a/b/f/g"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        FAILS(GJC_ERR_WRONG_TYPE, read_beneath(wrong[i], 0));
    FAILS(GJC_ERR_INVALID, read_beneath("", 0));
    OK(read_up_to("a/b/f", 3, 0));
    FAILS(GJC_ERR_LIMIT, read_up_to("a/b/f", 2, 0));
    write_file("root/empty", "");
    OK(read_up_to("empty", 0, 0));
    CHECK(truncate("root/empty", (off_t)1 << 40) == 0);
    FAILS(GJC_ERR_LIMIT, read_beneath("empty", 0));
    CHECK(chmod("root/a/b/f", 0) == 0 && chmod("root/a", 0711) == 0);
    if (drop_root())
        FAILS(GJC_ERR_PERMISSION, read_beneath("a/b/f", 0));
    gjc_root_free(root);
    FAILS(GJC_ERR_NOT_FOUND, gjc_root_open("missing", &root, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_root_open("secret", &root, &err));
}

TEST(checks_links_owner_and_mode_on_request)
{
    open_root(FULL_SYSTEM);
    OK(read_beneath("a/b/f", GJC_FILE_ONE_LINK | GJC_FILE_OWNED));
    CHECK(link("secret", "root/linked") == 0 && chmod("root/a/b/f", 0664) == 0);
    FAILS(GJC_ERR_REFUSED, read_beneath("linked", GJC_FILE_ONE_LINK));
    FAILS(GJC_ERR_REFUSED, read_beneath("a/b/f", GJC_FILE_OWNED));
    if (chown("secret", 4321, 4321) == 0)
        FAILS(GJC_ERR_REFUSED, read_beneath("linked", GJC_FILE_OWNED));
    gjc_root_free(root);
}

static char *random_path(uint64_t *seed)
{
    static const char *const parts[] = {"a", "b", "f", "..", ".", "x", "y", "z", ""};
    char *path = text("%s", parts[random_below(seed, COUNT(parts) - 1)]);
    for (uint32_t more = random_below(seed, 4); more > 0; more--)
        path = text("%s/%s", path, parts[random_below(seed, COUNT(parts))]);
    return path;
}

TEST(the_walk_agrees_with_the_kernel_on_random_links)
{
    static const char *const links[] = {"root/x",   "root/y",     "root/a/x",
                                        "root/a/z", "root/a/b/y", "root/a/b/z"};
    open_root(FULL_SYSTEM);
    write_file("f", "outside");
    write_file("root/f", "top");
    write_file("root/a/f", "middle");
    uint64_t seed = 5;
    int found = 0;
    for (int round = 0; round < 6000; round++) {
        const char *link = links[random_below(&seed, COUNT(links))];
        if (round % 10 == 0) {
            unlink(link);
            CHECK(symlink(random_path(&seed), link) == 0);
        }
        const char *path = random_path(&seed);
        const uint32_t flags = round % 4 ? 0 : GJC_FILE_NO_SYMLINKS;
        use_system(FULL_SYSTEM);
        clear_error();
        const gjc_status by_kernel = read_beneath(path, flags);
        const char *expected = content;
        use_system(NO_RENAME_FLAGS);
        FAILS(by_kernel, read_beneath(path, flags));
        if (!content)
            continue;
        CHECK_STR(content, expected);
        CHECK(strcmp(content, "outside") != 0);
        found++;
    }
    CHECK(found > 100);
    gjc_root_free(root);
}

static void directory_moves_out(void)
{
    CHECK(rename("root/a/b", "b") == 0);
}

static void directory_becomes_a_link(void)
{
    CHECK(rename("root/a", "root/old") == 0 && symlink("..", "root/a") == 0);
}

TEST_EACH(the_walk_stays_beneath_whatever_moves_meanwhile, 2)
{
    for (long nth = 1; nth < 30; nth++) {
        remove_tree("b");
        remove_tree("root");
        open_root(NO_RENAME_FLAGS);
        write_file("root/a/secret", "inside");
        race_at(NULL, nth, each ? directory_moves_out : directory_becomes_a_link);
        clear_error();
        if (read_beneath(each ? "a/b/../secret" : "a/secret", 0) == GJC_OK)
            CHECK_STR(content, "inside");
        fault_clear();
        gjc_root_free(root);
    }
}

static char *mapping;

static void change_through_mapping(void *unused)
{
    (void)unused;
    mapping[0]++;
}

static int change_at_each_read(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "read") == 0)
        mapping[1]++;
    return 0;
}

TEST(content_that_changes_without_a_timestamp_is_read_again)
{
    open_root(FULL_SYSTEM);
    mapping = mmap(NULL, 3, PROT_READ | PROT_WRITE, MAP_SHARED, open("root/a/b/f", O_RDWR), 0);
    CHECK(mapping != MAP_FAILED);
    mapping[0] = 'A';
    fault_run_at("read", 2, change_through_mapping, NULL);
    OK(read_beneath("a/b/f", 0));
    CHECK_STR(content, "Bbc");
    fault_watch(change_at_each_read);
    FAILS(GJC_ERR_CONFLICT, read_beneath("a/b/f", 0));
    gjc_root_free(root);
}

static void file_grows(void)
{
    write_file("root/a/b/f", "abcdefgh");
}

static void file_is_replaced(void)
{
    swap_in("root/a/b/f", "abcdefgh");
}

TEST_EACH(a_write_at_any_moment_gives_the_old_or_the_new, 2)
{
    for (long nth = 1; nth < 10; nth++) {
        open_root(FULL_SYSTEM);
        race_at(NULL, nth, each ? file_grows : file_is_replaced);
        OK(read_beneath("a/b/f", GJC_FILE_ONE_LINK));
        CHECK(strcmp(content, "abc") == 0 || strcmp(content, "abcdefgh") == 0);
        fault_clear();
        gjc_root_free(root);
    }
    open_root(FULL_SYSTEM);
    race_at("read", 1, file_grows);
    FAILS(GJC_ERR_LIMIT, read_up_to("a/b/f", 5, 0));
    gjc_root_free(root);
}

TEST_EACH(gives_the_identity_of_what_was_read_and_survives_every_fault, 2)
{
    open_root(each);
    CHECK(symlink("a/b", "root/down") == 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_root *other = NULL;
        FAULTED(&sweep, gjc_root_open("root", &other, &err));
        gjc_root_free(other);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *data = NULL;
        size_t size = 0;
        gjc_file_identity *identity = NULL;
        if (FAULTED(&sweep, gjc_root_read(root, "down/../b/f", 9, 0, &data, &size, &identity, &err)) !=
            GJC_OK) {
            CHECK(!data && !identity);
            continue;
        }
        CHECK_STR(taken(data), "abc");
        OK(gjc_file_unlink("root/a/b/f", identity, GJC_FILE_NO_SYNC, &err));
        write_file("root/a/b/f", "abc");
        gjc_file_identity_free(identity);
    }
    gjc_root_free(root);
}
