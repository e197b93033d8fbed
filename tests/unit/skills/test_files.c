/* SKILL.md as people write and save it. */
#include "scanning.h"

static const struct {
    const char *yaml;
    const char *description; /* NULL if it is skipped */
    const char *codes;
    const char *name; /* unless it is the directory's */
} forms[] = {
    {"description: Brews tea\n  and coffee.\nlicense: MIT", "Brews tea and coffee.", "", NULL},
    {"description:\n  Brews tea.", "Brews tea.", "", NULL},
    {"description: >\n  Brews\n  tea.", "Brews tea.\n", "", NULL},
    {"description: >-\n  Brews\n  tea.\n\n  Slowly.", "Brews tea.\nSlowly.", "", NULL},
    {"description: |\n  Brews.\n  Use: daily", "Brews.\nUse: daily\n", "", NULL},
    {"description: |-\n  One\n  Two", "One\nTwo", "", NULL},
    {"description: \"Say \\\"tea\\\": now\"", "Say \"tea\": now", "", NULL},
    {"description: 'It''s tea'", "It's tea", "", NULL},
    {"description: 'Brews\n  tea.'", "Brews tea.", "", NULL},
    {"description: Brews C# tea", "Brews C# tea", "", NULL},
    {"description: \"Use # for headings\" # a comment", "Use # for headings", "", NULL},
    {"description: > # a comment\n  Use # for headings", "Use # for headings\n", "", NULL},
    {"description: b,", "b,", "", NULL},
    {"description: a --- b", "a --- b", "", NULL},
    {"description: Thé 🍵", "Thé 🍵", "", NULL},
    {"description: a\tb <!-- c -->", "a\tb <!-- c -->", "", NULL},
    {"description: \"a\\0b\"", "a\uFFFDb", "", NULL},
    {"description: \" padded \"\nname: \" tea \"", " padded ", "", NULL},
    {"tools:\n- pot\ndescription: Tea.", "Tea.", "", NULL},
    {"description: Tea.\nallowed-tools: Pot, Cup", "Tea.", "", NULL},
    {"description: Tea.\nallowed-tools: Pot Cup", "Tea.", "", NULL},
    {"description: Tea.\nallowed-tools: [Pot, Cup]\nargument-hint: [cups]", "Tea.", "", NULL},
    {"metadata:\n  name: pot\n  description: Pot.\nname: tea\ndescription: Tea.", "Tea.", "", NULL},
    {"base: &b {description: Tea., name: pot}\nname: tea\n<<: *b", "Tea.", "", NULL},
    {"Name: tea\nDESCRIPTION: Tea.", "Tea.", "", NULL},
    {"description: 2026-01-02\nname:", "2026-01-02", "", NULL},
    {"description: 1.50\nname: 2048", "1.50", "name_mismatch", "2048"},
    {"description: Fixes bug #7 fast", "Fixes bug", "cut_description", NULL},
    {"description: Fixes bug  #7 fast", "Fixes bug", "cut_description", NULL},
    {"description: Fixes bug\t#7", "Fixes bug", "cut_description", NULL},
    {"description: Fixes bug\n  #7 fast", "Fixes bug", "cut_description", NULL},
    {"description: Fixes\n  that  bug #7", "Fixes that  bug", "cut_description", NULL},
    {"description: Use # for headings", "Use", "cut_description", NULL},
    {"description: Tea. # a comment", "Tea.", "cut_description", NULL},
    {"description: Use ## or #", "Use", "cut_description", NULL},
    {"description: Lines that start with #", "Lines that start with", "cut_description", NULL},
    {"description: Use\n\n  # for headings", "Use", "cut_description", NULL},
    {"description: #1 tool for\n  tea", "tea", "cut_description", NULL},
    {"description:\n  # Tea\n  Brews it.", "Brews it.", "cut_description", NULL},
    {"  name: tea\n  \"description\" : Thé 🍵 # or not", "Thé 🍵", "cut_description", NULL},
    {"a: \"\u2028 \xC2\x85 \u2029 b\"\ndescription: Use # for headings", "Use", "cut_description", NULL},
    {"globs: *.c\ndescription: Use # for headings", "Use", "recovered_yaml cut_description", NULL},
    {"description: Fix table #12\n  fast", "Fix table #12 fast", "recovered_yaml", NULL},
    {"description: Tea.\nname: table #12", "Tea.", "cut_name", "table"},
    {"description: Tea.\nname: C # tips", "Tea.", "cut_name", "C"},
    {"description: Tea.\nname: #1-tea", "Tea.", "cut_name", NULL},
    {"description: A pot # or not\nname: pot", "A pot", "name_mismatch cut_description", "pot"},
    {"description: tea\nname: tea # short\ntags: tea #green", "tea", "", NULL},
    {"description: Tea.\nmetadata:\n  description: # none", "Tea.", "", NULL},
    {"description:\n# a comment\n  Tea.\n# another", "Tea.", "", NULL},
    {"description: &str helpers", "helpers", "ignored_value", NULL},
    {"description: &text Tea.\nsummary: *text", "Tea.", "", NULL},
    {"description: Brew tea\nmetadata:\n  tags: tea\n  #version: 1", "Brew tea", "", NULL},
    {"description: Brew tea\nname: tea #short", "Brew tea", "", NULL},
    {"description: Tea.\nuse_when: table #12", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nconditions:\n  - cold\n  - room #7", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nglobs:\n  - src/*.c # sources\nuse_when: 'room #7' # or 8", "Tea.", "", NULL},
    {"description: Tea.\nuse_when:\n  # moods\n  - cold\n  # - thirsty\n  - tired", "Tea.", "", NULL},
    {"description: Tea.\nuse_when: # moods\n  - cold\nconditions:\n  # - thirsty", "Tea.", "", NULL},
    {"description: Tea.\nuse_when: #urgent", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nuse_when: #1 priority\n  tasks", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nUse when: thirsty", "Tea.", "cut_description", NULL},
    {"description: \"Tea.\"\nbrew time: 3", "Tea.", "", NULL},
    {"description: Tea.\n\"brew time\": 3", "Tea.", "", NULL},
    {"description: Tea.\n#license: MIT", "Tea.", "", NULL},
    {"description: Tea.\nuse_when:\n  - user says: brew\n  - thirsty", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nglobs: {a,b}\nconditions: [404]", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nglobs:\nconditions: []", "Tea.", "", NULL},
    {"description: Tea.\n\u00A0\u00A0Use when: thirsty", "Tea.", "ignored_value", NULL},
    {"description: Tea.\n\u200Benabled: false", "Tea.", "ignored_value", NULL},
    {"description: Tea.\n茶: green", "Tea.", "", NULL},
    {"description: a\ndescription: b", "b", "repeated_key", NULL},
    {"description: a\nDescription: b", "a", "repeated_key", NULL},
    {"description: !important tea", "tea", "ignored_value", NULL},
    {"description: Tea.\nglobs:\n  - !vendor/*.c", "Tea.", "ignored_value ignored_value", NULL},
    {"description: !!str Tea.\nother: !pot lid", "Tea.", "", NULL},
    {"description: [draft]", "", "ignored_value", NULL},
    {"description: Tea.\nname: [pot]", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nenabled: no", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nhide: yes", "Tea.", "ignored_value", NULL},
    {"description: Tea.\nname: Green Tea", "Tea.", "name_syntax", "Green Tea"},
    {"description: Tea.\nname: -tea_2", "Tea.", "name_syntax", "-tea_2"},
    {"description: Tea.\nname: ../pot", "Tea.", "name_syntax", "../pot"},
    {"description: Use when: thirsty", "Use when: thirsty", "recovered_yaml", NULL},
    {"description: Use when: thirsty\n  or cold", "Use when: thirsty or cold", "recovered_yaml", NULL},
    {"description: `brew` makes tea", "`brew` makes tea", "recovered_yaml", NULL},
    {"description: \"Tea\" is good", "\"Tea\" is good", "recovered_yaml", NULL},
    {"description: \"In C:\\Users\"", "\"In C:\\Users\"", "recovered_yaml", NULL},
    {"description:x", "x", "recovered_yaml", NULL},
    {"description: Tea.\ndeps: [@pot/lid, leaf[green]]", "Tea.", "recovered_yaml", NULL},
    {"description: >-\n  Tea.\nname: \"tea\"\nglobs: *.c", "Tea.", "recovered_yaml", NULL},
    {"description: \"Brews\ntea.\"", "Brews tea.", "recovered_yaml", NULL},
    {"name: \"tea\",\ndescription: b,", "b", "recovered_yaml", NULL},
    {"description: a\x1b[2Jb", "a\x1b[2Jb", "recovered_yaml", NULL},
    {"description: \"Brews tea.\nname: tea", NULL, "invalid_yaml", NULL},
    {"name: tea\n+description: Tea.", NULL, "no_description", NULL},
    {"description:", NULL, "no_description", NULL},
    {"description: ''", NULL, "no_description", NULL},
    {"description: false", NULL, "no_description", NULL},
    {"- description", NULL, "no_description", NULL},
    {"description: Tea.\nenabled: False", NULL, "disabled", NULL},
    {"description: Use when: tests fail\nenabled: false", NULL, "disabled", NULL},
    {"description: Th\xE9", NULL, "encoding", NULL},
};

static char *with_line_ends(const char *content, const char *end)
{
    char *converted = text("%s", "");
    for (const char *at = content; *at; at++)
        converted = *at == '\n' ? text("%s%s", converted, end) : text("%s%c", converted, *at);
    return converted;
}

TEST_EACH(each_form_reads_rightly_however_it_is_saved, COUNT(forms))
{
    const char *clean = text("---\n%s\n---\nBody.\n---\ndescription: \x97 no\n", forms[each].yaml);
    const char *const savings[] = {
        clean,
        text("\xEF\xBB\xBF%s", clean),
        text("\n \n%s", clean),
        text("--- \t\n%s\n---", forms[each].yaml),
        with_line_ends(clean, "\r\n"),
        with_line_ends(clean, "\r"),
    };
    for (size_t i = 0; i < COUNT(savings); i++) {
        write_file("root/tea/SKILL.md", savings[i]);
        const gjc_catalog *catalog = scan_root("root");
        const gjc_skill *skill = gjc_catalog_skill(catalog, 0);
        CHECK_STR(gjc_skill_description(skill), forms[each].description);
        CHECK_STR(names_of(catalog), !forms[each].description ? ""
                                     : forms[each].name       ? forms[each].name
                                                              : "tea");
        CHECK_STR(codes_of(catalog), forms[each].codes);
        if (skill)
            CHECK_STR(gjc_skill_directory(skill), absolute("root/tea"));
        if (*codes_of(catalog)) {
            CHECK_STR(gjc_report_path(gjc_catalog_diagnostics(catalog), 0), absolute("root/tea/SKILL.md"));
            CHECK_HAS(message_of(catalog, 0), absolute("root/tea/SKILL.md"));
        }
    }
}

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *content;
    size_t size;
    const char *code;
    const char *cause;
} unusable[] = {
    {BYTES(""), "no_frontmatter", "no frontmatter"},
    {BYTES("# Tea\nBoil water.\n"), "no_frontmatter", "no frontmatter"},
    {BYTES("```\n---\ndescription: Tea.\n---\n```\n"), "no_frontmatter", "no frontmatter"},
    {BYTES("---\ndescription: Tea.\n"), "no_frontmatter", "closing"},
    {BYTES("```markdown\n---\ndescription: Tea.\n---\n```\n"), "no_frontmatter", "code fence"},
    {BYTES("\u200B---\ndescription: Tea.\n---\n"), "no_frontmatter", "invisible"},
    {BYTES("\n---\u00A0\ndescription: Tea.\n---\n"), "no_frontmatter", "invisible"},
    {BYTES("---\ndescription: Tea.\n ---\n"), "no_frontmatter", "indentation"},
    {BYTES("\u2014\ndescription: Tea.\n\u2014\n"), "no_frontmatter", "hyphens"},
    {BYTES("---\ndescription: #1 tea\n---\n"), "no_description", "starts a comment"},
    {BYTES("---\nDescription:  # Tea\n---\n"), "no_description", "starts a comment"},
    {BYTES("---\n---\ndescription: Tea.\n---\n"), "no_description", "the second line of \"---\" ends it"},
    {BYTES("---\n---\n"), "no_description", "no description"},
    {BYTES("\xFF\xFE-\0-\0-\0\n\0"), "encoding", "UTF-16"},
    {BYTES("\0-\0-\0-\0\n"), "encoding", "UTF-16"},
    {BYTES("---\ndescription: a\0b\n---\n"), "encoding", "NUL"},
    {BYTES("---\ndescription: \xE9\n---\n"), "encoding", "UTF-8"},
};

TEST_EACH(an_unusable_file_is_skipped_with_its_cause, COUNT(unusable))
{
    write_bytes("root/bad/SKILL.md", unusable[each].content, unusable[each].size);
    write_skill("root/good", NULL);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "good");
    CHECK_STR(codes_of(catalog), unusable[each].code);
    CHECK_HAS(message_of(catalog, 0), unusable[each].cause);
}

static char *repeated(const char *piece, size_t count)
{
    char *all = keep(calloc(count * strlen(piece) + 1, 1));
    for (char *end = all; count > 0; count--)
        end = stpcpy(end, piece);
    return all;
}

TEST(length_is_counted_in_characters_and_never_cuts)
{
    write_skill("root/long", text("description: %s", repeated("a", 1100)));
    write_skill("root/wide", text("description: %s", repeated("茶", 400)));
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(description_of(catalog, "long"), repeated("a", 1100));
    CHECK_STR(description_of(catalog, "wide"), repeated("茶", 400));
    CHECK_STR(codes_of(catalog), "long_description");
    CHECK_HAS(message_of(catalog, 0), "\"long\"");
}

TEST(a_recovery_names_the_line_and_the_key)
{
    write_file("root/tea/SKILL.md", "\n---\nname: tea\ndescription: Use when: thirsty\n---\n");
    CHECK_HAS(message_of(scan_root("root"), 0), "line 4");
    CHECK_HAS(message_of(scan_root("root"), 0), "\"description\"");
}

TEST(a_recovery_says_that_it_left_a_line_out)
{
    write_skill("root/tea", "description: Brews tea\nand coffee.");
    CHECK_HAS(message_of(scan_root("root"), 0), "a line with no key and no indentation is ignored");
    write_skill("root/tea", "globs: *.c\ndescription:\nBrews tea.");
    CHECK_HAS(message_of(scan_root("root"), 0), "a line with no key and no indentation is ignored");
}

TEST(the_frontmatter_is_capped_and_the_file_is_not)
{
    const size_t room = 65536 - strlen("---\ndescription: Tea.\nx: \n---\n");
    write_skill("root/fits", text("description: Tea.\nx: %s", repeated("a", room)));
    write_skill("root/over", text("description: Tea.\nx: %s", repeated("a", room + 1)));
    write_file("root/plain/SKILL.md", repeated("Boil.\n", 20000));
    write_skill("root/vast", NULL);
    CHECK(truncate("root/vast/SKILL.md", (off_t)1 << 27) == 0);
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "fits vast");
    CHECK_STR(codes_of(catalog), "limit no_frontmatter");
    char *body = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_skill_read_body(skill_named(catalog, "vast"), &body, NULL, &err));
}

TEST(a_line_that_starts_like_a_fence_is_none_wherever_a_read_ends)
{
    for (size_t padding = 1005; padding < 1020; padding++) {
        write_skill("root/tea", text("x: %s\n---y: z\ndescription: Tea.", repeated("a", padding)));
        CHECK_STR(description_of(scan_root("root"), "tea"), "Tea.");
    }
}

TEST(nesting_aliases_and_anchors_are_bounded)
{
    const char *bomb = "a0: &a0 [x, x, x, x, x, x, x, x]";
    for (int i = 1; i < 30; i++)
        bomb = text("%s\na%d: &a%d [%sx]", bomb, i, i, repeated(text("*a%d, ", i - 1), 8));
    const char *nest = text("%s%s", repeated("[", 63), repeated("]", 63));
    write_skill("root/a", text("description: Tea.\nx: %s", nest));
    write_skill("root/b", text("description: Tea.\nx: [%s]", nest));
    write_skill("root/c", text("description: Tea.\nx: &x %s\ny: [*x]", nest));
    write_skill("root/d", text("description: Tea.\nx: %s", repeated("[", 60000)));
    write_skill("root/e", text("description: Tea.\n%s", bomb));
    write_skill("root/f", text("description: Use when: x\n%s", bomb));
    write_skill("root/g", text("description: Tea.\nx: [%s]", repeated("&a b, ", 1001)));
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(names_of(catalog), "a");
    CHECK_STR(codes_of(catalog), "limit limit limit limit limit limit");
    CHECK_HAS(message_of(catalog, 0), "64 levels");
    CHECK_HAS(message_of(catalog, 3), "aliases");

    write_skill("edge/fits", text("description: Tea.\nx: &x %s\ny: [*x, *x]", repeated("a", 32767)));
    write_skill("edge/over", text("description: Tea.\nx: &x %s\ny: [*x, *x]", repeated("a", 32768)));
    CHECK_STR(names_of(scan_root("edge")), "fits");
}

TEST(aliases_in_keys_that_fail_count_towards_a_limit)
{
    write_skill("root/tea", text("description: Tea.\nb: &b [%s]\nc: &c [%s]\n%s", repeated("[],", 1000),
                                 repeated("*b,", 20), repeated("a: [*c, *c] x\n", 100)));
    CHECK_STR(codes_of(scan_root("root")), "limit");
}

TEST(a_name_has_a_limit)
{
    write_skill("root/fits", text("description: Tea.\nname: %s", repeated("a", 1024)));
    write_skill("root/over", text("description: Tea.\nname: %s", repeated("b", 1025)));
    CHECK_STR(codes_of(scan_root("root")), "limit name_syntax");
}

TEST(conditions_the_hidden_flag_and_the_frontmatter_are_given)
{
    write_skill("root/tea",
                "conditions: [d, 5, [no], d]\nuse-when: c\nuse_when:\n  - b\nglobs: *.a, x\nhide: true\n"
                "Description: A description of some length.\nallowed-tools: {max-cups: 2}");
    write_skill("root/pot", "description: Pot.\nhide: yes");
    const gjc_catalog *catalog = scan_root("root");
    const gjc_skill *tea = skill_named(catalog, "tea");
    CHECK_INT(gjc_skill_condition_count(tea), 5);
    CHECK_STR(gjc_skill_condition(tea, 5), NULL);
    CHECK_INT(gjc_skill_is_hidden(tea), 1);
    CHECK_INT(gjc_skill_is_hidden(skill_named(catalog, "pot")), 0);

    remove_tree("root");
    char *json = NULL;
    OK(gjc_skill_to_json(tea, &json, &err));
    CHECK_STR(json_at(taken(json), "useWhen"), "[\"*.a, x\",\"b\",\"c\",\"d\",\"d\"]");
    OK(gjc_skill_frontmatter(tea, &json, &err));
    CHECK_STR(taken(json),
              "{\"conditions\":[\"d\",5,[\"no\"],\"d\"],\"useWhen\":\"c\",\"use_when\":[\"b\"],"
              "\"globs\":\"*.a, x\",\"hide\":true,\"description\":\"A description of some length.\","
              "\"allowedTools\":{\"maxCups\":2}}");
}

TEST(the_body_is_read_as_it_is_now_unless_the_frontmatter_changed)
{
    static const char content[] = "---\r\ndescription: A description of some length.\r\n---\r\n\r\n\x97\0end";
    write_skill("root/tea", NULL);
    write_bytes("root/tea/SKILL.md", content, sizeof content - 4);
    const gjc_skill *skill = skill_named(scan_root("root"), "tea");
    write_bytes("root/tea/SKILL.md", content, sizeof content - 1);
    char *body = NULL;
    size_t size = 0;
    OK(gjc_skill_read_body(skill, &body, &size, &err));
    CHECK(size == 7 && memcmp(body, "\r\n\x97\0end", 8) == 0);
    gjc_string_free(body);

    write_file("root/tea/SKILL.md", "---\r\ndescription: A description of SOME length.\r\n---\r\n");
    FAILS(GJC_ERR_MISMATCH, gjc_skill_read_body(skill, &body, &size, &err));
    remove_tree("root");
    FAILS(GJC_ERR_NOT_FOUND, gjc_skill_read_body(skill, &body, &size, &err));
}

TEST(any_bytes_give_a_skill_or_a_diagnostic)
{
    static const char *const pieces[] = {
        "description: ",
        "name: ",
        "globs: ",
        "\n",
        "\n",
        "\n ",
        "- ",
        "x",
        "\"",
        "'",
        "[",
        "]",
        "{",
        "}",
        ",",
        "&p ",
        "*p",
        "|\n",
        " #",
        "\t",
        "\r",
        "\\",
        ": ",
        "<!--",
        "-->",
        "<<: ",
        "\\ud83c",
        "Σ",
        "\u2028",
        "\x01",
        "!",
        "0x",
        "...",
        "? ",
        "\\0",
    };
    uint64_t seed = 11;
    enum {
        FILES = 1500
    };
    for (int i = 0; i < FILES; i++) {
        const char *yaml = i % 2 ? "description: " : "";
        for (uint32_t count = random_below(&seed, 16); count > 0; count--)
            yaml = text("%s%s", yaml, pieces[random_below(&seed, COUNT(pieces))]);
        write_skill(text("root/s%d", i), yaml);
    }
    const gjc_catalog *catalog = scan_root("root");
    size_t missing = 0;
    for (size_t i = 0; message_of(catalog, i); i++)
        missing += !strstr(message_of(catalog, i), "is loaded, but");
    CHECK_INT(gjc_catalog_count(catalog) + missing, FILES);
    CHECK(gjc_catalog_count(catalog) > FILES / 4 && strlen(everything_in(catalog)) > 0);
}

TEST(a_page_says_when_only_the_user_may_invoke_a_skill)
{
    write_skill("root/a", "description: d\ndisable-model-invocation: true");
    write_skill("root/b", "description: d\ndisable-model-invocation: false");
    CHECK_INT(gjc_skill_is_hidden(skill_named(scan_root("root"), "a")), 1);
    const char *json = run("gjc-skills discover --root root --json").out;
    CHECK_STR(json_at(json, "candidates.0.disableModelInvocation"), "true");
    CHECK_STR(json_at(json, "candidates.1.disableModelInvocation"), NULL);
    CHECK_HAS(run("gjc-skills discover --root root").out, "a/SKILL.md [disable-model-invocation]\nb\t");
}

TEST(a_linked_file_is_named_for_the_directory_of_its_link)
{
    write_file("store/1.md", "---\ndescription: One.\n---\n");
    write_file("store/2.md", "---\ndescription: Two.\n---\n");
    make_link("../../store/1.md", "root/tea/SKILL.md");
    make_link("../../store/2.md", "root/pot/SKILL.md");
    CHECK_STR(names_of(scan_root("root")), "pot tea");
    CHECK_STR(codes_of(scan_root("root")), "");
}

TEST(block_text_that_is_not_indented_loads_with_a_warning)
{
    write_skill("root/a", "description: |\nOne.\n- Two: three\nhide: true");
    write_skill("root/b", "description: >-\r\nOne\r\ntwo.\r\nname: b");
    write_skill("root/c", "description: |\nUse when: thirsty");
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(codes_of(catalog), "recovered_yaml recovered_yaml recovered_yaml");
    CHECK_STR(description_of(catalog, "a"), "One.\n- Two: three\n");
    CHECK_INT(gjc_skill_is_hidden(skill_named(catalog, "a")), 1);
    CHECK_STR(description_of(catalog, "b"), "One two.");
    CHECK_STR(description_of(catalog, "c"), "Use when: thirsty\n");
    CHECK_HAS(message_of(catalog, 0), "line 3: block text is not indented");
}

TEST_EACH(unicode_line_separators_are_ordinary_characters, 3)
{
    const char *value = text("a%sb", (const char *[]){"\xC2\x85", "\u2028", "\u2029"}[each]);
    write_skill("root/plain", text("description: %s", value));
    write_skill("root/quoted", text("description: \"%s\"", value));
    write_skill("root/block", text("description: |-\n  %s", value));
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(codes_of(catalog), "");
    for (size_t i = 0; i < 3; i++)
        CHECK_STR(gjc_skill_description(gjc_catalog_skill(catalog, i)), value);
}

TEST(the_roots_name_each_directory_that_may_become_a_skill)
{
    make_directories("root/empty");
    write_skill("root/unfinished", "");
    write_skill("root/a", "name: tea\ndescription: d");
    write_skill("root/shadowed", "name: tea\ndescription: d");
    char *json = NULL;
    OK(gjc_report_to_json(gjc_catalog_roots(scan_root("root")), &json, &err));
    const char *scanned = json_at(taken(json), "scanned");
    CHECK(strstr(scanned, "root/empty\"") && strstr(scanned, "root/unfinished\"") &&
          strstr(scanned, "root/shadowed\""));
}
