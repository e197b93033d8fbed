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

/* The claim in words, which is also its key. NULL when memory runs out. */
static const char *describe(const struct rule *rule, const json_t *surface, gjc_buffer *claim)
{
    const char *first = gjc_member_text(surface, rule->key);
    const char *second = gjc_member_text(surface, rule->second_key);
    gjc_buffer_set_length(claim, 0);
    gjc_buffer_add_text(claim, rule->what);
    gjc_buffer_add_char(claim, ' ');
    gjc_buffer_add_text(claim, first ? first : "");
    if (second) {
        gjc_buffer_add_char(claim, GJC_FORMAT_SLASH);
        gjc_buffer_add_text(claim, second);
    }
    return claim->failed ? NULL : claim->data;
}

gjc_status gjc_collisions_hold(json_t *map, const char *key, json_t *holder, gjc_error **error)
{
    const json_t *holders = json_object_get(map, key);
    const bool is_last = holder && json_array_get(holders, json_array_size(holders) - 1) == holder;
    return is_last ? GJC_OK : gjc_object_append(map, key, holder, error);
}

gjc_status gjc_collisions_add(json_t *claims, const json_t *surfaces, json_t *holder, gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    for (const struct rule *rule = rules; rule < rules + GJC_COUNT(rules); rule++) {
        GJC_EACH_ITEM (surface, json_object_get(surfaces, rule->kind)) {
            const char *claim = describe(rule, surface, &text);
            GJC_TRY(gjc_collisions_hold(claims, claim, holder, error));
        }
    }
    return GJC_OK;
}

const char *gjc_collisions_rival(const json_t *holders, const char *name, const char *alias)
{
    GJC_EACH_ITEM (holder, holders) {
        const char *rival = json_string_value(json_array_get(holder, 0));
        if (rival && !gjc_word_is_among(rival, GJC_WORDS(name, alias)))
            return rival;
    }
    return NULL;
}

gjc_status gjc_collisions_check(const json_t *claims, const gjc_bundle *bundle, const char *alias,
                                gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO_MAP own = {.copies_keys = true};
    for (const struct rule *rule = rules; rule < rules + GJC_COUNT(rules); rule++) {
        GJC_EACH_ITEM (surface, json_object_get(bundle->surfaces, rule->kind)) {
            const char *claim = describe(rule, surface, &text);
            if (!claim)
                return gjc_fail_memory(error);
            const char *rival = gjc_collisions_rival(json_object_get(claims, claim), bundle->name, alias);
            if (rival)
                return gjc_fail_coded(error, GJC_ERR_CONFLICT, rule->code, bundle->root,
                                      "%s declares %s, which the plugin %s has already", bundle->name, claim,
                                      rival);
            if (gjc_map_find(&own, claim))
                return gjc_fail_coded(error, GJC_ERR_CONFLICT, rule->code, bundle->root,
                                      "%s declares %s twice", bundle->name, claim);
            GJC_TRY(gjc_set_add(&own, claim, error));
        }
    }
    return GJC_OK;
}
