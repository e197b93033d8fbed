/* A claim as a record's value: "[", the facts as one line of JSON, a newline, ",", the payload and "]". The
 * whole is JSON, and the payload comes back unchanged without being parsed. */
#include "claim/claim.h"

#include "base/json_split.h"
#include "base/shape.h"
#include "base/text.h"

#define VERSION 1
#define OPTIONAL_FLAGS ((uint32_t)(GJC_CLAIM_EXCLUSIVE | GJC_CLAIM_PASS_LOCK)) /* written only if set */

static const struct {
    const char *name;
    uint32_t bit;
} flags[] = {
    {"unconfirmed", GJC_CLAIM_UNCONFIRMED}, {"kernelLock", GJC_CLAIM_KERNEL_LOCK},
    {"released", GJC_CLAIM_RELEASED},       {"forced", GJC_CLAIM_FORCED},
    {"exclusive", GJC_CLAIM_EXCLUSIVE},     {"passLock", GJC_CLAIM_PASS_LOCK},
};

void gjc_claim_encode(const gjc_claim *claim, gjc_buffer *value)
{
    gjc_json_writer writer = {0};
    gjc_buffer_add_char(&writer.text, '[');
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "version", VERSION);
    gjc_json_text(&writer, "owner", claim->owner_text);
    for (size_t i = 0; i < GJC_COUNT(flags); i++)
        if (flags[i].bit & (claim->flags | ~OPTIONAL_FLAGS))
            gjc_json_boolean(&writer, flags[i].name, claim->flags & flags[i].bit);
    gjc_json_integer(&writer, "takenAtMs", claim->taken_ms);
    gjc_json_integer(&writer, "heartbeatAtMs", claim->heartbeat_ms);
    gjc_json_integer(&writer, "releasedAtMs", claim->released_ms);
    gjc_json_text(&writer, "releaseReason", claim->release_reason);
    if ((claim->flags & GJC_CLAIM_KERNEL_LOCK) && claim->lock_file.known) {
        gjc_json_begin_object(&writer, "lockFile");
        gjc_file_facts_write(&claim->lock_file, &writer);
        gjc_json_end_object(&writer);
    }
    if ((claim->flags & GJC_CLAIM_UNCONFIRMED) && claim->taker.pid != 0) {
        char taker[GJC_PROCESS_ID_SIZE];
        gjc_process_id_format(&claim->taker, taker);
        gjc_json_text(&writer, "takenBy", taker);
    }
    gjc_json_end_object(&writer);
    *value = writer.text;
    gjc_buffer_add_text(value, "\n,");
    gjc_buffer_add_text(value, claim->payload);
    gjc_buffer_add_char(value, ']');
}

static const gjc_shape facts_shape = {.wanted = "an object",
                                      .members = (const gjc_shape_member[]){
                                          {"owner", &gjc_shape_text, GJC_REQUIRED},
                                          {"unconfirmed", &gjc_shape_boolean, GJC_REQUIRED},
                                          {"kernelLock", &gjc_shape_boolean, GJC_REQUIRED},
                                          {"released", &gjc_shape_boolean, GJC_REQUIRED},
                                          {"forced", &gjc_shape_boolean, GJC_REQUIRED},
                                          {"takenAtMs", &gjc_shape_integer, GJC_REQUIRED},
                                          {"heartbeatAtMs", &gjc_shape_integer, GJC_REQUIRED},
                                          {"releasedAtMs", &gjc_shape_integer, GJC_REQUIRED},
                                          {0},
                                      }};

static gjc_status read_facts(const json_t *facts, gjc_claim *claim)
{
    for (size_t i = 0; i < GJC_COUNT(flags); i++)
        claim->flags |= json_is_true(json_object_get(facts, flags[i].name)) ? flags[i].bit : 0;
    (void)gjc_json_as_integer(json_object_get(facts, "takenAtMs"), &claim->taken_ms);
    (void)gjc_json_as_integer(json_object_get(facts, "heartbeatAtMs"), &claim->heartbeat_ms);
    (void)gjc_json_as_integer(json_object_get(facts, "releasedAtMs"), &claim->released_ms);
    const json_t *lock_file = json_object_get(facts, "lockFile");
    if (lock_file && gjc_file_facts_read(lock_file, GJC_FIELDS_OF_INODE, &claim->lock_file))
        return GJC_ERR_INVALID;
    const char *taker = gjc_member_text(facts, "takenBy");
    if (taker)
        GJC_TRY(gjc_process_id_parse(taker, &claim->taker, NULL));
    return gjc_text_set(&claim->release_reason, gjc_member_text(facts, "releaseReason"), NULL);
}

/* Returns GJC_ERR_NO_MEMORY, GJC_ERR_UNSUPPORTED or, for anything else, GJC_ERR_INVALID. */
static gjc_status decode(const gjc_record *record, gjc_claim **claim)
{
    gjc_json_split items = gjc_json_split_begin(gjc_record_value(record), gjc_record_size(record), '[');
    if (!gjc_json_split_next(&items))
        return GJC_ERR_INVALID;
    GJC_AUTO_JSON facts = NULL;
    GJC_TRY(gjc_json_parse(items.value.text, items.value.length, NULL, &facts, NULL));
    GJC_TRY(gjc_shape_require_version(facts, VERSION, "claim", NULL, NULL));
    GJC_TRY(gjc_shape_require(facts, &facts_shape, "claim", NULL, NULL));

    /* The payload keeps the white space around it. */
    const char *payload = items.next;
    if (!gjc_json_split_next(&items) || !items.is_complete)
        return GJC_ERR_INVALID;
    const char *end = strchr(items.value.text + items.value.length, ']');

    gjc_process_id owner;
    GJC_AUTO(gjc_claim) made = NULL;
    GJC_TRY(gjc_process_id_parse(gjc_member_text(facts, "owner"), &owner, NULL));
    GJC_TRY(gjc_claim_new(gjc_record_key(record), gjc_record_lineage(record), &owner, &made, NULL));
    GJC_TRY(read_facts(facts, made));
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
    GJC_AUTO_FREE char *path = gjc_store_record_path(scope_path, gjc_record_key(record));
    if (!path)
        return gjc_fail_memory(error);
    if (status == GJC_ERR_UNSUPPORTED)
        return gjc_fail_later_version(error, "claim", path);
    return gjc_fail(error, GJC_ERR_CORRUPT, path,
                    "%s is a sound record but no claim; erase it with gjc-store to free the name", path);
}
