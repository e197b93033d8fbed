/* Committing a list of changes that is given as JSON. */
#include "base/json_split.h"
#include "base/shape.h"
#include "base/text.h"
#include "base/value.h"
#include "store/handle.h"
#include "store/transaction.h"

#define LARGEST_LIST ((size_t)16 * GJC_STORE_VALUE_MAX)

/* Beside the value, it has room for a scope and a key in which every byte is escaped. */
#define LARGEST_CHANGE ((size_t)GJC_STORE_VALUE_MAX + (size_t)16 * GJC_STORE_KEY_MAX)

struct change {
    json_t *fields;      /* all but the value */
    gjc_json_span value; /* as it was written; empty if there is none */
};

struct changes {
    struct change items[GJC_STORE_KEYS_MAX];
    const char *scopes[GJC_STORE_KEYS_MAX];
    const char *keys[GJC_STORE_KEYS_MAX];
    size_t count;
};

static void changes_free(struct changes *changes)
{
    for (size_t i = 0; changes && i < changes->count; i++)
        json_decref(changes->items[i].fields);
    gjc_os_free(changes);
}

static void changes_auto(struct changes **changes)
{
    changes_free(*changes);
}

static gjc_status check_fields(const struct change *change, size_t number, gjc_error **error)
{
    static const gjc_shape_member members[] = {
        {"key", &gjc_shape_text, GJC_REQUIRED},
        {"scope", &gjc_shape_text, GJC_OPTIONAL},
        {"erase", &gjc_shape_boolean, GJC_OPTIONAL},
        {"expect", &gjc_shape_integer, GJC_OPTIONAL},
        {0},
    };
    gjc_shape_fault fault;
    if (!gjc_shape_check(change->fields, GJC_SHAPE_OBJECT(.members = members, .is_closed = true), &fault))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "change %zu has %s \"%s\"", number,
                        fault.kind == GJC_SHAPE_UNKNOWN_KEY ? "the unknown member" : "no valid", fault.place);
    const bool erases = json_is_true(json_object_get(change->fields, "erase"));
    const json_t *expect = json_object_get(change->fields, "expect");
    GJC_REQUIRE_THAT(!erases || !change->value.text, error, "change %zu has both \"value\" and \"erase\"",
                     number);
    GJC_REQUIRE_THAT(erases || change->value.text || expect, error,
                     "change %zu needs \"value\", \"erase\": true or \"expect\"", number);
    GJC_REQUIRE_THAT(json_number_value(expect) >= 0, error,
                     "the \"expect\" of change %zu must be a revision, or 0 for an absent record", number);
    return GJC_OK;
}

static gjc_status fail_too_large(size_t number, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_LIMIT, NULL, "change %zu is too large: a value may have 16 MiB", number);
}

/* The value is kept as text, since parsing and writing it again would round its numbers. */
static gjc_status read_change(struct change *change, gjc_json_span text, size_t number, gjc_error **error)
{
    if (text.length > LARGEST_CHANGE)
        return fail_too_large(number, error);
    GJC_AUTO_BUFFER fields = {0};
    gjc_buffer_add_char(&fields, '{');
    size_t count = 0;
    gjc_json_split split = gjc_json_split_begin(text.text, text.length, '{');
    while (gjc_json_split_next(&split)) {
        if (gjc_json_split_key_is(&split, "value") && !change->value.text) {
            change->value = split.value;
            continue;
        }
        gjc_buffer_add_text(&fields, count++ > 0 ? "," : "");
        gjc_buffer_add(&fields, split.key.text,
                       (size_t)(split.value.text - split.key.text) + split.value.length);
    }
    gjc_buffer_add_char(&fields, '}');
    GJC_REQUIRE_THAT(split.is_complete, error, "change %zu is not a JSON object", number);
    if (fields.failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_json_parse(fields.data, fields.length, NULL, &change->fields, error));
    GJC_REQUIRE_THAT(json_object_size(change->fields) == count && !json_object_get(change->fields, "value"),
                     error, "change %zu has a member twice", number);
    GJC_TRY(check_fields(change, number, error));
    if (change->value.length > GJC_STORE_VALUE_MAX)
        return fail_too_large(number, error);
    return change->value.text ? gjc_store_check_value(&change->value.text, &change->value.length, error)
                              : GJC_OK;
}

/* Adds "[0" in the place of the start of a list, padded to the same lines and columns. */
static void add_blanked(gjc_buffer *text, gjc_json_span start)
{
    bool is_open = false;
    for (size_t i = gjc_text_bom_length(start.text, start.length); i + 1 < start.length; i++) {
        const char byte = start.text[i];
        /* Columns count characters, so a continuation byte gets no blank. */
        if (((uint8_t)byte & 0xC0) != 0x80)
            gjc_buffer_add(text, byte == '\n' || !is_open ? &byte : " ", 1);
        is_open |= byte == '[';
    }
    gjc_buffer_add_text(text, start.length > 0 ? "0" : "");
}

/* Parses `part`, which follows the `sound` changes. A fault gets its line and column in the whole list, and
 * no earlier value is held in memory. */
static gjc_status parse_in_place(gjc_json_span sound, gjc_json_span part, const char *ending,
                                 gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    add_blanked(&text, sound);
    gjc_buffer_add(&text, part.text, part.length);
    gjc_buffer_add_text(&text, ending);
    if (text.failed)
        return gjc_fail_memory(error);
    GJC_AUTO_JSON parsed = NULL;
    return gjc_json_parse(text.data, text.length, NULL, &parsed, error);
}

/* `caught` is from parsing a change or its value alone, so any line and column in it are of no use. */
static gjc_status fail_change(gjc_json_span sound, gjc_json_span change, gjc_error **caught,
                              gjc_error **error)
{
    const gjc_status status = gjc_error_status(*caught);
    const char *start = sound.text + sound.length;
    const gjc_json_span part = {start, (size_t)(change.text - start) + change.length};
    GJC_AUTO(gjc_error) placed = NULL;
    const bool is_placed = (status == GJC_ERR_INVALID || status == GJC_ERR_UNSUPPORTED) &&
                           parse_in_place(sound, part, "]", &placed) == status;
    return gjc_error_forward(error, is_placed ? &placed : caught);
}

static gjc_status read_changes(struct changes *changes, const char *scope, const char *text, size_t size,
                               gjc_error **error)
{
    if (size > LARGEST_LIST)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the changes are larger than the limit of 256 MiB");
    gjc_json_span sound = {text, 0}; /* up to the end of the last change that was read */
    gjc_json_split split = gjc_json_split_begin(text, size, '[');
    while (gjc_json_split_next(&split)) {
        if (changes->count == GJC_STORE_KEYS_MAX)
            return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a commit may have at most %d changes",
                            GJC_STORE_KEYS_MAX);
        const size_t index = changes->count++;
        GJC_AUTO(gjc_error) caught = NULL;
        if (read_change(&changes->items[index], split.value, index + 1, &caught) != GJC_OK)
            return fail_change(sound, split.value, &caught, error);
        sound.length = (size_t)(split.value.text - text) + split.value.length;
        const json_t *fields = changes->items[index].fields;
        changes->keys[index] = gjc_member_text(fields, "key");
        changes->scopes[index] = json_object_get(fields, "scope") ? gjc_member_text(fields, "scope") : scope;
    }
    if (split.is_complete)
        return GJC_OK;
    const gjc_json_span rest = {text + sound.length, size - sound.length};
    if (rest.length <= LARGEST_CHANGE)
        GJC_TRY(parse_in_place(sound, rest, "", error));
    GJC_REQUIRE_THAT(changes->count == 0, error, "the JSON array is malformed after change %zu",
                     changes->count);
    return gjc_fail(error, GJC_ERR_INVALID, NULL, "the changes must be a JSON array");
}

static gjc_status set_change(gjc_store_transaction *transaction, const struct changes *changes, size_t index,
                             gjc_error **error)
{
    const struct change *change = &changes->items[index];
    GJC_TRY(gjc_store_transaction_select(transaction, index, error));
    int64_t expected = GJC_STORE_ANY;
    (void)gjc_json_as_integer(json_object_get(change->fields, "expect"), &expected);
    const int64_t found = gjc_record_revision(gjc_store_transaction_record(transaction));
    if (gjc_store_check_expected(changes->keys[index], found, expected, error) != GJC_OK) {
        gjc_json_writer details = {0};
        gjc_json_begin_object(&details, NULL);
        gjc_json_text(&details, "scope", changes->scopes[index]);
        gjc_json_text(&details, "key", changes->keys[index]);
        gjc_json_integer(&details, "rev", found);
        gjc_json_end_object(&details);
        gjc_error_set_details(error, &details.text);
        return GJC_ERR_CONFLICT;
    }
    if (change->value.text)
        return gjc_store_set_value(transaction, change->value.text, change->value.length, error);
    return json_is_true(json_object_get(change->fields, "erase"))
               ? gjc_store_transaction_erase(transaction, error)
               : GJC_OK;
}

static gjc_status describe(gjc_store_transaction *transaction, const struct changes *changes,
                           gjc_value **result)
{
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_begin_array(&writer, "records");
    for (size_t i = 0; i < changes->count; i++) {
        (void)gjc_store_transaction_select(transaction, i, NULL);
        const gjc_record *record = gjc_store_transaction_record(transaction);
        gjc_json_begin_object(&writer, NULL);
        gjc_json_text(&writer, "key", changes->keys[i]);
        gjc_json_integer(&writer, "rev", gjc_record_revision(record));
        gjc_json_integer(&writer, "lineage", gjc_record_lineage(record));
        gjc_json_end_object(&writer);
    }
    gjc_json_end_array(&writer);
    gjc_json_end_object(&writer);
    return gjc_value_from_writer(&writer, result, NULL);
}

gjc_status gjc_store_commit(gjc_store *store, const char *scope, const char *changes, size_t size,
                            uint32_t flags, int64_t timeout_ms, gjc_value **result, gjc_error **error)
{
    GJC_REQUIRE(store && scope && changes, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    __attribute__((cleanup(changes_auto))) struct changes *list = gjc_os_alloc(sizeof *list);
    if (!list)
        return gjc_fail_memory(error);
    GJC_TRY(read_changes(list, scope, changes, size, error));
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    if (list->count > 0)
        GJC_TRY(gjc_store_enter_all(store, list->scopes, list->keys, list->count, timeout_ms, &transaction,
                                    error));
    for (size_t i = 0; i < list->count; i++)
        GJC_TRY(set_change(transaction, list, i, error));
    if (transaction)
        GJC_TRY(gjc_store_transaction_commit(transaction, flags, error));
    if (result && describe(transaction, list, result) != GJC_OK)
        return gjc_fail(error, GJC_ERR_MAYBE_COMMITTED, NULL,
                        "the changes were committed, but memory ran out for their description");
    return GJC_OK;
}
