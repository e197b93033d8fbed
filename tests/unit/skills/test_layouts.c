/* Each agent's directories, variables, depth and precedence. */
#include "scanning.h"

static char *agents_of(const gjc_catalog *catalog, const char *name)
{
    char *json = NULL;
    OK(gjc_skill_to_json(skill_named(catalog, name), &json, &err));
    return json_at(taken(json), "agents");
}

static const struct {
    const char *root; /* from work/sub */
    const char *agents;
} places[] = {
    {"../.gjc/skills", "gjc"},
    {".agents/skills", "agents codex gemini opencode cursor copilot pi"},
    {"../.agents/skills", "agents codex opencode cursor copilot pi"},
    {"../.claude/skills", "claude opencode cursor copilot"},
    {"../.codex/skills", "codex cursor"},
    {".gemini/skills", "gemini"},
    {"../.gemini/skills", NULL},
    {"../.opencode/skill", "opencode"},
    {"../.opencode/skills", "opencode"},
    {"../.cursor/skills", "cursor"},
    {"../.github/skills", "copilot"},
    {".pi/skills", "pi"},
    {"../.pi/skills", NULL},
    {"../../.agents/skills", NULL},
    {"../../home/.agents/skills", "agents codex gemini opencode cursor copilot pi"},
    {"../../home/.claude/skills", "claude opencode cursor"},
    {"../../home/.codex/skills", "codex cursor"},
    {"../../home/.codex/skills/.system", "codex"},
    {"../../home/.gemini/skills", "gemini"},
    {"../../home/.config/opencode/skills", "opencode"},
    {"../../home/.cursor/skills", "cursor"},
    {"../../home/.copilot/skills", "copilot"},
    {"../../home/.pi/agent/skills", "pi"},
    {".claude/skills/drinks", "opencode cursor"},
    {".codex/skills/a/b/c/d/e", "codex cursor"},
    {".codex/skills/a/b/c/d/e/f", "cursor"},
};

TEST_EACH(a_skill_names_the_agents_that_look_there, COUNT(places))
{
    enter_project();
    make_directories("sub");
    CHECK(chdir("sub") == 0);
    write_skill(text("%s/tea", places[each].root), NULL);
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(codes_of(catalog), "");
    CHECK_STR(names_of(catalog), places[each].agents ? "tea" : "");
    if (places[each].agents)
        CHECK_STR(run("printf '%%s' '%s' | tr -d '[]\"' | tr , ' '", agents_of(catalog, "tea")).out,
                  places[each].agents);
}

static const struct {
    uint32_t layout;
    const char *variable;
    const char *usual;
    const char *moved;
    const char *names;
} variables[] = {
    {GJC_LAYOUT_CLAUDE, "CLAUDE_CONFIG_DIR", ".claude/skills", "skills", "moved"},
    {GJC_LAYOUT_CODEX, "CODEX_HOME", ".codex/skills", "skills", "moved"},
    {GJC_LAYOUT_GEMINI, "GEMINI_CLI_HOME", ".agents/skills", ".gemini/skills", "moved"},
    {GJC_LAYOUT_OPENCODE, "XDG_CONFIG_HOME", ".config/opencode/skills", "opencode/skills", "moved"},
    {GJC_LAYOUT_OPENCODE, "OPENCODE_CONFIG_DIR", ".config/opencode/skills", "skill", "moved usual"},
    {GJC_LAYOUT_COPILOT, "COPILOT_HOME", ".copilot/skills", "skills", "moved"},
    {GJC_LAYOUT_COPILOT, "COPILOT_SKILLS_DIRS", ".copilot/skills", ".", "moved usual"},
    {GJC_LAYOUT_PI, "PI_CODING_AGENT_DIR", ".pi/agent/skills", "skills", "moved"},
};

TEST_EACH(variables_are_obeyed_unless_the_project_sets_them, COUNT(variables))
{
    enter_project();
    const char *variable = variables[each].variable;
    const uint32_t layout = variables[each].layout;
    write_skill(text("../home/%s/usual", variables[each].usual), NULL);
    write_skill(text("../other/%s/moved", variables[each].moved), NULL);
    setenv(variable, "", 1);
    CHECK_STR(names_of(scan_layouts(layout)), "usual");
    setenv(variable, absolute("../typo"), 1);
    CHECK_HAS(codes_of(scan_layouts(layout)), strcmp(variable, "XDG_CONFIG_HOME") ? "missing_root" : "");
    setenv(variable, absolute("../other"), 1);
    CHECK_STR(names_of(scan_layouts(layout)), variables[each].names);
    write_file(".env", text("%s=%s\n", variable, absolute("../other")));
    CHECK_STR(names_of(scan_layouts(layout)), "usual");
}

TEST(opencode_can_be_told_to_leave_other_agents_directories)
{
    enter_project();
    write_skill(".claude/skills/c", NULL);
    write_skill(".agents/skills/a", NULL);
    setenv("OPENCODE_DISABLE_CLAUDE_CODE", "1", 1);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_OPENCODE)), "a");
}

TEST(a_skill_that_lies_too_deep_has_a_diagnostic)
{
    enter_project();
    write_skill(".claude/skills/drinks/tea", NULL);
    write_skill(".gjc/skills/a/b/pot", NULL);
    write_skill(".claude/skills/outer", NULL);
    write_skill(".claude/skills/outer/inner", NULL);
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_CLAUDE);
    CHECK_STR(codes_of(catalog), "too_deep");
    const gjc_skill *skill = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_find(catalog, "tea", &skill, &err));
    CHECK_HAS(gjc_error_message(err), "deeper than");
    CHECK_STR(codes_of(scan(NULL)), "import_candidate too_deep");
    catalog = scan_layouts(GJC_LAYOUT_CLAUDE | GJC_LAYOUT_OPENCODE);
    CHECK_STR(names_of(catalog), "inner outer tea");
    CHECK_STR(codes_of(catalog), "");
}

TEST(pi_takes_loose_files_and_a_root_that_is_a_skill)
{
    enter_project();
    write_file(".pi/skills/loose.md", "---\nname: loose\ndescription: d\n---\n");
    write_file(".pi/skills/group/notes.md", "---\nname: notes\ndescription: d\n---\n");
    write_file(".agents/skills/other.md", "---\nname: other\ndescription: d\n---\n");
    write_skill("../home/.agents/skills", "name: whole\ndescription: d");
    write_skill("../home/.agents/skills/below", NULL);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_PI)), "loose whole");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_GEMINI)), "below whole");
    CHECK_STR(codes_of(scan_layouts(GJC_LAYOUT_AGENTS)), "misplaced");
}

TEST(links_and_identical_copies_are_one_skill)
{
    enter_project();
    write_skill(".gemini/skills/tea", "description: d");
    write_skill(".github/skills/tea", "description: d");
    make_link("../../.github/skills/tea", ".pi/skills/tea");
    write_skill("../home/.gjc/skills/tea", "description: d");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(agents_of(catalog, "tea"), "[\"gjc\",\"gemini\",\"copilot\",\"pi\"]");
    CHECK_STR(codes_of(catalog), "");
    CHECK_HAS(run("gjc-skills discover --layout all").out, "SKILL.md [agents: gjc, gemini, copilot, pi]\n");
    CHECK_STR(agents_of(scan(NULL), "tea"), NULL);

    write_file(".github/skills/tea/SKILL.md", "---\ndescription: d\n---\nBodY.\n");
    write_skill("../home/.copilot/skills/tea", "description: d");
    catalog = refreshed(catalog);
    CHECK_STR(agents_of(catalog, "tea"), "[\"gjc\",\"gemini\"]");
    CHECK_STR(codes_of(catalog), "shadowed");
}

TEST(claude_code_prefers_the_users_skill_and_the_others_the_projects)
{
    enter_project();
    write_skill(".claude/skills/tea", "description: project");
    write_skill("../home/.claude/skills/tea", "description: user");
    CHECK_STR(description_of(scan_layouts(GJC_LAYOUT_CLAUDE), "tea"), "user");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_CLAUDE | GJC_LAYOUT_CURSOR);
    CHECK_STR(description_of(catalog, "tea"), "project");
    CHECK_STR(agents_of(catalog, "tea"), "[\"cursor\"]");
}

TEST(claude_code_and_cursor_name_a_skill_after_its_directory)
{
    enter_project();
    write_skill(".claude/skills/one", "name: same\ndescription: 1");
    write_skill(".claude/skills/two", "name: same\ndescription: 2");
    write_skill("lib/target", NULL);
    make_link("../../lib/target", ".claude/skills/link");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CLAUDE)), "link one two");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CURSOR)), "link one two");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_COPILOT)), "same target");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_ALL)), "link one two");
    CHECK_STR(run("gjc-skills discover --layout all --disable one --ignore 'tw*' | cut -sf1").out, "link\n");
    CHECK_STR(description_of(scan_layouts(GJC_LAYOUT_CLAUDE), "Same"), "1");
    CHECK_STR(run("gjc-skills discover --layout claude --disable same | cut -sf1").out, "link\n");
    CHECK_STR(run("gjc-skills discover --layout claude --include same | cut -sf1").out, "one\ntwo\n");
    CHECK_STR(run("gjc-skills discover --layout claude --include '!one' | cut -sf1").out, "link\ntwo\n");
    write_file("../home/.claude/settings.json", "{\"skillOverrides\":{\"one\":\"off\",\"a:two\":\"off\"}}");
    write_skill("a/.claude/skills/two", NULL);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CLAUDE | GJC_LAYOUT_NESTED)), "link two");
}

TEST(claude_code_and_opencode_need_no_description)
{
    enter_project();
    write_file(".claude/skills/named/SKILL.md", "---\nname: named\n---\r\n\r\n## A heading\r\nText.\n");
    write_file(".claude/skills/plain/SKILL.md", "\xEF\xBB\xBF"
                                                "First line\nSecond line\n");
    write_file(".claude/skills/empty/SKILL.md", "");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(names_of(catalog), "empty named plain");
    CHECK_STR(codes_of(catalog), "no_description no_description no_description");
    CHECK_STR(description_of(catalog, "named"), "A heading");
    CHECK_STR(description_of(catalog, "plain"), "First line");
    CHECK_STR(agents_of(catalog, "named"), "[\"claude\",\"opencode\"]");
    CHECK_STR(agents_of(catalog, "plain"), "[\"claude\"]");
    CHECK_HAS(run("gjc-skills show --layout claude plain").out, "First line\nSecond line\n");
    CHECK_INT(run("gjc-skills show --layout claude --json empty").status, 0);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_COPILOT)), "");
    write_file(".claude/skills/plain/SKILL.md", "Changed\n");
    write_file(".claude/skills/empty/SKILL.md", "---\nname: unclosed\n");
    catalog = refreshed(catalog);
    CHECK_STR(description_of(catalog, "plain"), "Changed");
    CHECK_STR(codes_of(catalog), "no_frontmatter no_description no_description");
}

TEST(nested_packages_are_searched_on_request)
{
    enter_project();
    write_skill(".claude/skills/deploy", NULL);
    write_skill("apps/web/.claude/skills/deploy", NULL);
    write_skill("apps/web/.claude/skills/style", NULL);
    write_skill("apps/api/.cursor/skills/serve", NULL);
    write_skill("node_modules/x/.claude/skills/dependency", NULL);
    write_skill("vendor/.claude/skills/foreign", NULL);
    make_directories("vendor/.git");
    write_skill("../outside/.claude/skills/outside", NULL);
    make_link("../outside", "link");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_ALL)), "deploy");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_ALL | GJC_LAYOUT_NESTED)),
              "apps/web:deploy deploy serve style");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_COPILOT | GJC_LAYOUT_NESTED)), "deploy");
    CHECK(!strstr(run("gjc-skills discover --layout claude --nested --disable deploy | cut -sf1").out,
                  "deploy"));
    CHECK_INT(run("gjc-skills discover --nested").status, 2);
    CHECK(chdir("apps/web") == 0);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CLAUDE)), "deploy style");
}

/* Makes "tree" a worktree of "work", as git does, and enters it. */
static void enter_worktree(void)
{
    enter_project();
    write_file(".git/worktrees/tree/HEAD", "ref: refs/heads/tree\n");
    write_file(".git/worktrees/tree/commondir", "../..\n");
    write_file("../tree/.git", text("gitdir: %s\n", absolute(".git/worktrees/tree")));
    write_file(".git/worktrees/tree/gitdir", "../../../../tree/.git\n");
    write_skill(".claude/skills/untracked", NULL);
    CHECK(chdir("../tree") == 0);
}

TEST(a_worktree_without_skills_has_those_of_its_main_checkout)
{
    enter_worktree();
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(agents_of(catalog, "untracked"), "[\"claude\"]");
    write_skill(".claude/skills/own", NULL);
    CHECK_STR(names_of(refreshed(catalog)), "own");
}

TEST(claude_code_reads_the_settings_of_its_directory_and_the_main_checkouts_local_ones)
{
    enter_worktree();
    static const char *const files[] = {
        "sub/.claude/settings.json", "sub/.claude/settings.local.json", "../work/.claude/settings.local.json",
        ".claude/settings.json",     ".claude/settings.local.json",     "../work/.claude/settings.json"};
    for (size_t i = 0; i < COUNT(files); i++) {
        write_skill(text(".claude/skills/s%zu", i), NULL);
        write_file(files[i], text("{\"skillOverrides\":{\"s%zu\":\"off\"}}", i));
    }
    CHECK(chdir("sub") == 0);
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CLAUDE)), "s3 s4 s5");
}

TEST_EACH(links_may_lead_into_the_main_checkout_and_no_farther, 2)
{
    enter_worktree();
    write_skill("../private/secret", NULL);
    make_link(absolute("../private/secret"), "../work/.claude/skills/secret");
    if (each) {
        make_link("../work/.claude", ".claude");
    } else {
        make_link("../../../work/.claude/skills/untracked", ".claude/skills/untracked");
        make_link("../../../work/.claude/skills/secret", ".claude/skills/secret");
    }
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(names_of(catalog), "untracked");
    CHECK_STR(codes_of(catalog), "outside_project");

    write_file("../work/.git/worktrees/tree/gitdir", "../../../../elsewhere/.git\n");
    CHECK_STR(names_of(refreshed(catalog)), "");
}

TEST(no_layout_follows_a_projects_link_out_of_it)
{
    enter_project();
    write_skill("../private/secret", NULL);
    write_skill(".agents/skills/tea", NULL);
    make_link(absolute("../private"), ".agents/skills/tea/inside");
    make_link(absolute("../private"), ".agents/skills/folder");
    make_link(absolute("../private"), ".github/skills");
    make_link(absolute("../private/secret/SKILL.md"), ".pi/skills/loose.md");
    make_link(absolute("../private/secret/SKILL.md"), ".gemini/skills/SKILL.md");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL | GJC_LAYOUT_NESTED);
    CHECK_STR(names_of(catalog), "tea");
    CHECK(!strstr(everything_in(catalog), "/private"));
}
