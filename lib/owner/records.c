#include "owner/records.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/text.h"
#include "os/process.h"

#define ID_COUNT 5
#define MOST_MEMBERS 15 /* a receipt's */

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

/* Remembers the first member that is at fault. Schema 3 is strict, about its receipt too. */
struct review {
    json_t *record;
    bool is_strict;
    const char *expected[MOST_MEMBERS];
    size_t count;
    const char *faulty;
    const char *wanted;
};

/* `wanted` ends the sentence "it must be". */
static void expect(struct review *review, const char *key, bool is_right, const char *wanted)
{
    if (review->count < MOST_MEMBERS)
        review->expected[review->count++] = key;
    if (!is_right && !review->faulty) {
        review->faulty = key;
        review->wanted = wanted;
    }
}

static void expect_text(struct review *review, const char *key, const char *text)
{
    expect(review, key, gjc_member_is(review->record, key, text), text);
}

static int64_t integer_or_zero(const json_t *record, const char *key)
{
    int64_t integer = 0;
    gjc_json_as_integer(json_object_get(record, key), &integer);
    return integer;
}

static void expect_pid(struct review *review, const char *key)
{
    expect(review, key, integer_or_zero(review->record, key) > 0, "a whole number above 0");
}

static bool is_filled(const char *text)
{
    size_t length = strlen(text);
    gjc_text_trim(&text, &length);
    return length > 0;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* A real moment, written like 2026-01-01T00:00:00.000Z, with or without the milliseconds. */
static bool is_timestamp(const char *text)
{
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

static void expect_string(struct review *review, const char *key, bool (*is_strictly_right)(const char *),
                          const char *strictly_wanted)
{
    const json_t *value = json_object_get(review->record, key);
    const char *text = gjc_json_as_text(value);
    if (review->is_strict)
        expect(review, key, text && is_strictly_right(text), strictly_wanted);
    else
        expect(review, key, json_is_string(value), "a string");
}

static void expect_filled(struct review *review, const char *key)
{
    expect_string(review, key, is_filled, "a string that is not blank");
}

static void expect_timestamp(struct review *review, const char *key)
{
    expect_string(review, key, is_timestamp, "a time like 2026-01-01T00:00:00.000Z");
}

static bool was_expected(const struct review *review, const char *key)
{
    for (size_t i = 0; i < review->count; i++)
        if (strcmp(review->expected[i], key) == 0)
            return true;
    return false;
}

static gjc_status conclude(const struct review *review, const char *path, gjc_error **error)
{
    if (review->faulty)
        return gjc_fail(error, GJC_ERR_MISMATCH, path, "%s has a missing or wrong \"%s\": it must be %s",
                        path, review->faulty, review->wanted);
    const char *key;
    const json_t *value;
    json_object_foreach (review->record, key, value) {
        if (review->is_strict && !was_expected(review, key))
            return gjc_fail(error, GJC_ERR_MISMATCH, path,
                            "%s has a member \"%s\" that its schema does not allow", path, key);
    }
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
    struct review review = {.record = binding, .is_strict = is_schema_3(binding)};
    expect(&review, "schema_version", review.is_strict || integer_or_zero(binding, "schema_version") == 2,
           "the number 2 or 3");
    for (size_t i = 0; i < ID_COUNT; i++)
        expect_text(&review, shared_keys[i], id_at(ids, i));
    expect_pid(&review, "supervisor_pid");
    expect_filled(&review, "supervisor_start_time");
    expect_timestamp(&review, "created_at");
    const bool is_opaque = gjc_binding_is_opaque(binding);
    expect(&review, "binding_kind",
           !review.is_strict || is_opaque || gjc_member_is(binding, "binding_kind", "recoverable"),
           "recoverable or opaque");
    if (is_opaque)
        return conclude(&review, path, error);

    const json_t *command = json_object_get(binding, "command");
    char hash[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_command_hash(command, hash, error));
    expect(&review, "command", !gjc_command_fault(command, review.is_strict, &(size_t){0}),
           review.is_strict ? "an array of strings, of which the first is not empty"
                            : "an array of one or more strings, none of them empty");
    expect(&review, "command_sha256", gjc_member_is(binding, "command_sha256", hash),
           "the SHA-256 of the command");
    return conclude(&review, path, error);
}

gjc_status gjc_abort_receipt_check(json_t *receipt, const json_t *binding, const char *path,
                                   gjc_error **error)
{
    struct review review = {.record = receipt, .is_strict = is_schema_3(binding)};
    expect(&review, "schema_version", integer_or_zero(receipt, "schema_version") == 2, "the number 2");
    for (size_t i = 0; i < GJC_COUNT(shared_keys); i++) {
        const char *key = shared_keys[i];
        expect(&review, key, json_equal(json_object_get(receipt, key), json_object_get(binding, key)),
               "as in the binding");
    }
    expect_pid(&review, "child_pid");
    expect_filled(&review, "child_start_time");
    expect_text(&review, "signal", "SIGABRT");
    expect(&review, "signal_number", integer_or_zero(receipt, "signal_number") == gjc_os_signals.abort,
           "the number 6");
    const json_t *code = json_object_get(receipt, "exit_code");
    expect(&review, "exit_code", json_is_null(code) || gjc_json_as_integer(code, &(int64_t){0}),
           "a whole number or null");
    expect_timestamp(&review, "received_at");
    return conclude(&review, path, error);
}
