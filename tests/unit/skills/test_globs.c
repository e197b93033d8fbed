#include "skills/glob.h"
#include "support/test.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *name)
{
    GJC_AUTO_FREE gjc_glob *glob = NULL;
    GJC_AUTO_BUFFER scratch = {0};
    OK(gjc_glob_compile(pattern, &glob, &err));
    return gjc_glob_matches(glob, name, strlen(name), &scratch);
}

static const struct {
    const char *pattern;
    const char *yes;
    const char *no;
} cases[] = {
    {"", "", "a"},
    {"*", ".a:b", "a/b"},
    {"t?a", "t茶a", "t/a"},
    {"tea", "tea", "Tea"},
    {"tea", "tea", "teapot"},
    {"**", "a/b/c", NULL},
    {"**/b", "b", "ab"},
    {"**/b", "x/y/b", "x/yb"},
    {"a/**/b", "a/b", "a/xb"},
    {"a/**", "a/x/y", "b/x"},
    {"a**", "abc", "a/c"},
    {"**a", "ba", "b/a"},
    {"{x,**/b}", "p/q/b", "p/x"},
    {"[a-c]", "b", "d"},
    {"[!a]", "b", "a"},
    {"[^a]", "가", "a"},
    {"[가-나]", "각", "다"},
    {"[]a]", "]", "b"},
    {"[a-]", "-", "b"},
    {"[\\]]", "]", "\\"},
    {"{a,b{c,*d},}", "bxd", "b"},
    {"x{a,}", "x", "x,"},
    {"{[,}],b}", "}", "["},
    {"!a*", "b", "ab"},
    {"!!a*", "ab", "b"},
    {"a!", "a!", "a"},
    {"\\*\\{a\\}", "*{a}", "x{a}"},
    {"[a", "[a", "a"},
    {"{a,{b,c}", "{a,c", "a"},
    {"a\\", "a\\", "a"},
};

TEST(the_dialect_is_buns)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_MSG(matches(cases[i].pattern, cases[i].yes), "%s misses %s", cases[i].pattern, cases[i].yes);
        CHECK_MSG(!cases[i].no || !matches(cases[i].pattern, cases[i].no), "%s matches %s", cases[i].pattern,
                  cases[i].no);
    }
}

/* Expands the innermost braces, and leaves the rest to the C library. */
static bool reference(const char *pattern, const char *name)
{
    const char *open = strrchr(pattern, '{');
    if (!open)
        return fnmatch(pattern, name, 0) == 0;
    const char *close = strchr(open, '}');
    for (const char *start = open + 1; start <= close; start += strcspn(start, ",}") + 1)
        if (reference(text("%.*s%.*s%s", (int)(open - pattern), pattern, (int)strcspn(start, ",}"), start,
                           close + 1),
                      name))
            return true;
    return false;
}

static const char *random_pattern(uint64_t *seed, int depth)
{
    static const char *const atoms[] = {"a", "b", "*", "?", "[ab]", "[!a]"};
    const char *pattern = "";
    for (uint32_t count = random_below(seed, 4); count > 0; count--) {
        const char *first = depth > 0 && random_below(seed, 4) == 0 ? random_pattern(seed, depth - 1) : NULL;
        pattern = first ? text("%s{%s,%s}", pattern, first, random_pattern(seed, depth - 1))
                        : text("%s%s", pattern, atoms[random_below(seed, COUNT(atoms))]);
    }
    return pattern;
}

TEST(it_agrees_with_expanding_braces_and_fnmatch)
{
    uint64_t seed = 7;
    for (int round = 0; round < 5000; round++) {
        const char *pattern = random_pattern(&seed, 2);
        char name[6] = "";
        for (uint32_t i = random_below(&seed, sizeof name); i > 0; i--)
            name[i - 1] = "abc"[random_below(&seed, 3)];
        CHECK_MSG(matches(pattern, name) == reference(pattern, name), "%s on %s", pattern, name);
    }
}

/* A matcher that backtracks would never finish. */
TEST(no_pattern_takes_exponential_time)
{
    const char *pattern = "";
    for (int i = 0; i < 100; i++)
        pattern = text("%s*0{0,,*}", pattern);
    CHECK(!matches(text("%s1", pattern), text("%01000d", 0)));
    CHECK(matches(text("%s1", pattern), text("%01000d", 1)));
}

TEST(length_and_nesting_are_limited)
{
    gjc_glob *glob = NULL;
    CHECK(matches(text("%01024d", 0), text("%01024d", 0)));
    FAILS(GJC_ERR_LIMIT, gjc_glob_compile(text("%01025d", 0), &glob, &err));
    CHECK(matches("{{{{{{{{{{{{{{{{a}}}}}}}}}}}}}}}}", "a"));
    FAILS(GJC_ERR_LIMIT, gjc_glob_compile("{{{{{{{{{{{{{{{{{a}}}}}}}}}}}}}}}}}", &glob, &err));
}
