#include "base/json_split.h"

#include "base/error.h"
#include "base/json_token.h"
#include "base/text.h"

static const char *skip_space(const char *next, const char *end)
{
    while (next < end && gjc_json_is_space(*next))
        next++;
    return next;
}

/* Gives NULL if no value starts at `next`, or if the text stops before anything follows the value. */
static const char *value_end(const char *next, const char *end)
{
    if (next == end || *next == '\0' || !strchr("{[\"-0123456789tfn", *next))
        return NULL;
    if (*next != '{' && *next != '[') {
        next = gjc_json_token_end(next, end);
        return next < end ? next : NULL;
    }
    for (size_t depth = 0; next < end;) {
        const char byte = *next;
        next = byte == '"' ? gjc_json_string_end(next, end) : next + 1;
        if (byte == '{' || byte == '[')
            depth++;
        else if ((byte == '}' || byte == ']') && --depth == 0)
            return next;
    }
    return NULL;
}

/* Gives what follows the piece and its white space, or NULL. */
static const char *take_piece(const char *next, const char *end, gjc_json_span *piece)
{
    next = skip_space(next, end);
    const char *after = value_end(next, end);
    if (!after)
        return NULL;
    *piece = (gjc_json_span){next, (size_t)(after - next)};
    after = skip_space(after, end);
    return after < end ? after : NULL;
}

/* Ends the walk if the closing bracket is at `next`. */
static bool take_closing_bracket(gjc_json_split *split, const char *next)
{
    if (next == split->end || *next != split->closing_bracket)
        return false;
    split->is_complete = skip_space(next + 1, split->end) == split->end;
    return true;
}

gjc_json_split gjc_json_split_begin(const char *text, size_t length, char bracket)
{
    if (length == 0)
        return (gjc_json_split){0};
    gjc_json_split split = {.end = text + length, .closing_bracket = bracket == '{' ? '}' : ']'};
    text = skip_space(text + gjc_text_bom_length(text, length), split.end);
    if (text < split.end && *text == bracket &&
        !take_closing_bracket(&split, skip_space(text + 1, split.end)))
        split.next = text + 1;
    return split;
}

bool gjc_json_split_next(gjc_json_split *split)
{
    const char *next = GJC_TAKE(split->next);
    split->key = split->value = (gjc_json_span){0};
    if (next && split->closing_bracket == '}') {
        next = take_piece(next, split->end, &split->key);
        next = next && *split->key.text == '"' && *next == ':' ? next + 1 : NULL;
        if (split->last_key && gjc_json_split_key_is(split, split->last_key))
            return false;
    }
    next = next ? take_piece(next, split->end, &split->value) : NULL;
    if (next && *next == ',')
        split->next = next + 1;
    return next && (split->next || take_closing_bracket(split, next));
}

bool gjc_json_split_key_is(const gjc_json_split *split, const char *name)
{
    if (split->key.length < 2 || *split->key.text != '"')
        return false;
    const char *next = split->key.text + 1;
    const char *end = next + split->key.length - 2;
    for (; next < end && *name; name++) {
        uint8_t byte = (uint8_t)*next;
        const bool is_escape =
            end - next >= 6 && memcmp(next, "\\u00", 4) == 0 && gjc_hex_decode(next + 4, 1, &byte);
        if (byte != (uint8_t)*name)
            return false;
        next += is_escape ? 6 : 1;
    }
    return next == end && !*name;
}

void gjc_json_list_clear(gjc_json_list *list)
{
    json_decref(list->document);
    json_decref(list->item);
}

/* A fault in one piece may come from an earlier one, such as a missing quote. Parsing the whole text finds
 * the first fault, with its line and column. */
static gjc_status fail_list(const gjc_json_list *list, gjc_status status, gjc_error **error)
{
    GJC_AUTO_JSON whole = NULL;
    if (status != GJC_ERR_NO_MEMORY)
        GJC_TRY(gjc_json_parse(list->whole.text, list->whole.length, list->path, &whole, error));
    return gjc_fail_memory(error);
}

gjc_status gjc_json_list_open(gjc_json_list *list, const char *text, size_t length, const char *path,
                              const char *name, gjc_error **error)
{
    *list = (gjc_json_list){.items.is_complete = true, .whole = {text, length}, .path = path};
    gjc_json_span array = {0};
    for (gjc_json_split members = gjc_json_split_begin(text, length, '{'); gjc_json_split_next(&members);)
        if (gjc_json_split_key_is(&members, name))
            array = members.value;
    if (!array.text || *array.text != '[')
        return gjc_json_parse(text, length, path, &list->document, error);

    list->items = gjc_json_split_begin(array.text, array.length, '[');
    const size_t start = (size_t)(array.text - text);
    GJC_AUTO_BUFFER rest = {0};
    gjc_buffer_add(&rest, text, start);
    gjc_buffer_add_text(&rest, "[]");
    gjc_buffer_add(&rest, array.text + array.length, length - start - array.length);
    const gjc_status status =
        rest.failed ? GJC_ERR_NO_MEMORY : gjc_json_parse(rest.data, rest.length, NULL, &list->document, NULL);
    return status == GJC_OK ? GJC_OK : fail_list(list, status, error);
}

gjc_status gjc_json_list_next(gjc_json_list *list, gjc_error **error)
{
    json_decref(GJC_TAKE(list->item));
    if (!gjc_json_split_next(&list->items))
        return list->items.is_complete ? GJC_OK : fail_list(list, GJC_ERR_CORRUPT, error);
    const gjc_json_span item = list->items.value;
    const gjc_status status = gjc_json_parse(item.text, item.length, NULL, &list->item, NULL);
    return status == GJC_OK ? GJC_OK : fail_list(list, status, error);
}
