#include "skills/names.h"

#include "base/text.h"
#include "skills/fold.h"

#include <utf8proc.h>

size_t gjc_count_code_points(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (text[i] & 0xC0) != 0x80;
    return count;
}

bool gjc_name_is_plain(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((name[i] < 'a' || name[i] > 'z') && (name[i] < '0' || name[i] > '9') && name[i] != '-')
            return false;
    return true;
}

bool gjc_name_follows_syntax(const char *name, size_t length)
{
    const bool is_plain = gjc_name_is_plain(name, length);
    for (const char *at = name, *end = at + length; !is_plain && at < end;) {
        const int32_t code_point = gjc_fold_next(&at, end);
        const utf8proc_category_t category = utf8proc_category(code_point);
        const bool is_letter_or_digit = category >= UTF8PROC_CATEGORY_LL && category <= UTF8PROC_CATEGORY_NO;
        if (code_point != '-' && (!is_letter_or_digit || category == UTF8PROC_CATEGORY_LT))
            return false;
    }
    return length > 0 && name[0] != '-' && name[length - 1] != '-' && !memmem(name, length, "--", 2) &&
           (length <= GJC_NAME_LENGTH_MAX || gjc_count_code_points(name, length) <= GJC_NAME_LENGTH_MAX);
}

bool gjc_name_equals(gjc_buffer *scratch, const char *name, size_t length, const char *directory,
                     size_t directory_length)
{
    if (length == directory_length && memcmp(name, directory, length) == 0)
        return true;
    if (!gjc_utf8_is_valid(directory, directory_length))
        return false;
    const size_t start = scratch->length;
    gjc_fold_compose(scratch, name, length);
    const size_t composed = scratch->length - start;
    gjc_fold_compose(scratch, directory, directory_length);
    const bool is_same = !scratch->failed && scratch->length - start == 2 * composed &&
                         memcmp(scratch->data + start, scratch->data + start + composed, composed) == 0;
    gjc_buffer_set_length(scratch, start);
    return is_same;
}
