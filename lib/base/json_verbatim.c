#include "base/json_verbatim.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/text.h"

gjc_status gjc_json_set_verbatim(char **field, const char *json, size_t length, const char *what,
                                 const char *path, gjc_error **error)
{
    if (length > GJC_JSON_VERBATIM_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, path, "the %s is larger than the limit of %zu bytes", what,
                        GJC_JSON_VERBATIM_MAX);
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(gjc_json_parse(json, length, path, &value, error));
    gjc_text_trim(&json, &length);
    char *copy = gjc_text_copy_n(json, length);
    if (!copy)
        return gjc_fail_memory(error);
    gjc_os_free(*field);
    *field = copy;
    return GJC_OK;
}
