/* A claim in memory, and as the value of a record whose lineage is its generation. */
#ifndef GJC_CLAIM_CLAIM_H
#define GJC_CLAIM_CLAIM_H

#include "base/json_reader.h"
#include "file/facts.h"
#include "process/identity.h"
#include "store/internal.h"

#include <gjc/claim.h>

/* The reason for a live verdict on an owner that has exited, and whose children have its kernel lock. */
#define GJC_LOCK_PASSED_ON "kernel_lock_passed_on"

/* Identifies one take. The time tells two apart when a new directory has a removed one's inode number. */
typedef struct gjc_take_id {
    uint64_t scope_device;
    uint64_t scope_inode;
    int64_t taken_ms;
    uint64_t token_checksum;
} gjc_take_id;

struct gjc_claim {
    char *name;
    char *token;
    int64_t generation;
    uint32_t flags;
    gjc_process_id owner;
    char owner_text[GJC_PROCESS_ID_SIZE];
    gjc_judgement judgement;
    int64_t taken_ms;
    int64_t heartbeat_ms;
    int64_t released_ms;
    char *release_reason;
    char *payload;
    int32_t outcome;
    gjc_claim *previous;
    gjc_file_facts
        lock_file;        /* which file the owner locked; nothing is known without GJC_CLAIM_KERNEL_LOCK */
    gjc_process_id taker; /* who took an unconfirmed claim; its pid is 0 if that is unknown */
    bool is_listed;       /* by gjc_unconfirmed_add(), under `take_id` */
    gjc_take_id take_id;
};

GJC_DEFINE_AUTO(gjc_claim);

/* Makes a claim that has no payload and is not judged yet. */
gjc_status gjc_claim_new(const char *name, int64_t generation, const gjc_process_id *owner, gjc_claim **claim,
                         gjc_error **error);
gjc_status gjc_claim_set_payload(gjc_claim *claim, const char *payload, size_t size, gjc_error **error);

void gjc_claim_encode(const gjc_claim *claim, gjc_buffer *value);
gjc_status gjc_claim_decode(const gjc_record *record, const char *scope_path, gjc_claim **claim,
                            gjc_error **error);

/* Whether checking the owner failed on our side, as when descriptors run out. That says nothing about the
 * owner. */
static inline bool gjc_claim_is_unexamined(const gjc_claim *claim)
{
    return strcmp(claim->judgement.reason, "query_failed") == 0;
}

void gjc_claim_write(const gjc_claim *claim, gjc_json_writer *writer, const char *key, bool with_payload);

/* Makes an error about a judged claim and returns `status`. The message begins with `words`. */
gjc_status gjc_claim_refuse(gjc_error **error, gjc_status status, const gjc_claim *claim, const char *words);

/* Gives a new string, or NULL when memory runs out. */
char *gjc_claim_make_token(const char *name, int64_t generation);

#endif
