#include "registry/grant.h"

#include "os/path.h"
#include "registry/url.h"

/* In code-unit order, as they are hashed. A capability is one of these, or the group before its dot. */
static const char *const operations[] = {
    "audit.append", "filesystem.read", "network.fetch", "session.deny",   "session.message",
    "session.read", "tool.deny",       "tool.inspect",  "tool.transform", "ui.notify",
    "ui.status",    "ui.transform",    "ui.widget",
};

enum {
    FILESYSTEM_READ = 1 << 1,
    NETWORK_FETCH = 1 << 2,
};

static unsigned operations_of(const char *capability)
{
    unsigned set = 0;
    for (size_t i = 0; capability && i < GJC_COUNT(operations); i++)
        if (gjc_text_starts_with(operations[i], capability) && strchr(".", operations[i][strlen(capability)]))
            set |= 1U << i;
    return set;
}

/* gjc records this code for a bad grant, because its own error has none. */
#define GRANT_CODE "invalid_schema"

static gjc_status refuse(const json_t *hook, const char *path, const char *fault, gjc_error **error)
{
    return gjc_refuse(error, GRANT_CODE, path, "in %s, the hook %s %s", path, gjc_member_text(hook, "name"),
                      fault);
}

/* gjc drops repeats before it takes the origins, so two spellings of one origin both stay. */
static gjc_status add_origins(const json_t *hook, const char *path, json_t *origins, gjc_error **error)
{
    GJC_AUTO_JSON spellings = gjc_json_sorted_set(json_object_get(hook, "networkDestinations"));
    if (!spellings)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (destination, spellings) {
        gjc_url url;
        const enum gjc_url_verdict verdict = gjc_url_parse(destination, &url);
        /* A path or query with a letter in it cannot be normalised away, unless by ".." or "%2e". */
        const bool has_more = verdict == GJC_URL_PLAIN && url.rest[strspn(url.rest, "/?#\\. ")] > ' ' &&
                              !strstr(url.rest, "..") && !strchr(url.rest, '%');
        if (verdict == GJC_URL_FORBIDDEN || has_more)
            return refuse(hook, path, "needs destinations that are https origins, as https://host:port",
                          error);
        if (verdict == GJC_URL_UNKNOWN || url.rest[url.rest[0] == GJC_FORMAT_SLASH] != '\0')
            return gjc_fail(error, GJC_ERR_UNSUPPORTED, path,
                            "the hook %s has a destination in an unusual form",
                            gjc_member_text(hook, "name"));
        GJC_TRY(gjc_array_append(origins,
                                 url.port == 443
                                     ? json_sprintf("https://%s", url.host)
                                     : json_sprintf("https://%s:%u", url.host, (unsigned)url.port),
                                 error));
    }
    return GJC_OK;
}

static bool is_root(const json_t *value)
{
    const char *text = gjc_json_as_text(value);
    size_t length = json_string_length(value);
    if (text)
        gjc_text_trim(&text, &length);
    return text && length > 0 && length == json_string_length(value);
}

static gjc_status write_grant(const json_t *hook, unsigned granted, const json_t *origins, json_t *surface,
                              gjc_error **error)
{
    GJC_AUTO_JSON expanded = json_array();
    for (size_t i = 0; i < GJC_COUNT(operations); i++)
        if (granted & 1U << i)
            GJC_TRY(gjc_array_append(expanded, json_string(operations[i]), error));
    GJC_AUTO_JSON destinations = gjc_json_sorted(origins);
    GJC_AUTO_JSON roots = gjc_json_sorted_set(json_object_get(hook, "filesystemRoots"));
    GJC_AUTO_JSON hashed = json_pack("{sO sO sO s[]}", "capabilities", expanded, "networkDestinations",
                                     destinations, "filesystemRoots", roots, "attenuateDownstream");
    char hash[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_json_hash(hashed, false, hash, error));
    json_t *stored =
        json_pack("{so sO sO ss sb}", "capabilities",
                  gjc_json_sorted_set(json_object_get(hook, "capabilities")), "networkDestinations",
                  destinations, "filesystemRoots", roots, "capabilityHash", hash, "functionHook", true);
    return json_object_update_new(surface, stored) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_grant_compile(const json_t *hook, const char *path, json_t *surface, gjc_error **error)
{
    const json_t *capabilities = json_object_get(hook, "capabilities");
    const json_t *destinations = json_object_get(hook, "networkDestinations");
    const json_t *roots = json_object_get(hook, "filesystemRoots");
    if (!capabilities && !destinations && !roots)
        return GJC_OK;
    unsigned granted = 0;
    GJC_EACH_ITEM (capability, capabilities) {
        const unsigned named = operations_of(gjc_json_as_text(capability));
        if (named == 0)
            return gjc_refuse(
                error, GRANT_CODE, path,
                "in %s, the hook %s has the capability \"%.80s\", which is not tool, ui, session, "
                "audit, network, filesystem or an operation of one, such as tool.inspect",
                path, gjc_member_text(hook, "name"), json_string_value(capability));
        granted |= named;
    }
    GJC_EACH_ITEM (root, roots)
        if (!is_root(root))
            return refuse(hook, path, "has a root that is empty or has white space around it", error);
    if (json_array_size(destinations) > 0 && !(granted & NETWORK_FETCH))
        return refuse(hook, path, "has destinations, which need the capability network.fetch", error);
    if (json_array_size(roots) > 0 && !(granted & FILESYSTEM_READ))
        return refuse(hook, path, "has roots, which need the capability filesystem.read", error);
    GJC_AUTO_JSON origins = json_array();
    GJC_TRY(add_origins(hook, path, origins, error));
    return write_grant(hook, granted, origins, surface, error);
}
