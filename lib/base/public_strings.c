/* Strings that cross the public interface. They are apart from buffer.c and text.c, which error.c builds on.
 */
#include "base/error.h"
#include "base/text.h"

gjc_status gjc_text_set(char **field, const char *text, gjc_error **error)
{
    char *copy = text ? gjc_text_copy(text) : NULL;
    if (text && !copy)
        return gjc_fail_memory(error);
    gjc_os_free(*field);
    *field = copy;
    return GJC_OK;
}

gjc_status gjc_text_check(const char *text, const char *what, size_t limit, gjc_error **error)
{
    const size_t length = strnlen(text, limit + 1);
    if (length > limit)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the %s is longer than the limit of %zu bytes", what,
                        limit);
    if (!gjc_utf8_is_valid(text, length))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the %s is not UTF-8 text", what);
    return GJC_OK;
}

gjc_status gjc_buffer_give(gjc_buffer *buffer, char **string, gjc_error **error)
{
    char *taken = gjc_buffer_take(buffer);
    if (!taken)
        return gjc_fail_memory(error);
    *string = taken;
    return GJC_OK;
}

void gjc_string_free(char *string)
{
    gjc_os_free(string);
}
