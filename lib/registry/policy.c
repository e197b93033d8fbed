#include "registry/policy.h"

#include "registry/url.h"

/* The address is not quoted, as it may hold a secret. */
static gjc_status refuse(const gjc_bundle *bundle, const json_t *server, const char *code, const char *fault,
                         gjc_error **error)
{
    return gjc_refuse(error, code, bundle->manifest_path, "in %s, the MCP server %s %s",
                      bundle->manifest_path, gjc_member_text(server, "name"), fault);
}

static gjc_status check_remote(const gjc_bundle *bundle, const json_t *server, gjc_error **error)
{
    gjc_url url;
    if (gjc_url_parse(json_object_get(server, "url"), &url) == GJC_URL_FORBIDDEN || !url.is_public)
        return refuse(
            bundle, server, "security_policy",
            "needs an https url with no credentials, and a public host that is written plainly in ASCII",
            error);
    json_t *headers = json_object_get(server, "headers");
    GJC_EACH_MEMBER (pair, headers) {
        const char *value = gjc_json_as_text(json_object_iter_value(pair));
        if (!value || strpbrk(value, "\r\n") || strpbrk(json_object_iter_key(pair), "\r\n"))
            return refuse(bundle, server, "security_policy", "has a header with a line break or NUL", error);
    }
    return GJC_OK;
}

static bool loads_other_code(const char *argument)
{
    static const char *const flags[] = {
        "-e",        "--eval",   "-p",       "--print",      "-r",
        "--require", "--import", "--loader", "--input-type", "--experimental-loader"};
    const size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < GJC_COUNT(flags); i++)
        if (strlen(flags[i]) == length && memcmp(flags[i], argument, length) == 0)
            return true;
    return false;
}

static bool has_expansion(const char *argument)
{
    for (const char *dollar = argument; (dollar = strchr(dollar, '$')) != NULL; dollar++) {
        const char next = dollar[dollar[1] == '{' ? 2 : 1];
        if (dollar[1] == '(' || next == '_' || ((next | 0x20) >= 'a' && (next | 0x20) <= 'z'))
            return true;
    }
    return strchr(argument, '`') != NULL;
}

static gjc_status check_local(const gjc_bundle *bundle, const json_t *server, gjc_error **error)
{
    const json_t *script = gjc_server_script(server);
    if (!gjc_server_runs_script(server) || !script)
        return refuse(bundle, server, "security_policy", "must run node or bun on a script of the bundle",
                      error);
    GJC_EACH_ITEM (argument, json_object_get(server, "args")) {
        const char *text = gjc_json_as_text(argument);
        if (!text || loads_other_code(text) || has_expansion(text))
            return refuse(bundle, server, "security_policy",
                          "has an argument that loads other code or expands a variable", error);
        if (!gjc_server_names_file(script, argument))
            continue;
        GJC_AUTO_FREE char *relative = NULL;
        GJC_TRY(gjc_bundle_argument(bundle, server, argument, &relative, error));
        if (!relative)
            return refuse(bundle, server, "security_policy", "has an argument that leads out of the bundle",
                          error);
    }
    return GJC_OK;
}

gjc_status gjc_bundle_check_servers(const gjc_bundle *bundle, gjc_error **error)
{
    GJC_EACH_ITEM (server, json_object_get(bundle->manifest, "mcps"))
        GJC_TRY(gjc_member_is(server, "transport", "stdio") ? check_local(bundle, server, error)
                                                            : check_remote(bundle, server, error));
    return GJC_OK;
}
