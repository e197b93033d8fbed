/* A claim as a record's value: "[", the facts as one line of JSON, a newline, ",", the payload and "]". The
 * whole is JSON, and the payload comes back unchanged without being parsed. */
#include "claim/claim.h"

#include "base/json_outline.h"
#include "base/text.h"

#define VERSION 1
#define JSON_SPACE " \t\r\n"
#define BEFORE_PAYLOAD "\n,"

static const struct {
    const char *name;
    uint32_t bit;
} flags[] = {
    {"unconfirmed", GJC_CLAIM_UNCONFIRMED},
    {"kernelLock", GJC_CLAIM_KERNEL_LOCK},
    {"released", GJC_CLAIM_RELEASED},
    {"forced", GJC_CLAIM_FORCED},
};

void gjc_claim_encode(const gjc_claim *claim, gjc_buffer *value)
{
    gjc_json_writer writer = {0};
    gjc_buffer_add_char(&writer.text, '[');
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "version", VERSION);
    gjc_json_text(&writer, "owner", claim->owner_text);
    for (size_t i = 0; i < GJC_COUNT(flags); i++)
        gjc_json_boolean(&writer, flags[i].name, claim->flags & flags[i].bit);
    gjc_json_integer(&writer, "takenAtMs", claim->taken_ms);
    gjc_json_integer(&writer, "heartbeatAtMs", claim->heartbeat_ms);
    gjc_json_integer(&writer, "releasedAtMs", claim->released_ms);
    gjc_json_text(&writer, "releaseReason", claim->release_reason);
    if ((claim->flags & GJC_CLAIM_KERNEL_LOCK) && claim->witness.known) {
        gjc_json_begin_object(&writer, "lockFile");
        gjc_file_facts_write(&claim->witness, &writer);
        gjc_json_end_object(&writer);
    }
    if ((claim->flags & GJC_CLAIM_UNCONFIRMED) && claim->taker.pid != 0) {
        char taker[GJC_PROCESS_ID_SIZE];
        gjc_process_id_format(&claim->taker, taker);
        gjc_json_text(&writer, "takenBy", taker);
    }
    gjc_json_end_object(&writer);
    *value = writer.text;
    gjc_buffer_add_text(value, BEFORE_PAYLOAD);
    gjc_buffer_add_text(value, claim->payload);
    gjc_buffer_add_char(value, ']');
}

static bool read_facts(const json_t *facts, gjc_claim *claim)
{
    for (size_t i = 0; i < GJC_COUNT(flags); i++) {
        const json_t *flag = json_object_get(facts, flags[i].name);
        if (!json_is_boolean(flag))
            return false;
        claim->flags |= json_is_true(flag) ? flags[i].bit : 0;
    }
    const json_t *witness = json_object_get(facts, "lockFile");
    if (witness && gjc_file_facts_read(witness, GJC_FIELDS_OF_INODE, &claim->witness))
        return false;
    return gjc_json_as_integer(json_object_get(facts, "takenAtMs"), &claim->taken_ms) &&
           gjc_json_as_integer(json_object_get(facts, "heartbeatAtMs"), &claim->heartbeat_ms) &&
           gjc_json_as_integer(json_object_get(facts, "releasedAtMs"), &claim->released_ms);
}

/* The store has checked that the record is JSON, but its array could have more items. */
static bool is_one_value(const char *payload, const char *end)
{
    payload += strspn(payload, JSON_SPACE);
    if (payload >= end)
        return false;
    gjc_json_outline outline;
    gjc_json_outline_make(&outline, payload, end);
    return outline.value_end && outline.value_end + strspn(outline.value_end, JSON_SPACE) == end;
}

/* Returns GJC_ERR_NO_MEMORY, GJC_ERR_UNSUPPORTED or, for anything else, GJC_ERR_INVALID. */
static gjc_status decode(const gjc_record *record, gjc_claim **claim)
{
    const char *end = record->value + record->size - 1;
    const char *payload = strstr(record->value, BEFORE_PAYLOAD);
    if (record->value[0] != '[' || !payload || *end != ']')
        return GJC_ERR_INVALID;
    GJC_AUTO_JSON facts = NULL;
    GJC_TRY(gjc_json_parse(record->value + 1, (size_t)(payload - record->value - 1), NULL, &facts, NULL));
    int64_t version;
    if (!gjc_json_as_integer(json_object_get(facts, "version"), &version))
        return GJC_ERR_INVALID;
    if (version != VERSION)
        return GJC_ERR_UNSUPPORTED;

    const char *identity = gjc_member_text(facts, "owner");
    gjc_process_id owner;
    GJC_TRY(gjc_process_id_parse(identity ? identity : "", &owner, NULL));
    GJC_AUTO(gjc_claim) made = NULL;
    GJC_TRY(gjc_claim_new(record->key, record->counts.lineage, &owner, &made, NULL));
    if (!read_facts(facts, made))
        return GJC_ERR_INVALID;
    const char *taker = gjc_member_text(facts, "takenBy");
    if (taker)
        GJC_TRY(gjc_process_id_parse(taker, &made->taker, NULL));
    GJC_TRY(gjc_text_set(&made->release_reason, gjc_member_text(facts, "releaseReason"), NULL));
    payload += strlen(BEFORE_PAYLOAD);
    if (!is_one_value(payload, end))
        return GJC_ERR_INVALID;
    GJC_TRY(gjc_claim_set_payload(made, payload, (size_t)(end - payload), NULL));
    *claim = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_claim_decode(const gjc_record *record, const char *scope_path, gjc_claim **claim,
                            gjc_error **error)
{
    const gjc_status status = decode(record, claim);
    if (status == GJC_OK)
        return GJC_OK;
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER stem = {0};
    GJC_AUTO_SLOT slot = {0};
    GJC_TRY(gjc_path_add_key(&stem, record->key, error));
    GJC_TRY(gjc_slot_init(&slot, scope_path, stem.data, error));
    if (status == GJC_ERR_UNSUPPORTED)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, slot.row_path, "the claim in %s needs a later libgjc",
                        slot.row_path);
    return gjc_fail(error, GJC_ERR_CORRUPT, slot.row_path,
                    "%s is a sound record but no claim; erase it with gjc-store to free the name",
                    slot.row_path);
}
