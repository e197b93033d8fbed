/* Lookups on a mount that gives false answers, made at the seam. test_fuse.c has real stale caches. */
#include "helpers.h"

#include "file/lookup.h"
#include "file/read.h"

static const char *lying_call;
static int lie;
static int lies_left;

/* No mount can be proven to have current lookups. */
static int answer_falsely(const char *call, const char *path)
{
    if (strcmp(call, "is_local") == 0)
        return EIO;
    if (strcmp(call, lying_call) != 0 || (path && strcmp(path, "d/f") != 0) || lies_left == 0)
        return 0;
    lies_left--;
    return lie;
}

static void lie_about(const char *call, int number, int times)
{
    lying_call = call;
    lie = number;
    lies_left = times;
    fault_watch(answer_falsely);
}

static gjc_status read_as(const char *name, uint32_t flags, const char *expected)
{
    GJC_AUTO_BUFFER content = {0};
    const gjc_status status = gjc_file_read(GJC_OS_CWD, name, name, 100, flags, &content, NULL, &err);
    if (status == GJC_OK)
        CHECK_STR(content.data, expected);
    return status;
}

static const struct {
    const char *call;
    int number;
} lies[] = {{"open", ENOENT}, {"open", ESTALE}, {"stat_fd", ENOENT}, {"read", ESTALE}, {"read", ENOENT}};

TEST_EACH(a_read_outlasts_false_answers, COUNT(lies))
{
    make_directories("d");
    write_file("d/f", "abc");
    lie_about(lies[each].call, lies[each].number, 5);
    OK(read_as("d/f", 0, "abc"));
    CHECK_INT(lies_left, 0);
}

TEST_EACH(a_file_that_exists_is_never_called_absent, COUNT(lies))
{
    make_directories("d");
    write_file("d/f", "abc");
    lie_about(lies[each].call, lies[each].number, -1);
    FAILS(GJC_ERR_IO, read_as("d/f", 0, NULL));
    CHECK_INT(gjc_error_errno(err), ESTALE);
}

TEST(a_read_waits_while_an_smb_server_rejects_the_open)
{
    write_file("d/f", "abc");
    lie_about("open", EINVAL, 2);
    OK(read_as("d/f", 0, "abc"));
}

TEST(an_identity_outlasts_false_answers)
{
    write_file("f", "abc");
    fault_deny("is_local", NULL, ENOSYS);
    fault_fail_at("stat", 1, ENOENT);
    fault_fail_at("stat", 2, ENOENT);
    CHECK_STR(json_at(identity_json("f"), "sha256"), ABC_SHA256);
}

TEST(a_stat_outlasts_false_answers)
{
    make_directories("d");
    write_file("d/f", "abc");
    lie_about("stat", ENOENT, 5);
    gjc_os_stat status;
    CHECK_INT(gjc_file_stat_current(GJC_OS_CWD, "d/f", 0, &status), 0);
    CHECK_INT(status.size, 3);
}

TEST(absence_is_believed_once_it_is_confirmed)
{
    make_directories("d");
    CHECK(symlink("nowhere", "d/dangling") == 0);
    lie_about("", 0, 0);
    FAILS(GJC_ERR_NOT_FOUND, read_as("d/f", 0, NULL));
    FAILS(GJC_ERR_NOT_FOUND, read_as("no/such/f", 0, NULL));
    FAILS(GJC_ERR_NOT_FOUND, read_as("d/dangling", 0, NULL));
    FAILS(GJC_ERR_NOT_FOUND, read_as("d/dangling/f", 0, NULL));
    lie_about("refresh_file", EIO, -1);
    FAILS(GJC_ERR_IO, read_as("d/f", 0, NULL));
    CHECK_STR(list_directory("d"), "dangling");
}
