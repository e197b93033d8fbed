#include "store/rules.h"

#include "base/text.h"

#include <stdlib.h>

/* The message names this many violations, and the details take more until they have this many bytes. */
#define MOST_IN_MESSAGE 20
#define DETAILS_SIZE ((size_t)1024 * 1024)
#define LONGEST_QUOTE 200
#define SEPARATORS "./[" /* the last so that `tools[0].deny` is seen to lead into a list */

gjc_status gjc_store_restrict(gjc_store *store, const char *field, int32_t rule, gjc_error **error)
{
    GJC_REQUIRE(store && field, error);
    GJC_REQUIRE_THAT(rule == GJC_STORE_GROW_ONLY || rule == GJC_STORE_SHRINK_ONLY, error,
                     "the rule must be GJC_STORE_GROW_ONLY or GJC_STORE_SHRINK_ONLY");
    GJC_REQUIRE_THAT(field[0], error, "the name of the list is empty");
    GJC_TRY(gjc_text_check(field, "name of the list", GJC_STORE_KEY_MAX, error));
    GJC_AUTO_BUFFER rules = {0};
    gjc_buffer_add(&rules, store->rules.data, store->rules.length);
    gjc_buffer_add_char(&rules, (char)rule);
    gjc_buffer_add(&rules, field, strlen(field) + 1);
    if (rules.failed)
        return gjc_fail_memory(error);
    const gjc_buffer before = store->rules;
    store->rules = rules;
    rules = before;
    return GJC_OK;
}

const gjc_buffer *gjc_store_rules_for(const gjc_buffer *rules, uint32_t flags)
{
    return rules->length > 0 && !(flags & GJC_STORE_OPERATOR) ? rules : NULL;
}

struct check {
    gjc_store_violations *violations;
    const char *key;
    const char *field;
};

static void add_shortened(gjc_buffer *sentence, const char *before, const char *text)
{
    const size_t length = gjc_utf8_prefix(text, strnlen(text, LONGEST_QUOTE));
    gjc_buffer_format(sentence, "%s%.*s%s", before, (int)length, text, text[length] ? "..." : "");
}

static void add_violation(const struct check *check, const char *reason, const char *words, const char *item)
{
    gjc_store_violations *violations = check->violations;
    gjc_json_writer *details = &violations->details;
    if (violations->count++ == 0) {
        gjc_json_begin_object(details, NULL);
        gjc_json_begin_array(details, "reasons");
    }
    if (violations->count <= MOST_IN_MESSAGE) {
        gjc_buffer *sentence = &violations->sentence;
        add_shortened(sentence, violations->count > 1 ? "; '" : "'", check->field ? check->field : "value");
        add_shortened(sentence, "' of '", check->key);
        gjc_buffer_add_text(sentence, "' ");
        add_shortened(sentence, words, item ? item : "");
    }
    if (details->text.length >= DETAILS_SIZE) {
        violations->omitted++;
        return;
    }
    gjc_json_begin_object(details, NULL);
    gjc_json_text(details, "key", check->key);
    gjc_json_text(details, "field", check->field);
    gjc_json_text(details, "reason", reason);
    if (item)
        gjc_json_raw(details, "item", item, strlen(item));
    gjc_json_end_object(details);
}

/* A list's items as compact JSON texts, sorted, so that comparing two lists is not quadratic. */
struct items {
    gjc_json_writer writer;
    const char **texts;
    size_t count;
};

static void clear_items(struct items *items)
{
    gjc_json_writer_clear(&items->writer);
    gjc_os_free(items->texts);
}

static bool sort_items(const json_t *list, struct items *items)
{
    items->count = json_array_size(list);
    items->writer.keeps_integers = true;
    for (size_t i = 0; i < items->count; i++) {
        items->writer.has_sibling = false;
        gjc_json_value(&items->writer, NULL, json_array_get(list, i));
        gjc_buffer_add_char(&items->writer.text, '\0');
    }
    size_t capacity = 0;
    if (items->writer.text.failed || !GJC_GROW(items->texts, capacity, items->count + 1))
        return false;
    const char *text = items->writer.text.data;
    for (size_t i = 0; i < items->count; i++, text += strlen(text) + 1)
        items->texts[i] = text;
    qsort(items->texts, items->count, sizeof *items->texts, gjc_text_compare_items);
    return true;
}

/* Adds a violation for each item of `part` that is not in `whole`. Gives false if memory ran out. */
static bool require_subset(const struct check *check, const json_t *part, const json_t *whole,
                           const char *reason, const char *words)
{
    __attribute__((cleanup(clear_items))) struct items part_items = {0};
    __attribute__((cleanup(clear_items))) struct items whole_items = {0};
    if (!sort_items(part, &part_items) || !sort_items(whole, &whole_items))
        return false;
    for (size_t i = 0; i < part_items.count; i++)
        if ((i == 0 || strcmp(part_items.texts[i - 1], part_items.texts[i]) != 0) &&
            !bsearch(&part_items.texts[i], whole_items.texts, whole_items.count, sizeof *whole_items.texts,
                     gjc_text_compare_items))
            add_violation(check, reason, words, part_items.texts[i]);
    return true;
}

static bool compare_field(const struct check *check, int rule, const json_t *old, const json_t *new)
{
    if ((old && !json_is_array(old)) || (new && !json_is_array(new))) {
        if (!json_equal(old, new))
            add_violation(check, "not_a_list", "is not a list before and after", NULL);
    } else if (rule == GJC_STORE_GROW_ONLY) {
        return require_subset(check, old, new, "item_removed", "would lose ");
    } else if (old && new) {
        return require_subset(check, new, old, "item_added", "would gain ");
    } else if (old) {
        add_violation(check, "list_removed", "would be removed, and then restrict nothing", NULL);
    }
    return true;
}

/* Places that are still to be compared. A value nests too deeply to recurse on a small stack. */
struct places {
    struct place {
        json_t *old;
        json_t *new;
        const char *path; /* what is left of it, or NULL at the list */
    } * items;
    size_t count;
    size_t capacity;
};

static void clear_places(struct places *places)
{
    gjc_os_free(places->items);
}

static bool add_place(struct places *places, struct place place)
{
    if (!GJC_GROW(places->items, places->capacity, places->count + 1))
        return false;
    places->items[places->count++] = place;
    return true;
}

/* Adds each member of `side` (the old or the new object) whose name is the path's next part. A name may
 * itself hold a separator, so several can match. */
static bool add_members(struct places *places, const struct place *parent, json_t *side)
{
    GJC_EACH_MEMBER (member, side) {
        const char *name = json_object_iter_key(member);
        if (!gjc_text_starts_with(parent->path, name))
            continue;
        const char *end = parent->path + strlen(name);
        const struct place place = {json_object_get(parent->old, name), json_object_get(parent->new, name),
                                    *end ? end + 1 : NULL};
        const bool was_added = side == parent->new &&place.old;
        if (!was_added && (!*end || strchr(SEPARATORS, *end)) && !add_place(places, place))
            return false;
    }
    return true;
}

/* Compares every list that the check's path can mean. Gives false if memory ran out. */
static bool compare_path(const struct check *check, int rule, json_t *old, json_t *new)
{
    __attribute__((cleanup(clear_places))) struct places places = {0};
    struct place root = {json_is_object(old) ? old : NULL, json_is_object(new) ? new : NULL, check->field};
    bool has_memory = add_place(&places, root);
    if (strchr(SEPARATORS, *root.path++))
        has_memory = has_memory && add_place(&places, root);
    while (has_memory && places.count > 0) {
        const struct place place = places.items[--places.count];
        if (!place.path) {
            has_memory = compare_field(check, rule, place.old, place.new);
            continue;
        }
        /* The path does not lead into a list, so any change there might loosen what it was meant to name. */
        if ((json_is_array(place.old) || json_is_array(place.new)) && !json_equal(place.old, place.new))
            add_violation(check, "not_an_object", "leads through a list, which would change", NULL);
        has_memory = add_members(&places, &place, place.old) && add_members(&places, &place, place.new);
    }
    return has_memory;
}

/* Keeps integers exact, since two neighbouring 64-bit ids can be the same double. */
static gjc_status load(const char *value, size_t size, size_t flags, json_t **parsed, json_error_t *problem)
{
    return gjc_json_load(value, size, flags | GJC_JSON_ROUND_HUGE_INTEGERS, parsed, problem);
}

/* Parsers differ on which of two equal names counts, so a reader could see a list that we did not check. */
static gjc_status load_unambiguous(const struct check *check, const char *value, size_t size, json_t **parsed)
{
    json_error_t problem;
    const gjc_status status = load(value, size, JSON_REJECT_DUPLICATES, parsed, &problem);
    if (status != GJC_ERR_CORRUPT || json_error_code(&problem) != json_error_duplicate_key)
        return status;
    add_violation(check, "duplicate_field", "names a field twice", NULL);
    return load(value, size, 0, parsed, &problem);
}

gjc_status gjc_store_find_violations(gjc_store_violations *violations, const char *key, const gjc_record *old,
                                     const char *value, size_t size, gjc_error **error)
{
    const gjc_buffer *rules = violations->rules;
    if (!rules)
        return GJC_OK;
    struct check check = {violations, key, NULL};
    GJC_AUTO_JSON before = NULL;
    GJC_AUTO_JSON after = NULL;
    /* Both texts have been checked, so only memory can be lacking. */
    if ((old && load(old->value, old->size, 0, &before, &(json_error_t){0}) != GJC_OK) ||
        (value && load_unambiguous(&check, value, size, &after) != GJC_OK))
        return gjc_fail_memory(error);
    for (const char *rule = rules->data; rule < rules->data + rules->length; rule += strlen(rule) + 1) {
        check.field = rule + 1;
        if (!compare_path(&check, rule[0], before, after))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

gjc_status gjc_store_refuse(gjc_store_violations *violations, gjc_error **error)
{
    if (violations->count == 0)
        return GJC_OK;
    if (violations->count > MOST_IN_MESSAGE)
        gjc_buffer_format(&violations->sentence, "; and %zu more", violations->count - MOST_IN_MESSAGE);
    gjc_json_end_array(&violations->details);
    if (violations->omitted > 0)
        gjc_json_integer(&violations->details, "omitted", (int64_t)violations->omitted);
    gjc_json_end_object(&violations->details);
    if (violations->sentence.failed || violations->details.text.failed)
        return gjc_fail_memory(error);
    gjc_error_make(error, GJC_ERR_REFUSED, 0, NULL, "only an operator may loosen a restriction: %s",
                   violations->sentence.data);
    gjc_error_set_details(error, &violations->details.text);
    return GJC_ERR_REFUSED;
}

void gjc_store_violations_clear(gjc_store_violations *violations)
{
    gjc_buffer_clear(&violations->sentence);
    gjc_json_writer_clear(&violations->details);
}
