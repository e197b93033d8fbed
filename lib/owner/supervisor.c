#include "base/text.h"
#include "owner/lifecycle.h"
#include "owner/records.h"
#include "process/identity.h"

#define EXIT_SIGNAL_BASE 128 /* as a shell adds to a signal's number */

struct gjc_supervisor {
    gjc_launch launch;
    char token[GJC_UUID_SIZE];
    char command_hash[GJC_SHA256_HEX_SIZE]; /* empty if the command is redacted */
    gjc_process_id self;
    gjc_process *child;
    bool has_forwarded;
    gjc_buffer receipt; /* kept, so that another attempt writes the same */
    char *receipt_path; /* once it is durable */
};

GJC_DEFINE_AUTO(gjc_supervisor);

static gjc_status fail_argument(size_t index, const char *fault, gjc_error **error)
{
    return gjc_fail_coded(
        error, GJC_ERR_INVALID, "managed_owner_command_invalid", NULL,
        "Gajae Code can record only a command of one or more UTF-8 strings, with empty ones only "
        "after the first and in schema 3: argument %zu %s",
        index, fault);
}

/* Any value but a clear "no" asks for redaction, so that a typo never puts a secret on disk. */
static bool asks_for_redaction(const gjc_launch *launch)
{
    static const char *const noes[] = {"0", "false", "no", "off"};
    const char *value = launch->values[GJC_LAUNCH_REDACT];
    for (size_t i = 0; value && i < GJC_COUNT(noes); i++)
        if (gjc_text_equals_any_case(value, noes[i]))
            return false;
    return value != NULL;
}

/* Schema 2 has no binding without its command, and a child without a binding is blocked. */
static gjc_status choose_schema(const gjc_launch *launch, const gjc_owner_options *options, int32_t *schema,
                                gjc_error **error)
{
    const bool is_redacted = asks_for_redaction(launch);
    *schema = options && options->schema ? options->schema : is_redacted ? 3 : 2;
    GJC_REQUIRE_THAT(
        !is_redacted || *schema == 3, error,
        "%s keeps the command off the disk, but a binding of schema 2 must hold it: use schema 3",
        gjc_launch_variable_name(GJC_LAUNCH_REDACT));
    return GJC_OK;
}

static gjc_status parse_command(const char *text, json_t **command, gjc_error **error)
{
    const char *name = gjc_launch_variable_name(GJC_LAUNCH_COMMAND);
    if (!text)
        return gjc_fail_coded(error, GJC_ERR_INVALID, "managed_owner_gjc_managed_owner_command_json_missing",
                              NULL, "no command was given, and %s is not set", name);
    GJC_AUTO(gjc_error) cause = NULL;
    const gjc_status status = gjc_json_parse(text, strlen(text), NULL, command, &cause);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    if (status != GJC_OK || !json_is_array(*command))
        return gjc_fail_coded(error, GJC_ERR_INVALID, "managed_owner_command_invalid", NULL,
                              "%s must be a JSON array of strings%s%s", name, cause ? ", but " : "",
                              cause ? gjc_error_message(cause) : "");
    return GJC_OK;
}

static gjc_status list_command(const char *const *arguments, json_t **command, gjc_error **error)
{
    if (!(*command = json_array()))
        return gjc_fail_memory(error);
    for (; *arguments; arguments++) {
        if (!gjc_utf8_is_valid(*arguments, strlen(*arguments)))
            return fail_argument(json_array_size(*command), "is not UTF-8", error);
        if (json_array_append_new(*command, json_string_nocheck(*arguments)) < 0)
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

static void begin_record(const gjc_supervisor *supervisor, int32_t schema, gjc_json_writer *writer)
{
    char *const *values = supervisor->launch.values;
    const gjc_owner_ids ids = {values[GJC_LAUNCH_GENERATION], values[GJC_LAUNCH_SESSION],
                               values[GJC_LAUNCH_RUN], values[GJC_LAUNCH_INCARNATION], supervisor->token};
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "schema_version", schema);
    gjc_owner_ids_write(&ids, writer);
}

static void write_origin(const gjc_supervisor *supervisor, gjc_json_writer *writer)
{
    if (supervisor->command_hash[0])
        gjc_json_text(writer, "command_sha256", supervisor->command_hash);
    gjc_json_integer(writer, "supervisor_pid", supervisor->self.pid);
    gjc_json_uint64(writer, "supervisor_start_time", supervisor->self.ticks);
}

static gjc_status write_binding(gjc_supervisor *supervisor, const json_t *command, int32_t schema,
                                gjc_error **error)
{
    const bool is_redacted = asks_for_redaction(&supervisor->launch);
    GJC_AUTO_JSON_WRITER writer = {0};
    begin_record(supervisor, schema, &writer);
    if (schema == 3)
        gjc_json_text(&writer, "binding_kind", is_redacted ? "opaque" : "recoverable");
    if (!is_redacted) {
        GJC_TRY(gjc_command_hash(command, supervisor->command_hash, error));
        gjc_json_value(&writer, "command", command);
    }
    write_origin(supervisor, &writer);
    GJC_TRY(gjc_lifecycle_finish(&writer, "created_at", error));
    GJC_AUTO_FREE char *path =
        gjc_lifecycle_path(&supervisor->launch, GJC_LIFECYCLE_BINDING, supervisor->token);
    return path ? gjc_lifecycle_write(&supervisor->launch, path, &writer.text, error)
                : gjc_fail_memory(error);
}

/* The child sees the launch as we did, with its token, and without what was meant for the supervisor. */
static gjc_status pass_variables(const gjc_supervisor *supervisor, gjc_spawn_options *spawn,
                                 gjc_error **error)
{
    for (enum gjc_launch_variable i = 0; i < GJC_LAUNCH_VARIABLES; i++) {
        const char *value = i == GJC_LAUNCH_TOKEN ? supervisor->token : supervisor->launch.values[i];
        const bool is_ours = i == GJC_LAUNCH_COMMAND || i == GJC_LAUNCH_REDACT;
        GJC_TRY(gjc_spawn_options_set_variable(spawn, gjc_launch_variable_name(i), is_ours ? NULL : value,
                                               error));
    }
    return GJC_OK;
}

static gjc_status spawn_child(gjc_supervisor *supervisor, const json_t *command, gjc_spawn_options *spawn,
                              gjc_error **error)
{
    GJC_AUTO(gjc_spawn_options) plain = NULL;
    if (!spawn) {
        GJC_TRY(gjc_spawn_options_new(&plain, error));
        spawn = plain;
    }
    GJC_TRY(pass_variables(supervisor, spawn, error));
    GJC_AUTO_FREE const char **arguments = gjc_os_alloc((json_array_size(command) + 1) * sizeof *arguments);
    if (!arguments)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < json_array_size(command); i++)
        arguments[i] = json_string_value(json_array_get(command, i));
    GJC_TRY(gjc_process_spawn(arguments, spawn, &supervisor->child, error));
    /* The caller gets no handle with which to release a held child. */
    return gjc_process_is_held(supervisor->child) ? gjc_process_release(supervisor->child, error) : GJC_OK;
}

gjc_status gjc_supervisor_start(const char *const *arguments, const gjc_owner_options *options,
                                gjc_spawn_options *spawn, gjc_supervisor **supervisor, gjc_error **error)
{
    GJC_REQUIRE(supervisor, error);
    GJC_AUTO(gjc_supervisor) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_launch_read(&made->launch, options, error));
    GJC_TRY(gjc_launch_check(&made->launch, true, error));
    GJC_AUTO_JSON command = NULL;
    GJC_TRY(arguments ? list_command(arguments, &command, error)
                      : parse_command(made->launch.values[GJC_LAUNCH_COMMAND], &command, error));
    int32_t schema;
    GJC_TRY(choose_schema(&made->launch, options, &schema, error));
    size_t index;
    const char *fault = gjc_command_fault(command, schema == 3, &index);
    if (fault)
        return fail_argument(index, fault, error);
    const gjc_status identified = gjc_process_id_self(&made->self, error);
    if (identified != GJC_OK) {
        gjc_error_set_code(error, "managed_owner_supervisor_start_time_unavailable");
        return identified;
    }
    GJC_TRY(gjc_lifecycle_uuid(made->token, error));
    GJC_TRY(write_binding(made, command, schema, error));
    GJC_TRY(spawn_child(made, command, spawn, error));
    *supervisor = GJC_TAKE(made);
    return GJC_OK;
}

const char *gjc_supervisor_token(const gjc_supervisor *supervisor)
{
    return supervisor ? supervisor->token : NULL;
}

gjc_process *gjc_supervisor_child(gjc_supervisor *supervisor)
{
    return supervisor ? supervisor->child : NULL;
}

gjc_status gjc_supervisor_terminate(gjc_supervisor *supervisor, gjc_error **error)
{
    GJC_REQUIRE(supervisor, error);
    if (!supervisor->has_forwarded)
        GJC_TRY(gjc_process_signal(supervisor->child, gjc_os_signals.terminate, NULL, error));
    supervisor->has_forwarded = true;
    return GJC_OK;
}

static gjc_status compose_receipt(gjc_supervisor *supervisor, gjc_error **error)
{
    /* No reader compares the start time, so a child that was hidden from us does not lose its receipt. */
    const char *incarnation = gjc_process_incarnation(supervisor->child);
    GJC_AUTO_JSON_WRITER writer = {0};
    begin_record(supervisor, 2, &writer);
    write_origin(supervisor, &writer);
    gjc_json_integer(&writer, "child_pid", gjc_process_pid(supervisor->child));
    gjc_json_text(&writer, "child_start_time", incarnation ? strchr(incarnation, ':') + 1 : "unknown");
    gjc_json_text(&writer, "signal", "SIGABRT");
    gjc_json_integer(&writer, "signal_number", gjc_os_signals.abort);
    gjc_json_integer(&writer, "exit_code", EXIT_SIGNAL_BASE + gjc_os_signals.abort);
    GJC_TRY(gjc_lifecycle_finish(&writer, "received_at", error));
    supervisor->receipt = writer.text;
    writer.text = (gjc_buffer){0};
    return GJC_OK;
}

static gjc_status write_receipt(gjc_supervisor *supervisor, gjc_error **error)
{
    if (!supervisor->receipt.data)
        GJC_TRY(compose_receipt(supervisor, error));
    GJC_AUTO_FREE char *path =
        gjc_lifecycle_path(&supervisor->launch, GJC_LIFECYCLE_RECEIPT, supervisor->token);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_lifecycle_write(&supervisor->launch, path, &supervisor->receipt, error));
    supervisor->receipt_path = GJC_TAKE(path);
    return GJC_OK;
}

gjc_status gjc_supervisor_wait(gjc_supervisor *supervisor, int64_t timeout_ms, int32_t *exit_status,
                               gjc_error **error)
{
    GJC_REQUIRE(supervisor, error);
    int32_t code = 0;
    int32_t signal_number = 0;
    GJC_TRY(gjc_process_wait(supervisor->child, timeout_ms, error));
    GJC_TRY(gjc_process_exit_status(supervisor->child, &code, &signal_number, error));
    if (signal_number == gjc_os_signals.abort && supervisor->command_hash[0] && !supervisor->receipt_path)
        GJC_TRY(write_receipt(supervisor, error));
    if (exit_status)
        *exit_status = signal_number ? EXIT_SIGNAL_BASE + signal_number : code;
    return GJC_OK;
}

const char *gjc_supervisor_receipt(const gjc_supervisor *supervisor)
{
    return supervisor ? supervisor->receipt_path : NULL;
}

void gjc_supervisor_free(gjc_supervisor *supervisor)
{
    if (!supervisor)
        return;
    gjc_process_free(supervisor->child);
    gjc_launch_clear(&supervisor->launch);
    gjc_buffer_clear(&supervisor->receipt);
    gjc_os_free(supervisor->receipt_path);
    gjc_os_free(supervisor);
}
