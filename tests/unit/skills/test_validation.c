#include "scanning.h"
#include "support/stack.h"

/* Each problem as "LINE:rule", with "?" after a warning. */
static char *problems_in(const char *path, uint32_t flags)
{
    gjc_value *result = NULL;
    OK(gjc_skills_validate(path, flags, &result, &err));
    const gjc_value *problems = gjc_value_member(result, "problems");
    char *all = text("%s", "");
    bool is_valid = true;
    for (size_t i = 0; i < gjc_value_count(problems); i++) {
        const gjc_value *problem = gjc_value_item(problems, i);
        const bool is_warning = strcmp(gjc_value_text(gjc_value_member(problem, "severity")), "warning") == 0;
        is_valid &= is_warning;
        all = text("%s%s%d:%s%s", all, i ? " " : "",
                   (int)gjc_value_integer(gjc_value_member(problem, "line"), -1),
                   gjc_value_text(gjc_value_member(problem, "rule")), is_warning ? "?" : "");
    }
    CHECK_INT(gjc_value_type(gjc_value_member(result, "valid")), is_valid ? GJC_VALUE_TRUE : GJC_VALUE_FALSE);
    gjc_value_free(result);
    return all;
}

#define SOUND "---\nname: tea\ndescription: d\n"

static const char *const cases[][2] = {
    {SOUND "license: MIT\ncompatibility: c\nmetadata: {a: b}\nallowed-tools: Read Bash\n---\n", ""},
    {"---\r\nname: tea\r\ndescription: d\r\nx: y\r\n---\r\n", "4:unknown_key?"},
    {"\xEF\xBB\xBF" SOUND "---\n", "1:frontmatter?"},
    {"\n\n" SOUND "x: y\n---\n", "1:frontmatter? 6:unknown_key?"},
    {"", "1:frontmatter"},
    {SOUND, "1:frontmatter"},
    {"---\n---\n", "1:name 1:description"},
    {"---\ndescription: ' '\nname: Te--a\n---\n", "2:description 3:name_syntax 3:name_mismatch"},
    {"---\nname: [tea]\ndescription: a #b\n---\n", "2:name 3:description?"},
    {"---\nname: tea\ndescription: Use when: thirsty\n---\n", "3:yaml"},
    {"---\nname: tea\ndescription: \xE9\n---\n", "3:encoding"},
    {SOUND "name: tea\ncompatibility: ''\nlicense: [a]\n---\n", "4:repeated_key 5:compatibility 6:license"},
    {SOUND "metadata:\n  a: 1.0\n  b: [c]\nallowed-tools: [a]\n---\n",
     "5:metadata? 6:metadata 7:allowed_tools?"},
};

TEST_EACH(each_problem_has_its_line_and_rule, COUNT(cases))
{
    write_file("tea/SKILL.md", cases[each][0]);
    CHECK_STR(problems_in("tea", 0), cases[each][1]);
    CHECK_STR(problems_in("tea/SKILL.md", 0), cases[each][1]);
    CHECK(!strchr(problems_in("tea/", GJC_VALIDATE_STRICT), '?'));
    CHECK(chdir("tea") == 0);
    CHECK_STR(problems_in(".", 0), cases[each][1]);
}

TEST_EACH(lengths_count_characters, 2)
{
    const size_t extra = (size_t)each;
    const char *name = nested("\u00E9", 64 + extra, "", "");
    write_skill(name, text("name: %s\ndescription: %s\ncompatibility: %s", name,
                           nested("\u8336", 1024 + extra, "", ""), nested("c", 500 + extra, "", "")));
    CHECK_STR(problems_in(name, 0), each ? "2:name 3:description 4:compatibility" : "");
}

static void write_collection(void)
{
    write_skill("all/.claude/skills/tea", "name: tea\ndescription: d");
    write_skill("all/.claude/skills/tea/example", "");
    write_skill("all/node_modules/x", "");
    write_file("all/b/skill.md", "---\nname: b\ndescription: d\n---\n");
    make_link("..", "all/c/up");
    make_link("nowhere", "all/d/SKILL.md");
    make_directories("all/e");
    CHECK(mkfifo("all/e/SKILL.md", 0600) == 0);
}

static void check_collection(void *unused)
{
    (void)unused;
    CHECK_STR(problems_in("all", 0), "0:file 0:unreadable 0:file");
}

TEST(a_collection_is_searched_and_no_failure_makes_it_valid)
{
    write_collection();
    on_small_stack(check_collection, NULL);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_value *result = NULL;
        if (FAULTED(&sweep, gjc_skills_validate("all", 0, &result, &err)) == GJC_OK)
            CHECK(gjc_value_integer(gjc_value_member(result, "errors"), 0) > 0);
        gjc_value_free(result);
    }
}

TEST(a_link_that_cannot_be_followed_is_reported)
{
    write_skill("all/tea", "name: tea\ndescription: d");
    write_skill("elsewhere/pot", "name: pot\ndescription: d");
    make_link("tea/SKILL.md", "all/file");
    make_link("../elsewhere/pot", "all/pot");
    CHECK_STR(problems_in("all", 0), "");
    fault_deny("stat", "all/pot/", EACCES);
    CHECK_STR(problems_in("all", 0), "0:unreadable");
    fault_clear();
    remove_tree("elsewhere");
    make_link("loop", "all/loop");
    CHECK_STR(problems_in("all", 0), "0:unreadable? 0:unreadable?");
}

TEST(the_programs_status_tells_whether_all_are_valid)
{
    write_skill("tea", "name: tea\ndescription: d\nmodel: m");
    write_skill("pot", "name: \"\\e[2J\"\ndescription: d");
    make_directories("empty");
    CHECK_INT(run("gjc-skills validate tea").status, 0);
    CHECK_INT(run("gjc-skills validate --strict tea").status, 1);
    CHECK_INT(run("gjc-skills validate empty").status, 1);
    CHECK_INT(run("gjc-skills validate typo tea").status, 1);
    CHECK_INT(run("gjc-skills validate").status, 2);
    const struct outcome outcome = run("gjc-skills validate pot tea");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(
        outcome.out,
        "pot/SKILL.md:2: error: \"name\" is \"\\x1b[2J\", but the directory is \"pot\" [name_mismatch]\n");
    CHECK_STR(json_at(run("gjc-skills validate --json tea").out, "problems.0.line"), "4");
}
