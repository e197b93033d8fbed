/* What we feed jansson around a text changes neither the verdict nor the value. */
#include "fuzz.h"

static void fuzz(char *input, size_t size)
{
    GJC_AUTO_JSON ours = NULL;
    json_error_t problem;
    const gjc_status status = gjc_json_load(input, size, 0, &ours, &problem);
    if (status == GJC_ERR_LIMIT)
        return;
    const size_t mark = gjc_text_starts_with(input, "\xEF\xBB\xBF") ? 3 : 0;
    GJC_AUTO_JSON plain = json_loadb(input + mark, size - mark, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (plain && strlen(input) == size)
        REQUIRE(status == GJC_OK && json_equal(ours, plain));
    else
        REQUIRE(status == GJC_ERR_CORRUPT && problem.line >= 1 && problem.column >= 0);
}
