/* Any SKILL.md leaves the scan whole, and is either listed or explained. */
#include "fuzz.h"

#include "skills/frontmatter.h"

static void fuzz(char *input, size_t size)
{
    GJC_AUTO_JSON fields = NULL;
    unsigned doubts;
    REQUIRE(gjc_frontmatter_parse(input, size, &fields, &doubts, NULL) == GJC_OK && json_is_object(fields));

    put_file("skills/tea/SKILL.md", input, size);
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    gjc_page *page = NULL;
    char *json = NULL;
    REQUIRE(gjc_catalog_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_add_root(options, "skills", GJC_SOURCE_USER, 1, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_scan(options, &catalog, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_count(catalog) == 1 || gjc_report_count(gjc_catalog_diagnostics(catalog)) > 0);
    REQUIRE(gjc_catalog_page(catalog, "É t", 0, 0, &page, NULL) == GJC_OK &&
            gjc_page_to_json(page, &json, NULL) == GJC_OK);
    require_json(json);
    if (gjc_catalog_count(catalog) == 1) {
        const gjc_skill *skill = gjc_catalog_skill(catalog, 0);
        const gjc_skill *found = NULL;
        REQUIRE(gjc_catalog_find(catalog, gjc_skill_name(skill), &found, NULL) == GJC_OK && found == skill);
        REQUIRE(gjc_skill_to_json(skill, &json, NULL) == GJC_OK);
        require_json(json);
    }
    gjc_page_free(page);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
}
