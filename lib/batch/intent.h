/* An intent makes several changes all-or-nothing. It is one file with a checksummed payload that says what to
 * change:
 *
 *     GJC_TRY(gjc_intent_decide(&intent, payload, size, 0600, error));
 *     ...make the changes, and sync them...
 *     return gjc_intent_retire(&intent, 0, error);
 *
 * Whoever finds a decided intent must make its changes and retire it, so making them twice must be harmless.
 * The caller's lock keeps other writers of the intent's name away. Where name lookups can be stale, use a
 * name only once, and learn it from a listing or from another file.
 */
#ifndef GJC_BATCH_INTENT_H
#define GJC_BATCH_INTENT_H

#include "base/error.h"
#include "file/flags.h"

/* Where the file is. All is borrowed. */
typedef struct gjc_intent {
    gjc_os_handle directory; /* open for reading; the caller has made its own name durable */
    const char *name;        /* one component */
    const char *path;        /* for messages */
} gjc_intent;

enum gjc_intent_state {
    GJC_INTENT_ABSENT,
    GJC_INTENT_UNDECIDED, /* its writer has not finished, or never will; no change was made */
    GJC_INTENT_DECIDED,
};

/* Creates the file and makes it durable, with one sync of the file and one of the directory, and no rename.
 * Whatever the payload refers to must be durable already. It gets its owner as base/ownership.h says.
 *
 * Gives GJC_ERR_EXISTS if the name is taken. After GJC_ERR_MAYBE_COMMITTED the intent may be found decided,
 * now or after a power cut, until gjc_intent_retire() has succeeded with no flag. After any other failure it
 * is never found decided. */
gjc_status gjc_intent_decide(const gjc_intent *intent, const void *payload, size_t size, uint32_t mode,
                             gjc_error **error);

/* Looks for the intent, and needs neither the lock nor write access. A decided one is durable by the time
 * this returns, and its payload is then in `payload`, which must be empty. The lock's holder retires an
 * undecided one too.
 *
 * Gives GJC_ERR_CORRUPT for one that was damaged after its decision, GJC_ERR_UNSUPPORTED for a later format,
 * GJC_ERR_LIMIT past `limit` bytes of payload, and GJC_ERR_REFUSED if any user could have planted it. */
gjc_status gjc_intent_find(const gjc_intent *intent, size_t limit, enum gjc_intent_state *state,
                           gjc_buffer *payload, gjc_error **error);

/* Removes the intent, if it is there. `flags` is 0 or GJC_FILE_NO_SYNC, which saves the sync, but then a
 * power cut can bring the intent back until the directory is synced. */
gjc_status gjc_intent_retire(const gjc_intent *intent, uint32_t flags, gjc_error **error);

/* GJC_ERR_REFUSED if a file that tells what to change, with this stat, could be any user's work. */
gjc_status gjc_intent_check_owner(const gjc_intent *intent, const gjc_os_stat *status, gjc_error **error);

#endif
