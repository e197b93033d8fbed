/* From a YAML tree to jansson's values, and back. */
#include "skills/yaml.h"

#include "base/json_number.h"
#include "base/json_reader.h"
#include "base/json_writer.h"
#include "os/rounding.h"

#include <math.h>
#include <stdlib.h>

struct conversion {
    const gjc_yaml *tree;
    gjc_buffer scratch;
    bool is_lossy;
};

/* strtod() takes the locale's decimal point, so the point is moved into the exponent. */
static double decimal_value(gjc_buffer *digits, const char *text)
{
    const size_t whole = strcspn(text, ".eE");
    const char *fraction = text + whole + (text[whole] == '.');
    const size_t places = strcspn(fraction, "eE");
    const long long exponent = fraction[places] ? strtoll(fraction + places + 1, NULL, 10) : 0;
    gjc_buffer_set_length(digits, 0);
    gjc_buffer_format(digits, "%.*s%.*se%lld", (int)whole, text, (int)places, fraction,
                      exponent < INT32_MIN ? exponent : exponent - (long long)places);
    return digits->failed ? 0 : strtod(digits->data, NULL);
}

static json_t *convert_number(struct conversion *conversion, const char *text)
{
    GJC_OS_ROUND_TO_NEAREST();
    double number = 0;
    if (strpbrk(text, "nN"))
        number = HUGE_VAL;
    else if (text[1] == 'x')
        number = strtod(text, NULL);
    else if (text[1] != 'o')
        number = decimal_value(&conversion->scratch, text);
    else
        for (const char *digit = text + 2; *digit; digit++)
            number = number * 8 + (*digit - '0');
    conversion->is_lossy |= !isfinite(number);
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *convert(struct conversion *conversion, const gjc_node *node);

static bool set_member(struct conversion *conversion, json_t *object, const gjc_node *key,
                       const gjc_node *value)
{
    GJC_AUTO_JSON converted = convert(conversion, value);
    const char *name =
        gjc_json_make_key(&conversion->scratch, gjc_node_text(conversion->tree, key), key->length);
    if (!converted || !name)
        return false;
    size_t length = 0;
    for (size_t i = 0; name[i]; i++) {
        const bool starts_word = name[i] == '-' && name[i + 1] >= 'a' && name[i + 1] <= 'z';
        conversion->scratch.data[length++] = (char)(starts_word ? name[++i] - 'a' + 'A' : name[i]);
    }
    gjc_buffer_set_length(&conversion->scratch, length);
    conversion->is_lossy |= json_object_get(object, name) != NULL;
    return json_object_set_nocheck(object, name, converted) == 0;
}

static json_t *convert_map(struct conversion *conversion, const gjc_node *map)
{
    GJC_AUTO_JSON object = json_object();
    for (const gjc_node *key = map + 1, *end; object && key < gjc_node_after(map); key = end) {
        const gjc_node *value = gjc_node_after(key);
        const gjc_node *merged = gjc_node_merged(conversion->tree, key, value);
        end = gjc_node_after(value);
        conversion->is_lossy |= merged || key->type != GJC_NODE_TEXT;
        if (!merged && key->type < GJC_NODE_LIST && !set_member(conversion, object, key, value))
            return NULL;
        for (; merged && merged < end; merged = gjc_node_after(merged)) {
            GJC_AUTO_JSON other = convert_map(conversion, merged);
            if (!other || !gjc_json_add_missing(object, other))
                return NULL;
        }
    }
    return GJC_TAKE(object);
}

static json_t *convert_list(struct conversion *conversion, const gjc_node *list)
{
    GJC_AUTO_JSON array = json_array();
    for (const gjc_node *item = list + 1; array && item < gjc_node_after(list); item = gjc_node_after(item))
        if (json_array_append_new(array, convert(conversion, item)) != 0)
            return NULL;
    return GJC_TAKE(array);
}

static json_t *convert(struct conversion *conversion, const gjc_node *node)
{
    switch ((enum gjc_node_type)node->type) {
    case GJC_NODE_FALSE:
        return json_false();
    case GJC_NODE_TRUE:
        return json_true();
    case GJC_NODE_NUMBER:
        return convert_number(conversion, gjc_node_text(conversion->tree, node));
    case GJC_NODE_TEXT:
        return json_stringn_nocheck(gjc_node_text(conversion->tree, node), node->length);
    case GJC_NODE_LIST:
        return convert_list(conversion, node);
    case GJC_NODE_MAP:
        return convert_map(conversion, node);
    default:
        return json_null();
    }
}

json_t *gjc_yaml_to_json(const gjc_yaml *tree, bool *is_lossy)
{
    struct conversion conversion = {.tree = tree};
    GJC_AUTO_JSON object = convert_map(&conversion, tree->nodes);
    const bool failed = conversion.scratch.failed;
    gjc_buffer_clear(&conversion.scratch);
    *is_lossy |= conversion.is_lossy;
    return failed ? NULL : GJC_TAKE(object);
}

static bool add_value(gjc_yaml *tree, json_t *value, size_t depth);

/* A collection at the tree's greatest depth is left empty. */
static bool add_children(gjc_yaml *tree, json_t *collection, size_t depth)
{
    const size_t parent = tree->count - 1;
    if (depth > GJC_YAML_DEPTH_MAX)
        return true;
    for (size_t i = 0; i < json_array_size(collection); i++)
        if (!add_value(tree, json_array_get(collection, i), depth))
            return false;
    GJC_EACH_MEMBER (each, collection)
        if (!gjc_yaml_add_node(tree, GJC_NODE_TEXT, json_object_iter_key(each),
                               strlen(json_object_iter_key(each)), depth) ||
            !add_value(tree, json_object_iter_value(each), depth))
            return false;
    tree->nodes[parent].size = (uint32_t)(tree->count - parent);
    return true;
}

static bool add_value(gjc_yaml *tree, json_t *value, size_t depth)
{
    if (json_is_string(value))
        return gjc_yaml_add_node(tree, GJC_NODE_TEXT, json_string_value(value), json_string_length(value),
                                 depth);
    if (json_is_number(value)) {
        GJC_AUTO_BUFFER digits = {0};
        gjc_buffer_add_number(&digits, json_number_value(value));
        return !digits.failed && gjc_yaml_add_node(tree, GJC_NODE_NUMBER, digits.data, digits.length, depth);
    }
    const enum gjc_node_type type = json_is_object(value)  ? GJC_NODE_MAP
                                    : json_is_array(value) ? GJC_NODE_LIST
                                    : json_is_true(value)  ? GJC_NODE_TRUE
                                    : json_is_false(value) ? GJC_NODE_FALSE
                                                           : GJC_NODE_NULL;
    return gjc_yaml_add_node(tree, type, "", 0, depth) && add_children(tree, value, depth + 1);
}

bool gjc_yaml_from_json(gjc_yaml *tree, json_t *object)
{
    return gjc_yaml_reset(tree) && add_children(tree, object, 1);
}
