#include "helpers.h"

#include <sys/resource.h>

static gjc_status parse(const char *json, gjc_file_identity **identity)
{
    return gjc_file_identity_from_json(json, strlen(json), identity, &err);
}

/* The identity of `path` in gjc's shape, followed by the members `more`. */
static char *gjc_shape(const char *path, const char *more)
{
    const char *json = identity_json(path);
    return text("{\"dev\":\"%s\",\"ino\":\"%s\",\"size\":\"%s\",\"mtimeNs\":\"%s\",\"sha256\":\"%s\"%s}",
                json_at(json, "dev"), json_at(json, "ino"), json_at(json, "size"), json_at(json, "mtimeNs"),
                json_at(json, "sha256"), more);
}

TEST_EACH(has_what_stat_and_sha256_say, SYSTEMS)
{
    use_system(each);
    write_file("d/f", "abc");
    set_mtime("d/f", (struct timespec){-5, 7});
    const char *json = identity_json("d/f");
    CHECK_STR(json_at(json, "kind"), "file");
    CHECK_STR(json_at(json, "dev"), text("%ju", (uintmax_t)status_of("d/f").st_dev));
    CHECK_STR(json_at(json, "ino"), text("%ju", (uintmax_t)status_of("d/f").st_ino));
    CHECK_STR(json_at(json, "parentDev"), text("%ju", (uintmax_t)status_of("d").st_dev));
    CHECK_STR(json_at(json, "parentIno"), text("%ju", (uintmax_t)status_of("d").st_ino));
    CHECK_STR(json_at(json, "mtimeNs"), "-4999999993");
    CHECK_STR(json_at(json, "sha256"), ABC_SHA256);
    CHECK_HAS(json, "\"nlink\":\"1\",\"size\":\"3\"");

    gjc_file_identity *live = identify("d/f");
    gjc_file_identity *read_back = stored("d/f");
    CHECK_INT(gjc_file_identity_compare(live, read_back), 0);
    CHECK_STR(gjc_file_identity_sha256(read_back), ABC_SHA256);
    CHECK_INT(gjc_file_identity_size(read_back), 3);
    CHECK_INT(gjc_file_identity_compare(live, NULL), UINT32_MAX);
    gjc_file_identity_free(live);
    gjc_file_identity_free(read_back);
}

TEST(hashes_as_sha256sum_does_around_the_chunk_size)
{
    static const size_t sizes[] = {0, 1, 65535, 65536, 65537, 131072, 300001};
    char *content = keep(malloc(300001));
    uint64_t seed = 1;
    for (size_t i = 0; i < 300001; i++)
        content[i] = (char)random_below(&seed, 256);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        write_bytes("f", content, sizes[i]);
        CHECK_HAS(run("sha256sum f").out, json_at(identity_json("f"), "sha256"));
    }
}

TEST(hashes_a_large_file_in_constant_memory)
{
    struct rusage before;
    struct rusage after;
    write_file("f", "");
    gjc_file_identity_free(identify("f"));
    CHECK(truncate("f", 128 << 20) == 0 && getrusage(RUSAGE_SELF, &before) == 0);
    gjc_file_identity_free(identify("f"));
    CHECK(getrusage(RUSAGE_SELF, &after) == 0);
    CHECK(after.ru_maxrss - before.ru_maxrss < 16 << 10);
}

static void expect_differences(gjc_file_identity *before, const char *path, uint32_t fields,
                               const char *names)
{
    gjc_file_identity *now = identify(path);
    CHECK_INT(gjc_file_identity_compare(before, now), fields);
    FAILS(GJC_ERR_MISMATCH, gjc_file_verify(path, before, &err));
    CHECK_STR(json_at(gjc_error_details(err), "differs"), names);
    gjc_file_identity_free(now);
    gjc_file_identity_free(before);
}

TEST(says_which_field_differs)
{
    write_file("f", "abc");
    gjc_file_identity *before = identify("f");
    CHECK(chmod("f", 0400) == 0 && chmod("f", 0600) == 0);
    OK(gjc_file_verify("f", before, &err));
    edit_in_secret("f", "xyz");
    expect_differences(before, "f", GJC_FIELD_SHA256, "[\"sha256\"]");

    before = identify("f");
    set_mtime("f", (struct timespec){1, 0});
    expect_differences(before, "f", GJC_FIELD_MTIME, "[\"mtimeNs\"]");

    before = identify("f");
    edit_in_secret("f", "longer");
    expect_differences(before, "f", GJC_FIELD_SIZE | GJC_FIELD_SHA256, "[\"size\"]");

    before = identify("f");
    CHECK(link("f", "g") == 0);
    expect_differences(before, "f", GJC_FIELD_LINKS, "[\"nlink\"]");

    before = identify("f");
    CHECK(mkdir("d", 0700) == 0 && rename("f", "d/f") == 0);
    expect_differences(before, "d/f", GJC_FIELD_PARENT, "[\"parent\"]");
}

TEST(takes_other_types_only_when_asked_and_never_blocks)
{
    write_file("d/f", "abc");
    CHECK(symlink("abc", "link") == 0 && mkfifo("fifo", 0600) == 0 && symlink("d", "by-link") == 0);
    static const char *const others[][2] = {{"d", "directory"}, {"link", "symlink"}, {"fifo", "special"}};
    gjc_file_identity *identity = NULL;
    for (size_t i = 0; i < COUNT(others); i++) {
        FAILS(GJC_ERR_WRONG_TYPE, gjc_file_identify(others[i][0], 0, &identity, &err));
        CHECK_STR(json_at(identity_json(others[i][0]), "kind"), others[i][1]);
        identity = stored(others[i][0]);
        OK(gjc_file_verify(others[i][0], identity, &err));
        FAILS(GJC_ERR_MISMATCH, gjc_file_verify("d/f", identity, &err));
        gjc_file_identity_free(identity);
    }
    CHECK_STR(json_at(identity_json("link"), "sha256"), ABC_SHA256);
    CHECK_STR(identity_json("by-link/../by-link//f"), identity_json("d/f"));
    CHECK_STR(identity_json("d/"), identity_json("d"));
}

TEST(refuses_bad_paths_and_arguments)
{
    gjc_file_identity *identity = NULL;
    write_file("f", "");
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_identify("missing", 0, &identity, &err));
    CHECK_STR(gjc_error_path(err), "missing");
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_identify("missing/f", 0, &identity, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_file_identify("f/f", 0, &identity, &err));
    const char *const invalid[] = {"", "/", ".", "..", "f/..", text("%0256d", 0), NULL};
    for (size_t i = 0; i < COUNT(invalid); i++)
        FAILS(GJC_ERR_INVALID, gjc_file_identify(invalid[i], 0, &identity, &err));
    FAILS(GJC_ERR_INVALID, gjc_file_identify("f", GJC_FILE_DRY_RUN, &identity, &err));
    CHECK(!identity);
}

TEST(unreadable_is_not_a_mismatch)
{
    write_file("f", "abc");
    gjc_file_identity *identity = stored("f");
    CHECK(chmod("f", 0) == 0);
    if (!drop_root())
        SKIP("it needs a user who is not root");
    FAILS(GJC_ERR_PERMISSION, gjc_file_verify("f", identity, &err));
    gjc_file_identity_free(identity);
}

static int grow_at_each_read(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "read") == 0)
        write_file("f", text("%s+", read_file("f")));
    return 0;
}

static void write_abc(void)
{
    write_file("f", "abc");
}

TEST(a_changing_file_is_hashed_again_and_at_last_refused)
{
    write_file("f", "longer at first");
    race_at("read", 1, write_abc);
    const char *json = identity_json("f");
    CHECK_STR(json_at(json, "sha256"), ABC_SHA256);
    CHECK_STR(json_at(json, "size"), "3");

    gjc_file_identity *identity = NULL;
    fault_watch(grow_at_each_read);
    FAILS(GJC_ERR_CONFLICT, gjc_file_identify("f", 0, &identity, &err));
}

TEST(reads_gjcs_shape_and_files_as_people_save_them)
{
    write_file("f", "abc");
    const char *const forms[] = {
        gjc_shape("f", ",\"quarantineName\":\"q\",\"directory\":false"),
        gjc_shape("f", ",\"sha256\":\"BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD\""),
        text("\xEF\xBB\xBF\r\n%s\r\n\r\n", identity_json("f")),
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        gjc_file_identity *identity = NULL;
        OK(parse(forms[i], &identity));
        OK(gjc_file_verify("f", identity, &err));
        gjc_file_identity_free(identity);
    }
}

TEST(refuses_a_malformed_identity_and_names_the_field)
{
    static const char *const faults[][2] = {
        {"\"sha256\":\"abc\"", "sha256"},
        {"\"sha256\":null", "sha256"},
        {"\"ino\":7", "ino"},
        {"\"dev\":\"18446744073709551616\"", "dev"},
        {"\"size\":\"-1\"", "size"},
        {"\"kind\":\"door\"", "kind"},
        {"\"parentDev\":\"1\"", "parentIno"},
        {"\"birthNs\":\"\"", "birthNs"},
        {"\"version\":0", "version"},
    };
    write_file("f", "abc");
    gjc_file_identity *identity = NULL;
    for (size_t i = 0; i < COUNT(faults); i++) {
        FAILS(GJC_ERR_INVALID, parse(gjc_shape("f", text(",%s", faults[i][0])), &identity));
        CHECK_HAS(gjc_error_message(err), text("\"%s\"", faults[i][1]));
    }
    static const char *const others[] = {"", "{}", "[]", "{\"dev\":\"1\",\"ino\":\"1\"}", "{\"dev\":"};
    for (size_t i = 0; i < COUNT(others); i++)
        FAILS(GJC_ERR_INVALID, parse(others[i], &identity));
    FAILS(GJC_ERR_UNSUPPORTED, parse(gjc_shape("f", ",\"version\":2"), &identity));
    FAILS(GJC_ERR_LIMIT, parse(text("%70000s", "{}"), &identity));
    CHECK(!identity);
}

TEST(a_stored_origin_that_cannot_be_checked_is_uncertain)
{
    write_file("f", "abc");
    gjc_file_identity *identity = NULL;
    OK(parse(gjc_shape("f", ",\"birthNs\":\"1\",\"generation\":\"1\""), &identity));
    use_system(NO_ORIGIN);
    FAILS(GJC_ERR_UNCERTAIN, gjc_file_unlink("f", identity, 0, &err));
    CHECK(exists("f"));
    gjc_file_identity_free(identity);
}

TEST(survives_every_fault)
{
    write_file("d/f", "abc");
    gjc_file_identity *original = identify("d/f");
    const char *expected = identity_json("d/f");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_file_identity *identity = NULL;
        if (FAULTED(&sweep, gjc_file_identify("d/f", 0, &identity, &err)) == GJC_OK)
            CHECK_INT(gjc_file_identity_compare(identity, original), 0);
        gjc_file_identity_free(identity);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *json = NULL;
        if (FAULTED(&sweep, gjc_file_identity_to_json(original, &json, &err)) == GJC_OK)
            CHECK_STR(taken(json), expected);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_file_identity *identity = NULL;
        const gjc_status status = FAULTED(&sweep, parse(expected, &identity));
        CHECK(status == GJC_OK || status == GJC_ERR_NO_MEMORY);
        gjc_file_identity_free(identity);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);)
        CHECK(FAULTED(&sweep, gjc_file_verify("d/f", original, &err)) != GJC_ERR_MISMATCH);
    gjc_file_identity_free(original);
}
