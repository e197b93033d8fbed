#include "skills/fields.h"

#include "base/text.h"
#include "skills/fold.h"

#include <utf8proc.h>

#define SPELLING(text, key)         \
    {                               \
        text, sizeof(text) - 1, key \
    }

static const struct spelling {
    const char *text;
    size_t length;
    enum gjc_skill_key key;
} spellings[] = {
    SPELLING("name", GJC_KEY_NAME),
    SPELLING("description", GJC_KEY_DESCRIPTION),
    SPELLING("enabled", GJC_KEY_ENABLED),
    SPELLING("hide", GJC_KEY_HIDE),
    SPELLING("disable-model-invocation", GJC_KEY_USER_ONLY),
    SPELLING("disableModelInvocation", GJC_KEY_USER_ONLY),
    SPELLING("globs", GJC_KEY_GLOBS),
    SPELLING("use_when", GJC_KEY_USE_WHEN_SNAKE),
    SPELLING("useWhen", GJC_KEY_USE_WHEN),
    SPELLING("use-when", GJC_KEY_USE_WHEN),
    SPELLING("conditions", GJC_KEY_CONDITIONS),
};

struct member {
    const gjc_node *key;
    const struct spelling *spelling;
    bool is_exact;
};

static struct member recognize(const gjc_yaml *tree, const gjc_node *key)
{
    const char *text = gjc_node_text(tree, key);
    for (const struct spelling *each = spellings; each < spellings + GJC_COUNT(spellings); each++) {
        const bool fits = key->length == each->length && (text[0] | 0x20) == each->text[0];
        const bool is_exact = fits && memcmp(text, each->text, each->length) == 0;
        if (is_exact || (fits && gjc_text_equals_any_case(text, each->text)))
            return (struct member){key, each, is_exact};
    }
    return (struct member){0};
}

static bool starts_invisibly(const char *text, size_t length)
{
    if (!(text[0] & 0x80))
        return false;
    const utf8proc_category_t category = utf8proc_category(gjc_fold_next(&text, text + length));
    return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_CF;
}

/* Fills the fields that are still absent, from the mapping's own keys and then from those that it merges. */
static void find_in(gjc_yaml *tree, const gjc_node *map, gjc_fields *fields)
{
    struct member members[GJC_KEY_COUNT] = {0};
    bool merges = false;
    const gjc_node *end = gjc_node_after(map);
    for (const gjc_node *key = map + 1; key < end; key = gjc_node_after(gjc_node_after(key))) {
        merges |= key->length == 2;
        const struct member member = recognize(tree, key);
        fields->has_invisible_key |= starts_invisibly(gjc_node_text(tree, key), key->length);
        struct member *earlier = member.key ? &members[member.spelling->key] : NULL;
        if (earlier && earlier->key)
            fields->repeated = member.spelling->text;
        if (earlier && (member.is_exact || !earlier->is_exact))
            *earlier = member;
    }
    for (size_t i = 0; i < GJC_KEY_COUNT; i++) {
        if (!members[i].key || fields->values[i])
            continue;
        fields->values[i] = gjc_node_after(members[i].key);
        if (!members[i].is_exact)
            memcpy(tree->text.data + members[i].key->text, members[i].spelling->text, members[i].key->length);
    }
    for (const gjc_node *key = map + 1; merges && key < end; key = gjc_node_after(gjc_node_after(key))) {
        const gjc_node *value = gjc_node_after(key);
        for (const gjc_node *merged = gjc_node_merged(tree, key, value);
             merged && merged < gjc_node_after(value); merged = gjc_node_after(merged))
            find_in(tree, merged, fields);
    }
}

gjc_fields gjc_fields_find(gjc_yaml *tree)
{
    gjc_fields fields = {0};
    find_in(tree, tree->nodes, &fields);
    return fields;
}
