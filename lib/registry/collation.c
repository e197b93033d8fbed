#include "registry/collation.h"

#include <stdlib.h>
#include <utf8proc.h>

struct letter {
    int32_t base; /* 0 at the end of the text */
    int32_t accent;
    bool is_upper;
};

static int32_t rank_of(int32_t lower)
{
    static const char marks[] = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    if (lower >= 0x80 || (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9'))
        return 0x100 + lower;
    const char *mark = strchr(marks, lower);
    return mark ? 0x80 + (int32_t)(mark - marks) : lower;
}

static struct letter next_letter(const char **text)
{
    const unsigned char byte = (unsigned char)**text;
    if (byte == 0)
        return (struct letter){0};
    if (byte < 0x80) {
        const bool is_upper = byte >= 'A' && byte <= 'Z';
        ++*text;
        return (struct letter){rank_of(is_upper ? byte | 0x20 : byte), 0, is_upper};
    }
    int32_t code_point;
    const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &code_point);
    *text += size > 0 ? size : 1;
    int32_t parts[4] = {0xFFFD};
    int boundary = 0;
    if (size > 0)
        (void)utf8proc_decompose_char(code_point, parts, GJC_COUNT(parts), UTF8PROC_DECOMPOSE, &boundary);
    const int32_t lower = utf8proc_tolower(parts[0]);
    return (struct letter){rank_of(lower), parts[1], lower != parts[0]};
}

int gjc_collate(const char *a, const char *b)
{
    for (; *a && *a == *b && !(*a & 0x80); a++)
        b++;
    int by_accent = 0;
    int by_case = 0;
    for (;;) {
        const struct letter left = next_letter(&a);
        const struct letter right = next_letter(&b);
        if (left.base != right.base)
            return left.base - right.base;
        if (left.base == 0)
            return by_accent ? by_accent : by_case;
        by_accent = by_accent ? by_accent : left.accent - right.accent;
        by_case = by_case ? by_case : left.is_upper - right.is_upper;
    }
}

static bool is_printable_or_end(char byte)
{
    return byte == '\0' || (byte >= ' ' && byte <= '~');
}

bool gjc_collation_is_exact(const char *a, const char *b)
{
    while (is_printable_or_end(*a) && is_printable_or_end(*b)) {
        const int32_t left = next_letter(&a).base;
        if (left != next_letter(&b).base || left == 0)
            return true;
    }
    return false;
}

struct sortable {
    json_t *object;
    const char *first;
    const char *second_key;
    size_t position;
};

static int compare_sortables(const void *a, const void *b)
{
    const struct sortable *left = a;
    const struct sortable *right = b;
    int order = gjc_collate(left->first, right->first);
    if (order == 0 && left->second_key)
        order = gjc_collate(json_string_value(json_object_get(left->object, left->second_key)),
                            json_string_value(json_object_get(right->object, left->second_key)));
    return order ? order : (left->position > right->position) - (left->position < right->position);
}

gjc_status gjc_collation_sort(json_t *objects, const char *first, const char *second, gjc_error **error)
{
    const size_t count = json_array_size(objects);
    GJC_AUTO_FREE struct sortable *items = gjc_os_alloc((count + 1) * sizeof *items);
    if (!items)
        return gjc_fail_memory(error);
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_array_get(objects, i);
        items[i] = (struct sortable){object, json_string_value(json_object_get(object, first)), second, i};
        is_sorted = is_sorted && (i == 0 || compare_sortables(&items[i - 1], &items[i]) < 0);
    }
    if (is_sorted)
        return GJC_OK;
    qsort(items, count, sizeof *items, compare_sortables);
    for (size_t i = 0; i < count; i++)
        json_incref(items[i].object);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(objects, i, items[i].object);
    return GJC_OK;
}
