#include "scanning.h"

#include "os/beneath.h"
#include "skills/scanned_directory.h"

#include <sys/mman.h>
#include <time.h>

static int reads;
static int listings;

static int count_calls(const char *call, const char *path)
{
    (void)path;
    reads += strcmp(call, "read") == 0;
    listings += strcmp(call, "list") == 0;
    return 0;
}

static gjc_catalog *counted_refresh(const gjc_catalog *catalog)
{
    reads = listings = 0;
    fault_watch(count_calls);
    gjc_catalog *fresh = refreshed(catalog);
    fault_clear();
    return fresh;
}

/* Until then the files are too young for their times to prove anything. */
static void let_settle(const gjc_catalog *catalog)
{
    EVENTUALLY(counted_refresh(catalog) == catalog && reads + listings == 0);
}

TEST(only_what_changed_is_read_and_the_old_catalog_stays)
{
    for (int i = 0; i < 20; i++)
        write_skill(text("root/s%d", i), "description: old");
    write_skill("root/bad", "");
    write_skill("elsewhere/linked", NULL);
    make_link("../elsewhere/linked", "root/linked");
    make_directories("root/empty");
    gjc_catalog *old = NULL;
    OK(gjc_catalog_scan(root_options("root", 2), &old, &err));
    let_settle(old);
    const gjc_page *page = page_of(old, "s7", 0, 0);

    write_skill("root/s7", "description: new");
    write_skill("root/added", NULL);
    remove_tree("root/s8");
    const gjc_catalog *fresh = counted_refresh(old);
    CHECK_INT(reads, 2);
    CHECK_STR(description_of(old, "s8"), "old");
    gjc_catalog_free(old);
    CHECK_STR(everything_in(fresh), everything_in(scan(root_options("root", 2))));
    CHECK_STR(description_of(fresh, "s7"), "new");
    CHECK_STR(gjc_skill_description(gjc_page_skill(page, 0)), "old");
}

TEST(a_new_catalog_needs_nothing_of_the_old_one)
{
    write_skill("root/a", NULL);
    write_skill("root/b", NULL);
    gjc_catalog *old = NULL;
    OK(gjc_catalog_scan(root_options("root", 1), &old, &err));
    write_skill("root/a", "description: new");
    const gjc_catalog *fresh = refreshed(old);
    CHECK(skill_named(fresh, "b") != skill_named(old, "b"));
    gjc_catalog_free(old);
    CHECK_STR(description_of(fresh, "b"), "in root/b");
}

TEST(a_change_that_keeps_the_size_and_restores_the_time_is_seen)
{
    write_skill("root/tea", "description: old");
    const gjc_catalog *catalog = scan_root("root");
    let_settle(catalog);
    struct stat before;
    CHECK(stat("root/tea/SKILL.md", &before) == 0);
    write_skill("root/tea", "description: new");
    CHECK(utimensat(AT_FDCWD, "root/tea/SKILL.md", (struct timespec[]){before.st_atim, before.st_mtim}, 0) ==
          0);
    CHECK_STR(description_of(refreshed(catalog), "tea"), "new");
}

/* A second write to a mapped page moves no time, just as a write within one tick of the clock does not. */
TEST(times_that_are_not_past_prove_nothing)
{
    need_local_file_system();
    write_skill("root/tea", "description: a");
    const int fd = open("root/tea/SKILL.md", O_RDWR | O_CLOEXEC);
    char *content = mmap(NULL, 20, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(content != MAP_FAILED);
    char *letter = content + strlen("---\ndescription: ");
    *letter = 'b';
    const struct timespec later = {.tv_sec = time(NULL) + 3600};
    CHECK(futimens(fd, (struct timespec[]){later, later}) == 0 && close(fd) == 0);
    sleep_ms(60);
    const gjc_catalog *catalog = scan_root("root");
    CHECK(refreshed(catalog) == catalog);
    *letter = 'c';
    CHECK_STR(description_of(refreshed(catalog), "tea"), "c");

    const int64_t second = 1000000000;
    CHECK(!gjc_stamp_is_settled(&(gjc_stamp){.changed_ns = 9 * second + 1}, 9 * second + second / 100));
    CHECK(gjc_stamp_is_settled(&(gjc_stamp){.changed_ns = 9 * second + 1}, 10 * second));
    CHECK(!gjc_stamp_is_settled(&(gjc_stamp){.changed_ns = 9 * second}, 11 * second));
}

TEST(a_passing_failure_is_tried_again)
{
    write_skill("root/tea", NULL);
    let_settle(scan_root("root"));
    fault_deny("read", NULL, EIO);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(codes_of(catalog), "unreadable");
    fault_clear();
    CHECK_STR(names_of(refreshed(catalog)), "tea");
}

TEST(settings_are_read_again_and_the_directory_is_kept)
{
    enter_project();
    write_skill(".gjc/skills/tea", NULL);
    write_skill(".gjc/skills/pot", NULL);
    const gjc_catalog *catalog = scan(NULL);
    CHECK(chdir("..") == 0);
    CHECK(refreshed(catalog) == catalog);
    write_file("home/.gjc/agent/config.yml", "disabledExtensions: [skill:pot]");
    catalog = refreshed(catalog);
    CHECK_STR(names_of(catalog), "tea");
    write_file("home/.gjc/agent/config.yml", "disabledExtensions: [skill:tea]");
    CHECK_STR(names_of(refreshed(catalog)), "pot");
}

TEST(a_directory_that_many_links_reach_is_listed_once)
{
    enum {
        LINKS = 100
    };
    write_file("misnamed/SKILL.md.txt", "");
    write_file("other/skill.md", "---\ndescription: Other.\n---\n");
    for (int i = 0; i < LINKS; i++) {
        write_file(text("large/%d", i), "");
        make_link(i % 3 == 0 ? "../large" : i % 3 == 1 ? "../misnamed" : "../other", text("root/%d", i));
    }
    fault_watch(count_calls);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_MSG(listings < 20, "it made %d", listings);
    CHECK_STR(names_of(catalog), "other");
    CHECK_STR(codes_of(catalog), "misplaced");
}

static void change_something(uint64_t *seed, int round)
{
    static const char *const parents[] = {".gjc/skills", "../home/.gjc/skills", "given", "given/c", "store"};
    const char *parent = parents[random_below(seed, COUNT(parents))];
    const char *path = text("%s/%c", parent, "abd"[random_below(seed, 3)]);
    const char *other = absolute(text("store/%c", "abd"[random_below(seed, 3)]));
    const uint32_t action = random_below(seed, 9);
    struct stat status;
    const bool is_plain = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (action > 4 || !is_plain)
        remove_tree(path);
    if (action <= 1)
        write_skill(path, action == 0 ? text("description: %d", round) : round % 2 ? "" : NULL);
    else if (action == 2)
        write_file(text("%s/skill.md", path), text("---\ndescription: %d\n---\n", round));
    else if (action <= 4)
        remove_tree(text("%s/SKILL.md", path));
    else if (action == 5)
        make_link(other, path);
    else if (action == 6)
        make_directories(path);
    else if (action == 7 && rename(other, path) == 0 && round % 2)
        make_link(absolute(path), other);
}

TEST(a_refresh_always_equals_a_new_scan)
{
    enter_project();
    gjc_catalog_options *options = root_options("given", 2);
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_GJC, &err));
    const gjc_catalog *catalog = scan(options);
    uint64_t seed = 5;
    for (int round = 0; round < 400; round++) {
        /* Often enough the times are then old enough to be relied on. */
        if (round % 10 == 0) {
            sleep_ms(60);
            CHECK(refreshed(catalog) == catalog);
        }
        change_something(&seed, round);
        catalog = refreshed(catalog);
        CHECK_STR(everything_in(catalog), everything_in(scan(options)));
    }
}

static int path_calls;

static int count_path_calls(const char *call, const char *path)
{
    (void)path;
    path_calls +=
        strcmp(call, "real_path") == 0 || strcmp(call, "read_link") == 0 || strncmp(call, "stat", 4) == 0;
    return 0;
}

TEST_EACH(a_link_into_a_shared_target_directory_costs_few_calls, 2)
{
    if (gjc_os_open_beneath(AT_FDCWD, "missing", false) == -ENOTSUP)
        SKIP("it needs openat2");
    enter_project();
    for (int i = 0; i < 200; i++) {
        write_skill(text("central/s%d", i), NULL);
        make_link(text(i % 2 ? "../../central/s%d" : "../../central/s%d/", i), text(".gjc/skills/%d", i));
    }
    const gjc_catalog_options *options = each ? root_options(".gjc/skills", 1) : NULL;
    fault_watch(count_path_calls);
    const gjc_catalog *catalog = scan(options);
    CHECK_INT(gjc_catalog_count(catalog), 200);
    CHECK_MSG(path_calls >= 400 && path_calls < 500, "it made %d", path_calls);
    let_settle(catalog);
    path_calls = 0;
    fault_watch(count_path_calls);
    CHECK(refreshed(catalog) == catalog);
    CHECK(path_calls >= 200 && path_calls < 300);
}

TEST(links_of_any_form_give_the_resolved_path)
{
    for (int i = 0; i < 20; i++) {
        write_skill(text("central%d/s%d", i, i), NULL);
        make_link(text("../central%d/s%d", i, i), text("root/%d", i));
    }
    const char *const targets[] = {".a",         "../odd/b/.",    "../odd/c/sub/..",
                                   "../alias/d", "../odd/second", text("%s//", absolute("odd/f"))};
    const char *const resolved[] = {"root/.a", "odd/b", "odd/c", "odd/d", "odd/e", "odd/f"};
    make_directories("odd/c/sub");
    make_link("odd", "alias");
    make_link("e", "odd/second");
    CHECK_INT(gjc_catalog_count(scan_root("root")), 20);
    remove_tree("root");
    for (size_t i = 0; i < COUNT(targets); i++) {
        write_skill(resolved[i], NULL);
        make_link(targets[i], text("root/%zu", i));
    }
    const gjc_catalog *catalog = scan_root("root");
    CHECK_INT(gjc_catalog_count(catalog), COUNT(targets));
    for (size_t i = 0; i < COUNT(targets); i++)
        CHECK_STR(gjc_skill_directory(gjc_catalog_skill(catalog, i)), absolute(resolved[i]));
}

/* None of these touches the file, which the link still reaches. */
TEST_EACH(a_linked_skill_that_moves_is_seen_in_its_new_place, 3)
{
    write_skill("central/tea", NULL);
    make_link("../central/tea", "root/tea");
    make_directories("new");
    const gjc_catalog *catalog = scan_root("root");
    let_settle(catalog);
    if (each == 0)
        CHECK(rename("central", "new") == 0 && symlink("new", "central") == 0);
    else
        CHECK(rename("central/tea", "new/tea") == 0);
    if (each == 1)
        make_link("../new/tea", "central/tea");
    if (each == 2)
        CHECK(unlink("root/tea") == 0 && symlink("../new/tea", "root/tea") == 0);
    catalog = counted_refresh(catalog);
    CHECK_STR(gjc_skill_directory(skill_named(catalog, "tea")), absolute("new/tea"));
}

TEST(installing_one_more_link_reads_one_file)
{
    for (int i = 0; i < 3; i++) {
        write_skill(text("central/s%d", i), NULL);
        make_link(text("../central/s%d", i), text("root/s%d", i));
    }
    const gjc_catalog *catalog = scan_root("root");
    let_settle(catalog);
    write_skill("central/tea", NULL);
    make_link("../central/tea", "root/tea");
    CHECK_STR(names_of(counted_refresh(catalog)), "s0 s1 s2 tea");
    CHECK_INT(reads, 1);
}

TEST(a_target_directory_with_future_times_is_read_again)
{
    write_skill("central/tea", NULL);
    make_link("../central/tea", "root/tea");
    const struct timespec later = {.tv_sec = time(NULL) + 3600};
    CHECK(utimensat(AT_FDCWD, "central", (struct timespec[]){later, later}, 0) == 0);
    sleep_ms(60);
    const gjc_catalog *catalog = scan_root("root");
    CHECK(counted_refresh(catalog) == catalog && listings > 0);
}
