#include "registry/shape.h"

enum form {
    ANYTHING,
    STRING,
    SCOPE,
    ARRAY,
    OBJECT,  /* with the given members */
    OBJECTS, /* an array of such */
};

struct member {
    const char *key;
    enum form form;
    bool is_required;
    const struct member *members; /* they end with an empty one */
};

const char *const gjc_surface_kinds[] = {"subskills",        "tools",           "hooks", "mcps",
                                         "systemAppendices", "agentAppendices", NULL};

/* clang-format off */
#define ANY(name) {.key = (name)}
static const struct member subskill[] = {
    ANY("extensionId"), ANY("name"), ANY("description"), ANY("parent"), ANY("phase"), ANY("activationArg"),
    ANY("relativePath"), ANY("sha256"), ANY("toolRefs"), {0}};
static const struct member tool[] = {
    ANY("extensionId"), ANY("name"), ANY("relativePath"), ANY("sha256"), ANY("description"), ANY("schema"),
    ANY("schemaHash"), ANY("implementationHash"), ANY("presentationHash"), ANY("metadataVersion"), {0}};
static const struct member hook[] = {
    ANY("extensionId"), ANY("name"), ANY("event"), ANY("target"), ANY("phase"), ANY("relativePath"),
    ANY("sha256"), ANY("implementationHash"), ANY("capabilities"), ANY("networkDestinations"),
    ANY("filesystemRoots"), ANY("capabilityHash"), ANY("functionHook"), {0}};
static const struct member server[] = {
    ANY("extensionId"), ANY("name"), ANY("transport"), ANY("configHash"), ANY("config"), {0}};
static const struct member agent_appendix[] = {
    ANY("agent"), /* what follows is a system appendix */
    ANY("extensionId"), ANY("name"), ANY("relativePath"), ANY("content"), ANY("contentHash"), ANY("bytes"), {0}};
static const struct member source[] = {
    ANY("kind"), ANY("uri"), ANY("ref"), ANY("sha"), ANY("resolvedAt"), {0}};
static const struct member migration[] = {
    ANY("status"), ANY("metadataVersion"), ANY("migratedAt"), ANY("failure"), {0}};
/* clang-format on */

static const struct member surfaces[] = {
    {"subskills", OBJECTS, true, subskill},
    {"tools", OBJECTS, true, tool},
    {"hooks", OBJECTS, true, hook},
    {"mcps", OBJECTS, true, server},
    {"systemAppendices", OBJECTS, true, agent_appendix + 1},
    {"agentAppendices", OBJECTS, true, agent_appendix},
    {0},
};

/* gjc does not check the two strings, but crashes without them. */
static const struct member entry_members[] = {
    {"name", STRING, true, NULL},
    ANY("version"),
    {"scope", SCOPE, true, NULL},
    ANY("enabled"),
    {"pluginRoot", STRING, true, NULL},
    ANY("manifestPath"),
    ANY("manifestHash"),
    {"source", OBJECT, true, source},
    ANY("installedAt"),
    ANY("updatedAt"),
    {"copiedFiles", ARRAY, true, NULL},
    {"surfaces", OBJECT, true, surfaces},
    {"disabledSurfaceIds", ARRAY, true, NULL},
    {"quarantine", ARRAY, false, NULL},
    {"migration", OBJECT, false, migration},
    {0},
};

struct check {
    const char *scope;
    const char *fault;
    char *place; /* built backwards as the walk unwinds; NULL once memory has run out */
};

static bool found(struct check *check, const char *fault)
{
    check->fault = fault;
    check->place = gjc_text_copy("");
    return false;
}

static bool inside(struct check *check, const char *key, size_t index)
{
    GJC_AUTO_FREE char *rest = check->place;
    check->place = !rest ? NULL
                   : key ? gjc_text_format(".%.80s%s", key, rest)
                         : gjc_text_format("[%zu]%s", index, rest);
    return false;
}

/* Keys nearly always come in the table's order, so the search starts after the last hit. */
static const struct member *find_member(const struct member *members, const struct member *start,
                                        const char *key)
{
    for (const struct member *member = start; member->key; member++)
        if (strcmp(member->key, key) == 0)
            return member;
    return start == members ? NULL : find_member(members, members, key);
}

static bool check_value(struct check *check, json_t *value, const struct member *rule);

static bool check_object(struct check *check, json_t *object, const struct member *members)
{
    if (!json_is_object(object))
        return found(check, "is not an object");
    uint32_t seen = 0;
    const struct member *next = members;
    GJC_EACH_MEMBER (pair, object) {
        const char *key = json_object_iter_key(pair);
        const struct member *member = find_member(members, next, key);
        if (!member)
            return found(check, "is a key that gjc does not know") || inside(check, key, 0);
        if (member->form != ANYTHING && !check_value(check, json_object_iter_value(pair), member))
            return inside(check, key, 0);
        seen |= UINT32_C(1) << (member - members);
        next = member + 1;
    }
    for (const struct member *member = members; member->key; member++, seen >>= 1)
        if (member->is_required && !(seen & 1))
            return found(check, "is missing") || inside(check, member->key, 0);
    return true;
}

static bool check_value(struct check *check, json_t *value, const struct member *rule)
{
    if (rule->form == STRING)
        return json_is_string(value) || found(check, "is not a string");
    if (rule->form == SCOPE)
        return gjc_word_is_among(gjc_json_as_text(value), GJC_WORDS(check->scope)) ||
               found(check, strcmp(check->scope, "user") == 0 ? "is not \"user\"" : "is not \"project\"");
    if (rule->form == OBJECT)
        return check_object(check, value, rule->members);
    if (!json_is_array(value))
        return found(check, "is not an array");
    for (size_t i = 0; rule->form == OBJECTS && i < json_array_size(value); i++)
        if (!check_object(check, json_array_get(value, i), rule->members))
            return inside(check, NULL, i);
    return true;
}

gjc_status gjc_shape_check_file(json_t *content, const char *scope, const char *path, gjc_error **error)
{
    static const struct member top[] = {{"scope", SCOPE, true, NULL},
                                        {"plugins", OBJECTS, true, entry_members}};
    int64_t version = 0;
    if (!gjc_json_as_integer(json_object_get(content, "version"), &version) || version < 1)
        return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", path,
                              "%s is no plugin registry: it needs \"version\": 1", path);
    if (version > 1)
        return gjc_fail_coded(error, GJC_ERR_UNSUPPORTED, "invalid_manifest", path,
                              "%s has version %lld, and only version 1 is known", path, (long long)version);
    struct check check = {.scope = scope};
    for (size_t i = 0; i < GJC_COUNT(top); i++) {
        if (check_value(&check, json_object_get(content, top[i].key), &top[i]))
            continue;
        GJC_AUTO_FREE char *place = check.place;
        return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", path,
                              "%s is no valid registry of the %s scope: %s%s %s", path, scope, top[i].key,
                              place ? place : "...", check.fault);
    }
    return GJC_OK;
}

gjc_status gjc_shape_check_entry(json_t *entry, const char *scope, gjc_error **error)
{
    struct check check = {.scope = scope};
    if (check_object(&check, entry, entry_members))
        return GJC_OK;
    GJC_AUTO_FREE char *place = check.place;
    return gjc_fail_coded(error, GJC_ERR_INVALID, "invalid_manifest", NULL,
                          "gjc would refuse the registry of the %s scope: entry%s %s", scope,
                          place ? place : "...", check.fault);
}
