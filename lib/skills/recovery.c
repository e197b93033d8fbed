/* Every repair rewrites the text and asks libyaml again. The texts here end with LF and then a NUL. */
#include "skills/recovery.h"

#include "base/text.h"

#include <stdio.h>

#define BLANKS " \t"

static const char *next_line(const char *line)
{
    return line + strcspn(line, "\n") + 1;
}

static size_t key_length(const char *line)
{
    return strspn(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
}

/* What follows "key:", or NULL if the line does not start so. */
static const char *after_key(const char *line)
{
    const char *colon = line + key_length(line);
    colon += strspn(colon, BLANKS);
    return key_length(line) > 0 && *colon == ':' ? colon + 1 : NULL;
}

static void add_with_lf(gjc_buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\r' || i + 1 == length || text[i + 1] != '\n')
            gjc_buffer_add(out, text[i] == '\r' || text[i] == '\0' ? "\n" : text + i, 1);
    if (out->length == 0 || out->data[out->length - 1] != '\n')
        gjc_buffer_add_char(out, '\n');
}

/* With `only_lines`, a comment must start its line, so that none inside a value goes. */
static void drop_comments(gjc_buffer *text, bool only_lines)
{
    size_t kept = 0;
    bool can_close = true;
    for (size_t i = 0; i < text->length;) {
        const char *at = text->data + i;
        const char *close = NULL;
        if (can_close && (!only_lines || kept == 0 || text->data[kept - 1] == '\n') &&
            gjc_text_starts_with(at, "<!--")) {
            close = memmem(at + 4, text->length - i - 4, "-->", 3);
            can_close = close != NULL;
        }
        if (close)
            i = (size_t)(close + 3 - text->data);
        else
            text->data[kept++] = text->data[i++];
    }
    gjc_buffer_set_length(text, kept);
}

/* The comma at the end of a line like `key: value,`, or NULL. */
static const char *loose_comma(const char *line)
{
    const char *rest = after_key(line + strspn(line, BLANKS));
    if (!rest || (*rest != ' ' && *rest != '\t'))
        return NULL;
    const char *value = rest + strspn(rest, BLANKS);
    const char *end = next_line(line) - 1;
    while (end > value && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return end - value > 1 && end[-1] == ',' && !strchr("[{|>", *value) ? end - 1 : NULL;
}

/* JSON's way to escape a character beyond U+FFFF, which YAML 1.2 shares and libyaml refuses. */
static bool is_surrogate_pair(const char *text, unsigned *code_point)
{
    uint8_t high[2];
    uint8_t low[2];
    if (!gjc_text_starts_with(text, "\\u") || !gjc_hex_decode(text + 2, 2, high) ||
        !gjc_text_starts_with(text + 6, "\\u") || !gjc_hex_decode(text + 8, 2, low) ||
        (high[0] & 0xFC) != 0xD8 || (low[0] & 0xFC) != 0xDC)
        return false;
    *code_point = 0x10000U + ((high[0] & 3U) << 18 | (unsigned)high[1] << 10 | (low[0] & 3U) << 8 | low[1]);
    return true;
}

enum repair {
    REPAIR_INDENTATION = 1 << 0,
    REPAIR_COMMAS = 1 << 1,
    REPAIR_WITHIN_LINES = 1 << 2, /* surrogate pairs and HTML comments */
};

static void add_repaired(gjc_buffer *out, const char *line, unsigned repairs)
{
    const char *comma = repairs & REPAIR_COMMAS ? loose_comma(line) : NULL;
    const char *indentation_end = line + strspn(line, BLANKS);
    for (const char *at = line, *end = next_line(line); at < end; at++) {
        unsigned code_point;
        if (*at == '\t' && at < indentation_end && (repairs & REPAIR_INDENTATION)) {
            gjc_buffer_add_text(out, "  ");
        } else if (at[0] == '\\' && at[1] == '\\') {
            gjc_buffer_add(out, at++, 2);
        } else if ((repairs & REPAIR_WITHIN_LINES) && is_surrogate_pair(at, &code_point)) {
            gjc_buffer_format(out, "\\U%08X", code_point);
            at += 11;
        } else if (at != comma) {
            gjc_buffer_add_char(out, *at);
        }
    }
}

static gjc_status add_with_repairs(gjc_yaml *tree, const char *start, const char *end, unsigned repairs)
{
    GJC_AUTO_BUFFER repaired = {0};
    for (const char *line = start; line < end; line = next_line(line))
        add_repaired(&repaired, line, repairs);
    if ((repairs & REPAIR_WITHIN_LINES) && !repaired.failed)
        drop_comments(&repaired, false);
    return repaired.failed ? GJC_ERR_NO_MEMORY : gjc_yaml_add_document(tree, repaired.data, repaired.length);
}

static bool is_block_header(const char *value)
{
    value += strspn(value, BLANKS);
    return (*value == '|' || *value == '>') && value[1 + strspn(value + 1, "+-123456789" BLANKS)] == '\n';
}

/* The value's lines, joined as a plain scalar's are. */
static gjc_status add_raw(gjc_yaml *tree, const char *start, const char *end, gjc_recovery *recovery)
{
    const char *rest = after_key(start);
    if (!rest)
        return GJC_OK;
    if (is_block_header(rest))
        rest = next_line(rest);

    GJC_AUTO_BUFFER value = {0};
    for (; rest < end; rest = next_line(rest)) {
        const char *text = rest;
        size_t length = strcspn(rest, "\n");
        gjc_text_trim(&text, &length);
        if (length > 0 && value.length > 0)
            gjc_buffer_add_char(&value, ' ');
        if (*rest != '#')
            gjc_buffer_add(&value, text, length);
    }
    if (!gjc_buffer_reserve(&value, 0))
        return GJC_ERR_NO_MEMORY;
    const char *text = value.data;
    size_t length = value.length;
    gjc_text_trim(&text, &length);
    const bool is_unclosed = (*text == '"' || *text == '\'') && !strchr(text + 1, *text);
    if (!recovery->raw_key[0])
        snprintf(recovery->raw_key, sizeof recovery->raw_key, "%.*s", (int)key_length(start), start);
    return gjc_yaml_add_text(tree, start, key_length(start), text, length,
                             is_unclosed ? GJC_STYLE_UNCLOSED : GJC_STYLE_OTHER)
               ? GJC_OK
               : GJC_ERR_NO_MEMORY;
}

/* Whether a line can belong to the value above it. */
static bool continues(const char *line)
{
    return strchr(" \t\n#]}", *line) || (line[0] == '-' && strchr(" \t\n", line[1]));
}

static bool starts_member(const char *line)
{
    return !continues(line) && line[strcspn(line, ":\n")] == ':';
}

static gjc_status add_member(gjc_yaml *tree, const char *start, const char *end, gjc_recovery *recovery)
{
    gjc_status status = gjc_yaml_add_document(tree, start, (size_t)(end - start));
    if (status == GJC_ERR_CORRUPT)
        status = add_with_repairs(tree, start, end, REPAIR_INDENTATION | REPAIR_COMMAS | REPAIR_WITHIN_LINES);
    if (status != GJC_ERR_CORRUPT)
        return status;

    /* A stray line, with no key and no indentation, is ignored, as gjc ignores it. */
    const char *stray = next_line(start);
    while (stray < end && continues(stray))
        stray = next_line(stray);
    recovery->has_stray_line |= stray < end;
    return stray < end ? add_member(tree, start, stray, recovery) : add_raw(tree, start, end, recovery);
}

static gjc_status add_members(gjc_yaml *tree, const char *start, const char *end, gjc_recovery *recovery)
{
    while (start < end) {
        const char *next = next_line(start);
        while (next < end && !starts_member(next))
            next = next_line(next);
        GJC_TRY(add_member(tree, start, next, recovery));
        start = next;
    }
    return GJC_OK;
}

static bool starts_with_key(const char *line)
{
    const char *rest = after_key(line);
    return rest && strchr(BLANKS "\n", *rest);
}

/* Indents block text whose first line is not indented, up to the next key of one word. Gives the number of
 * the first such line, or 0. */
static size_t indent_block_text(gjc_buffer *out, const char *text)
{
    size_t first = 0;
    size_t number = 1;
    bool is_due = false;
    bool is_inside = false;
    for (const char *line = text; *line; line = next_line(line), number++) {
        if (starts_with_key(line)) {
            is_due = is_block_header(after_key(line));
            is_inside = false;
        } else if (is_due && line[strspn(line, BLANKS)] != '\n') {
            is_due = false;
            is_inside = !strchr(BLANKS, *line);
            first = first == 0 && is_inside ? number : first;
        }
        gjc_buffer_add_text(out, is_inside ? "  " : "");
        gjc_buffer_add(out, line, (size_t)(next_line(line) - line));
    }
    return first;
}

/* Unindented block text can also be valid YAML: an empty text, and then a key such as "Use when". */
static bool has_empty_text(const gjc_yaml *tree)
{
    for (size_t i = 1; i < tree->count; i++)
        if (tree->nodes[i].type == GJC_NODE_TEXT && tree->nodes[i].length == 0 && tree->nodes[i].depth == 1)
            return true;
    return false;
}

/* gjc drops the commas of a whole block that is written like JSON, from the lines that are valid too. */
static gjc_status recover(gjc_yaml *tree, const char *yaml, size_t length, bool is_valid,
                          gjc_recovery *recovery)
{
    GJC_AUTO_BUFFER lines = {0};
    GJC_AUTO_BUFFER text = {0};
    add_with_lf(&lines, yaml, length);
    const size_t unindented = lines.failed ? 0 : indent_block_text(&text, lines.data);
    if (lines.failed || text.failed)
        return GJC_ERR_NO_MEMORY;
    if (is_valid && unindented == 0)
        return GJC_OK;
    if (unindented > 0)
        *recovery = (gjc_recovery){.problem = "block text is not indented", .line = unindented};
    if (is_valid && !gjc_yaml_reset(tree))
        return GJC_ERR_NO_MEMORY;
    drop_comments(&text, true);
    const char *end = text.data + text.length;
    gjc_status status = add_with_repairs(tree, text.data, end, REPAIR_INDENTATION);
    if (status == GJC_ERR_CORRUPT)
        status = add_with_repairs(tree, text.data, end, REPAIR_INDENTATION | REPAIR_COMMAS);
    return status == GJC_ERR_CORRUPT ? add_members(tree, text.data, end, recovery) : status;
}

gjc_status gjc_recovery_read(gjc_yaml *tree, const char *yaml, size_t length, gjc_recovery *recovery)
{
    *recovery = (gjc_recovery){0};
    const gjc_status status =
        gjc_yaml_reset(tree) ? gjc_yaml_add_document(tree, yaml, length) : GJC_ERR_NO_MEMORY;
    if (status == GJC_OK && tree->unindented_line > 0)
        *recovery = (gjc_recovery){.problem = "a quoted value goes on without indentation",
                                   .line = tree->unindented_line};
    if (status == GJC_OK && has_empty_text(tree))
        return recover(tree, yaml, length, true, recovery);
    if (status != GJC_ERR_CORRUPT)
        return status;
    *recovery = (gjc_recovery){.problem = tree->problem, .line = tree->problem_line};
    return recover(tree, yaml, length, false, recovery);
}
