/* A YAML mapping as a flat array of nodes, built from libyaml's events and typed by YAML 1.2's core schema.
 * A tree can be reset and reused, which keeps its memory. */
#ifndef GJC_SKILLS_YAML_H
#define GJC_SKILLS_YAML_H

#include "base/buffer.h"

#include <jansson.h>

#define GJC_YAML_DEPTH_MAX 64
#define GJC_YAML_ANCHORS_MAX 1000
#define GJC_YAML_EXPANSION_MAX 65536 /* what aliases may add: a node counts 1, and so does a byte */

enum gjc_node_type {
    GJC_NODE_NULL,
    GJC_NODE_FALSE,
    GJC_NODE_TRUE,
    GJC_NODE_NUMBER,
    GJC_NODE_TEXT,
    GJC_NODE_LIST,
    GJC_NODE_MAP, /* its children are keys and values in turn */
};

enum gjc_node_style {
    GJC_STYLE_OTHER,
    GJC_STYLE_PLAIN,
    GJC_STYLE_UNCLOSED, /* raw text that opens a quote and never closes it */
};

/* Valid YAML syntax in a scalar whose author may have meant it as text. */
enum gjc_syntax_flag {
    GJC_SYNTAX_TAG = 1 << 0,               /* its first word began with "!" */
    GJC_SYNTAX_ANCHOR = 1 << 1,            /* or with "&", and no alias names it */
    GJC_SYNTAX_COMMENT = 1 << 2,           /* " #" follows it, or follows the colon of a key */
    GJC_SYNTAX_SAME_LINE_COMMENT = 1 << 3, /* and does so on the same line */
};

/* A node's children follow it. An alias is a copy of its anchor's nodes. */
typedef struct gjc_node {
    uint32_t text; /* a scalar as it was written, in the tree's text, with a NUL after it */
    uint32_t length;
    uint32_t size; /* of the subtree, this node included */
    uint32_t line; /* where it starts, counted from 0; only for a scalar */
    uint8_t type;
    uint8_t style;
    uint8_t depth;
    uint8_t syntax;
} gjc_node;

/* All zeros is ready for gjc_yaml_reset(). */
typedef struct gjc_yaml {
    gjc_node *nodes; /* the first is the root mapping */
    size_t count;
    size_t capacity;
    gjc_buffer text;
    struct gjc_anchor *anchors;
    size_t anchor_count;
    size_t anchor_capacity;
    size_t expansion;
    size_t copied;            /* the nodes that aliases added, those of documents that then failed included */
    bool has_disputed_syntax; /* it has an anchor, a tag or other syntax on which parsers disagree */
    size_t unindented_line;   /* where a quoted scalar goes on unindented, which only libyaml allows; or 0 */
    const char *problem;      /* static, and about the last failure */
    size_t problem_line;
    bool problem_is_alias; /* that failure was at a token that starts with "*" */
} gjc_yaml;

#define GJC_AUTO_YAML __attribute__((cleanup(gjc_yaml_clear))) gjc_yaml
void gjc_yaml_clear(gjc_yaml *tree);

/* Makes the tree an empty mapping. Gives false when memory runs out. */
bool gjc_yaml_reset(gjc_yaml *tree);

/* Adds the members of a document, which is a mapping or empty and may use the anchors of earlier ones. After
 * GJC_ERR_CORRUPT, GJC_ERR_LIMIT or GJC_ERR_NO_MEMORY the members are as they were. */
gjc_status gjc_yaml_add_document(gjc_yaml *tree, const char *yaml, size_t length);

/* Adds a member whose value is text. Gives false when memory runs out. */
bool gjc_yaml_add_text(gjc_yaml *tree, const char *key, size_t key_length, const char *value, size_t length,
                       enum gjc_node_style style);

/* Appends a node with no children, or gives NULL when memory runs out. The caller sets its ancestors' sizes.
 */
gjc_node *gjc_yaml_add_node(gjc_yaml *tree, enum gjc_node_type type, const char *text, size_t length,
                            size_t depth);

static inline const char *gjc_node_text(const gjc_yaml *tree, const gjc_node *node)
{
    return tree->text.data + node->text;
}

/* What follows a node and its children. */
static inline const gjc_node *gjc_node_after(const gjc_node *node)
{
    return node + node->size;
}

static inline unsigned gjc_node_syntax(const gjc_node *subtree)
{
    unsigned syntax = 0;
    for (const gjc_node *node = subtree; node < gjc_node_after(subtree); node++)
        syntax |= node->syntax;
    return syntax;
}

/* The first mapping that a member merges with "<<", or NULL. The others run up to gjc_node_after(value). */
const gjc_node *gjc_node_merged(const gjc_yaml *tree, const gjc_node *key, const gjc_node *value);

/* The tree as an object whose keys are camel-cased at every depth, or NULL when memory runs out. It sets
 * *is_lossy, and never clears it, if a key was repeated or was no scalar, or a number was not finite. */
json_t *gjc_yaml_to_json(const gjc_yaml *tree, bool *is_lossy);

/* Makes the tree a copy of a JSON object. Gives false when memory runs out. */
bool gjc_yaml_from_json(gjc_yaml *tree, json_t *object);

#endif
