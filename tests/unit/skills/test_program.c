#include "scanning.h"

static char *discovered(const char *arguments, const char *path)
{
    const struct outcome outcome = run("gjc-skills discover --json %s", arguments);
    CHECK_MSG(outcome.status == 0, "%s: %s", arguments, outcome.err);
    return json_at(outcome.out, path);
}

TEST(it_pages_as_gjc_does)
{
    enter_project();
    for (int i = 0; i < 60; i++)
        write_skill(text(".gjc/skills/s%02d", i), NULL);
    CHECK_STR(discovered("", "nextOffset"), "50");
    CHECK_STR(discovered("--limit 0", "nextOffset"), "1");
    CHECK_STR(discovered("--limit 99 --offset -3", "nextOffset"), "50");
    CHECK_STR(discovered("--offset 50", "nextOffset"), NULL);
    CHECK_STR(discovered("--offset 50", "candidates.9.name"), "s59");
    CHECK_STR(discovered("--offset 70", "offset"), "70");
    CHECK_STR(discovered("--query S1", "matching"), "10");
    CHECK_STR(discovered("--query S1", "scanned"), "60");
    CHECK_STR(discovered("--source user", "candidates"), "[]");
    CHECK_HAS(run("gjc-skills discover --query absent").out, "60 skills");
}

TEST(text_has_one_line_for_a_skill_and_no_control_characters)
{
    write_skill("root/tea", "description: \"One\\ttwo\\nthree \\e[2J\\n\"\nglobs: [a, b]");
    CHECK_STR(
        run("gjc-skills discover --root root").out,
        text("tea\tuser\tOne\\ttwo\\nthree \\x1b[2J\t%s [when: a, b]\n", absolute("root/tea/SKILL.md")));
}

TEST(the_next_page_command_runs_as_it_is_printed)
{
    for (int i = 0; i < 3; i++)
        write_skill(text("my root/s%d", i), "description: it's $(x)");
    write_skill("my root/other", NULL);
    const char *out =
        run("gjc-skills discover --root 'my root' --limit 1 --source all --query \"it's\t\\$(x)\"").out;
    const char *command = strstr(out, "\n\nNext page: ");
    CHECK_HAS(command, "gjc-skills discover --offset 1 --limit 1 --query '");
    command += strlen("\n\nNext page: ");
    write_file("next", text("%.*s", (int)strcspn(command, "\n"), command));
    CHECK(!strstr(read_file("next"), "--source") && !strchr(read_file("next"), '\t'));
    out = run("bash next").out;
    CHECK(strncmp(out, "s1\t", 3) == 0);
    CHECK_HAS(out, "\n\nDiagnostics:\n- showing 2-2 of 3");
}

static const struct {
    const char *arguments;
    const char *names;
} reaches[] = {
    {"", "p u"},
    {"--cwd ..", "u"},
    {"--home ../other", "o p"},
    {"--agent-dir ../other/.gjc", "o p"},
    {"--profile custom", "p"},
    {"--no-settings", "off p u"},
    {"--no-disk --bundled b=Own.", "b"},
    {"--distrust project", "u"},
    {"--distrust user --distrust project", ""},
    {"--layout claude --layout agents", "a c"},
    {"--layout codex", "a x"},
    {"--layout all", "a c p u x"},
    {"--custom .agents/skills", "a p u"},
    {"--include 'p*'", "p"},
    {"--ignore 'p*'", "u"},
    {"--disable u --threads 1", "p"},
    {"--root .gjc/skills --root .claude/skills", "c off p"},
    {"--root .claude --depth 2 --layout gjc", "c p u"},
};

TEST(it_reaches_every_option)
{
    enter_project();
    static const char *const skills[] = {
        ".gjc/skills/p",    ".gjc/skills/off",  "../home/.gjc/skills/u", "../other/.gjc/skills/o",
        ".agents/skills/a", ".claude/skills/c", ".codex/skills/x"};
    for (size_t i = 0; i < COUNT(skills); i++)
        write_skill(skills[i], NULL);
    write_file(".gjc/config.yml", "disabledExtensions: [skill:off]");
    for (size_t i = 0; i < COUNT(reaches); i++) {
        const char *arguments = reaches[i].arguments;
        CHECK_STR(
            text("%s: %s", arguments, run("gjc-skills discover %s | cut -sf1 | paste -sd' '", arguments).out),
            text("%s: %s\n", arguments, reaches[i].names));
    }
}

TEST(it_shows_a_skill_the_diagnostics_and_the_roots)
{
    write_file("root/tea/SKILL.md",
               "---\r\ndescription: Tea.\r\nlicense: MIT\r\n---\r\n\tBoil \x1b.\r\nPour.\r\n");
    write_skill("root/bad", "");
    CHECK_HAS(run("gjc-skills show TEA --root root").out, "SKILL.md\n\n\tBoil \\x1b.\nPour.\n");
    CHECK_STR(json_at(run("gjc-skills show tea --root root --json").out, "frontmatter.license"), "MIT");
    CHECK_HAS(run("gjc-skills diagnostics --root root").out, "no_description: root ");
    CHECK_STR(json_at(run("gjc-skills diagnostics --root root --json").out, "no_description.0"),
              absolute("root/bad/SKILL.md"));
    CHECK_STR(run("gjc-skills roots --root root").out,
              text("scanned: %s\nscanned: %s\n", absolute("root"), absolute("root/bad")));
    CHECK_INT(run("gjc-skills show absent --root root").status, 1);
}

TEST(show_says_why_a_skill_is_missing)
{
    write_skill("root/bad", "");
    write_skill("root/bad-too", "enabled: false");
    write_skill("root/pot", "name: tea\ndescription: Tea.");
    const struct outcome outcome = run("gjc-skills show bad --root root");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "it has no description");
    CHECK(!strstr(outcome.err, "bad-too"));
    CHECK_HAS(run("gjc-skills show tea --root root --ignore 't*'").err, "skills.ignoredSkills");
    CHECK_STR(json_at(run("gjc-skills show BAD --root root --json").err, "details.diagnostics.0.code"),
              "no_description");
}

TEST(show_goes_by_the_skills_own_directory)
{
    write_skill("pdf/skills/other", "");
    write_file("pdf/skills/notes/SKILL.md.txt", "");
    write_file("pdf/skills/lower/skill.md", "");
    CHECK(symlink("nowhere", "pdf/skills/gone") == 0);
    CHECK_STR(run("gjc-skills show pdf --root pdf/skills").err, "gjc-skills: no skill is named \"pdf\"\n");
    CHECK_HAS(run("gjc-skills show notes --root pdf/skills").err, "a second ending");
    CHECK_HAS(run("gjc-skills show lower --root pdf/skills").err, "no frontmatter");
    CHECK_HAS(run("gjc-skills show gone --root pdf/skills").err, "a dangling symlink");
    CHECK_HAS(run("gjc-skills show other --home pdf --distrust project").err, "turned off");
}

TEST(show_escapes_a_nul_in_the_body)
{
    static const char content[] = "---\ndescription: Tea.\n---\na\0b";
    write_bytes("root/tea/SKILL.md", content, sizeof content - 1);
    CHECK_STR(strstr(run("gjc-skills show tea --root root").out, "\n\n"), "\n\na\\x00b");
}

TEST(wrong_usage_and_damaged_settings_have_their_exit_statuses)
{
    static const char *const wrong[] = {"--source nowhere", "--limit x",      "--layout vim", "--depth 2",
                                        "--threads 0",      "--bundled bare", "extra"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        CHECK_INT(run("gjc-skills discover %s", wrong[i]).status, 2);
    write_file(".gjc/settings.json", "{");
    const struct outcome outcome = run("gjc-skills discover");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "settings.json is not valid JSON");
}

TEST(a_page_that_lacks_a_named_directory_is_printed_but_fails)
{
    make_directories("root/tea");
    write_file("root/tea/SKILL.md", "---\ndescription: Brews.\n---\n");
    write_file("file", "");
    static const char *const mistakes[] = {"--root typo", "--root file", "--custom typo", "--home typo"};
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        const struct outcome outcome = run("gjc-skills discover --root root %s", mistakes[i]);
        CHECK_INT(outcome.status, 1);
        CHECK_HAS(outcome.out, "Brews.");
        CHECK_HAS(outcome.err, strchr(mistakes[i], ' ') + 1);
    }
    CHECK_INT(run("gjc-skills discover --home . --custom '~/root'").status, 0);
}
