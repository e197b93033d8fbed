#include "scanning.h"
#include "support/stack.h"

static gjc_watch *watch;
static const gjc_catalog *current;

static void start(uint32_t layouts)
{
    current = scan_layouts(layouts);
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_catalog_watch(current, watch, 7, &err));
}

static void drain(void)
{
    int64_t tag;
    while (gjc_watch_next(watch, 20, &tag, NULL) == GJC_OK)
        continue;
}

/* The last change must be reported, and a refresh must then show these names. */
static void expect(const char *names)
{
    int64_t tag = 0;
    OK(gjc_watch_next(watch, 20000, &tag, &err));
    CHECK_INT(tag, 7);
    current = refreshed(current);
    CHECK_STR(names_of(current), names);
    drain();
}

TEST(a_file_that_comes_after_its_directory_is_seen)
{
    enter_project();
    start(GJC_LAYOUT_ALL);
    make_directories(".github/skills/tea");
    expect("");
    write_skill(".github/skills/tea", NULL);
    expect("tea");
    write_skill(".github/skills/tea", "name: pot\ndescription: d");
    expect("pot");
    write_file("../home/.copilot/settings.json", "{\"disabledSkills\":[\"pot\"]}");
    expect("");
    write_skill(".github/skills/tea", NULL);
    expect("tea");
    remove_tree(".github");
    expect("");
    int64_t tag;
    write_file("unrelated", "");
    FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 50, &tag, &err));
}

TEST(what_links_lead_to_is_watched)
{
    enter_project();
    make_link(absolute("../store/tea"), "../home/.agents/skills/tea");
    make_link(absolute("../files/pot.md"), "../home/.agents/skills/pot/SKILL.md");
    start(GJC_LAYOUT_AGENTS);
    write_skill("../store/tea", NULL);
    expect("tea");
    write_file("../files/pot.md", "---\ndescription: d\n---\n");
    expect("pot tea");
    write_file("../files/pot.md", "---\nname: cup\ndescription: d\n---\n");
    expect("cup tea");
    write_skill("../store/tea", "");
    expect("cup");
}

TEST(a_change_before_the_watch_and_broken_settings_lose_nothing)
{
    enter_project();
    current = scan(NULL);
    write_skill(".gjc/skills/tea", NULL);
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_catalog_watch(current, watch, 7, &err));
    expect("tea");
    write_file(".gjc/config.yml", "[");
    drain();
    write_file(".gjc/config.yml", "disabledExtensions: [skill:tea]");
    expect("");
}

static void watch_all(void *unused)
{
    (void)unused;
    start(GJC_LAYOUT_ALL);
    write_skill(".pi/skills/pot", NULL);
    expect("pot tea");
}

TEST(watching_fails_cleanly_and_fits_a_small_stack)
{
    enter_project();
    write_skill(".agents/skills/tea", NULL);
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_AGENTS);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        OK(gjc_watch_new(&watch, &err));
        (void)FAULTED(&sweep, gjc_catalog_watch(catalog, watch, 7, &err));
        gjc_watch_free(watch);
    }
    on_small_stack(watch_all, NULL);
}

TEST(the_program_prints_a_line_for_each_change)
{
    write_skill("root/tea", NULL);
    CHECK_INT(run("gjc-skills watch --root root --timeout 30").status, 75);
    pid_t pid;
    IN_CHILD (pid) {
        CHECK(freopen("out", "w", stdout));
        execlp("gjc-skills", "gjc-skills", "watch", "--root", "root", (char *)NULL);
    }
    /* The program has started once it sees one of these. */
    for (int i = 0; !read_file("out") || !strstr(read_file("out"), "changed: tea\n"); sleep_ms(20)) {
        CHECK(i++ < 1000);
        write_file("next", text("---\ndescription: in root/tea\n---\n%d", i));
        CHECK(rename("next", "root/tea/SKILL.md") == 0);
    }
    write_skill("root/pot", NULL);
    EVENTUALLY(strstr(read_file("out"), "added: pot\n"));
    remove_tree("root/tea");
    EVENTUALLY(strstr(read_file("out"), "removed: tea\n"));
    kill_child(pid);
}
