#include "base/json_writer.h"
#include "skills/fence.h"
#include "skills/frontmatter.h"
#include "skills/recovery.h"
#include "support/test.h"

enum {
    SURE = 0,
    RECOVERED = GJC_FRONTMATTER_RECOVERED,
    DIFFERS = GJC_FRONTMATTER_MAY_DIFFER
};

static char *written(json_t *value)
{
    gjc_json_writer writer = {.keeps_key_order = true};
    gjc_json_value(&writer, NULL, value);
    json_decref(value);
    return taken(gjc_buffer_take(&writer.text));
}

static char *parsed(const char *content, unsigned *doubts)
{
    json_t *fields = NULL;
    OK(gjc_frontmatter_parse(content, strlen(content), &fields, doubts, &err));
    return written(fields);
}

static const struct {
    const char *yaml;
    const char *json;
    unsigned doubts;
} blocks[] = {
    {"", "{}", SURE},
    {"# nothing\n", "{}", SURE},
    {"use-when: a\nbinds_to: b\nx:\n  deep-key: [{a-b: 1, a-B: 2}]\n",
     "{\"useWhen\":\"a\",\"binds_to\":\"b\",\"x\":{\"deepKey\":[{\"aB\":1,\"a-B\":2}]}}", SURE},
    {"a: [yes, no, off, False, TRUE, ~, Null, 2026-01-02, '1']\n",
     "{\"a\":[\"yes\",\"no\",\"off\",false,true,null,null,\"2026-01-02\",\"1\"]}", SURE},
    {"a: [0x1F, 0o17, 017, +1.50, .5e1, -2., 1e, 1_0, 1.2.3, .]\n",
     "{\"a\":[31,15,17,1.5,5,-2,\"1e\",\"1_0\",\"1.2.3\",\".\"]}", SURE},
    {"a: b,\r\nc: >\r\n  d\r\n", "{\"a\":\"b,\",\"c\":\"d\\n\"}", SURE},
    {"a: [.inf, 1e999]\n", "{\"a\":[null,null]}", DIFFERS},
    {"a: \"x\ty\" \nb: c <!-- d -->\n", "{\"a\":\"x\\ty\",\"b\":\"c <!-- d -->\"}", DIFFERS},
    {"a: &x {p: 1, q: 1}\nb:\n  q: 2\n  <<: [*x, {p: 3, r: 3}]\n",
     "{\"a\":{\"p\":1,\"q\":1},\"b\":{\"q\":2,\"p\":1,\"r\":3}}", DIFFERS},
    {"a: !!str 1\n", "{\"a\":\"1\"}", DIFFERS},
    {"a: 1\na: 2\n", "{\"a\":2}", DIFFERS},
    {"a: {{b}}\n", "{\"a\":{}}", DIFFERS},
    {"a: [\nb\n]\n", "{\"a\":[\"b\"]}", DIFFERS},
    {"a: 1\n...\n", "{\"a\":1}", DIFFERS},
    {"a: \"x\ny\"\n", "{\"a\":\"x y\"}", RECOVERED},
    {"a: \"x\",\nb: y,\n", "{\"a\":\"x\",\"b\":\"y\"}", RECOVERED},
    {"a:\n\t- x\nb: \"y\tz\"\n", "{\"a\":[\"x\"],\"b\":\"y\\tz\"}", RECOVERED},
    {"<!--\na: 1\n-->\nb: c <!-- d -->\n", "{\"b\":\"c <!-- d -->\"}", RECOVERED},
    {"a: \"x\" <!-- d -->\n", "{\"a\":\"x\"}", RECOVERED},
    {"a: \"\\ud83c\\udf75\"\n", "{\"a\":\"\xF0\x9F\x8D\xB5\"}", RECOVERED},
    {"a: &x [1]\nb: c: d\n  e\n# f\ng: *x\nh: false\nstray\n",
     "{\"a\":[1],\"b\":\"c: d e\",\"g\":[1],\"h\":false}", RECOVERED},
    {"a:x\n", "{\"a\":\"x\"}", RECOVERED},
    {"- a\n", "{}", RECOVERED},
    {"a: &x [*x]\n", "{\"a\":\"&x [*x]\"}", RECOVERED},
    {"a: 1\n--- b\nc: 2\n", "{\"a\":1,\"c\":2}", RECOVERED},
};

TEST_EACH(blocks_give_their_fields_and_doubts, COUNT(blocks))
{
    unsigned doubts = 99;
    CHECK_STR(parsed(text("---\n%s---\nBody.\n---\nz: 1\n", blocks[each].yaml), &doubts), blocks[each].json);
    CHECK_INT(doubts & RECOVERED ? RECOVERED : doubts, blocks[each].doubts);
}

static const struct {
    const char *content;
    const char *json;
    unsigned doubts;
} files[] = {
    {"", "{}", SURE},
    {"# Tea\n---\na: 1\n---\n", "{}", SURE},
    {"---\na: 1\n----\n", "{}", SURE},
    {"--- \t\na: 1\n---", "{\"a\":1}", SURE},
    {"---\na: 1\n---\n\x97<!-- b -->", "{\"a\":1}", SURE},
    {"\xEF\xBB\xBF---\na: 1\n---\n", "{\"a\":1}", DIFFERS},
    {" \n\r\n---\na: 1\n---\n", "{\"a\":1}", DIFFERS},
    {"---\ra: 1\r---\r", "{\"a\":1}", DIFFERS},
    {"<!-- b -->---\na: 1\n---\n", "{}", DIFFERS},
    {"---\na: \x97\n---\n", "{}", DIFFERS},
};

TEST_EACH(files_give_their_fields_and_doubts, COUNT(files))
{
    unsigned doubts = 99;
    CHECK_STR(parsed(files[each].content, &doubts), files[each].json);
    CHECK_INT(doubts, files[each].doubts);
}

TEST(a_part_of_a_file_never_gives_another_fence_than_the_whole)
{
    const char content[] = "\xEF\xBB\xBF \r\n--- \r\na: 1\r\n---x\r\n--- y\r\n---\r\nBody";
    for (size_t length = 0; length < sizeof content; length++) {
        gjc_fence fence = {0};
        const size_t body = sizeof content - sizeof "Body";
        CHECK_INT(gjc_fence_find(content, length, false, &fence),
                  length < body ? GJC_FENCE_NEEDS_MORE : GJC_FENCE_FOUND);
        CHECK_INT(fence.body, length < body ? 0 : body);
    }
}

static char *read_with(gjc_yaml *tree, const char *yaml)
{
    gjc_recovery recovery;
    bool is_lossy = false;
    CHECK_INT(gjc_recovery_read(tree, yaml, strlen(yaml), &recovery), GJC_OK);
    return text("%s %zu", written(gjc_yaml_to_json(tree, &is_lossy)), recovery.line);
}

TEST(no_file_changes_how_the_next_one_is_read)
{
    static const char *const pieces[] = {
        "a: ",  "b: ", "\n",  "\n", "\n  ", "- ",   "x",         "\"",       "'",  "[",
        "]",    "{",   "}",   ", ", "&p ",  "*p",   "|\n",       ">+",       " #", "\t",
        "\r\n", "\\",  "...", "? ", "--- ", "<<: ", "%YAML 1.1", "\xC2\x85",
    };
    uint64_t seed = 4;
    GJC_AUTO_YAML used = {0};
    for (int round = 0; round < 5000; round++) {
        const char *yaml = "";
        for (uint32_t count = random_below(&seed, 10); count > 0; count--)
            yaml = text("%s%s", yaml, pieces[random_below(&seed, COUNT(pieces))]);
        yaml = text("%s%s\n", round % 2 ? "k: " : "", yaml);
        GJC_AUTO_YAML fresh = {0};
        const char *expected = read_with(&fresh, yaml);
        const char *actual = read_with(&used, yaml);
        CHECK_MSG(strcmp(actual, expected) == 0, "%s gave %s, not %s", yaml, actual, expected);
    }
}

TEST(failures_leak_nothing)
{
    const char content[] = "---\na: &x [1.5, {b-c: d}]\ne: f: g\nh:\n  <<: {i: *x}\n---\n";
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        json_t *fields = NULL;
        unsigned doubts = 0;
        if (FAULTED(&sweep, gjc_frontmatter_parse(content, strlen(content), &fields, &doubts, &err)) ==
            GJC_OK)
            CHECK_STR(written(fields),
                      "{\"a\":[1.5,{\"bC\":\"d\"}],\"e\":\"f: g\",\"h\":{\"i\":[1.5,{\"bC\":\"d\"}]}}");
    }
}

/* Enough of each to make libyaml grow its strings, stacks and queue. */
TEST(a_failed_allocation_in_libyaml_is_never_read_as_bad_yaml)
{
    const char *word = text("%040d", 7);
    const char *content =
        text("---\nplain: x%s\n  x%s\nquoted: \"%s\n\n  \\u00e9\"\nblock: >+\n  %s\n\n\n"
             "anchored: &%s !<tag:%s> [a]\nagain: *%s\n? key\n: !!str 1\n"
             "deep: [[[[[[[[[[[[[[[[[[{a: b}]]]]]]]]]]]]]]]]]]\nlist:\n- - a\n- b: c\n---\n",
             word, word, word, word, word, word, word);
    json_t *fields = NULL;
    unsigned usual_doubts = 0;
    fault_deny("yaml_alloc", NULL, ENOMEM);
    if (gjc_frontmatter_parse(content, strlen(content), &fields, &usual_doubts, NULL) == GJC_OK) {
        CHECK(!fault_fired());
        SKIP("this libyaml is bound to its own allocator");
    }
    fault_clear();
    OK(gjc_frontmatter_parse(content, strlen(content), &fields, &usual_doubts, &err));
    const char *expected = written(fields);
    CHECK_STR(json_at(expected, "again.0"), "a");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        unsigned doubts = 0;
        const gjc_status status =
            FAULTED(&sweep, gjc_frontmatter_parse(content, strlen(content), &fields, &doubts, &err));
        CHECK(status == GJC_ERR_NO_MEMORY || (status == GJC_OK && doubts == usual_doubts));
        if (status == GJC_OK)
            CHECK_STR(written(fields), expected);
    }
}
