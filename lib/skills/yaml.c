#include "skills/yaml.h"

#include "base/text.h"
#include "skills/cursor.h"

#include <yaml.h>

#define TEXT_OF(number) #number
#define LIMIT(number) TEXT_OF(number)
#define COPIES_MAX ((size_t)8 * GJC_YAML_EXPANSION_MAX) /* a text that needs repair is parsed often */
#define DIGITS "0123456789"

/* libyaml breaks lines at these, as YAML 1.1 did. In YAML 1.2 they are ordinary characters, so libyaml gets
 * private-use characters in their place: this prefix, and 0xB0 plus the index. */
static const char *const old_breaks[] = {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"};
#define STAND_IN "\xF4\x8F\xBF"

struct gjc_anchor {
    uint32_t name; /* in the tree's text */
    uint32_t node;
};

struct builder {
    gjc_yaml *tree;
    gjc_cursor cursor;
    bool may_have_comment;
    bool has_stand_ins;
    size_t depth;
    uint32_t open[GJC_YAML_DEPTH_MAX];
};

void gjc_yaml_clear(gjc_yaml *tree)
{
    gjc_os_free(tree->nodes);
    gjc_os_free(tree->anchors);
    gjc_buffer_clear(&tree->text);
    *tree = (gjc_yaml){0};
}

static gjc_node *add_node(gjc_yaml *tree, enum gjc_node_type type, size_t depth)
{
    if (tree->count == tree->capacity && !GJC_GROW(tree->nodes, tree->capacity, tree->count + 1))
        return NULL;
    gjc_node *node = &tree->nodes[tree->count++];
    *node = (gjc_node){.size = 1, .type = (uint8_t)type, .depth = (uint8_t)depth};
    return node;
}

static gjc_node *add_scalar(gjc_yaml *tree, const char *text, size_t length, size_t depth)
{
    gjc_node *node = add_node(tree, GJC_NODE_TEXT, depth);
    if (node) {
        node->text = gjc_buffer_add_string(&tree->text, text, length);
        node->length = (uint32_t)length;
    }
    return tree->text.failed ? NULL : node;
}

gjc_node *gjc_yaml_add_node(gjc_yaml *tree, enum gjc_node_type type, const char *text, size_t length,
                            size_t depth)
{
    gjc_node *node = add_scalar(tree, text, length, depth);
    if (node)
        node->type = (uint8_t)type;
    return node;
}

bool gjc_yaml_reset(gjc_yaml *tree)
{
    tree->count = tree->anchor_count = tree->expansion = tree->copied = tree->unindented_line = 0;
    tree->has_disputed_syntax = false;
    gjc_buffer_set_length(&tree->text, 0);
    /* Collections have the empty string that this puts first. */
    (void)gjc_buffer_add_string(&tree->text, "", 0);
    return add_node(tree, GJC_NODE_MAP, 0) && !tree->text.failed;
}

bool gjc_yaml_add_text(gjc_yaml *tree, const char *key, size_t key_length, const char *value, size_t length,
                       enum gjc_node_style style)
{
    gjc_node *node = add_scalar(tree, key, key_length, 1) ? add_scalar(tree, value, length, 1) : NULL;
    if (node) {
        node->style = (uint8_t)style;
        tree->nodes[0].size += 2;
    }
    return node != NULL;
}

static bool is_one_of(const char *text, const char *lower, const char *title, const char *upper)
{
    return (text[0] | 0x20) == (lower[0] | 0x20) &&
           (strcmp(text, lower) == 0 || strcmp(text, title) == 0 || strcmp(text, upper) == 0);
}

static bool is_run_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static bool is_number(const char *text)
{
    if (text[0] == '0' && (text[1] == 'o' || text[1] == 'x'))
        return is_run_of(text + 2, text[1] == 'o' ? "01234567" : DIGITS "abcdefABCDEF");
    const char *rest = text + (*text == '+' || *text == '-');
    if (is_one_of(text, ".nan", ".NaN", ".NAN") || is_one_of(rest, ".inf", ".Inf", ".INF"))
        return true;
    size_t digits = strspn(rest, DIGITS);
    rest += digits;
    if (*rest == '.') {
        const size_t fraction = strspn(++rest, DIGITS);
        digits += fraction;
        rest += fraction;
    }
    if (*rest == 'e' || *rest == 'E')
        return digits > 0 && is_run_of(rest + 1 + (rest[1] == '+' || rest[1] == '-'), DIGITS);
    return digits > 0 && *rest == '\0';
}

/* libyaml leaves the schema to its caller. */
static enum gjc_node_type type_of_plain(const char *text)
{
    if (!*text || (text[0] == '~' && !text[1]) || is_one_of(text, "null", "Null", "NULL"))
        return GJC_NODE_NULL;
    if (is_one_of(text, "true", "True", "TRUE"))
        return GJC_NODE_TRUE;
    if (is_one_of(text, "false", "False", "FALSE"))
        return GJC_NODE_FALSE;
    return *text >= '+' && *text <= '9' && is_number(text) ? GJC_NODE_NUMBER : GJC_NODE_TEXT;
}

static gjc_status refuse(gjc_yaml *tree, gjc_status status, const char *problem)
{
    tree->problem = problem;
    tree->problem_is_alias = false;
    return status;
}

static gjc_status refuse_alias(gjc_yaml *tree, const char *problem)
{
    tree->problem = problem;
    tree->problem_is_alias = true;
    return GJC_ERR_CORRUPT;
}

static gjc_status refuse_depth(gjc_yaml *tree)
{
    return refuse(tree, GJC_ERR_LIMIT, "it nests deeper than " LIMIT(GJC_YAML_DEPTH_MAX) " levels");
}

static gjc_status add_anchor(gjc_yaml *tree, const yaml_char_t *name, const yaml_char_t *tag, size_t node)
{
    tree->has_disputed_syntax |= name || tag;
    if (!name)
        return GJC_OK;
    if (tree->anchor_count == GJC_YAML_ANCHORS_MAX)
        return refuse(tree, GJC_ERR_LIMIT, "it has more than " LIMIT(GJC_YAML_ANCHORS_MAX) " anchors");
    const uint32_t stored =
        gjc_buffer_add_string(&tree->text, (const char *)name, strlen((const char *)name));
    if (tree->text.failed || !GJC_GROW(tree->anchors, tree->anchor_capacity, tree->anchor_count + 1))
        return GJC_ERR_NO_MEMORY;
    tree->anchors[tree->anchor_count++] = (struct gjc_anchor){stored, (uint32_t)node};
    if (tree->nodes[node].style == GJC_STYLE_PLAIN)
        tree->nodes[node].syntax |= GJC_SYNTAX_ANCHOR;
    return GJC_OK;
}

__attribute__((cold)) static gjc_status on_rare_syntax(struct builder *builder, const yaml_event_t *event,
                                                       gjc_node *node)
{
    const yaml_char_t *tag = event->data.scalar.tag;
    if (tag && tag[0] == '!')
        node->syntax |= GJC_SYNTAX_TAG;
    bool is_on_line;
    if (builder->may_have_comment && gjc_cursor_precedes_comment(&builder->cursor, event->end_mark.line,
                                                                 event->end_mark.column, &is_on_line))
        node->syntax |= is_on_line ? GJC_SYNTAX_COMMENT | GJC_SYNTAX_SAME_LINE_COMMENT : GJC_SYNTAX_COMMENT;
    return add_anchor(builder->tree, event->data.scalar.anchor, tag, builder->tree->count - 1);
}

/* Leaves `out` empty if the text has none of the old line breaks, or could itself produce a stand-in. */
static void replace_old_breaks(gjc_buffer *out, const char *yaml, size_t length)
{
    if ((!memchr(yaml, 0x85, length) && !memchr(yaml, 0xA8, length) && !memchr(yaml, 0xA9, length)) ||
        memmem(yaml, length, STAND_IN, strlen(STAND_IN)) || memmem(yaml, length, "\\U0010", 6))
        return;
    for (size_t at = 0; at < length;) {
        size_t kind = 0;
        while (kind < GJC_COUNT(old_breaks) &&
               (length - at < strlen(old_breaks[kind]) ||
                memcmp(yaml + at, old_breaks[kind], strlen(old_breaks[kind])) != 0))
            kind++;
        if (kind == GJC_COUNT(old_breaks)) {
            gjc_buffer_add_char(out, yaml[at++]);
        } else {
            gjc_buffer_format(out, STAND_IN "%c", (int)(0xB0 + kind));
            at += strlen(old_breaks[kind]);
        }
    }
}

static void restore_old_breaks(gjc_yaml *tree, gjc_node *node)
{
    char *text = tree->text.data + node->text;
    size_t kept = 0;
    for (size_t at = 0; at < node->length;) {
        if (strncmp(text + at, STAND_IN, strlen(STAND_IN)) != 0) {
            text[kept++] = text[at++];
            continue;
        }
        at += strlen(STAND_IN);
        for (const char *byte = old_breaks[(unsigned char)text[at++] - 0xB0]; *byte; byte++)
            text[kept++] = *byte;
    }
    text[kept] = '\0';
    node->length = (uint32_t)kept;
}

static gjc_status on_scalar(struct builder *builder, const yaml_event_t *event)
{
    gjc_yaml *tree = builder->tree;
    const char *tag = (const char *)event->data.scalar.tag;
    const yaml_scalar_style_t style = event->data.scalar.style;
    gjc_node *node =
        add_scalar(tree, (const char *)event->data.scalar.value, event->data.scalar.length, builder->depth);
    if (!node)
        return GJC_ERR_NO_MEMORY;
    node->line = (uint32_t)event->start_mark.line;
    if (builder->has_stand_ins)
        restore_old_breaks(tree, node);
    if (style == YAML_PLAIN_SCALAR_STYLE) {
        node->style = GJC_STYLE_PLAIN;
        if (!tag || (strcmp(tag, "!") != 0 && strcmp(tag, YAML_STR_TAG) != 0))
            node->type = (uint8_t)type_of_plain(gjc_node_text(tree, node));
    } else if (tree->unindented_line == 0 && event->end_mark.line > event->start_mark.line &&
               (style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)) {
        tree->unindented_line =
            gjc_cursor_find_unindented(&builder->cursor, event->start_mark.line, event->end_mark.line);
    }
    return tag || event->data.scalar.anchor || builder->may_have_comment
               ? on_rare_syntax(builder, event, node)
               : GJC_OK;
}

static gjc_status on_alias(struct builder *builder, const char *name)
{
    gjc_yaml *tree = builder->tree;
    size_t found = tree->anchor_count;
    while (found > 0 && strcmp(tree->text.data + tree->anchors[found - 1].name, name) != 0)
        found--;
    const size_t first = found > 0 ? tree->anchors[found - 1].node : 0;
    /* A collection that is still open has no size yet, and would contain itself. */
    if (first == 0 || tree->nodes[first].size == 0)
        return refuse_alias(tree, "an alias names no finished anchor");
    tree->nodes[first].syntax &= (uint8_t)~GJC_SYNTAX_ANCHOR;

    for (size_t i = 0; i < tree->nodes[first].size; i++) {
        gjc_node copy = tree->nodes[first + i];
        const size_t depth = builder->depth + copy.depth - tree->nodes[first].depth;
        if (depth + (copy.type >= GJC_NODE_LIST) > GJC_YAML_DEPTH_MAX)
            return refuse_depth(tree);
        tree->expansion += 1 + (size_t)copy.length;
        if (tree->expansion > GJC_YAML_EXPANSION_MAX || ++tree->copied > COPIES_MAX)
            return refuse(tree, GJC_ERR_LIMIT,
                          "its aliases expand to more than " LIMIT(GJC_YAML_EXPANSION_MAX) " bytes");
        gjc_node *node = add_node(tree, GJC_NODE_NULL, 0);
        if (!node)
            return GJC_ERR_NO_MEMORY;
        copy.depth = (uint8_t)depth;
        *node = copy;
    }
    return GJC_OK;
}

static gjc_status on_start(struct builder *builder, enum gjc_node_type type, const yaml_char_t *anchor,
                           const yaml_char_t *tag)
{
    gjc_yaml *tree = builder->tree;
    if (builder->depth == GJC_YAML_DEPTH_MAX)
        return refuse_depth(tree);
    gjc_node *node = add_node(tree, type, builder->depth);
    if (!node)
        return GJC_ERR_NO_MEMORY;
    node->size = 0;
    builder->open[builder->depth++] = (uint32_t)(tree->count - 1);
    return add_anchor(tree, anchor, tag, tree->count - 1);
}

static gjc_status on_root(struct builder *builder, const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT) {
        builder->tree->has_disputed_syntax |=
            event->data.mapping_start.anchor || event->data.mapping_start.tag;
        builder->open[builder->depth++] = 0;
        return GJC_OK;
    }
    if (event->type == YAML_SCALAR_EVENT && event->data.scalar.plain_implicit &&
        type_of_plain((const char *)event->data.scalar.value) == GJC_NODE_NULL)
        return GJC_OK;
    return refuse(builder->tree, GJC_ERR_CORRUPT, "expected lines of the form \"key: value\"");
}

static gjc_status on_content(struct builder *builder, const yaml_event_t *event)
{
    gjc_yaml *tree = builder->tree;
    if (builder->depth == 0)
        return on_root(builder, event);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return on_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return on_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return on_start(builder, GJC_NODE_LIST, event->data.sequence_start.anchor,
                        event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return on_start(builder, GJC_NODE_MAP, event->data.mapping_start.anchor,
                        event->data.mapping_start.tag);
    default: {
        const uint32_t closed = builder->open[--builder->depth];
        tree->nodes[closed].size = (uint32_t)tree->count - closed;
        /* A bracket closes in the first column, which YAML 1.2 forbids and libyaml allows. */
        tree->has_disputed_syntax |= event->start_mark.column == 0 && event->end_mark.column == 1;
        return GJC_OK;
    }
    }
}

static bool start_parser(yaml_parser_t *parser, const char *yaml, size_t length)
{
    if (!yaml_parser_initialize(parser))
        return false;
    yaml_parser_set_input_string(parser, (const unsigned char *)yaml, length);
    return true;
}

/* libyaml's parser takes quadratic time over %TAG directives before it gives an event, so they are sought
 * with its scanner. Sets *refusal_point to the event after which the parser would meet the first one, if any.
 */
static gjc_status find_tag_directive(const char *yaml, size_t length, yaml_event_type_t *refusal_point,
                                     size_t *line)
{
    yaml_parser_t scanner;
    if (!start_parser(&scanner, yaml, length))
        return GJC_ERR_NO_MEMORY;
    bool is_leading = true;
    int brackets = 0; /* deep nesting slows the scanner, and is refused before any later directive */
    for (yaml_token_t token; brackets <= GJC_YAML_DEPTH_MAX && yaml_parser_scan(&scanner, &token);) {
        const yaml_token_type_t type = token.type;
        *line = token.start_mark.line + 1;
        yaml_token_delete(&token);
        if (type == YAML_TAG_DIRECTIVE_TOKEN)
            *refusal_point = is_leading ? YAML_STREAM_START_EVENT : YAML_DOCUMENT_END_EVENT;
        if (type == YAML_TAG_DIRECTIVE_TOKEN || type == YAML_STREAM_END_TOKEN)
            break;
        is_leading &= type == YAML_STREAM_START_TOKEN || type == YAML_VERSION_DIRECTIVE_TOKEN;
        brackets += type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN;
        brackets -=
            brackets > 0 && (type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN);
    }
    const gjc_status status = scanner.error == YAML_MEMORY_ERROR ? GJC_ERR_NO_MEMORY : GJC_OK;
    yaml_parser_delete(&scanner);
    return status;
}

static gjc_status refuse_with_parser_error(gjc_yaml *tree, const yaml_parser_t *parser, const char *yaml,
                                           size_t length)
{
    if (!parser->problem)
        return GJC_ERR_NO_MEMORY;
    /* A missing colon is noticed only where the next line begins. */
    const bool lacks_colon = parser->context && strstr(parser->context, "simple key");
    tree->problem_line = (lacks_colon ? parser->context_mark : parser->problem_mark).line + 1;
    /* The reader, which refuses control characters, gives an offset and no mark. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset && i < length; i++)
        tree->problem_line += yaml[i] == '\n';
    gjc_cursor token = {.at = yaml + gjc_text_bom_length(yaml, length), .end = yaml + length};
    if (parser->error == YAML_SCANNER_ERROR && parser->context &&
        gjc_cursor_move_to(&token, parser->context_mark.line, parser->context_mark.column) == '*')
        return refuse_alias(tree, parser->problem);
    return refuse(tree, GJC_ERR_CORRUPT, parser->problem);
}

static gjc_status build(gjc_yaml *tree, yaml_parser_t *parser, const char *yaml, size_t length,
                        bool has_stand_ins)
{
    yaml_event_type_t refusal_point = YAML_NO_EVENT;
    size_t directive_line = 0;
    if (memchr(yaml, '%', length))
        GJC_TRY(find_tag_directive(yaml, length, &refusal_point, &directive_line));
    struct builder builder = {
        .tree = tree, .cursor = {.at = yaml, .end = yaml + length}, .has_stand_ins = has_stand_ins};
    builder.may_have_comment = gjc_cursor_may_meet_comment(&builder.cursor);
    gjc_status status = GJC_OK;
    bool has_document = false;
    for (bool is_done = false; status == GJC_OK && !is_done;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            status = refuse_with_parser_error(tree, parser, yaml, length);
            break;
        }
        tree->problem_line = event.start_mark.line + 1;
        if (event.type == refusal_point) {
            tree->problem_line = directive_line;
            status = refuse(tree, GJC_ERR_LIMIT, "it has a %TAG directive");
        } else if (event.type == YAML_DOCUMENT_START_EVENT) {
            status = has_document ? refuse(tree, GJC_ERR_CORRUPT, "a second document begins") : GJC_OK;
            has_document = true;
            tree->has_disputed_syntax |= !event.data.document_start.implicit;
        } else if (event.type == YAML_DOCUMENT_END_EVENT) {
            tree->has_disputed_syntax |= !event.data.document_end.implicit;
        } else if (event.type == YAML_STREAM_END_EVENT) {
            is_done = true;
        } else if (event.type != YAML_STREAM_START_EVENT) {
            status = on_content(&builder, &event);
        }
        yaml_event_delete(&event);
    }
    /* Another parser may also differ on a text that is invalid, lacks its last line break or starts with a
     * BOM. */
    tree->has_disputed_syntax |=
        has_document && (status != GJC_OK || yaml[length - 1] != '\n' || (unsigned char)yaml[0] >= 0x80);
    return status;
}

/* Replaces libyaml's message where the cause is a character that is easy to overlook. */
static void name_hidden_cause(gjc_yaml *tree, const char *line, const char *end)
{
    const char *line_end = memchr(line, '\n', (size_t)(end - line));
    const char *previous = line;
    for (size_t number = 1; line_end && line_end + 1 < end && number < tree->problem_line; number++) {
        previous = line;
        line = line_end + 1;
        line_end = memchr(line, '\n', (size_t)(end - line));
    }
    const size_t length = (size_t)((line_end ? line_end : end) - line);
    size_t indentation = 0;
    while (indentation < length && line[indentation] == ' ')
        indentation++;
    if (indentation < length && line[indentation] == '\t')
        tree->problem = "a tab is used for indentation";
    else if (length >= 3 && memcmp(line, "```", 3) == 0)
        tree->problem = "it has a Markdown code fence";
    else if (memmem(line, length, ":\xC2\xA0", 3))
        tree->problem = "a no-break space follows a colon";
    else if (memmem(previous, (size_t)(line - previous), ":\xC2\xA0", 3))
        tree->problem = "a no-break space follows a colon in the line before";
}

gjc_status gjc_yaml_add_document(gjc_yaml *tree, const char *yaml, size_t length)
{
    if (length == 0)
        return GJC_OK;
    GJC_AUTO_BUFFER replaced = {0};
    replace_old_breaks(&replaced, yaml, length);
    if (replaced.length > 0) {
        yaml = replaced.data;
        length = replaced.length;
    }
    yaml_parser_t parser;
    if (replaced.failed || !start_parser(&parser, yaml, length))
        return GJC_ERR_NO_MEMORY;
    const gjc_yaml before = *tree;
    const gjc_status status = build(tree, &parser, yaml, length, replaced.length > 0);
    yaml_parser_delete(&parser);
    if (status != GJC_OK) {
        tree->count = before.count;
        tree->nodes[0].size = (uint32_t)before.count;
        tree->anchor_count = before.anchor_count;
        tree->expansion = before.expansion;
        tree->unindented_line = before.unindented_line;
    }
    if (status == GJC_ERR_CORRUPT)
        name_hidden_cause(tree, yaml, yaml + length);
    return status;
}

const gjc_node *gjc_node_merged(const gjc_yaml *tree, const gjc_node *key, const gjc_node *value)
{
    if (key->length != 2 || key->style != GJC_STYLE_PLAIN || strcmp(gjc_node_text(tree, key), "<<") != 0)
        return NULL;
    const gjc_node *first = value->type == GJC_NODE_LIST ? value + 1 : value;
    for (const gjc_node *map = first; map < gjc_node_after(value); map = gjc_node_after(map))
        if (map->type != GJC_NODE_MAP)
            return NULL;
    return first;
}
