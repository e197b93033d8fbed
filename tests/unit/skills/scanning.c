#include "scanning.h"

#include "base/path.h"

/* They stay reachable until the test's process ends. */
static void *hold(void *handle)
{
    void **holder = keep(malloc(sizeof *holder));
    return *holder = handle;
}

void write_skill(const char *directory, const char *yaml)
{
    write_file(text("%s/SKILL.md", directory),
               text("---\n%s\n---\nBody.\n", yaml ? yaml : text("description: in %s", directory)));
}

void make_link(const char *target, const char *path)
{
    make_directories(taken(gjc_path_parent(path)));
    CHECK(symlink(target, path) == 0);
}

char *nested(const char *open, size_t count, const char *middle, const char *close)
{
    gjc_buffer all = {0};
    for (size_t i = 0; i <= 2 * count; i++)
        gjc_buffer_add_text(&all, i < count ? open : i == count ? middle : close);
    return taken(gjc_buffer_take(&all));
}

gjc_catalog_options *default_options(void)
{
    gjc_catalog_options *options = NULL;
    OK(gjc_catalog_options_new(&options, &err));
    return hold(options);
}

gjc_catalog_options *root_options(const char *root, int32_t depth)
{
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_add_root(options, root, GJC_SOURCE_USER, depth, &err));
    return options;
}

void enter_project(void)
{
    static const char *const variables[] = {
        "CLAUDE_CONFIG_DIR",   "CLAUDE_CODE_PLUGIN_CACHE_DIR", "CODEX_HOME",
        "GEMINI_CLI_HOME",     "OPENCODE_CONFIG_DIR",          "COPILOT_HOME",
        "COPILOT_SKILLS_DIRS", "GEMINI_CLI_TRUST_WORKSPACE",   "GEMINI_RESTRICTED_MODE"};
    for (size_t i = 0; i < COUNT(variables); i++)
        unsetenv(variables[i]);
    make_directories("home");
    make_directories("work/.git");
    CHECK(chdir("work") == 0);
}

gjc_catalog *scan(const gjc_catalog_options *options)
{
    gjc_catalog *catalog = NULL;
    OK(gjc_catalog_scan(options, &catalog, &err));
    return hold(catalog);
}

gjc_catalog *scan_layouts(uint32_t layouts)
{
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_layouts(options, layouts, &err));
    return scan(options);
}

gjc_catalog *scan_root(const char *root)
{
    return scan(root_options(root, 1));
}

gjc_catalog *refreshed(const gjc_catalog *catalog)
{
    gjc_catalog *fresh = NULL;
    OK(gjc_catalog_refresh(catalog, NULL, &fresh, &err));
    return hold(fresh);
}

gjc_page *page_of(const gjc_catalog *catalog, const char *query, int64_t offset, int64_t limit)
{
    gjc_page *page = NULL;
    OK(gjc_catalog_page(catalog, query, offset, limit, &page, &err));
    return hold(page);
}

const gjc_skill *skill_named(const gjc_catalog *catalog, const char *name)
{
    const gjc_skill *skill = NULL;
    OK(gjc_catalog_find(catalog, name, &skill, &err));
    return skill;
}

const char *description_of(const gjc_catalog *catalog, const char *name)
{
    return gjc_skill_description(skill_named(catalog, name));
}

static void add_word(gjc_buffer *words, const char *word)
{
    gjc_buffer_format(words, "%s%s", words->length > 0 ? " " : "", word);
}

char *names_of(const gjc_catalog *catalog)
{
    gjc_buffer words = {0};
    for (size_t i = 0; i < gjc_catalog_count(catalog); i++)
        add_word(&words, gjc_skill_name(gjc_catalog_skill(catalog, i)));
    return taken(gjc_buffer_take(&words));
}

char *names_on(const gjc_page *page)
{
    gjc_buffer words = {0};
    for (size_t i = 0; i < gjc_page_count(page); i++)
        add_word(&words, gjc_skill_name(gjc_page_skill(page, i)));
    return taken(gjc_buffer_take(&words));
}

char *codes_of(const gjc_catalog *catalog)
{
    gjc_buffer words = {0};
    for (size_t i = 0; i < gjc_report_count(gjc_catalog_diagnostics(catalog)); i++)
        add_word(&words, gjc_report_outcome(gjc_catalog_diagnostics(catalog), i));
    return taken(gjc_buffer_take(&words));
}

const char *message_of(const gjc_catalog *catalog, size_t index)
{
    return gjc_report_reason(gjc_catalog_diagnostics(catalog), index);
}

char *everything_in(const gjc_catalog *catalog)
{
    gjc_buffer words = {0};
    char *json = NULL;
    for (size_t i = 0; i < gjc_catalog_count(catalog); i++) {
        OK(gjc_skill_to_json(gjc_catalog_skill(catalog, i), &json, &err));
        add_word(&words, taken(json));
    }
    OK(gjc_report_to_json(gjc_catalog_diagnostics(catalog), &json, &err));
    add_word(&words, taken(json));
    OK(gjc_report_to_json(gjc_catalog_roots(catalog), &json, &err));
    add_word(&words, taken(json));
    return taken(gjc_buffer_take(&words));
}
