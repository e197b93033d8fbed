/* The changes of a batch, and their form as an intent's payload. */
#ifndef GJC_BATCH_PLAN_H
#define GJC_BATCH_PLAN_H

#include "base/error.h"
#include "file/facts.h"

#define GJC_BATCH_PREFIX ".gjc-batch" /* in the name of each of a batch's own files */
#define GJC_BATCH_ID_DIGITS 16
#define GJC_BATCH_CHANGES_MAX 100000
#define GJC_BATCH_NAME_BYTES_MAX ((size_t)16 << 20)
#define GJC_BATCH_PAYLOAD_MAX ((size_t)32 << 20)

enum gjc_batch_outcome {
    GJC_BATCH_REMAINING,
    GJC_BATCH_APPLIED,
    GJC_BATCH_KEPT,           /* someone changed the file */
    GJC_BATCH_KEPT_WITH_COPY, /* the same, and other content for it has a name of its own */
    GJC_BATCH_CONTENT_LOST,   /* the file is unchanged, and its staged file is gone or damaged */
};

/* Facts with nothing known stand for an absent file. */
typedef struct gjc_batch_change {
    char *name;
    gjc_file_facts before;
    gjc_file_facts after;
    bool is_conditional;
    enum gjc_batch_outcome outcome;
} gjc_batch_change;

/* All zeros is empty. */
typedef struct gjc_batch_plan {
    char id[GJC_BATCH_ID_DIGITS + 1];
    gjc_batch_change *changes;
    size_t count;
    size_t capacity;
    size_t name_bytes;
} gjc_batch_plan;

#define GJC_AUTO_PLAN __attribute__((cleanup(gjc_batch_plan_clear))) gjc_batch_plan
void gjc_batch_plan_clear(gjc_batch_plan *plan);

/* Checks a name, and gives it with single slashes and no "." components. */
gjc_status gjc_batch_normalize(const char *name, char **normal, gjc_error **error);

/* Adds a change of that name, which it checks and normalises. *change is valid until the next is added. */
gjc_status gjc_batch_plan_add(gjc_batch_plan *plan, const char *name, gjc_batch_change **change,
                              gjc_error **error);

/* Brings the changes of each directory together. */
void gjc_batch_plan_sort(gjc_batch_plan *plan);

/* Of the facts, only the kind, the mode and the hash are stored: they survive a reboot and a copy, and are
 * the same for each client of a shared mount. */
void gjc_batch_plan_encode(const gjc_batch_plan *plan, gjc_buffer *payload);
gjc_status gjc_batch_plan_decode(gjc_batch_plan *plan, const gjc_buffer *payload, const char *path,
                                 gjc_error **error);

#endif
