/* Any settings are refused with a sentence, or leave a skill listed or explained. */
#include "fuzz.h"

static void fuzz(char *input, size_t size)
{
    static const char skill[] = "---\ndescription: Tea.\n---\n";
    const char *path = input[0] == '{' ? "project/.gjc/settings.json" : "project/.gjc/config.yml";
    put_file("project/.git/HEAD", "", 0);
    put_file("project/.gjc/skills/tea/SKILL.md", skill, strlen(skill));
    put_file(path, input, size);

    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    gjc_error *error = NULL;
    REQUIRE(gjc_catalog_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_set_directory(options, "project", NULL) == GJC_OK);
    if (succeeded(gjc_catalog_scan(options, &catalog, &error), &error)) {
        char *json = NULL;
        const gjc_report *diagnostics = gjc_catalog_diagnostics(catalog);
        REQUIRE(gjc_catalog_count(catalog) == 1 || gjc_report_count(diagnostics) > 0);
        REQUIRE(gjc_report_to_json(diagnostics, &json, NULL) == GJC_OK);
        require_json(json);
    }
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
    REQUIRE(unlink(path) == 0);
}
