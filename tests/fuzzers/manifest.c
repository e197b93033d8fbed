/* Any gajae-plugin.json is compiled or refused, and a refusal has gjc's code. */
#include "fuzz.h"

static void fuzz(char *input, size_t size)
{
    static const char subskill[] =
        "---\nname: s\nbinds_to: planner\nphase: prompt\nactivation_arg: go\ndescription: d\n---\n";
    if (access("bundle/t.js", F_OK) != 0) {
        put_file("bundle/t.js", "one\n", 4);
        put_file("bundle/s.md", subskill, strlen(subskill));
    }
    put_file("bundle/gajae-plugin.json", input, size);
    char *json = NULL;
    gjc_error *error = NULL;
    const gjc_status status = gjc_registry_compile("bundle", &json, &error);
    REQUIRE(status != GJC_ERR_REFUSED || gjc_error_code(error));
    if (succeeded(status, &error))
        require_json(json);
}
