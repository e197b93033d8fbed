#include "store/rules.h"

#include "base/json_outline.h"
#include "base/text.h"

#include <stdlib.h>

/* The message names this many objections, and the details take more until they have this many bytes. */
#define MOST_SPOKEN 20
#define DETAILS_SIZE ((size_t)1024 * 1024)
#define LONGEST_SPOKEN_TEXT 200
#define SEPARATORS "./[" /* the last so that `tools[0].deny` is seen to lead into a list */
#define DIGITS "0123456789"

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

struct subject {
    gjc_store_objections *objections;
    const char *key;
    const char *field;
};

static void add_shortened(gjc_buffer *sentence, const char *before, const char *text)
{
    const size_t spoken = gjc_utf8_prefix(text, strnlen(text, LONGEST_SPOKEN_TEXT));
    gjc_buffer_format(sentence, "%s%.*s%s", before, (int)spoken, text, text[spoken] ? "..." : "");
}

static void object(const struct subject *subject, const char *reason, const char *words, const char *item)
{
    gjc_store_objections *objections = subject->objections;
    gjc_json_writer *details = &objections->details;
    if (objections->count++ == 0) {
        gjc_json_begin_object(details, NULL);
        gjc_json_begin_array(details, "reasons");
    }
    if (objections->count <= MOST_SPOKEN) {
        gjc_buffer *sentence = &objections->sentence;
        add_shortened(sentence, objections->count > 1 ? "; '" : "'",
                      subject->field ? subject->field : "value");
        add_shortened(sentence, "' of '", subject->key);
        gjc_buffer_add_text(sentence, "' ");
        add_shortened(sentence, words, item ? item : "");
    }
    if (details->text.length >= DETAILS_SIZE) {
        objections->omitted++;
        return;
    }
    gjc_json_begin_object(details, NULL);
    gjc_json_text(details, "key", subject->key);
    gjc_json_text(details, "field", subject->field);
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

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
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
    qsort(items->texts, items->count, sizeof *items->texts, compare_texts);
    return true;
}

/* Objects to each item of `part` that is not in `whole`. Gives false if memory ran out. */
static bool require_subset(const struct subject *subject, const json_t *part, const json_t *whole,
                           const char *reason, const char *words)
{
    __attribute__((cleanup(clear_items))) struct items few = {0};
    __attribute__((cleanup(clear_items))) struct items all = {0};
    if (!sort_items(part, &few) || !sort_items(whole, &all))
        return false;
    for (size_t i = 0; i < few.count; i++)
        if ((i == 0 || strcmp(few.texts[i - 1], few.texts[i]) != 0) &&
            !bsearch(&few.texts[i], all.texts, all.count, sizeof *all.texts, compare_texts))
            object(subject, reason, words, few.texts[i]);
    return true;
}

static bool compare_field(const struct subject *subject, int rule, const json_t *old, const json_t *new)
{
    if ((old && !json_is_array(old)) || (new && !json_is_array(new))) {
        if (!json_equal(old, new))
            object(subject, "not_a_list", "is not a list before and after", NULL);
    } else if (rule == GJC_STORE_GROW_ONLY) {
        return require_subset(subject, old, new, "item_removed", "would lose ");
    } else if (old && new) {
        return require_subset(subject, new, old, "item_added", "would gain ");
    } else if (old) {
        object(subject, "list_removed", "would be removed, and then restrict nothing", NULL);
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

/* Adds the members of `side`, the old or the new object, with whose names the path goes on. A name may itself
 * hold a separator, so there can be several. */
static bool add_members(struct places *places, const struct place *parent, json_t *side)
{
    for (void *member = json_object_iter(side); member; member = json_object_iter_next(side, member)) {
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

/* Compares every list that the subject's path can mean. Gives false if memory ran out. */
static bool compare_path(const struct subject *subject, int rule, json_t *old, json_t *new)
{
    __attribute__((cleanup(clear_places))) struct places places = {0};
    struct place root = {json_is_object(old) ? old : NULL, json_is_object(new) ? new : NULL, subject->field};
    bool has_memory = add_place(&places, root);
    if (strchr(SEPARATORS, *root.path++))
        has_memory = has_memory && add_place(&places, root);
    while (has_memory && places.count > 0) {
        const struct place place = places.items[--places.count];
        if (!place.path) {
            has_memory = compare_field(subject, rule, place.old, place.new);
            continue;
        }
        /* The path does not lead into a list, so any change there might loosen what it was meant to name. */
        if ((json_is_array(place.old) || json_is_array(place.new)) && !json_equal(place.old, place.new))
            object(subject, "not_an_object", "leads through a list, which would change", NULL);
        has_memory = add_members(&places, &place, place.old) && add_members(&places, &place, place.new);
    }
    return has_memory;
}

/* Copies valid JSON, with ".0" after each integer that jansson cannot hold as one. */
static void widen_integers(const char *next, const char *end, gjc_buffer *copy)
{
    for (const char *start = next; next < end; start = next) {
        bool is_too_large = false;
        if (*next++ == '"') {
            const char *quote = gjc_json_closing_quote(next, end);
            next = quote ? quote + 1 : end;
        } else if (strchr("-" DIGITS, *start)) {
            bool is_integer = true;
            for (; next < end && strchr("+-.eE" DIGITS, *next); next++)
                is_integer = is_integer && strchr(DIGITS, *next);
            const bool is_negative = *start == '-';
            uint64_t size;
            is_too_large = is_integer && (!gjc_text_to_uint64(start + is_negative,
                                                              (size_t)(next - start) - is_negative, &size) ||
                                          size > (uint64_t)INT64_MAX + is_negative);
        }
        gjc_buffer_add(copy, start, (size_t)(next - start));
        gjc_buffer_add_text(copy, is_too_large ? ".0" : "");
    }
}

/* As doubles, neighbouring 64-bit ids would be one item, so each integer that fits stays exact. */
static gjc_status load(const char *value, size_t size, size_t flags, json_t **parsed, json_error_t *problem)
{
    const gjc_status status = gjc_json_load(value, size, flags, parsed, problem);
    if (status != GJC_ERR_CORRUPT || json_error_code(problem) != json_error_numeric_overflow)
        return status;
    GJC_AUTO_BUFFER copy = {0};
    widen_integers(value, value + size, &copy);
    return copy.failed ? GJC_ERR_NO_MEMORY : gjc_json_load(copy.data, copy.length, flags, parsed, problem);
}

/* Parsers differ on which of two equal names counts, so a reader could see a list that we did not check. */
static gjc_status load_unambiguous(const struct subject *subject, const char *value, size_t size,
                                   json_t **parsed)
{
    json_error_t problem;
    const gjc_status status = load(value, size, JSON_REJECT_DUPLICATES, parsed, &problem);
    if (status != GJC_ERR_CORRUPT || json_error_code(&problem) != json_error_duplicate_key)
        return status;
    object(subject, "duplicate_field", "names a field twice", NULL);
    return load(value, size, 0, parsed, &problem);
}

gjc_status gjc_store_object(gjc_store_objections *objections, const char *key, const gjc_record *old,
                            const char *value, size_t size, gjc_error **error)
{
    const gjc_buffer *rules = objections->rules;
    if (!rules)
        return GJC_OK;
    struct subject subject = {objections, key, NULL};
    GJC_AUTO_JSON before = NULL;
    GJC_AUTO_JSON after = NULL;
    /* Both texts have been checked, so only memory can be lacking. */
    if ((old && load(old->value, old->size, 0, &before, &(json_error_t){0}) != GJC_OK) ||
        (value && load_unambiguous(&subject, value, size, &after) != GJC_OK))
        return gjc_fail_memory(error);
    for (const char *rule = rules->data; rule < rules->data + rules->length; rule += strlen(rule) + 1) {
        subject.field = rule + 1;
        if (!compare_path(&subject, rule[0], before, after))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

gjc_status gjc_store_refuse(gjc_store_objections *objections, gjc_error **error)
{
    if (objections->count == 0)
        return GJC_OK;
    if (objections->count > MOST_SPOKEN)
        gjc_buffer_format(&objections->sentence, "; and %zu more", objections->count - MOST_SPOKEN);
    gjc_json_end_array(&objections->details);
    if (objections->omitted > 0)
        gjc_json_integer(&objections->details, "omitted", (int64_t)objections->omitted);
    gjc_json_end_object(&objections->details);
    if (objections->sentence.failed || objections->details.text.failed)
        return gjc_fail_memory(error);
    gjc_error_make(error, GJC_ERR_REFUSED, 0, NULL, "only an operator may loosen a restriction: %s",
                   objections->sentence.data);
    gjc_error_set_details(error, &objections->details.text);
    return GJC_ERR_REFUSED;
}

void gjc_store_objections_clear(gjc_store_objections *objections)
{
    gjc_buffer_clear(&objections->sentence);
    gjc_json_writer_clear(&objections->details);
}
