/* Any SKILL.md gets a verdict, and discovery loads one that is valid even by the strict rules. */
#include "fuzz.h"

static void fuzz(char *input, size_t size)
{
    put_file("root/tea/SKILL.md", input, size);
    gjc_value *result = NULL;
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    REQUIRE(gjc_skills_validate("root", GJC_VALIDATE_STRICT, &result, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_options_add_root(options, "root", GJC_SOURCE_USER, 1, NULL) == GJC_OK);
    REQUIRE(gjc_catalog_scan(options, &catalog, NULL) == GJC_OK);
    REQUIRE(gjc_value_type(gjc_value_member(result, "valid")) == GJC_VALUE_FALSE ||
            gjc_catalog_count(catalog) == 1);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
    gjc_value_free(result);
}
