#include "base/shape.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

bool gjc_word_is_among(const char *word, const char *const *words)
{
    for (; word && *words; words++)
        if (strcmp(word, *words) == 0)
            return true;
    return false;
}

bool gjc_shape_is_object(const json_t *value)
{
    return json_is_object(value);
}

bool gjc_shape_is_array(const json_t *value)
{
    return json_is_array(value);
}

bool gjc_shape_is_strings(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

bool gjc_shape_is_nonblank(const json_t *value)
{
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    if (text)
        gjc_text_trim(&text, &length);
    return length > 0;
}

static bool is_string(const json_t *value)
{
    return json_is_string(value);
}

static bool is_text(const json_t *value)
{
    return gjc_json_as_text(value) != NULL;
}

static bool is_boolean(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_integer(const json_t *value)
{
    return gjc_json_as_integer(value, &(int64_t){0});
}

const gjc_shape gjc_shape_string = {.wanted = "a string", .accepts = is_string};
const gjc_shape gjc_shape_text = {.wanted = "a string with no NUL", .accepts = is_text};
const gjc_shape gjc_shape_nonblank = {.wanted = "a string that is not blank",
                                      .accepts = gjc_shape_is_nonblank};
const gjc_shape gjc_shape_strings = {.wanted = "an array of strings", .accepts = gjc_shape_is_strings};
const gjc_shape gjc_shape_boolean = {.wanted = "true or false", .accepts = is_boolean};
const gjc_shape gjc_shape_integer = {.wanted = "a whole number", .accepts = is_integer};
const gjc_shape gjc_shape_array = {.wanted = "an array", .accepts = gjc_shape_is_array};

/* These two are not inlined, so that the frames of the recursion stay small. */
__attribute__((noinline)) static bool fail(gjc_shape_fault *fault, enum gjc_shape_fault_kind kind,
                                           const gjc_shape *shape, const json_t *value)
{
    *fault = (gjc_shape_fault){.kind = kind, .shape = shape, .value = value};
    return false;
}

/* The place is built backwards, as the failed checks return. This adds `key`, or `index` if that is NULL. */
__attribute__((noinline)) static bool fail_within(gjc_shape_fault *fault, const char *key, size_t index)
{
    char step[sizeof fault->place];
    const char *dot = fault->place[0] && !fault->starts_with_index ? "." : "";
    if (key)
        snprintf(step, sizeof step, "%.128s%s", key, dot);
    else
        snprintf(step, sizeof step, "[%zu]%s", index, dot);
    const size_t length = strlen(step);
    memmove(fault->place + length, fault->place, sizeof fault->place - 1 - length);
    memcpy(fault->place, step, length);
    fault->starts_with_index = !key;
    fault->key = fault->key ? fault->key : key;
    return false;
}

/* Keys nearly always come in the table's order, so the search begins at `start`, after the last match. */
static const gjc_shape_member *find_member(const gjc_shape_member *members, const gjc_shape_member *start,
                                           const char *key)
{
    for (const gjc_shape_member *member = start; member->key; member++)
        if (strcmp(member->key, key) == 0)
            return member;
    return start == members ? NULL : find_member(members, members, key);
}

static bool check_keys(json_t *object, const gjc_shape *shape, gjc_shape_fault *fault)
{
    const gjc_shape_member *next = shape->members;
    GJC_EACH_MEMBER (pair, object) {
        const gjc_shape_member *member = find_member(shape->members, next, json_object_iter_key(pair));
        if (!member) {
            fail(fault, GJC_SHAPE_UNKNOWN_KEY, shape, json_object_iter_value(pair));
            return fail_within(fault, json_object_iter_key(pair), 0);
        }
        next = member + 1;
    }
    return true;
}

static bool check(const json_t *value, const gjc_shape *shape, int nesting, gjc_shape_fault *fault)
{
    if (!value)
        return fail(fault, GJC_SHAPE_MISSING, shape, NULL);
    if (!shape)
        return true;
    if ((shape->accepts && !shape->accepts(value)) ||
        (shape->words && !gjc_word_is_among(gjc_json_as_text(value), shape->words)))
        return fail(fault, GJC_SHAPE_WRONG, shape, value);
    if (shape->nesting_max > 0 && ++nesting > shape->nesting_max)
        return fail(fault, GJC_SHAPE_TOO_DEEP, shape, value);
    for (size_t i = 0; shape->each && i < json_array_size(value); i++)
        if (!check(json_array_get(value, i), shape->each, nesting, fault))
            return fail_within(fault, NULL, i);
    if (!json_is_object(value))
        return true;

    /* jansson's iterators change nothing, but do not take const. */
    const union {
        const json_t *given;
        json_t *iterable;
    } same = {value};
    json_t *object = same.iterable;
    if (shape->is_closed && !check_keys(object, shape, fault))
        return false;
    for (const gjc_shape_member *member = shape->members; member && member->key; member++) {
        const bool is_required = member->presence == GJC_REQUIRED;
        const json_t *found = member->shape || is_required ? json_object_get(object, member->key) : NULL;
        if ((found || is_required) && !check(found, member->shape, nesting, fault))
            return fail_within(fault, member->key, 0);
    }
    for (void *pair = shape->each ? json_object_iter(object) : NULL; pair;
         pair = json_object_iter_next(object, pair))
        if (!check(json_object_iter_value(pair), shape->each, nesting, fault))
            return fail_within(fault, json_object_iter_key(pair), 0);
    return true;
}

bool gjc_shape_check(const json_t *value, const gjc_shape *shape, gjc_shape_fault *fault)
{
    return check(value, shape, 0, fault);
}

static gjc_status fail_place(gjc_error **error, const char *what, const char *path, const char *place)
{
    return gjc_fail(error, path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path, "the %s%s%s has no valid \"%s\"",
                    what, path ? " " : "", path ? path : "", place);
}

gjc_status gjc_shape_require(const json_t *value, const gjc_shape *shape, const char *what, const char *path,
                             gjc_error **error)
{
    gjc_shape_fault fault;
    if (gjc_shape_check(value, shape, &fault))
        return GJC_OK;
    if (fault.place[0])
        return fail_place(error, what, path, fault.place);
    return gjc_fail(error, path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path, "the %s%s%s is not %s", what,
                    path ? " " : "", path ? path : "", shape->wanted);
}

gjc_status gjc_shape_require_version(const json_t *object, int64_t known, const char *what, const char *path,
                                     gjc_error **error)
{
    int64_t version;
    if (!gjc_json_as_integer(json_object_get(object, "version"), &version) || version < 1)
        return fail_place(error, what, path, "version");
    return version > known ? gjc_fail_later_version(error, what, path) : GJC_OK;
}

gjc_status gjc_fail_later_version(gjc_error **error, const char *what, const char *path)
{
    return gjc_fail(error, GJC_ERR_UNSUPPORTED, path, "the %s%s%s was written by a later version of libgjc",
                    what, path ? " " : "", path ? path : "");
}

bool gjc_text_has_version_prefix(const char *text, const char *family, char separator)
{
    const char *version = gjc_text_starts_with(text, family) ? text + strlen(family) : "";
    return *version >= '1' && *version <= '9' && version[strspn(version, "0123456789")] == separator;
}
