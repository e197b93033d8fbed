/* Directories, links and special files. */
#include "scanning.h"
#include "skills/options.h"

TEST(only_the_children_of_a_root_are_skills)
{
    write_skill("root/tea", NULL);
    write_skill("root/tea/green", NULL);
    write_skill("root/.hidden", NULL);
    write_skill("root/drinks/coffee", NULL);
    write_file("root/README.md", "");
    make_link("README.md", "root/readme");
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "tea");
    CHECK_STR(codes_of(catalog), "");
}

TEST(the_file_name_may_be_in_any_case)
{
    write_file("root/a/skill.md", "---\ndescription: a\n---\n");
    write_file("root/b/SKILL.MD", "---\ndescription: b\n---\n");
    write_file("root/c/SKILL.MD", "---\ndescription: other\n---\n");
    write_skill("root/c", "description: c");
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "a b c");
    CHECK_STR(gjc_skill_path(skill_named(catalog, "a")), absolute("root/a/skill.md"));
    CHECK_STR(description_of(catalog, "c"), "c");
    CHECK_STR(codes_of(catalog), "");
}

TEST(an_ending_that_an_editor_added_is_reported)
{
    write_file("root/a/SKILL.md.txt", "---\ndescription: a\n---\n");
    write_file("root/b/skill.md.md", "---\ndescription: b\n---\n");
    write_file("root/c/SKILL.md.txt", "");
    write_skill("root/c", NULL);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "c");
    CHECK_STR(codes_of(catalog), "misplaced misplaced");
}

TEST(a_search_to_a_depth_stops_at_skills_and_survives_cycles)
{
    write_skill("root/a/b/tea", NULL);
    write_skill("root/a/b/tea/green", NULL);
    write_skill("root/a/b/c/deep", NULL);
    write_skill("root/node_modules/dependency", NULL);
    make_link("..", "root/a/up");
    make_link("../..", "root/a/b/top");
    make_link("b", "root/a/again");
    make_link("..", "root/a/b/tea/parent");
    CHECK_STR(names_of(scan(root_options("root", 3))), "tea");
    const gjc_catalog *catalog = scan(root_options("root", 16));
    CHECK_STR(names_of(catalog), "deep tea");
    CHECK_STR(codes_of(catalog), "");
    CHECK_INT(gjc_report_count(gjc_catalog_roots(catalog)),
              5); /* with node_modules, which could become a skill */
}

TEST(links_are_followed_and_one_file_is_one_skill)
{
    write_skill("store/tea", NULL);
    write_skill("store/pot", NULL);
    write_skill("store/cup", NULL);
    make_link("../store/tea", "real/linked");
    make_link("../../store/pot/SKILL.md", "real/file/SKILL.md");
    make_directories("real/hard");
    CHECK(link("store/cup/SKILL.md", "real/hard/SKILL.md") == 0);
    make_link("real", "root");
    gjc_catalog_options *options = root_options("root", 1);
    CHECK_STR(names_of(scan(options)), "file hard tea");
    OK(gjc_catalog_options_add_root(options, "store", GJC_SOURCE_USER, 1, &err));
    OK(gjc_catalog_options_add_root(options, "real", GJC_SOURCE_PROJECT, 1, &err));
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(names_of(catalog), "file hard tea");
    CHECK_STR(gjc_skill_path(skill_named(catalog, "tea")), absolute("store/tea/SKILL.md"));
    CHECK_STR(codes_of(catalog), "");
}

static int forbid_opening_devices(const char *call, const char *path)
{
    CHECK_MSG(strcmp(call, "open") != 0 || !path ||
                  (strcmp(path, "/dev/null") != 0 && !(path[0] == '/' && strstr(path, "b-device/"))),
              "it tried to open a device");
    return 0;
}

TEST(no_bad_file_fails_or_blocks_the_scan)
{
    write_skill("root/good", NULL);
    make_directories("root/a-fifo");
    CHECK(mkfifo("root/a-fifo/SKILL.md", 0644) == 0);
    make_link("/dev/null", "root/b-device/SKILL.md");
    make_directories("root/c-directory/SKILL.md");
    make_link("nowhere", "root/d-dangling");
    make_link("nowhere", "root/e-dangling/SKILL.md");
    make_link("f-loop", "root/f-loop");
    write_skill("root", NULL);
    fault_watch(forbid_opening_devices);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "good");
    CHECK_STR(codes_of(catalog),
              "wrong_type wrong_type wrong_type dangling_link dangling_link unreadable misplaced");
    CHECK_STR(gjc_report_path(gjc_catalog_diagnostics(catalog), 1), absolute("root/b-device/SKILL.md"));
}

TEST(what_may_not_be_read_is_a_diagnostic)
{
    write_skill("root/file", NULL);
    write_skill("root/folder", NULL);
    write_skill("root/good", NULL);
    write_skill("closed/tea", NULL);
    CHECK(chmod("root/file/SKILL.md", 0) == 0 && chmod("root/folder", 0) == 0 && chmod("closed", 0) == 0);
    pid_t pid;
    IN_CHILD (pid) {
        CHECK(drop_root());
        gjc_catalog_options *options = root_options("root", 1);
        OK(gjc_catalog_options_add_root(options, "closed", GJC_SOURCE_USER, 1, &err));
        const gjc_catalog *catalog = scan(options);
        CHECK_STR(names_of(catalog), "good");
        CHECK_STR(codes_of(catalog), "unreadable unreadable unreadable");
        CHECK_HAS(message_of(catalog, 0), strerror(EACCES));
    }
    const int status = finish_child(pid);
    CHECK(chmod("root/folder", 0755) == 0 && chmod("closed", 0755) == 0);
    CHECK_INT(status, 0);
}

TEST(a_root_that_is_not_there_is_reported)
{
    make_link("nowhere", "dangling");
    write_file("file", "");
    CHECK_HAS(message_of(scan_root("absent"), 0), "does not exist");
    CHECK_HAS(message_of(scan_root("dangling"), 0), "dangling");
    CHECK_STR(codes_of(scan_root("dangling")), "missing_root");
    CHECK_STR(codes_of(scan_root("file")), "wrong_type");
    CHECK_STR(gjc_report_outcome(gjc_catalog_roots(scan_root("absent")), 0), "missing");
    CHECK_STR(gjc_report_outcome(gjc_catalog_roots(scan_root("file")), 0), "skipped");
}

TEST(a_directory_name_that_is_not_utf8_stays_a_path)
{
    write_skill("root/th\xE9", "description: Tea.");
    const gjc_skill *skill = gjc_catalog_skill(scan_root("root"), 0);
    CHECK_STR(gjc_skill_name(skill), "th\uFFFD");
    CHECK_STR(gjc_skill_directory(skill), absolute("root/th\xE9"));
}

TEST_EACH(a_projects_links_stay_inside_the_repository, 2)
{
    if (each == 1)
        fault_deny("open_beneath", NULL, ENOSYS);
    write_skill("outside/secret", NULL);
    write_skill("outside/hard", NULL);
    write_skill("work-too/prefix", NULL);
    enter_project();
    write_skill("shared/inside", NULL);
    write_skill("skills/plain", NULL);
    make_link("../skills", ".gjc/skills");
    make_link(absolute("shared/inside"), "skills/a");
    make_link("../../outside/secret", "skills/b");
    make_link("../../../outside/secret/SKILL.md", "skills/c/SKILL.md");
    make_link("../../work-too/prefix", "skills/d");
    write_skill("../twin/shared/inside", NULL);
    make_link("../../twin/shared/inside", "skills/d2");
    make_directories("skills/e");
    CHECK(link("../outside/hard/SKILL.md", "skills/e/SKILL.md") == 0);
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "inside plain");
    CHECK_STR(codes_of(catalog), "outside_project outside_project outside_project outside_project hard_link");
    CHECK_HAS(message_of(catalog, 0), "project .gjc/skills: ");

    CHECK(unlink(".gjc/skills") == 0);
    make_link("../../outside", ".gjc/skills");
    CHECK_STR(names_of(scan(NULL)), "");
    CHECK_STR(codes_of(scan(NULL)), "outside_project");
    CHECK(unlink(".gjc/skills") == 0);
    make_link("nowhere", ".gjc/skills");
    CHECK_STR(codes_of(scan(NULL)), "dangling_link");
}

static void swap_for_link(void *unused)
{
    (void)unused;
    CHECK(rename(".gjc/skills/tea", "moved") == 0 && symlink("../../../outside", ".gjc/skills/tea") == 0);
}

TEST(a_link_that_is_swapped_in_at_any_moment_does_not_lead_out)
{
    write_file("outside/SKILL.md", "---\ndescription: secret\n---\n");
    enter_project();
    for (long nth = 1; nth == 1 || exists("moved"); nth++) {
        remove_tree(".gjc");
        remove_tree("moved");
        write_skill(".gjc/skills/tea", NULL);
        fault_run_at(NULL, nth, swap_for_link, NULL);
        const gjc_catalog *catalog = scan(NULL);
        fault_clear();
        CHECK_MSG(!strstr(everything_in(catalog), "secret"), "swapped before call %ld", nth);
    }
}

TEST(a_projects_body_is_not_read_through_a_new_link)
{
    write_file("outside/SKILL.md", "---\ndescription: Tea.\n---\nsecret");
    enter_project();
    write_skill(".gjc/skills/tea", "description: Tea.");
    const gjc_skill *skill = skill_named(scan(NULL), "tea");
    char *body = NULL;
    OK(gjc_skill_read_body(skill, &body, NULL, &err));
    CHECK_STR(taken(body), "Body.\n");
    swap_for_link(NULL);
    FAILS(GJC_ERR_REFUSED, gjc_skill_read_body(skill, &body, NULL, &err));
}

static int reads;

static int count_reads(const char *call, const char *path)
{
    (void)path;
    reads += strcmp(call, "read") == 0;
    return 0;
}

TEST(a_root_past_the_limit_is_refused_before_it_is_read)
{
    for (int i = 0; i < 4; i++)
        write_skill(text("large/s%d", i), NULL);
    write_skill("small/tea", NULL);
    gjc_catalog_options *options = root_options("large", 1);
    OK(gjc_catalog_options_add_root(options, "small", GJC_SOURCE_USER, 1, &err));
    CHECK_INT(options->most_skills, 1000000);
    options->most_skills = 3;
    fault_watch(count_reads);
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(names_of(catalog), "tea");
    CHECK_STR(codes_of(catalog), "limit");
    CHECK_INT(reads, 1);
    options->most_skills = 4;
    CHECK_STR(names_of(scan(options)), "s0 s1 s2 s3");
}

static int refuse_threads(const char *call, const char *path)
{
    (void)path;
    CHECK(strcmp(call, "thread_start") != 0);
    return 0;
}

TEST(threads_run_only_when_asked_for_and_change_nothing)
{
    for (int i = 0; i < 600; i++)
        write_skill(text("root/s%d", i), i % 7 == 0    ? "name: same\ndescription: a: b"
                                         : i % 11 == 0 ? ""
                                                       : NULL);
    gjc_catalog_options *options = root_options("root", 1);
    fault_watch(refuse_threads);
    const char *expected = everything_in(scan(options));
    fault_clear();
    OK(gjc_catalog_options_set_threads(options, 4, &err));
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(everything_in(catalog), expected);
    CHECK(refreshed(catalog) == catalog);
    fault_deny("thread_start", NULL, EAGAIN);
    CHECK_STR(everything_in(scan(options)), expected);
}

static void trigger(void *cancel)
{
    gjc_cancel_trigger(cancel);
}

TEST(a_scan_stops_soon_after_it_is_cancelled)
{
    for (int i = 0; i < 100; i++)
        write_skill(text("root/s%d", i), NULL);
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_catalog_options *options = root_options("root", 1);
    gjc_catalog_options_set_cancel(options, cancel);
    const gjc_catalog *before = scan(options);
    fault_run_at("read", 3, trigger, cancel);
    fault_watch(count_reads);
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_CANCELLED, gjc_catalog_scan(options, &catalog, &err));
    CHECK(reads < 20 && !catalog);
    FAILS(GJC_ERR_CANCELLED, gjc_catalog_refresh(before, cancel, &catalog, &err));
    CHECK(refreshed(before) == before);
    gjc_cancel_free(cancel);
}
