#include "registry/collisions.h"

#include "os/path.h"

/* In the order in which gjc checks them. */
static const struct rule {
    const char *kind;
    const char *code;
    const char *what;
    const char *key;
    const char *second_key;
} rules[] = {
    {"tools", "duplicate_tool", "the tool", "name", NULL},
    {"hooks", "duplicate_hook", "the hook", "extensionId", NULL},
    {"mcps", "duplicate_mcp", "the MCP server", "name", NULL},
    {"systemAppendices", "duplicate_appendix", "the appendix", "extensionId", NULL},
    {"agentAppendices", "duplicate_appendix", "the appendix", "extensionId", NULL},
    {"subskills", "duplicate_arg", "the subskill argument", "parent", "activationArg"},
    {"subskills", "duplicate_parent_phase", "the subskill phase", "parent", "phase"},
};

/* Describes a declaration for messages; the text is also its key. NULL when memory runs out. */
static const char *describe(const struct rule *rule, const json_t *surface, gjc_buffer *declaration)
{
    const char *first = gjc_member_text(surface, rule->key);
    const char *second = gjc_member_text(surface, rule->second_key);
    gjc_buffer_set_length(declaration, 0);
    gjc_buffer_add_text(declaration, rule->what);
    gjc_buffer_add_char(declaration, ' ');
    gjc_buffer_add_text(declaration, first ? first : "");
    if (second) {
        gjc_buffer_add_char(declaration, GJC_FORMAT_SLASH);
        gjc_buffer_add_text(declaration, second);
    }
    return declaration->failed ? NULL : declaration->data;
}

gjc_status gjc_plugin_refs_add(json_t *map, const char *key, json_t *plugin_ref, gjc_error **error)
{
    const json_t *plugin_refs = json_object_get(map, key);
    const bool is_last =
        plugin_ref && json_array_get(plugin_refs, json_array_size(plugin_refs) - 1) == plugin_ref;
    return is_last ? GJC_OK : gjc_object_append(map, key, plugin_ref, error);
}

gjc_status gjc_collisions_add(json_t *declarations, const json_t *surfaces, json_t *plugin_ref,
                              gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    for (const struct rule *rule = rules; rule < rules + GJC_COUNT(rules); rule++) {
        GJC_EACH_ITEM (surface, json_object_get(surfaces, rule->kind)) {
            const char *declaration = describe(rule, surface, &text);
            GJC_TRY(gjc_plugin_refs_add(declarations, declaration, plugin_ref, error));
        }
    }
    return GJC_OK;
}

const char *gjc_plugin_refs_find_other(const json_t *plugin_refs, const char *name, const char *alias)
{
    GJC_EACH_ITEM (plugin_ref, plugin_refs) {
        const char *other = json_string_value(json_array_get(plugin_ref, 0));
        if (other && !gjc_word_is_among(other, GJC_WORDS(name, alias)))
            return other;
    }
    return NULL;
}

gjc_status gjc_collisions_check(const json_t *declarations, const gjc_bundle *bundle, const char *alias,
                                gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO_MAP own = {.copies_keys = true};
    for (const struct rule *rule = rules; rule < rules + GJC_COUNT(rules); rule++) {
        GJC_EACH_ITEM (surface, json_object_get(bundle->surfaces, rule->kind)) {
            const char *declaration = describe(rule, surface, &text);
            if (!declaration)
                return gjc_fail_memory(error);
            const char *other =
                gjc_plugin_refs_find_other(json_object_get(declarations, declaration), bundle->name, alias);
            if (other)
                return gjc_fail_coded(error, GJC_ERR_CONFLICT, rule->code, bundle->root,
                                      "%s declares %s, which the plugin %s has already", bundle->name,
                                      declaration, other);
            if (gjc_map_find(&own, declaration))
                return gjc_fail_coded(error, GJC_ERR_CONFLICT, rule->code, bundle->root,
                                      "%s declares %s twice", bundle->name, declaration);
            GJC_TRY(gjc_set_add(&own, declaration, error));
        }
    }
    return GJC_OK;
}
