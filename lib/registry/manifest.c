#include "registry/manifest.h"

#include <stdio.h>

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* The file and item being checked, for the message, and gjc's default code for a fault there. */
struct place {
    const char *path;
    const char *code;
    char item[160]; /* such as "hooks[2]." */
};

static const char *const agents[] = {"executor", "architect", "planner", "critic", NULL};

static bool is_word(const json_t *value, const char *allowed, size_t longest)
{
    const char *text = gjc_json_as_text(value);
    const size_t length = json_string_length(value);
    return text && length <= longest && strspn(text, ALPHANUMERIC) > 0 && strspn(text, allowed) == length;
}

static bool is_name(const json_t *value)
{
    return is_word(value, ALPHANUMERIC "._-", 128);
}

static bool is_version(const json_t *value)
{
    return is_word(value, ALPHANUMERIC "._+-", 64);
}

static bool is_one_line(const json_t *value)
{
    const unsigned char *text = (const unsigned char *)json_string_value(value);
    for (size_t i = 0, length = json_string_length(value); i < length; i++)
        if (text[i] < ' ' || text[i] == 0x7F || (text[i] == 0xC2 && text[i + 1] < 0xA0))
            return false;
    return gjc_shape_is_nonblank(value);
}

static const gjc_shape name_shape = {
    .wanted = "up to 128 ASCII letters, digits, dots, underscores and hyphens, a letter or digit first",
    .accepts = is_name};
static const gjc_shape version_shape = {
    .wanted = "a string of up to 64 ASCII letters, digits and . _ + -, a letter or digit first",
    .accepts = is_version};
static const gjc_shape line_shape = {.wanted = "one line of text with no control characters",
                                     .accepts = is_one_line};
static const gjc_shape phase_shape = {.wanted = "before or after", .words = GJC_WORDS("before", "after")};
static const gjc_shape transport_shape = {.wanted = "stdio, http or sse",
                                          .words = GJC_WORDS("stdio", "http", "sse")};
static const gjc_shape agent_shape = {.wanted = "executor, architect, planner or critic", .words = agents};
static const gjc_shape headers_shape = {
    .wanted = "an object of strings", .accepts = gjc_shape_is_object, .each = &gjc_shape_string};

static gjc_status refuse_value(const struct place *place, const char *key, const gjc_shape_fault *fault,
                               gjc_error **error)
{
    const bool is_blank_line = fault->shape == &line_shape && !gjc_shape_is_nonblank(fault->value);
    const char *code = fault->shape == &agent_shape ? "invalid_parent"
                       : is_blank_line              ? "invalid_frontmatter"
                                                    : place->code;
    return gjc_refuse(error, code, place->path, "in %s, %s%s %smust be %s", place->path, place->item, key,
                      fault->value ? "" : "is missing, and ", fault->shape->wanted);
}

static gjc_status refuse_item(const struct place *place, const char *code, const char *fault,
                              gjc_error **error)
{
    return gjc_refuse(error, code, place->path, "in %s, %.*s %s", place->path, (int)strlen(place->item) - 1,
                      place->item, fault);
}

static gjc_status check_fields(const struct place *place, const json_t *object,
                               const gjc_shape_member *fields, gjc_error **error)
{
    gjc_shape_fault fault;
    if (gjc_shape_check(object, GJC_SHAPE_OBJECT(.members = fields), &fault))
        return GJC_OK;
    return fault.key ? refuse_value(place, fault.place, &fault, error)
                     : refuse_item(place, place->code, "must be an object", error);
}

/* As JavaScript's ?? chooses: the first that is neither absent nor null, else the last. */
static json_t *first_of(const json_t *object, const char *const *keys)
{
    json_t *value = NULL;
    for (; *keys && (!value || json_is_null(value)); keys++)
        value = json_object_get(object, *keys);
    return value;
}

json_t *gjc_manifest_schema_path(const json_t *tool)
{
    return first_of(tool, GJC_WORDS("schemaPath", "schema_path"));
}

json_t *gjc_manifest_inline_schema(const json_t *tool)
{
    return first_of(tool, GJC_WORDS("schema", "inputSchema", "input_schema", "parameters"));
}

static const char *present_key(const json_t *object, const char *const *keys)
{
    while (*keys && !json_object_get(object, *keys))
        keys++;
    return *keys;
}

/* Adds the words as "a, b and c". */
static void add_words(gjc_buffer *text, const char *const *words, const char *conjunction)
{
    for (size_t i = 0; words[i]; i++)
        gjc_buffer_format(text, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : conjunction, words[i]);
}

static gjc_status check_known_keys(const struct place *place, json_t *object, const char *const *known,
                                   gjc_error **error)
{
    GJC_EACH_MEMBER (pair, object) {
        if (gjc_word_is_among(json_object_iter_key(pair), known))
            continue;
        GJC_AUTO_BUFFER fault = {0};
        gjc_buffer_format(&fault, "has the key \"%.80s\", but Gajae Code knows only ",
                          json_object_iter_key(pair));
        add_words(&fault, known, " and ");
        if (fault.failed)
            return gjc_fail_memory(error);
        return *place->item
                   ? refuse_item(place, "unsupported_surface", fault.data, error)
                   : gjc_refuse(error, "unsupported_surface", place->path, "%s %s", place->path, fault.data);
    }
    return GJC_OK;
}

static gjc_status check_tool(const struct place *place, json_t *tool, gjc_error **error)
{
    static const gjc_shape_member fields[] = {{"name", &name_shape, GJC_REQUIRED},
                                              {"path", &gjc_shape_nonblank, GJC_REQUIRED},
                                              {"description", &line_shape, GJC_OPTIONAL},
                                              {"sha256", &gjc_shape_nonblank, GJC_OPTIONAL},
                                              {0}};
    if (gjc_shape_is_nonblank(tool))
        return GJC_OK;
    if (!json_is_object(tool))
        return refuse_item(place, place->code, "must be a path or an object", error);
    GJC_TRY(check_fields(place, tool, fields, error));
    json_t *schema_path = gjc_manifest_schema_path(tool);
    gjc_shape_fault fault;
    return !schema_path || gjc_shape_check(schema_path, &gjc_shape_nonblank, &fault)
               ? GJC_OK
               : refuse_value(place, "schemaPath", &fault, error);
}

static gjc_status check_hook(const struct place *place, json_t *hook, gjc_error **error)
{
    static const gjc_shape_member fields[] = {
        {"name", &name_shape, GJC_REQUIRED},
        {"event", &name_shape, GJC_REQUIRED},
        {"path", &gjc_shape_nonblank, GJC_REQUIRED},
        {"target", &name_shape, GJC_OPTIONAL},
        {"phase", &phase_shape, GJC_OPTIONAL},
        {"sha256", &gjc_shape_nonblank, GJC_OPTIONAL},
        {"capabilities", &gjc_shape_strings, GJC_OPTIONAL},
        {"networkDestinations", &gjc_shape_strings, GJC_OPTIONAL},
        {"filesystemRoots", &gjc_shape_strings, GJC_OPTIONAL},
        {0},
    };
    if (present_key(hook, GJC_WORDS("matcher", "hooks", "source")))
        return refuse_item(place, place->code, "must have name, event and path, not matcher, hooks or source",
                           error);
    return check_fields(place, hook, fields, error);
}

static gjc_status check_server(const struct place *place, json_t *server, gjc_error **error)
{
    static const gjc_shape_member fields[] = {
        {"name", &name_shape, GJC_REQUIRED},
        {"transport", &transport_shape, GJC_REQUIRED},
        {"command", &gjc_shape_nonblank, GJC_OPTIONAL},
        {"url", &gjc_shape_nonblank, GJC_OPTIONAL},
        {"cwd", &gjc_shape_nonblank, GJC_OPTIONAL},
        {"args", &gjc_shape_strings, GJC_OPTIONAL},
        {"headers", &headers_shape, GJC_OPTIONAL},
        {"sha256", &gjc_shape_nonblank, GJC_OPTIONAL},
        {0},
    };
    return check_fields(place, server, fields, error);
}

static gjc_status check_appendix(const struct place *place, json_t *appendix, gjc_error **error)
{
    static const gjc_shape_member fields[] = {{"name", &name_shape, GJC_REQUIRED},
                                              {"path", &gjc_shape_nonblank, GJC_OPTIONAL},
                                              {"content", &gjc_shape_string, GJC_OPTIONAL},
                                              {"sha256", &gjc_shape_nonblank, GJC_OPTIONAL},
                                              {0}};
    return check_fields(place, appendix, fields, error);
}

static gjc_status check_agent_appendix(const struct place *place, json_t *appendix, gjc_error **error)
{
    static const gjc_shape_member fields[] = {{"agent", &agent_shape, GJC_REQUIRED}, {0}};
    GJC_TRY(check_appendix(place, appendix, error));
    return check_fields(place, appendix, fields, error);
}

static gjc_status check_array(struct place *place, const json_t *manifest, const char *key,
                              gjc_status (*check)(const struct place *, json_t *, gjc_error **),
                              gjc_error **error)
{
    const json_t *items = json_object_get(manifest, key);
    if (items && !json_is_array(items))
        return gjc_refuse(error, place->code, place->path, "in %s, %s must be an array", place->path, key);
    for (size_t i = 0; check && i < json_array_size(items); i++) {
        snprintf(place->item, sizeof place->item, "%s[%zu].", key, i);
        GJC_TRY(check(place, json_array_get(items, i), error));
    }
    return GJC_OK;
}

static gjc_status convert_server(const struct place *place, json_t *name, json_t *given, json_t *servers,
                                 gjc_error **error)
{
    static const gjc_shape_member fields[] = {{"type", &transport_shape, GJC_OPTIONAL}, {0}};
    GJC_TRY(check_known_keys(place, given, GJC_WORDS("type", "command", "args", "cwd", "url"), error));
    GJC_TRY(check_fields(place, given, fields, error));
    const char *type = gjc_member_text(given, "type");
    const bool has_command = json_is_string(json_object_get(given, "command"));
    if (!type && has_command == json_is_string(json_object_get(given, "url")))
        return refuse_item(place, place->code, "needs a type, or one of command and url", error);
    const char *transport = type ? type : has_command ? "stdio" : "http";
    if (present_key(given,
                    strcmp(transport, "stdio") == 0 ? GJC_WORDS("url") : GJC_WORDS("command", "args", "cwd")))
        return refuse_item(place, "unsupported_surface", "mixes the keys of stdio with those of a url",
                           error);

    GJC_AUTO_JSON server = json_pack("{sO ss}", "name", name, "transport", transport);
    if (json_object_update(server, given) != 0)
        return gjc_fail_memory(error);
    GJC_TRY(check_server(place, server, error));
    return gjc_array_append(servers, GJC_TAKE(server), error);
}

static gjc_status convert_servers(struct place *place, json_t *manifest, gjc_error **error)
{
    json_t *map = json_object_get(manifest, "mcpServers");
    if (!json_is_object(map))
        return gjc_refuse(error, place->code, place->path, "in %s, mcpServers must be an object",
                          place->path);
    GJC_AUTO_JSON names = gjc_json_sorted_keys(map);
    GJC_AUTO_JSON servers = json_array();
    if (!names)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (name, names) {
        snprintf(place->item, sizeof place->item, "mcpServers.%.128s.", json_string_value(name));
        GJC_TRY(convert_server(place, name, json_object_get(map, json_string_value(name)), servers, error));
    }
    return gjc_object_set(manifest, "mcps", GJC_TAKE(servers), error);
}

static gjc_status check_keys(json_t *manifest, const char *path, gjc_error **error)
{
    if (!json_is_object(manifest))
        return gjc_refuse(error, "invalid_manifest", path, "%s must hold a JSON object", path);
    const char *key = present_key(manifest, GJC_WORDS("skills", "slash-commands", "commands", "agents"));
    if (key)
        return gjc_refuse(error, "forbidden_surface", path,
                          "%s declares %s, but a plugin may only extend those that Gajae Code has", path,
                          key);
    return check_known_keys(&(struct place){.path = path}, manifest,
                            GJC_WORDS("kind", "name", "version", "subskills", "tools", "hooks", "mcps",
                                      "mcpServers", "system_appendix", "agent-appendix"),
                            error);
}

gjc_status gjc_manifest_check(json_t *manifest, const char *path, gjc_error **error)
{
    static const gjc_shape_member fields[] = {{"name", &name_shape, GJC_REQUIRED},
                                              {"version", &version_shape, GJC_REQUIRED},
                                              {"subskills", &gjc_shape_strings, GJC_OPTIONAL},
                                              {0}};
    struct place place = {.path = path, .code = "invalid_manifest"};
    GJC_TRY(check_keys(manifest, path, error));
    GJC_TRY(check_array(&place, manifest, "hooks", NULL, error));
    if (!gjc_member_is(manifest, "kind", "gajae-code-plugin"))
        return gjc_refuse(error, "invalid_kind", path, "in %s, kind must be \"gajae-code-plugin\"", path);
    const bool has_map = json_object_get(manifest, "mcpServers") != NULL;
    if (has_map && json_object_get(manifest, "mcps"))
        return gjc_refuse(error, place.code, path, "%s has both mcps and mcpServers; keep one", path);
    GJC_TRY(check_fields(&place, manifest, fields, error));
    GJC_TRY(check_array(&place, manifest, "tools", check_tool, error));
    GJC_TRY(check_array(&place, manifest, "hooks", check_hook, error));
    GJC_TRY(has_map ? convert_servers(&place, manifest, error)
                    : check_array(&place, manifest, "mcps", check_server, error));
    GJC_TRY(check_array(&place, manifest, "system_appendix", check_appendix, error));
    return check_array(&place, manifest, "agent-appendix", check_agent_appendix, error);
}

static const struct {
    const char *skill;
    const char *phases[11];
} workflows[] = {
    {"deep-interview", {"interviewing", "handoff", "complete"}},
    {"ralplan",
     {"planner", "intent", "architect", "critic", "disposition", "revision", "post-interview", "adr", "final",
      "handoff"}},
    {"ultragoal",
     {"missing", "goal-planning", "pending", "active", "blocked", "failed", "complete", "handoff"}},
    {"autoresearch", {"intake", "research", "verdict", "complete", "failed", "cancelled", "handoff"}},
};

static const char *const *phases_of(const char *parent)
{
    static const char *const of_agents[] = {"prompt", NULL};
    for (size_t i = 0; parent && i < GJC_COUNT(workflows); i++)
        if (strcmp(parent, workflows[i].skill) == 0)
            return workflows[i].phases;
    return gjc_word_is_among(parent, agents) ? of_agents : NULL;
}

static gjc_status refuse_parent(const char *path, gjc_error **error)
{
    GJC_AUTO_BUFFER parents = {0};
    add_words(&parents, agents, ", ");
    for (size_t i = 0; i < GJC_COUNT(workflows); i++)
        gjc_buffer_format(&parents, "%s%s", i + 1 < GJC_COUNT(workflows) ? ", " : " or ", workflows[i].skill);
    return parents.failed
               ? gjc_fail_memory(error)
               : gjc_refuse(error, "invalid_parent", path, "in %s, binds_to must be %s", path, parents.data);
}

static gjc_status refuse_phase(const char *path, const char *parent, gjc_error **error)
{
    GJC_AUTO_BUFFER phases = {0};
    add_words(&phases, phases_of(parent), " or ");
    return phases.failed ? gjc_fail_memory(error)
                         : gjc_refuse(error, "invalid_phase", path, "in %s, the phase for %s must be %s",
                                      path, parent, phases.data);
}

gjc_status gjc_manifest_check_subskill(json_t *frontmatter, const char *path, gjc_error **error)
{
    static const gjc_shape_member fields[] = {
        {"name", &name_shape, GJC_REQUIRED},          {"binds_to", &gjc_shape_nonblank, GJC_REQUIRED},
        {"phase", &gjc_shape_nonblank, GJC_REQUIRED}, {"activation_arg", &name_shape, GJC_REQUIRED},
        {"description", &line_shape, GJC_REQUIRED},   {0}};
    const struct place place = {.path = path, .code = "invalid_frontmatter"};
    if (json_object_size(frontmatter) == 0)
        return gjc_refuse(error, place.code, path,
                          "%s has no frontmatter: it must begin with name, binds_to, phase, "
                          "activation_arg and description between two lines of ---",
                          path);
    GJC_TRY(check_fields(&place, frontmatter, fields, error));
    const char *parent = gjc_member_text(frontmatter, "binds_to");
    const char *const *phases = phases_of(parent);
    if (!phases)
        return refuse_parent(path, error);
    return gjc_word_is_among(gjc_member_text(frontmatter, "phase"), phases)
               ? GJC_OK
               : refuse_phase(path, parent, error);
}
