#include "registry/bundle.h"

#include "base/json_writer.h"
#include "base/path.h"
#include "paths/paths.h"
#include "registry/bundle_files.h"
#include "registry/collation.h"
#include "registry/grant.h"
#include "registry/schema.h"
#include "registry/shape.h"
#include "skills/frontmatter.h"

#include <gjc/registry.h>

/* Limits what is parsed and built. A short manifest can name one large schema many times, and every subskill
 * refers to every tool that is given as a path. No registry could hold more than this. */
#define WORK_MAX ((size_t)64 << 20)
#define WORK_OF_REFERENCE 200

struct compiler {
    gjc_bundle *bundle;
    gjc_bundle_files *files;
    json_t *shared_tools; /* those that the manifest gives as paths */
    size_t work;          /* in bytes */
};

typedef gjc_status compile_item(struct compiler *compiler, json_t *item, json_t **surface, gjc_error **error);

json_t *gjc_surfaces_new(void)
{
    GJC_AUTO_JSON surfaces = json_object();
    for (const char *const *kind = gjc_surface_kinds; *kind; kind++)
        if (json_object_set_new_nocheck(surfaces, *kind, json_array()) != 0)
            return NULL;
    return GJC_TAKE(surfaces);
}

/* Records why only gjc can compile the bundle; the first reason wins. Takes ownership of `reason`, where NULL
 * means that memory ran out. */
static gjc_status defer(gjc_bundle *bundle, char *reason, gjc_error **error)
{
    if (!reason)
        return gjc_fail_memory(error);
    if (bundle->deferred)
        gjc_os_free(reason);
    else
        bundle->deferred = reason;
    return GJC_OK;
}

/* Returns the status of a step, but turns a limit of libgjc into a deferral. */
static gjc_status defer_if_our_limit(gjc_bundle *bundle, gjc_status status, gjc_error **caught,
                                     gjc_error **error)
{
    if (gjc_is_our_limit(status))
        return defer(bundle, gjc_text_copy(gjc_error_message(*caught)), error);
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, caught);
}

static json_t *new_record(const char *path, const gjc_bundle_file *file)
{
    return json_pack("{ss ss sf}", "relativePath", path, "sha256", file->sha256, "bytes",
                     (double)file->status.size);
}

static gjc_status count_work(struct compiler *compiler, size_t bytes, gjc_error **error)
{
    compiler->work += bytes;
    const char *root = compiler->bundle->root;
    return compiler->work <= WORK_MAX
               ? GJC_OK
               : gjc_fail(error, GJC_ERR_LIMIT, root,
                          "the subskills, schemas and references to tools in %s add up to more than 64 MiB",
                          root);
}

/* Adds a file to the bundle's records. *recorded is borrowed. */
static gjc_status record(struct compiler *compiler, const char *path, gjc_buffer *content,
                         const json_t **recorded, gjc_error **error)
{
    json_t *records = compiler->bundle->records;
    if (content || !json_object_get(records, path)) {
        gjc_bundle_file file;
        GJC_TRY(gjc_bundle_files_read(compiler->files, path, &file, content, error));
        GJC_TRY(gjc_object_set(records, path, new_record(path, &file), error));
    }
    *recorded = json_object_get(records, path);
    return content ? count_work(compiler, content->length, error) : GJC_OK;
}

/* For a file that gjc may or may not list. If it cannot be read, gjc decides whether that matters. */
static gjc_status record_if_there(struct compiler *compiler, const char *path, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    const json_t *recorded;
    const gjc_status status = record(compiler, path, NULL, &recorded, &caught);
    if (status == GJC_ERR_REFUSED)
        compiler->bundle->may_lack_files = true;
    return status == GJC_OK || status == GJC_ERR_REFUSED ? GJC_OK : gjc_error_forward(error, &caught);
}

static gjc_status check_declared_hash(const gjc_bundle *bundle, const json_t *item, const char *hash,
                                      gjc_error **error)
{
    const char *declared = gjc_member_text(item, "sha256");
    if (!json_object_get(item, "sha256") || (declared && gjc_text_equals_any_case(declared, hash)))
        return GJC_OK;
    return gjc_refuse(error, "hash_mismatch", bundle->manifest_path, "in %s, the sha256 of %s should be %s",
                      bundle->manifest_path, gjc_member_text(item, "name"), hash);
}

static gjc_status record_item(struct compiler *compiler, const json_t *item, const json_t **recorded,
                              gjc_error **error)
{
    GJC_TRY(record(compiler, gjc_member_text(item, "path"), NULL, recorded, error));
    return check_declared_hash(compiler->bundle, item, gjc_member_text(*recorded, "sha256"), error);
}

static gjc_status parse(gjc_bundle *bundle, const char *declared, const gjc_buffer *content, const char *code,
                        json_t **value, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_resolve(bundle->root, declared);
    if (!path)
        return gjc_fail_memory(error);
    if (gjc_text_bom_length(content->data, content->length) > 0)
        GJC_TRY(gjc_set_add(&bundle->with_bom, declared, error));
    const gjc_status status = gjc_plugin_parse_json(content, path, value, error);
    if (status != GJC_ERR_CORRUPT)
        return status;
    gjc_error_set_code(error, code);
    return gjc_error_restate(error, GJC_ERR_REFUSED);
}

static gjc_status add_tool_reference(struct compiler *compiler, const char *binding, const json_t *path,
                                     json_t *references, gjc_map *seen, gjc_error **error)
{
    const char *text = gjc_json_as_text(path);
    if (!gjc_shape_is_nonblank(path) || (text && gjc_map_find(seen, text)))
        return GJC_OK;
    GJC_TRY(count_work(compiler, WORK_OF_REFERENCE + 2 * json_string_length(path), error));
    const json_t *file;
    GJC_TRY(record(compiler, text, NULL, &file, error));
    GJC_TRY(gjc_set_add(seen, text, error));
    return gjc_array_append(references,
                            json_pack("{so ss sO}", "extensionId",
                                      json_sprintf("subskill-tool:%s:%s", binding, text), "relativePath",
                                      text, "implementationHash", json_object_get(file, "sha256")),
                            error);
}

static gjc_status describe_subskill(struct compiler *compiler, json_t *file, const json_t *fields,
                                    const json_t *own_tools, json_t **surface, gjc_error **error)
{
    const char *parent = gjc_member_text(fields, "binds_to");
    const char *phase = gjc_member_text(fields, "phase");
    const char *argument = gjc_member_text(fields, "activation_arg");
    GJC_AUTO_FREE char *binding = gjc_text_format("%s:%s:%s", parent, phase, argument);
    GJC_AUTO_JSON references = json_array();
    GJC_AUTO_MAP seen = {0};
    if (!binding)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (tool, compiler->shared_tools)
        GJC_TRY(add_tool_reference(compiler, binding, tool, references, &seen, error));
    GJC_EACH_ITEM (tool, own_tools)
        GJC_TRY(add_tool_reference(compiler, binding, tool, references, &seen, error));
    *surface = json_pack("{so sO sO ss ss ss sO sO sO}", "extensionId", json_sprintf("subskill:%s", binding),
                         "name", json_object_get(fields, "name"), "description",
                         json_object_get(fields, "description"), "parent", parent, "phase", phase,
                         "activationArg", argument, "relativePath", json_object_get(file, "relativePath"),
                         "sha256", json_object_get(file, "sha256"), "toolRefs", references);
    return *surface ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status compile_subskill(struct compiler *compiler, json_t *item, json_t **surface,
                                   gjc_error **error)
{
    const char *declared = gjc_json_as_text(item);
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_JSON fields = NULL;
    const json_t *recorded;
    unsigned doubts = 0;
    GJC_TRY(record(compiler, declared, &content, &recorded, error));
    GJC_TRY(gjc_frontmatter_parse(content.data, content.length, &fields, &doubts, error));
    json_t *tools = json_object_get(fields, "tools");
    GJC_AUTO_JSON own_tools = json_is_string(tools)         ? json_pack("[O]", tools)
                              : gjc_shape_is_strings(tools) ? json_incref(tools)
                                                            : json_array();
    GJC_AUTO_FREE char *path = gjc_path_resolve(compiler->bundle->root, declared);
    if (!path || !own_tools)
        return gjc_fail_memory(error);

    /* A fault that remains in the most lenient reading is also a fault for gjc. */
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = gjc_manifest_check_subskill(fields, path, &fault);
    if (status == GJC_ERR_NO_MEMORY || (status != GJC_OK && !(doubts & GJC_FRONTMATTER_MAY_DIFFER)))
        return gjc_error_forward(error, &fault);
    if (doubts) {
        const char *cause = gjc_text_bom_length(content.data, content.length) > 0
                                ? "follows a byte order mark, so Gajae Code may read it otherwise"
                                : "is not plain YAML";
        GJC_TRY(defer(compiler->bundle, gjc_text_format("the frontmatter of %s %s", declared, cause), error));
        GJC_EACH_ITEM (tool, own_tools)
            GJC_TRY(record_if_there(compiler, gjc_json_as_text(tool), error));
    }
    if (status != GJC_OK) {
        compiler->bundle->unread_subskill = declared;
        return GJC_OK;
    }
    return describe_subskill(compiler, json_object_get(compiler->bundle->records, declared), fields,
                             doubts ? NULL : own_tools, surface, error);
}

static gjc_status add_schema(struct compiler *compiler, const json_t *tool, json_t *surface,
                             gjc_error **error)
{
    gjc_bundle *bundle = compiler->bundle;
    const char *name = gjc_member_text(tool, "name");
    const json_t *schema_path = gjc_manifest_schema_path(tool);
    const char *declared_path = gjc_json_as_text(schema_path);
    GJC_AUTO_JSON declared = schema_path ? NULL : json_incref(gjc_manifest_inline_schema(tool));
    if (schema_path) {
        GJC_AUTO_BUFFER content = {0};
        const json_t *recorded;
        GJC_TRY(record(compiler, declared_path, &content, &recorded, error));
        GJC_TRY(parse(bundle, declared_path, &content, "invalid_schema", &declared, error));
    }
    if (!declared)
        return defer(
            bundle,
            gjc_text_format("the tool %s declares no schema, so Gajae Code reads one from its source", name),
            error);
    json_t *schema = NULL;
    char hash[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_schema_compile(declared, name, schema_path ? declared_path : bundle->manifest_path, &schema,
                               hash, error));
    GJC_TRY(gjc_object_set(surface, "schema", schema, error));
    return gjc_object_set(surface, "schemaHash", json_string(hash), error);
}

static gjc_status compile_tool(struct compiler *compiler, json_t *tool, json_t **surface, gjc_error **error)
{
    if (json_is_string(tool))
        return GJC_OK;
    const json_t *file;
    GJC_TRY(record_item(compiler, tool, &file, error));
    const char *name = gjc_member_text(tool, "name");
    GJC_AUTO_JSON hash = json_incref(json_object_get(file, "sha256"));
    *surface = json_pack("{so ss sO sO sO*}", "extensionId", json_sprintf("tool:%s", name), "name", name,
                         "relativePath", json_object_get(tool, "path"), "sha256", hash, "description",
                         json_object_get(tool, "description"));
    GJC_AUTO(gjc_error) caught = NULL;
    GJC_TRY(
        defer_if_our_limit(compiler->bundle, add_schema(compiler, tool, *surface, &caught), &caught, error));
    GJC_TRY(gjc_object_set(*surface, "implementationHash", GJC_TAKE(hash), error));
    return gjc_object_set(*surface, "metadataVersion", json_real(2), error);
}

static const char *fault_of_hook(const char *event, const char *phase, const char *target)
{
    if (strcmp(event, "tool_call") == 0)
        return phase && target ? NULL : "needs a target and a phase for the event tool_call";
    if (strcmp(event, "tool_result") == 0)
        return gjc_word_is_among(phase, GJC_WORDS("after"))
                   ? NULL
                   : "needs the phase after for the event tool_result";
    return phase ? "has a phase, which only tool_call and tool_result take" : NULL;
}

static gjc_status compile_hook(struct compiler *compiler, json_t *hook, json_t **surface, gjc_error **error)
{
    const char *path = compiler->bundle->manifest_path;
    const json_t *file;
    GJC_TRY(record_item(compiler, hook, &file, error));
    const char *name = gjc_member_text(hook, "name");
    const char *event = gjc_member_text(hook, "event");
    const char *phase = gjc_member_text(hook, "phase");
    const char *target = gjc_member_text(hook, "target");
    const char *fault = fault_of_hook(event, phase, target);
    if (fault)
        return gjc_refuse(error, "invalid_hook", path, "in %s, the hook %s %s", path, name, fault);
    json_t *hash = json_object_get(file, "sha256");
    *surface = json_pack(
        "{so ss ss sO* sO* sO sO sO}", "extensionId",
        json_sprintf("hook:%s:%s:%s:%s", event, phase ? phase : "", target ? target : "", name), "name", name,
        "event", event, "target", json_object_get(hook, "target"), "phase", json_object_get(hook, "phase"),
        "relativePath", json_object_get(hook, "path"), "sha256", hash, "implementationHash", hash);
    if (!*surface)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_error) caught = NULL;
    return defer_if_our_limit(compiler->bundle, gjc_grant_compile(hook, path, *surface, &caught), &caught,
                              error);
}

json_t *gjc_server_script(const json_t *server)
{
    GJC_EACH_ITEM (argument, json_object_get(server, "args"))
        if (json_string_value(argument)[0] != '-')
            return argument;
    return NULL;
}

bool gjc_server_runs_script(const json_t *server)
{
    return gjc_word_is_among(gjc_member_text(server, "command"), GJC_WORDS("node", "bun"));
}

bool gjc_server_names_file(const json_t *script, const json_t *argument)
{
    const char *text = json_string_value(argument);
    return argument == script || (text[0] != '-' && (text[0] == '.' || strchr(text, GJC_FORMAT_SLASH)));
}

gjc_status gjc_bundle_argument(const gjc_bundle *bundle, const json_t *server, const json_t *argument,
                               char **relative, gjc_error **error)
{
    const char *cwd = gjc_member_text(server, "cwd");
    GJC_AUTO_FREE char *base = gjc_path_resolve(bundle->root, cwd ? cwd : ".");
    GJC_AUTO_FREE char *path = base ? gjc_path_resolve(base, json_string_value(argument)) : NULL;
    return path ? gjc_text_set(relative, gjc_bundle_relative(bundle->root, path), error)
                : gjc_fail_memory(error);
}

static gjc_status record_server_files(struct compiler *compiler, const json_t *server, gjc_error **error)
{
    if (json_object_get(server, "cwd"))
        GJC_TRY(gjc_bundle_files_check_directory(compiler->files, gjc_member_text(server, "cwd"), error));
    const json_t *script = gjc_server_script(server);
    GJC_EACH_ITEM (argument, json_object_get(server, "args")) {
        GJC_AUTO_FREE char *relative = NULL;
        if (gjc_server_names_file(script, argument))
            GJC_TRY(gjc_bundle_argument(compiler->bundle, server, argument, &relative, error));
        const json_t *recorded;
        if (relative)
            GJC_TRY(argument == script && gjc_server_runs_script(server)
                        ? record(compiler, relative, NULL, &recorded, error)
                        : record_if_there(compiler, relative, error));
    }
    return defer(compiler->bundle,
                 gjc_text_format("Gajae Code decides which files the stdio server %s owns",
                                 gjc_member_text(server, "name")),
                 error);
}

static gjc_status compile_server(struct compiler *compiler, json_t *server, json_t **surface,
                                 gjc_error **error)
{
    static const char *const keys[] = {"name", "transport", "command", "args",
                                       "cwd",  "url",       "headers", "sha256"};
    const char *path = compiler->bundle->manifest_path;
    const char *name = gjc_member_text(server, "name");
    const bool is_local = gjc_member_is(server, "transport", "stdio");
    const char *needed = is_local ? "command" : "url";
    if (!json_object_get(server, needed))
        return gjc_refuse(error, "invalid_mcp", path, "in %s, the MCP server %s needs a %s", path, name,
                          needed);
    if (is_local)
        GJC_TRY(record_server_files(compiler, server, error));

    GJC_AUTO_JSON config = json_object();
    GJC_AUTO_JSON hashed = json_object();
    for (size_t i = 0; i < GJC_COUNT(keys); i++) {
        json_t *value = json_object_get(server, keys[i]);
        if (value)
            GJC_TRY(gjc_object_set(config, keys[i], json_incref(value), error));
        if (strcmp(keys[i], "sha256") != 0)
            GJC_TRY(gjc_object_set(hashed, keys[i], value ? json_incref(value) : json_null(), error));
    }
    char hash[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_json_hash(hashed, false, hash, error));
    *surface =
        json_pack("{so ss sO ss sO}", "extensionId", json_sprintf("mcp:%s", name), "name", name, "transport",
                  json_object_get(server, "transport"), "configHash", hash, "config", config);
    return *surface ? GJC_OK : gjc_fail_memory(error);
}

/* `agent` is NULL for a system appendix. */
static gjc_status compile_appendix(struct compiler *compiler, const json_t *item, json_t *agent,
                                   json_t **surface, gjc_error **error)
{
    const gjc_bundle *bundle = compiler->bundle;
    const char *name = gjc_member_text(item, "name");
    json_t *content = json_object_get(item, "content");
    json_t *path = json_object_get(item, "path");
    char inline_hash[GJC_SHA256_HEX_SIZE];
    const json_t *file = NULL;
    if (!content == !path)
        return gjc_refuse(error, "invalid_appendix", bundle->manifest_path,
                          "in %s, the appendix %s needs a path or content, but not both",
                          bundle->manifest_path, name);
    if (path)
        GJC_TRY(record_item(compiler, item, &file, error));
    const double size =
        path ? json_number_value(json_object_get(file, "bytes")) : (double)json_string_length(content);
    if (path ? size < 1 : !gjc_shape_is_nonblank(content))
        return gjc_refuse(error, "invalid_appendix", bundle->manifest_path, "in %s, the appendix %s is empty",
                          bundle->manifest_path, name);
    if (content) {
        gjc_sha256_hex(json_string_value(content), json_string_length(content), inline_hash);
        GJC_TRY(check_declared_hash(bundle, item, inline_hash, error));
    }
    json_t *id = agent ? json_sprintf("agent-appendix:%s:%s:%s", json_string_value(agent), bundle->name, name)
                       : json_sprintf("system-appendix:%s:%s", bundle->name, name);
    *surface = json_pack("{so sO* ss sO* sO* ss sf}", "extensionId", id, "agent", agent, "name", name,
                         "relativePath", path, "content", content, "contentHash",
                         path ? gjc_member_text(file, "sha256") : inline_hash, "bytes", size);
    return *surface ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status compile_system_appendix(struct compiler *compiler, json_t *item, json_t **surface,
                                          gjc_error **error)
{
    return compile_appendix(compiler, item, NULL, surface, error);
}

static gjc_status compile_agent_appendix(struct compiler *compiler, json_t *item, json_t **surface,
                                         gjc_error **error)
{
    return compile_appendix(compiler, item, json_object_get(item, "agent"), surface, error);
}

static gjc_status compile_surfaces(struct compiler *compiler, gjc_error **error)
{
    /* In the order of gjc_surface_kinds. */
    static const struct {
        const char *key;
        compile_item *compile;
    } steps[] = {
        {"subskills", compile_subskill},
        {"tools", compile_tool},
        {"hooks", compile_hook},
        {"mcps", compile_server},
        {"system_appendix", compile_system_appendix},
        {"agent-appendix", compile_agent_appendix},
    };
    gjc_bundle *bundle = compiler->bundle;
    GJC_EACH_ITEM (tool, json_object_get(bundle->manifest, "tools")) {
        const size_t known = json_object_size(bundle->records);
        const json_t *recorded;
        if (json_is_string(tool))
            GJC_TRY(record(compiler, gjc_json_as_text(tool), NULL, &recorded, error));
        if (json_object_size(bundle->records) > known)
            GJC_TRY(gjc_array_append(compiler->shared_tools, json_incref(tool), error));
    }
    for (size_t i = 0; i < GJC_COUNT(steps); i++) {
        json_t *surfaces = json_object_get(bundle->surfaces, gjc_surface_kinds[i]);
        GJC_EACH_ITEM (item, json_object_get(bundle->manifest, steps[i].key)) {
            GJC_AUTO_JSON surface = NULL;
            GJC_TRY(steps[i].compile(compiler, item, &surface, error));
            /* A step may have deferred the work limit like any other limit, but this one must fail the
             * compile. */
            GJC_TRY(count_work(compiler, 0, error));
            if (surface)
                GJC_TRY(gjc_array_append(surfaces, GJC_TAKE(surface), error));
        }
    }
    return GJC_OK;
}

static gjc_status list_files(gjc_bundle *bundle, const gjc_bundle_file *manifest, gjc_error **error)
{
    GJC_AUTO_JSON files = json_array();
    json_t *records = bundle->records;
    GJC_EACH_MEMBER (pair, records)
        GJC_TRY(gjc_array_append(files, json_incref(json_object_iter_value(pair)), error));
    GJC_TRY(gjc_collation_sort(files, "relativePath", NULL, error));
    /* gjc starts an MCP server only if the list is in its own order. */
    const bool order_counts = json_array_size(json_object_get(bundle->surfaces, "mcps")) > 0;
    for (size_t i = 1; order_counts && i < json_array_size(files); i++)
        if (!gjc_collation_is_exact(gjc_member_text(json_array_get(files, i - 1), "relativePath"),
                                    gjc_member_text(json_array_get(files, i), "relativePath")))
            GJC_TRY(defer(bundle, gjc_text_copy("only Gajae Code can order file names that are not ASCII"),
                          error));
    if (json_array_insert_new(files, 0, new_record(GJC_MANIFEST_NAME, manifest)) != 0)
        return gjc_fail_memory(error);
    bundle->files = GJC_TAKE(files);
    return GJC_OK;
}

gjc_status gjc_bundle_compile(const char *directory, gjc_bundle *bundle, gjc_error **error)
{
    GJC_TRY(gjc_paths_resolve(directory, &bundle->root, error));
    bundle->manifest_path = gjc_path_join(bundle->root, GJC_MANIFEST_NAME);
    bundle->surfaces = gjc_surfaces_new();
    bundle->records = json_object();
    bundle->with_bom.copies_keys = true;
    GJC_AUTO_JSON shared_tools = json_array();
    if (!bundle->manifest_path || !bundle->surfaces || !bundle->records || !shared_tools)
        return gjc_fail_memory(error);

    GJC_AUTO_BUNDLE_FILES files = {.root = bundle->root, .directory = -1};
    GJC_AUTO_BUFFER content = {0};
    gjc_bundle_file manifest;
    GJC_TRY(gjc_bundle_files_read(&files, GJC_MANIFEST_NAME, &manifest, &content, error));
    GJC_TRY(parse(bundle, GJC_MANIFEST_NAME, &content, "invalid_manifest", &bundle->manifest, error));
    GJC_TRY(gjc_manifest_check(bundle->manifest, bundle->manifest_path, error));
    bundle->name = gjc_member_text(bundle->manifest, "name");
    memcpy(bundle->manifest_hash, manifest.sha256, sizeof manifest.sha256);
    GJC_TRY(compile_surfaces(&(struct compiler){bundle, &files, shared_tools, 0}, error));
    return list_files(bundle, &manifest, error);
}

void gjc_bundle_clear(gjc_bundle *bundle)
{
    gjc_os_free(bundle->root);
    gjc_os_free(bundle->manifest_path);
    gjc_os_free(bundle->deferred);
    json_decref(bundle->manifest);
    json_decref(bundle->surfaces);
    json_decref(bundle->files);
    json_decref(bundle->records);
    gjc_map_clear(&bundle->with_bom);
    *bundle = (gjc_bundle){0};
}

gjc_status gjc_registry_compile(const char *directory, char **json, gjc_error **error)
{
    GJC_REQUIRE(directory && json, error);
    GJC_AUTO_BUNDLE bundle = {0};
    GJC_TRY(gjc_bundle_compile(directory, &bundle, error));
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "name", bundle.name);
    gjc_json_text(&writer, "version", gjc_member_text(bundle.manifest, "version"));
    gjc_json_path(&writer, "root", bundle.root);
    gjc_json_path(&writer, "manifestPath", bundle.manifest_path);
    gjc_json_text(&writer, "manifestHash", bundle.manifest_hash);
    if (bundle.deferred) {
        gjc_json_text(&writer, "deferred", bundle.deferred);
    } else {
        gjc_json_value(&writer, "surfaces", bundle.surfaces);
        gjc_json_value(&writer, "files", bundle.files);
    }
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}
