#include "owner/records.h"

#include "base/error.h"
#include "base/shape.h"
#include "os/process.h"

#define ID_COUNT 5

/* What a receipt repeats of its binding; the ids come first. */
static const char *const shared_keys[] = {"generation",           "session_id",           "run_id",
                                          "endpoint_incarnation", "child_token",          "command_sha256",
                                          "supervisor_pid",       "supervisor_start_time"};

static const char *id_at(const gjc_owner_ids *ids, size_t index)
{
    return (const char *const[ID_COUNT]){ids->generation, ids->session, ids->run, ids->incarnation,
                                         ids->token}[index];
}

void gjc_owner_ids_write(const gjc_owner_ids *ids, gjc_json_writer *writer)
{
    for (size_t i = 0; i < ID_COUNT; i++)
        gjc_json_text(writer, shared_keys[i], id_at(ids, i));
}

const char *gjc_command_fault(const json_t *command, bool may_have_empty, size_t *index)
{
    for (*index = 0; *index < json_array_size(command); ++*index) {
        const json_t *item = json_array_get(command, *index);
        const char *argument = gjc_json_as_text(item);
        if (!argument)
            return json_is_string(item) ? "has a NUL" : "is not a string";
        if (!*argument && (*index == 0 || !may_have_empty))
            return "is empty";
    }
    return *index == 0 ? "is missing" : NULL;
}

gjc_status gjc_command_hash(const json_t *command, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_value(&writer, NULL, command);
    return gjc_sha256_of_buffer(&writer.text, hex, error);
}

static int64_t integer_or_zero(const json_t *record, const char *key)
{
    int64_t integer = 0;
    gjc_json_as_integer(json_object_get(record, key), &integer);
    return integer;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* A real moment, written like 2026-01-01T00:00:00.000Z, with or without the milliseconds. */
static bool is_timestamp(const json_t *value)
{
    const char *text = gjc_json_as_text(value);
    if (!text)
        return false;
    const char *shape = strchr(text, '.') ? "0000-00-00T00:00:00.000Z" : "0000-00-00T00:00:00Z";
    for (size_t i = 0; shape[i] || text[i]; i++)
        if (shape[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != shape[i])
            return false;
    const int year = two_digits(text) * 100 + two_digits(text + 2);
    const int month = two_digits(text + 5);
    const int day = two_digits(text + 8);
    const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int days[] = {0, 31, is_leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return month <= 12 && day >= 1 && day <= days[month] && two_digits(text + 11) < 24 &&
           two_digits(text + 14) < 60 && two_digits(text + 17) < 60;
}

static bool is_pid(const json_t *value)
{
    int64_t pid;
    return gjc_json_as_integer(value, &pid) && pid > 0;
}

static bool is_abort_signal(const json_t *value)
{
    int64_t number;
    return gjc_json_as_integer(value, &number) && number == gjc_os_signals.abort;
}

static bool is_exit_code(const json_t *value)
{
    return json_is_null(value) || gjc_json_as_integer(value, &(int64_t){0});
}

static bool is_nonblank_text(const json_t *value)
{
    return gjc_json_as_text(value) && gjc_shape_is_nonblank(value);
}

static bool is_schema_2_command(const json_t *value)
{
    return !gjc_command_fault(value, false, &(size_t){0});
}

static bool is_schema_3_command(const json_t *value)
{
    return !gjc_command_fault(value, true, &(size_t){0});
}

#define PASSES(test, text) (&(const gjc_shape){.wanted = (text), .accepts = (test)})
#define EQUALS(word, text) (&(const gjc_shape){.wanted = (text), .words = GJC_WORDS(word)})

static const gjc_shape valid_pid = {.wanted = "a whole number above 0", .accepts = is_pid};
static const gjc_shape nonblank = {.wanted = "a string that is not blank", .accepts = is_nonblank_text};
static const gjc_shape timestamp = {.wanted = "a time like 2026-01-01T00:00:00.000Z",
                                    .accepts = is_timestamp};

static gjc_status fail_member(const char *path, const char *key, const char *wanted, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_MISMATCH, path, "%s has a missing or wrong \"%s\": it must be %s", path,
                    key, wanted);
}

/* A wrong member is reported before an unknown one. Only schema 3 forbids those, in its receipts too. */
static gjc_status check_members(const json_t *record, const gjc_shape_member *members, bool is_strict,
                                const char *path, gjc_error **error)
{
    gjc_shape_fault fault;
    if (!gjc_shape_check(record, &(gjc_shape){.members = members}, &fault))
        return fail_member(path, fault.key, fault.shape->wanted, error);
    if (is_strict && !gjc_shape_check(record, &(gjc_shape){.members = members, .is_closed = true}, &fault))
        return gjc_fail(error, GJC_ERR_MISMATCH, path,
                        "%s has a member \"%s\" that its schema does not allow", path, fault.key);
    return GJC_OK;
}

static bool is_schema_3(const json_t *binding)
{
    return integer_or_zero(binding, "schema_version") == 3;
}

bool gjc_binding_is_opaque(const json_t *binding)
{
    return is_schema_3(binding) && gjc_member_is(binding, "binding_kind", "opaque");
}

gjc_status gjc_binding_check(json_t *binding, const gjc_owner_ids *ids, const char *path, gjc_error **error)
{
    const bool is_strict = is_schema_3(binding);
    if (!is_strict && integer_or_zero(binding, "schema_version") != 2)
        return fail_member(path, "schema_version", "the number 2 or 3", error);
    const bool is_opaque = gjc_binding_is_opaque(binding);
    char hash[GJC_SHA256_HEX_SIZE] = "";
    if (!is_opaque)
        GJC_TRY(gjc_command_hash(json_object_get(binding, "command"), hash, error));
    const gjc_shape kind = {.wanted = "recoverable or opaque", .words = GJC_WORDS("recoverable", "opaque")};
    const gjc_shape *command =
        is_strict ? PASSES(is_schema_3_command, "an array of strings, of which the first is not empty")
                  : PASSES(is_schema_2_command, "an array of one or more strings, none of them empty");
    const gjc_shape_member members[] = {
        {"schema_version", NULL, GJC_REQUIRED},
        {"generation", EQUALS(ids->generation, ids->generation), GJC_REQUIRED},
        {"session_id", EQUALS(ids->session, ids->session), GJC_REQUIRED},
        {"run_id", EQUALS(ids->run, ids->run), GJC_REQUIRED},
        {"endpoint_incarnation", EQUALS(ids->incarnation, ids->incarnation), GJC_REQUIRED},
        {"child_token", EQUALS(ids->token, ids->token), GJC_REQUIRED},
        {"supervisor_pid", &valid_pid, GJC_REQUIRED},
        {"supervisor_start_time", is_strict ? &nonblank : &gjc_shape_string, GJC_REQUIRED},
        {"created_at", is_strict ? &timestamp : &gjc_shape_string, GJC_REQUIRED},
        {"binding_kind", is_strict ? &kind : NULL, is_strict ? GJC_REQUIRED : GJC_OPTIONAL},
        {is_opaque ? NULL : "command", command, GJC_REQUIRED}, /* an opaque binding's table ends here */
        {"command_sha256", EQUALS(hash, "the SHA-256 of the command"), GJC_REQUIRED},
        {0},
    };
    return check_members(binding, members, is_strict, path, error);
}

gjc_status gjc_abort_receipt_check(json_t *receipt, const json_t *binding, const char *path,
                                   gjc_error **error)
{
    const bool is_strict = is_schema_3(binding);
    if (integer_or_zero(receipt, "schema_version") != 2)
        return fail_member(path, "schema_version", "the number 2", error);
    enum {
        OWN_COUNT = 7
    };
    gjc_shape_member members[OWN_COUNT + GJC_COUNT(shared_keys) + 1] = {
        {"schema_version", NULL, GJC_REQUIRED},
        {"child_pid", &valid_pid, GJC_REQUIRED},
        {"child_start_time", is_strict ? &nonblank : &gjc_shape_string, GJC_REQUIRED},
        {"signal", EQUALS("SIGABRT", "SIGABRT"), GJC_REQUIRED},
        {"signal_number", PASSES(is_abort_signal, "the number 6"), GJC_REQUIRED},
        {"exit_code", PASSES(is_exit_code, "a whole number or null"), GJC_REQUIRED},
        {"received_at", is_strict ? &timestamp : &gjc_shape_string, GJC_REQUIRED},
    };
    for (size_t i = 0; i < GJC_COUNT(shared_keys); i++) {
        const char *key = shared_keys[i];
        if (!json_equal(json_object_get(receipt, key), json_object_get(binding, key)))
            return fail_member(path, key, "as in the binding", error);
        members[OWN_COUNT + i].key = key;
    }
    return check_members(receipt, members, is_strict, path, error);
}
