/* No file of git's, or of another agent's settings or plugins, fails a scan. */
#include "fuzz.h"

#include "paths/repository.h"
#include "skills/toml.h"

static void fuzz(char *input, size_t size)
{
    /* Only the project's files name directories here, since those cannot lead out of the scratch directory.
     */
    static const char *const files[] = {"project/.claude/settings.json", "project/.gemini/settings.json",
                                        "project/opencode.json", "project/.github/copilot/settings.json",
                                        "project/.pi/settings.json"};
    static const char skill[] = "---\ndescription: Tea.\n---\n";
    gjc_error *error = NULL;
    if (input[0] != '{') {
        GJC_AUTO_JSON table = NULL;
        GJC_AUTO_FREE char *checkout = NULL;
        REQUIRE(succeeded(gjc_toml_parse(input, size, "config.toml", &table, &error), &error) ==
                json_is_object(table));
        put_file("tree/.git", "gitdir: ../repository/worktrees/a", 33);
        put_file("repository/worktrees/a/HEAD", "x", 1);
        put_file("repository/worktrees/a/commondir", "../..", 5);
        put_file("repository/worktrees/a/gitdir", "../../../tree/.git", 18);
        put_file("repository/config", input, size);
        put_file("other/.git", input, size);
        REQUIRE(gjc_repository_main_checkout("tree", &checkout, NULL) == GJC_OK && !checkout);
        (void)succeeded(gjc_repository_main_checkout("other", &checkout, &error), &error);
        REQUIRE(!checkout);
        return;
    }
    put_file("project/.git/HEAD", "", 0);
    put_file("project/.agents/skills/tea/SKILL.md", skill, strlen(skill));
    for (size_t i = 0; i < GJC_COUNT(files); i++)
        put_file(files[i], input, size);
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    REQUIRE(gjc_catalog_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_set_directory(options, "project", NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_ALL, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_scan(options, &catalog, NULL) == GJC_OK && gjc_catalog_count(catalog) >= 1);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
}
