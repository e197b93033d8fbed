#include "skills/toml.h"

#include "base/error.h"
#include "base/text.h"

#define DEPTH_MAX 16
#define VALUES_MAX 100000
#define BARE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* A function that takes this gives NULL or false for a fault at `at`, or if memory ran out. */
struct reader {
    const char *at;
    size_t values;
    bool is_out_of_memory;
};

static bool accept(struct reader *reader, const char *word)
{
    reader->at += strspn(reader->at, " \t");
    const bool is_there = gjc_text_starts_with(reader->at, word);
    reader->at += is_there ? strlen(word) : 0;
    return is_there;
}

static void skip_lines(struct reader *reader)
{
    while (*(reader->at += strspn(reader->at, " \t\r\n")) == '#')
        reader->at += strcspn(reader->at, "\n");
}

static bool has_memory(struct reader *reader, bool succeeded)
{
    reader->is_out_of_memory |= !succeeded;
    return succeeded;
}

static json_t *made(struct reader *reader, json_t *value)
{
    if (has_memory(reader, value != NULL) && ++reader->values <= VALUES_MAX)
        return value;
    json_decref(value);
    return NULL;
}

static json_t *read_string(struct reader *reader)
{
    const char *start = reader->at;
    const char quotes[] = {*start, *start, *start, '\0'};
    const bool is_long = gjc_text_starts_with(start, quotes);
    const char *closing = is_long ? quotes : quotes + 2;
    const char *end = start + strlen(closing);
    for (; !gjc_text_starts_with(end, closing); end += *start == '"' && end[0] == '\\' && end[1] ? 2 : 1)
        if (!*end || (*end == '\n' && !is_long))
            return NULL;
    reader->at = end + (is_long ? strspn(end, quotes) : 1);
    if (is_long)
        return made(reader, json_null());
    /* The usual escapes are JSON's too. A string with another stays as it is written. */
    json_t *decoded = NULL;
    if (*start == '"' && !has_memory(reader, gjc_json_parse(start, (size_t)(end + 1 - start), NULL, &decoded,
                                                            NULL) != GJC_ERR_NO_MEMORY))
        return NULL;
    return made(reader, decoded ? decoded : json_stringn_nocheck(start + 1, (size_t)(end - start - 1)));
}

static json_t *read_name(struct reader *reader)
{
    const char *start = reader->at += strspn(reader->at, " \t");
    if (*start == '"' || *start == '\'')
        return read_string(reader);
    reader->at += strspn(start, BARE);
    return reader->at > start ? made(reader, json_stringn_nocheck(start, (size_t)(reader->at - start)))
                              : NULL;
}

/* Lends a member of a table, which is made if it is absent. */
static json_t *member(struct reader *reader, json_t *table, const char *name, json_t *(*make)(void))
{
    json_t *value = json_object_get(table, name);
    if (value || !(value = made(reader, make())))
        return value;
    return has_memory(reader, json_object_set_new_nocheck(table, name, value) == 0) ? value : NULL;
}

/* Reads a dotted key. Lends the table that its last name belongs to, and gives that name. */
static json_t *read_key(struct reader *reader, json_t *table, json_t **name)
{
    for (size_t depth = 0; depth < DEPTH_MAX && json_is_object(table); depth++) {
        json_decref(*name);
        if (!gjc_json_as_text(*name = read_name(reader)))
            return NULL;
        if (!accept(reader, "."))
            return table;
        table = member(reader, table, json_string_value(*name), json_object);
        if (json_is_array(table))
            table = json_array_get(table, json_array_size(table) - 1);
    }
    return NULL;
}

static bool read_pair(struct reader *reader, json_t *table, size_t depth);

static json_t *read_value(struct reader *reader, size_t depth)
{
    const bool is_array = accept(reader, "[");
    if (!is_array && !accept(reader, "{")) {
        const char *start = reader->at;
        if (*start == '"' || *start == '\'')
            return read_string(reader);
        if (accept(reader, "true") || accept(reader, "false"))
            return made(reader, json_boolean(*start == 't'));
        reader->at += *start && strchr("0123456789+-in", *start) ? strspn(start, BARE "+.: ") : 0;
        return reader->at > start ? made(reader, json_null()) : NULL;
    }
    GJC_AUTO_JSON all = depth < DEPTH_MAX ? made(reader, is_array ? json_array() : json_object()) : NULL;
    for (bool may_go_on = true; all; may_go_on = accept(reader, ",")) {
        skip_lines(reader);
        if (accept(reader, is_array ? "]" : "}"))
            return GJC_TAKE(all);
        json_t *item = may_go_on && is_array ? read_value(reader, depth + 1) : NULL;
        if (is_array ? !item || !has_memory(reader, json_array_append_new(all, item) == 0)
                     : !may_go_on || !read_pair(reader, all, depth + 1))
            return NULL;
        skip_lines(reader);
    }
    return NULL;
}

static bool read_pair(struct reader *reader, json_t *table, size_t depth)
{
    GJC_AUTO_JSON name = NULL;
    json_t *owner = read_key(reader, table, &name);
    json_t *value = owner && accept(reader, "=") ? read_value(reader, depth) : NULL;
    return value &&
           has_memory(reader, json_object_set_new_nocheck(owner, json_string_value(name), value) == 0);
}

/* After the first "[". Lends the table that the following pairs belong to. */
static json_t *read_header(struct reader *reader, json_t *root)
{
    const bool is_item = accept(reader, "[");
    GJC_AUTO_JSON name = NULL;
    json_t *owner = read_key(reader, root, &name);
    if (!owner || !accept(reader, is_item ? "]]" : "]"))
        return NULL;
    json_t *named = member(reader, owner, json_string_value(name), is_item ? json_array : json_object);
    if (!is_item)
        return json_is_object(named) ? named : NULL;
    json_t *item = json_is_array(named) ? made(reader, json_object()) : NULL;
    return item && has_memory(reader, json_array_append_new(named, item) == 0) ? item : NULL;
}

gjc_status gjc_toml_parse(const char *text, size_t length, const char *path, json_t **object,
                          gjc_error **error)
{
    if (!gjc_utf8_is_valid(text, length) || strlen(text) != length)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is not UTF-8 text", path);
    struct reader reader = {.at = text + gjc_text_bom_length(text, length)};
    GJC_AUTO_JSON root = made(&reader, json_object());
    json_t *table = root;
    for (skip_lines(&reader); table && *reader.at; skip_lines(&reader)) {
        if (accept(&reader, "["))
            table = read_header(&reader, root);
        else if (!read_pair(&reader, table, 0))
            table = NULL;
        if (!table || !strchr("#\r\n", reader.at[strspn(reader.at, " \t")])) {
            table = NULL;
            break;
        }
    }
    if (reader.is_out_of_memory)
        return gjc_fail_memory(error);
    size_t line = 1;
    for (const char *at = text; !table && at < reader.at; at++)
        line += *at == '\n';
    if (!table)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is %s at line %zu", path,
                        reader.values > VALUES_MAX ? "past the limit of 100000 values" : "not valid TOML",
                        line);
    *object = GJC_TAKE(root);
    return GJC_OK;
}
