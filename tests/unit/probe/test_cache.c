/* Keys, lifetimes, damage and clean-up. */
#include "probes.h"

#include "support/stack.h"

#include "probe/entry.h"

#include <inttypes.h>
#include <time.h>

#define HOUR_MS INT64_C(3600000)

static void age_entry(int64_t milliseconds)
{
    char *json = read_file(only_entry());
    json[strcspn(json, "\n")] = '\0';
    const char *checked = json_at(json, "checkedAtMs");
    forge(text("\"checkedAtMs\":\"%s\"", checked),
          text("\"checkedAtMs\":\"%" PRId64 "\"", (int64_t)strtoll(checked, NULL, 10) - milliseconds));
}

TEST(a_fact_comes_back_as_it_was_written)
{
    write_tool(TOOL, "one");
    CHECK_STR(recall(TOOL), "absent");
    CHECK(!exists("cache"));
    remember(TOOL, "\xEF\xBB\xBF {\"big\": 18446744073709551615,\r\n\"s\": \"\\u0000\xC3\xA9\"}\n");
    CHECK_STR(recall(TOOL), "{\"big\": 18446744073709551615,\r\n\"s\": \"\\u0000\xC3\xA9\"}");
    CHECK_STR(recall(absolute(TOOL)), recall(TOOL));

    struct stat status;
    CHECK(stat("cache", &status) == 0 && (status.st_mode & 07777) == 0700);
    CHECK(stat(only_entry(), &status) == 0 && (status.st_mode & 07777) == 0600);
}

TEST(each_prober_version_and_path_has_its_own_entry)
{
    write_tool(TOOL, "one");
    write_tool("bin/\xFF", "two");
    remember(TOOL, "1");
    remember("bin/\xFF", "2");
    gjc_probe *later = open_probe("2");
    gjc_probe *other = NULL;
    OK(gjc_probe_open("cache", "another", "1", &other, &err));
    CHECK_STR(ask(other, TOOL), "absent");
    CHECK_STR(ask(later, TOOL), "absent");
    OK(gjc_probe_store(later, GJC_PROBE_SUCCESS, "3", 1, &err));
    CHECK_STR(ask(later, TOOL), "3");
    CHECK_STR(recall(TOOL), "1");
    CHECK_STR(recall("bin/\xFF"), "2");
    gjc_probe_free(later);
    gjc_probe_free(other);
}

TEST(an_entry_under_anothers_name_is_no_hit)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    forge("\"proberVersion\":\"1\"", "\"proberVersion\":\"2\"");
    CHECK_STR(recall(TOOL), "absent");
}

TEST_EACH(an_unknown_version_always_misses, 2)
{
    write_tool(TOOL, "one");
    gjc_probe *probe = open_probe(each ? "" : NULL);
    CHECK_STR(ask(probe, TOOL), "no_version");
    OK(gjc_probe_store(probe, GJC_PROBE_SUCCESS, "1", 1, &err));
    CHECK_STR(ask(probe, TOOL), "no_version");
    CHECK(!exists("cache"));
    gjc_probe_free(probe);
}

TEST_EACH(success_and_failure_have_their_own_lifetimes, 2)
{
    const int32_t outcome = each ? GJC_PROBE_FAILURE : GJC_PROBE_SUCCESS;
    const int64_t lifetime = each ? HOUR_MS / 12 : 6 * HOUR_MS;
    write_tool(TOOL, "one");
    gjc_probe *probe = open_probe("1");
    (void)ask(probe, TOOL);
    OK(gjc_probe_store(probe, outcome, "1", 1, &err));
    age_entry(lifetime - 60000);
    int32_t state = 0;
    OK(gjc_probe_lookup(probe, TOOL, &state, &err));
    CHECK_INT(state, outcome);

    OK(gjc_probe_set_lifetimes(probe, each ? -1 : 1000, each ? 1000 : -1, &err));
    CHECK_STR(ask(probe, TOOL), "expired");
    OK(gjc_probe_set_lifetimes(probe, -1, -1, &err));
    CHECK_STR(ask(probe, TOOL), "1");
    age_entry(60000);
    CHECK_STR(ask(probe, TOOL), "expired");

    OK(gjc_probe_store(probe, outcome, "2", 1, &err));
    age_entry(100000 * HOUR_MS);
    CHECK_STR(ask(probe, TOOL), "2");
    OK(gjc_probe_set_lifetimes(probe, 0, 0, &err));
    OK(gjc_probe_store(probe, outcome, "3", 1, &err));
    CHECK_STR(recall(TOOL), "expired");
    gjc_probe_free(probe);
}

TEST(an_entry_from_the_future_is_a_miss)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    age_entry(-HOUR_MS);
    CHECK_STR(recall(TOOL), "future");
}

TEST(every_flipped_bit_and_every_cut_is_a_miss)
{
    write_tool(TOOL, "one");
    remember(TOOL, "{\"n\":12345}");
    const char *path = only_entry();
    char *entry = read_file(path);
    const size_t length = strlen(entry);
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    for (size_t i = 0; i < length; i++) {
        CHECK(pwrite(fd, &(char){(char)(entry[i] ^ (1 << i % 7))}, 1, (off_t)i) == 1);
        CHECK_STR(recall(TOOL), "damaged");
        CHECK(pwrite(fd, entry + i, 1, (off_t)i) == 1);
    }
    CHECK_STR(recall(TOOL), "{\"n\":12345}");
    for (size_t i = length; i-- > 0;) {
        CHECK(ftruncate(fd, (off_t)i) == 0);
        CHECK_STR(recall(TOOL), "damaged");
    }
    close(fd);
    remember(TOOL, "2");
    CHECK_STR(recall(TOOL), "2");
}

TEST(an_entry_that_lacks_a_member_is_a_miss)
{
    static const char *const members[] = {"version",   "prober",      "proberVersion", "path",    "target",
                                          "file",      "dev",         "ino",           "size",    "mtimeNs",
                                          "succeeded", "checkedAtMs", "lifetimeMs",    "ctimeNs", "fact"};
    write_tool(TOOL, "one");
    for (size_t i = 0; i < COUNT(members); i++) {
        remember(TOOL, "1");
        forge(text("\"%s\":", members[i]), "\"other\":");
        CHECK_STR(recall(TOOL), "damaged");
    }
}

TEST(a_strange_entry_is_a_miss)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    const char *path = only_entry();
    CHECK(chmod(path, 0620) == 0);
    CHECK_STR(recall(TOOL), "untrusted");
    CHECK(chmod(path, 0600) == 0 && rename(path, "elsewhere") == 0 && symlink("../elsewhere", path) == 0);
    CHECK_STR(recall(TOOL), "unreadable");
    CHECK(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    CHECK_STR(recall(TOOL), "unreadable");
    remember(TOOL, "1");
    forge("\"version\":1", "\"version\":2");
    CHECK_STR(recall(TOOL), "unsupported");
    CHECK(truncate(path, (off_t)1 << 32) == 0);
    CHECK_STR(recall(TOOL), "damaged");
    remove_tree("cache");
    write_file("cache", "");
    CHECK_STR(recall(TOOL), "unreadable");
}

TEST(a_store_sweeps_what_is_useless_once_an_hour)
{
    need_local_file_system();
    write_tool("old", "0");
    remember("old", "0");
    age_entry(7 * HOUR_MS);
    write_tool("gone", "1");
    write_tool("kept", "2");
    gjc_probe *probe = open_probe("1");
    OK(gjc_probe_set_lifetimes(probe, -1, -1, &err));
    (void)ask(probe, "gone");
    OK(gjc_probe_store(probe, GJC_PROBE_SUCCESS, "1", 1, &err));
    gjc_probe_free(probe);
    remember("kept", "2");
    CHECK(unlink("gone") == 0);
    write_entry("cache/0000000000000000.probe", "damaged");
    write_entry("cache/0000000000000001.probe", "{\"version\":2}");
    write_file("cache/notes.probe", "a stranger's");
    write_file("cache/.0000000000000002.probe.gjc-staged-0000000000000000", "a dead writer's");
    write_tool(TOOL, "3");
    remember(TOOL, "3");
    CHECK_INT(count_entries(), 7);

    const struct timespec earlier = {.tv_sec = time(NULL) - 4000};
    CHECK(utimensat(AT_FDCWD, "cache/.gjc-probe-swept", (struct timespec[]){earlier, earlier}, 0) == 0);
    remember(TOOL, "3");
    CHECK_INT(count_entries(), 4);
    CHECK(exists("cache/0000000000000001.probe") && exists("cache/notes.probe"));
    CHECK(!strstr(list_directory("cache"), "staged"));
    CHECK_STR(recall("kept"), "2");
}

TEST(a_sweep_removes_an_entry_that_is_too_large)
{
    write_entry("cache/0000000000000000.probe", "damaged");
    CHECK(truncate("cache/0000000000000000.probe", 4 << 20) == 0);
    write_tool(TOOL, "1");
    remember(TOOL, "1");
    CHECK_INT(count_entries(), 1);
}

TEST(bad_input_is_refused_and_loses_nothing)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    gjc_probe *probe = NULL;
    int32_t state = 0;
    FAILS(GJC_ERR_INVALID, gjc_probe_open("", "p", "1", &probe, &err));
    FAILS(GJC_ERR_INVALID, gjc_probe_open("cache", "\xFF", "1", &probe, &err));
    FAILS(GJC_ERR_LIMIT, gjc_probe_open("cache", "p", text("%4097s", ""), &probe, &err));
    probe = open_probe("1");
    FAILS(GJC_ERR_INVALID, gjc_probe_set_lifetimes(probe, -2, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "2", 1, &err));
    (void)ask(probe, TOOL);
    FAILS(GJC_ERR_INVALID, gjc_probe_store(probe, GJC_PROBE_MISS, "2", 1, &err));
    FAILS(GJC_ERR_INVALID, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "{", 1, &err));
    FAILS(GJC_ERR_LIMIT, gjc_probe_store(probe, GJC_PROBE_SUCCESS, text("%1048577d", 1), 1048577, &err));
    CHECK_STR(recall(TOOL), "1");

    CHECK(mkfifo("fifo", 0700) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_probe_lookup(probe, "fifo", &state, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_probe_lookup(probe, "bin", &state, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_probe_lookup(probe, "nothing", &state, &err));
    CHECK(!gjc_probe_fact(probe) && !gjc_probe_reason(probe) && gjc_probe_fd(probe) == -1);
    FAILS(GJC_ERR_STATE, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "2", 1, &err));
    gjc_probe_free(probe);
    gjc_probe_free(NULL);
    CHECK(!gjc_probe_fact(NULL) && !gjc_probe_reason(NULL) && gjc_probe_fd(NULL) == -1);
}

TEST(the_largest_fact_fits_however_it_is_quoted)
{
    char *fact = text("[%1048574s]", "");
    memset(fact + 1, '\n', 1048574);
    write_tool(TOOL, "one");
    remember(TOOL, fact);
    CHECK(strcmp(recall(TOOL), fact) == 0);
}

TEST(the_sample_of_version_1_opens)
{
    static const char sample[] =
        "{\"version\":1,\"prober\":\"features\",\"proberVersion\":\"1.0\",\"path\":\"/usr/bin/tool\","
        "\"target\":\"/opt/tool/2.4/tool\",\"file\":{\"kind\":\"file\",\"mode\":\"0755\",\"dev\":\"65024\","
        "\"ino\":\"131077\",\"nlink\":\"1\",\"size\":\"4096\",\"mtimeNs\":\"1767224000000000000\","
        "\"ctimeNs\":\"1767225000123456789\",\"birthNs\":\"1767225000023456789\"},\"succeeded\":true,"
        "\"checkedAtMs\":\"1767225600000\",\"lifetimeMs\":\"21600000\","
        "\"fact\":\"{\\\"version\\\": \\\"2.4\\\"}\"}\n"
        "fa759c9dcb9b7fbb\n";
    write_file("cache/1ae647415691da96.probe", sample);
    CHECK(chmod(only_entry(), 0600) == 0);
    gjc_probe_entry entry = {0};
    const char *miss = "";
    OK(gjc_probe_entry_load(&entry, "cache", &(gjc_probe_key){"features", "1.0", "/usr/bin/tool"}, &miss,
                            &err));
    CHECK_STR(miss, NULL);
    CHECK_STR(entry.fact, "{\"version\": \"2.4\"}");
    CHECK_STR(entry.target, "/opt/tool/2.4/tool");
    CHECK(entry.succeeded && entry.lifetime_ms == 6 * HOUR_MS && entry.checked_ms == INT64_C(1767225600000));
    CHECK(entry.facts.status.inode == 131077 &&
          entry.facts.status.changed_ns == INT64_C(1767225000123456789));
    gjc_probe_entry_clear(&entry);
}

TEST(a_fact_with_a_nul_is_refused)
{
    gjc_probe *probe = NULL;
    int32_t state;
    write_tool(TOOL, "one");
    OK(gjc_probe_open("cache", "features", "1.0", &probe, &err));
    OK(gjc_probe_lookup(probe, TOOL, &state, &err));
    FAILS(GJC_ERR_INVALID, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "[1\0,2]", 6, &err));
    gjc_probe_free(probe);
}

TEST(a_store_makes_an_untrusted_entry_private_again)
{
    write_tool(TOOL, "1");
    remember(TOOL, "1");
    CHECK(chmod(only_entry(), 0666) == 0);
    remember(TOOL, "2");
    CHECK_STR(recall(TOOL), "2");
}

TEST(root_leaves_a_users_cache_to_that_user)
{
    if (geteuid() != 0 || chown(".", 65534, 65534) != 0)
        SKIP("it needs to give files away");
    CHECK(chmod(".", 0755) == 0);
    write_tool(TOOL, "1");
    remember(TOOL, "1");
    CHECK_STR(run("find cache ! -user 65534").out, "");
    CHECK_STR(recall(TOOL), "untrusted");
}

static void remember_and_recall(void *fact)
{
    remember(TOOL, fact);
    CHECK_STR(recall(TOOL), fact);
}

TEST(a_small_stack_is_enough)
{
    write_tool(TOOL, "1");
    on_small_stack(remember_and_recall, "[1]");
}
