/* From the names in a scope's directory back to keys. */
#include "store/handle.h"

#include "base/sha256.h"
#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"

static bool is_literal(char byte, size_t position)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' ||
           (byte == '-' && position > 0);
}

bool gjc_store_decode_stem(const char *stem, char key[GJC_KEY_NAME_MAX + 1])
{
    size_t length = 0;
    if (!*stem || strlen(stem) > GJC_KEY_NAME_MAX)
        return false;
    for (const char *next = strcmp(stem, "%") == 0 ? "" : stem; *next; length++) {
        uint8_t byte;
        if (is_literal(*next, length)) {
            key[length] = *next++;
        } else if (*next == '%' && strspn(next + 1, HEX_DIGITS) >= 2 && gjc_hex_decode(next + 1, 1, &byte) &&
                   byte != 0 && (length == 0 || !is_literal((char)byte, length))) {
            key[length] = (char)byte;
            next += 3;
        } else {
            return false;
        }
    }
    key[length] = '\0';
    const bool has_escaped_letter = stem[0] == '%' && is_literal(key[0], 0);
    return has_escaped_letter == gjc_key_is_device_name(key) && gjc_utf8_is_valid(key, length);
}

bool gjc_store_is_stem(const char *stem)
{
    char key[GJC_KEY_NAME_MAX + 1];
    if (stem[0] == '=')
        return strspn(stem + 1, HEX_DIGITS) == GJC_SHA256_HEX_SIZE - 1 && !stem[GJC_SHA256_HEX_SIZE];
    return gjc_store_decode_stem(stem, key);
}

gjc_status gjc_store_list_stems(const char *scope_path, gjc_store_stems *stems, gjc_error **error)
{
    gjc_file_names *names = &stems->names;
    GJC_TRY(gjc_file_list_directory(scope_path, names, error));
    size_t capacity = 0;
    if (!GJC_GROW(stems->items, capacity, names->count + 1))
        return gjc_fail_memory(error);
    /* The names are sorted and a stem has no dot, so a key's files are neighbours. */
    for (size_t i = 0; i < names->count; i++) {
        char *stem = names->text.data + (names->entries[i].name - names->text.data);
        char *suffix = strchr(stem, '.');
        const bool is_row = suffix && strcmp(suffix, GJC_STORE_ROW) == 0;
        if (!suffix || (!is_row && strcmp(suffix, GJC_STORE_MARK) != 0))
            continue;
        *suffix = '\0';
        if (stems->count > 0 && strcmp(stems->items[stems->count - 1].text, stem) == 0)
            stems->items[stems->count - 1].has_row |= is_row;
        else if (gjc_store_is_stem(stem))
            stems->items[stems->count++] = (struct gjc_store_stem){stem, is_row};
    }
    return GJC_OK;
}

gjc_status gjc_store_each_stem(const char *scope_path, gjc_stem_visitor *visit, void *context,
                               gjc_error **error)
{
    GJC_AUTO_STEMS stems = {0};
    GJC_TRY(gjc_store_list_stems(scope_path, &stems, error));
    for (size_t i = 0; i < stems.count; i++)
        GJC_TRY(visit(stems.items[i].text, context, error));
    return GJC_OK;
}

void gjc_store_stems_clear(gjc_store_stems *stems)
{
    gjc_os_free(stems->items);
    gjc_file_names_clear(&stems->names);
}
