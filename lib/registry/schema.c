#include "registry/schema.h"

#include "base/json_writer.h"
#include "base/map.h"

#define DRAFT_2020_12 "https://json-schema.org/draft/2020-12/schema"
#define OLD_REFERENCE "#/definitions/"

enum {
    VALIDATED_DEPTH_MAX = 64,
    LEVELS_MAX = 140, /* room for that many nested "properties", and little enough for a 64 KiB stack */
};

/* These are static because the walks recurse deeply, and GJC_WORDS would put them in every frame. */
static const char *const null_name[] = {"null", NULL};
static const char *const draft_07[] = {
    "http://json-schema.org/draft-07/schema", "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft-07/schema", "https://json-schema.org/draft-07/schema#", NULL};
static const char *const data_keywords[] = {"const",    "default",           "enum", "example", "examples",
                                            "required", "dependentRequired", "type", NULL};
static const char *const rewritten_keywords[] = {"dependencies", "additionalItems", "nullable", NULL};
static const char *const definition_keywords[] = {"definitions", "$defs", NULL};
static const char *const map_keywords[] = {"properties", "patternProperties", "dependentSchemas", NULL};
static const char *const type_names[] = {"null",   "boolean", "object", "array",
                                         "number", "integer", "string", NULL};

/* The rewriting functions return a new value, which shares unchanged parts with their input. NULL means that
 * memory ran out or, if *quirk is set, that the result depends on a quirk of JavaScript. */
static json_t *upgrade(json_t *value, const char **quirk);

static json_t *give_up(const char **quirk, const char *why)
{
    *quirk = why;
    return NULL;
}

/* Takes the reference to `added`. */
static json_t *intersect(json_t *existing, json_t *added)
{
    if (!added || !existing || json_is_true(existing) || json_equal(existing, added))
        return added;
    GJC_AUTO_JSON other = added;
    if (json_is_true(other))
        return json_incref(existing);
    if (json_is_false(existing) || json_is_false(other))
        return json_false();
    return json_pack("{s[OO]}", "allOf", existing, other);
}

/* Returns schema[key], borrowed, after creating it if needed. */
static json_t *map_in(json_t *schema, const char *key)
{
    if (!json_is_object(json_object_get(schema, key)) && json_object_set_new(schema, key, json_object()) != 0)
        return NULL;
    return json_object_get(schema, key);
}

static bool merge_upgraded(json_t *target, json_t *map, const char **quirk)
{
    GJC_EACH_MEMBER (pair, map)
        if (json_object_set_new_nocheck(target, json_object_iter_key(pair),
                                        upgrade(json_object_iter_value(pair), quirk)) != 0)
            return false;
    return target != NULL;
}

static json_t *merge_names(json_t *existing, json_t *added, const char **quirk)
{
    if (!json_is_array(existing))
        return existing ? json_incref(existing) : upgrade(added, quirk);
    if (!gjc_shape_is_strings(existing) || !gjc_shape_is_strings(added))
        return give_up(quirk, "dependencies that are not names");
    GJC_AUTO_JSON united = gjc_json_shallow_copy(existing);
    GJC_AUTO_MAP seen = {.copies_keys = true};
    GJC_AUTO_BUFFER room = {0};
    for (int is_added = 0; is_added <= 1; is_added++) {
        GJC_EACH_ITEM (name, is_added ? added : existing) {
            const size_t known = seen.count;
            const char *key = gjc_json_make_key(&room, json_string_value(name), json_string_length(name));
            if (!key || !gjc_map_put(&seen, key) ||
                (is_added && seen.count > known && json_array_append(united, name) != 0))
                return NULL;
        }
    }
    return GJC_TAKE(united);
}

static bool upgrade_dependencies(json_t *result, json_t *dependencies, const char **quirk)
{
    GJC_EACH_MEMBER (pair, dependencies) {
        const char *name = json_object_iter_key(pair);
        json_t *member = json_object_iter_value(pair);
        json_t *map = map_in(result, json_is_array(member) ? "dependentRequired" : "dependentSchemas");
        json_t *existing = json_object_get(map, name);
        json_t *merged = json_is_array(member) ? merge_names(existing, member, quirk)
                                               : intersect(existing, upgrade(member, quirk));
        if (json_object_set_new_nocheck(map, name, merged) != 0)
            return false;
    }
    return true;
}

static bool upgrade_tuple(json_t *result, json_t *old, const char **quirk)
{
    const json_t *items = json_object_get(old, "items");
    const json_t *existing = json_object_get(result, "prefixItems");
    GJC_AUTO_JSON merged = json_array();
    for (size_t i = 0; i < json_array_size(items) || i < json_array_size(existing); i++) {
        json_t *item = json_array_get(items, i);
        if (json_array_append_new(merged, intersect(json_array_get(existing, i),
                                                    item ? upgrade(item, quirk) : json_true())) != 0)
            return false;
    }
    json_t *rest = json_object_get(old, "additionalItems");
    return json_object_set(result, "prefixItems", merged) == 0 &&
           (!rest || json_is_true(rest) || json_object_set_new(result, "items", upgrade(rest, quirk)) == 0);
}

static bool names_null(const json_t *type)
{
    GJC_EACH_ITEM (item, type)
        if (json_is_string(item) && names_null(item))
            return true;
    return gjc_word_is_among(gjc_json_as_text(type), null_name);
}

static json_t *allow_null(json_t *schema)
{
    json_t *type = json_object_get(schema, "type");
    json_t *variants = json_object_get(schema, "anyOf");
    if (json_is_string(type) || json_is_array(type)) {
        if (names_null(type))
            return json_incref(schema);
        GJC_AUTO_JSON types = json_is_array(type) ? gjc_json_shallow_copy(type) : json_pack("[O]", type);
        return json_array_append_new(types, json_string("null")) == 0 &&
                       json_object_set(schema, "type", types) == 0
                   ? json_incref(schema)
                   : NULL;
    }
    if (!json_is_array(variants))
        return json_pack("{s[O{ss}]}", "anyOf", schema, "type", "null");
    GJC_EACH_ITEM (variant, variants)
        if (names_null(json_object_get(variant, "type")))
            return json_incref(schema);
    return json_array_append_new(variants, json_pack("{ss}", "type", "null")) == 0 ? json_incref(schema)
                                                                                   : NULL;
}

static json_t *upgrade_keyword(const char *key, json_t *value, const char **quirk)
{
    const char *text = gjc_json_as_text(value);
    if (strcmp(key, "$schema") == 0)
        return gjc_word_is_among(text, draft_07) ? json_string(DRAFT_2020_12) : json_incref(value);
    if (strcmp(key, "$ref") == 0 && text && gjc_text_starts_with(text, OLD_REFERENCE))
        return json_sprintf("#/$defs/%s", text + strlen(OLD_REFERENCE));
    /* It is copied because the old "dependencies" are merged into it. */
    if (strcmp(key, "dependentRequired") == 0 && json_is_object(value))
        return gjc_json_shallow_copy(value);
    if (gjc_word_is_among(key, data_keywords))
        return json_incref(value);
    return upgrade(value, quirk);
}

static bool upgrade_member(json_t *result, const char *key, json_t *value, const char **quirk)
{
    if (gjc_word_is_among(key, rewritten_keywords) || (strcmp(key, "items") == 0 && json_is_array(value)))
        return true;
    /* gjc keeps such a "$defs" or drops it, depending on whether anything else needs upgrading. */
    if (strcmp(key, "$defs") == 0 && !json_is_object(value))
        return give_up(quirk, "a $defs that is not an object") != NULL;
    if (gjc_word_is_among(key, definition_keywords))
        return !json_is_object(value) || merge_upgraded(map_in(result, "$defs"), value, quirk);
    if (!gjc_word_is_among(key, map_keywords))
        return json_object_set_new_nocheck(result, key, upgrade_keyword(key, value, quirk)) == 0;
    return json_is_object(value) ? merge_upgraded(map_in(result, key), value, quirk)
                                 : json_object_set_nocheck(result, key, value) == 0;
}

static json_t *map_array(const json_t *array, json_t *(*rewrite)(json_t *, const char **), const char **quirk)
{
    GJC_AUTO_JSON result = json_array();
    GJC_EACH_ITEM (item, array)
        if (json_array_append_new(result, rewrite(item, quirk)) != 0)
            return NULL;
    return GJC_TAKE(result);
}

static json_t *upgrade(json_t *value, const char **quirk)
{
    if (!json_is_object(value))
        return json_is_array(value) ? map_array(value, upgrade, quirk) : json_incref(value);
    GJC_AUTO_JSON result = json_object();
    GJC_EACH_MEMBER (pair, value)
        if (!upgrade_member(result, json_object_iter_key(pair), json_object_iter_value(pair), quirk))
            return NULL;
    if (!result || (json_is_array(json_object_get(value, "items")) && !upgrade_tuple(result, value, quirk)) ||
        !upgrade_dependencies(result, json_object_get(value, "dependencies"), quirk))
        return NULL;
    return json_is_true(json_object_get(value, "nullable")) ? allow_null(result) : GJC_TAKE(result);
}

static json_t *sort_keys(json_t *value, const char **quirk)
{
    if (!json_is_object(value))
        return json_is_array(value) ? map_array(value, sort_keys, quirk) : json_incref(value);
    if (json_object_get(value, "__proto__"))
        return give_up(quirk, "a key named __proto__");
    GJC_AUTO_JSON keys = gjc_json_sorted_keys(value);
    GJC_AUTO_JSON result = keys ? json_object() : NULL;
    GJC_EACH_ITEM (key, keys) {
        const char *name = json_string_value(key);
        if (json_object_set_new_nocheck(result, name, sort_keys(json_object_get(value, name), quirk)) != 0)
            return NULL;
    }
    return GJC_TAKE(result);
}

static bool is_type_name(const json_t *value)
{
    return gjc_word_is_among(gjc_json_as_text(value), type_names);
}

static bool is_type(const json_t *value)
{
    GJC_EACH_ITEM (item, value)
        if (!is_type_name(item))
            return false;
    return is_type_name(value) || json_array_size(value) > 0;
}

static bool is_count(const json_t *value)
{
    int64_t count;
    return gjc_json_as_integer(value, &count) && count >= 0;
}

static bool is_schema(const json_t *value)
{
    return json_is_object(value) || json_is_boolean(value);
}

static const gjc_shape schema_shape;
static const gjc_shape list_shape = {
    .wanted = "an array", .accepts = gjc_shape_is_array, .each = &schema_shape};
static const gjc_shape count_shape = {.wanted = "a whole number, 0 or more", .accepts = is_count};
static const gjc_shape type_shape = {
    .wanted = "null, boolean, object, array, number, integer or string, or a list of those",
    .accepts = is_type};

static const gjc_shape_member keywords[] = {
    {"type", &type_shape, GJC_OPTIONAL},
    {"required", &gjc_shape_strings, GJC_OPTIONAL},
    {"enum", &gjc_shape_array, GJC_OPTIONAL},
    {"properties", GJC_SHAPE_OBJECT(.each = &schema_shape), GJC_OPTIONAL},
    {"anyOf", &list_shape, GJC_OPTIONAL},
    {"oneOf", &list_shape, GJC_OPTIONAL},
    {"allOf", &list_shape, GJC_OPTIONAL},
    {"prefixItems", &list_shape, GJC_OPTIONAL},
    {"items", &schema_shape, GJC_OPTIONAL},
    {"additionalProperties", &schema_shape, GJC_OPTIONAL},
    {"contains", &schema_shape, GJC_OPTIONAL},
    {"not", &schema_shape, GJC_OPTIONAL},
    {"if", &schema_shape, GJC_OPTIONAL},
    {"then", &schema_shape, GJC_OPTIONAL},
    {"else", &schema_shape, GJC_OPTIONAL},
    {"pattern", &gjc_shape_string, GJC_OPTIONAL},
    {"$ref", &gjc_shape_string, GJC_OPTIONAL},
    {"minLength", &count_shape, GJC_OPTIONAL},
    {"maxLength", &count_shape, GJC_OPTIONAL},
    {"minItems", &count_shape, GJC_OPTIONAL},
    {"maxItems", &count_shape, GJC_OPTIONAL},
    {"minProperties", &count_shape, GJC_OPTIONAL},
    {"maxProperties", &count_shape, GJC_OPTIONAL},
    {0},
};

static const gjc_shape schema_shape = {.wanted = "an object, true or false",
                                       .accepts = is_schema,
                                       .members = keywords,
                                       .nesting_max = 1 + VALIDATED_DEPTH_MAX};

static gjc_status validate(const json_t *schema, const char *tool, const char *path, gjc_error **error)
{
    gjc_shape_fault fault;
    if (gjc_shape_check(schema, &schema_shape, &fault))
        return GJC_OK;
    const bool is_too_deep = fault.kind == GJC_SHAPE_TOO_DEEP;
    return gjc_refuse(error, "invalid_schema", path, "in the schema of the tool %s (%s), %s %s%s%s", tool,
                      path, fault.key ? fault.place : "the root",
                      is_too_deep ? "is nested deeper than 64 levels" : "must be ",
                      is_too_deep ? "" : fault.shape->wanted,
                      json_is_string(schema) ? "; a file is named by schemaPath" : "");
}

gjc_status gjc_schema_compile(json_t *declared, const char *tool, const char *path, json_t **schema,
                              char hash[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    const char *quirk = NULL;
    const bool is_too_deep = gjc_json_depth(declared) > LEVELS_MAX;
    GJC_AUTO_JSON upgraded = is_too_deep ? NULL : upgrade(declared, &quirk);
    if (json_is_object(upgraded))
        GJC_TRY(gjc_object_set(upgraded, "$schema", json_string(DRAFT_2020_12), error));
    if (upgraded)
        GJC_TRY(validate(upgraded, tool, path, error));
    if (is_too_deep || gjc_json_depth(upgraded) > LEVELS_MAX)
        quirk = "more levels than libgjc compiles";
    GJC_AUTO_JSON sorted = upgraded && !quirk ? sort_keys(upgraded, &quirk) : NULL;
    if (quirk)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, path, "the schema of the tool %s has %s", tool, quirk);
    GJC_TRY(gjc_json_hash(sorted, true, hash, error));
    *schema = GJC_TAKE(sorted);
    return GJC_OK;
}
