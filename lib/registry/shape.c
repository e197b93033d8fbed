#include "registry/shape.h"

const char *const gjc_surface_kinds[] = {"subskills",        "tools",           "hooks", "mcps",
                                         "systemAppendices", "agentAppendices", NULL};

/* clang-format off */
#define ANY(name) {.key = (name)}
static const gjc_shape_member subskill[] = {
    ANY("extensionId"), ANY("name"), ANY("description"), ANY("parent"), ANY("phase"), ANY("activationArg"),
    ANY("relativePath"), ANY("sha256"), ANY("toolRefs"), {0}};
static const gjc_shape_member tool[] = {
    ANY("extensionId"), ANY("name"), ANY("relativePath"), ANY("sha256"), ANY("description"), ANY("schema"),
    ANY("schemaHash"), ANY("implementationHash"), ANY("presentationHash"), ANY("metadataVersion"), {0}};
static const gjc_shape_member hook[] = {
    ANY("extensionId"), ANY("name"), ANY("event"), ANY("target"), ANY("phase"), ANY("relativePath"),
    ANY("sha256"), ANY("implementationHash"), ANY("capabilities"), ANY("networkDestinations"),
    ANY("filesystemRoots"), ANY("capabilityHash"), ANY("functionHook"), {0}};
static const gjc_shape_member server[] = {
    ANY("extensionId"), ANY("name"), ANY("transport"), ANY("configHash"), ANY("config"), {0}};
static const gjc_shape_member agent_appendix[] = {
    ANY("agent"), /* what follows is a system appendix */
    ANY("extensionId"), ANY("name"), ANY("relativePath"), ANY("content"), ANY("contentHash"), ANY("bytes"), {0}};
static const gjc_shape_member source[] = {
    ANY("kind"), ANY("uri"), ANY("ref"), ANY("sha"), ANY("resolvedAt"), {0}};
static const gjc_shape_member migration[] = {
    ANY("status"), ANY("metadataVersion"), ANY("migratedAt"), ANY("failure"), {0}};
/* clang-format on */

#define CLOSED(table) GJC_SHAPE_OBJECT(.members = (table), .is_closed = true)

static const gjc_shape_member surfaces[] = {
    {"subskills", GJC_SHAPE_ARRAY(CLOSED(subskill)), GJC_REQUIRED},
    {"tools", GJC_SHAPE_ARRAY(CLOSED(tool)), GJC_REQUIRED},
    {"hooks", GJC_SHAPE_ARRAY(CLOSED(hook)), GJC_REQUIRED},
    {"mcps", GJC_SHAPE_ARRAY(CLOSED(server)), GJC_REQUIRED},
    {"systemAppendices", GJC_SHAPE_ARRAY(CLOSED(agent_appendix + 1)), GJC_REQUIRED},
    {"agentAppendices", GJC_SHAPE_ARRAY(CLOSED(agent_appendix)), GJC_REQUIRED},
    {0},
};

/* Checks the content of the file `path` or, if that is NULL, one entry. */
static gjc_status check(const json_t *value, const char *scope, const char *path, gjc_error **error)
{
    const gjc_shape this_scope = {.wanted = strcmp(scope, "user") == 0 ? "\"user\"" : "\"project\"",
                                  .words = GJC_WORDS(scope)};
    /* gjc does not check that name and pluginRoot are strings, but crashes if they are not. */
    const gjc_shape_member entry[] = {
        {"name", &gjc_shape_string, GJC_REQUIRED},
        ANY("version"),
        {"scope", &this_scope, GJC_REQUIRED},
        ANY("enabled"),
        {"pluginRoot", &gjc_shape_string, GJC_REQUIRED},
        ANY("manifestPath"),
        ANY("manifestHash"),
        {"source", CLOSED(source), GJC_REQUIRED},
        ANY("installedAt"),
        ANY("updatedAt"),
        {"copiedFiles", &gjc_shape_array, GJC_REQUIRED},
        {"surfaces", CLOSED(surfaces), GJC_REQUIRED},
        {"disabledSurfaceIds", &gjc_shape_array, GJC_REQUIRED},
        {"quarantine", &gjc_shape_array, GJC_OPTIONAL},
        {"migration", CLOSED(migration), GJC_OPTIONAL},
        {0},
    };
    const gjc_shape_member file[] = {
        {"scope", &this_scope, GJC_REQUIRED}, {"plugins", GJC_SHAPE_ARRAY(CLOSED(entry)), GJC_REQUIRED}, {0}};
    const gjc_shape *shape = path ? GJC_SHAPE_OBJECT(.members = file) : CLOSED(entry);
    gjc_shape_fault fault;
    if (gjc_shape_check(value, shape, &fault))
        return GJC_OK;
    const char *verb = fault.kind == GJC_SHAPE_WRONG     ? "is not "
                       : fault.kind == GJC_SHAPE_MISSING ? "is missing"
                                                         : "is a key that Gajae Code does not know";
    const char *wanted = fault.kind == GJC_SHAPE_WRONG ? fault.shape->wanted : "";
    if (path)
        return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", path,
                              "%s is no valid registry of the %s scope: %s %s%s", path, scope, fault.place,
                              verb, wanted);
    return gjc_fail_coded(error, GJC_ERR_INVALID, "invalid_manifest", NULL,
                          "Gajae Code would refuse the registry of the %s scope: entry%s%s %s%s", scope,
                          fault.key ? "." : "", fault.place, verb, wanted);
}

gjc_status gjc_plugins_check_file(const json_t *content, const char *scope, const char *path,
                                  gjc_error **error)
{
    int64_t version = 0;
    if (!gjc_json_as_integer(json_object_get(content, "version"), &version) || version < 1)
        return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", path,
                              "%s is no plugin registry: it needs \"version\": 1", path);
    if (version > 1)
        return gjc_fail_coded(error, GJC_ERR_UNSUPPORTED, "invalid_manifest", path,
                              "%s has version %lld, and only version 1 is known", path, (long long)version);
    return check(content, scope, path, error);
}

gjc_status gjc_plugins_check_entry(const json_t *entry, const char *scope, gjc_error **error)
{
    return check(entry, scope, NULL, error);
}
