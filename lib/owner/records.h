/* What makes a binding or a receipt valid. */
#ifndef GJC_OWNER_RECORDS_H
#define GJC_OWNER_RECORDS_H

#include "base/json_writer.h"
#include "base/sha256.h"

/* Which owner a record is about, in the order in which gjc writes the members. */
typedef struct gjc_owner_ids {
    const char *generation;
    const char *session;
    const char *run;
    const char *incarnation;
    const char *token;
} gjc_owner_ids;

void gjc_owner_ids_write(const gjc_owner_ids *ids, gjc_json_writer *writer);

/* A command is an array of one or more strings with no NUL. None is empty or, with `may_have_empty`, the
 * first is not. Gives NULL, or words such as "is empty" about the argument at *index. */
const char *gjc_command_fault(const json_t *command, bool may_have_empty, size_t *index);
gjc_status gjc_command_hash(const json_t *command, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error);

/* Each returns GJC_ERR_MISMATCH and names the member at fault. The receipt's binding is a valid one. */
gjc_status gjc_binding_check(json_t *binding, const gjc_owner_ids *ids, const char *path, gjc_error **error);
gjc_status gjc_abort_receipt_check(json_t *receipt, const json_t *binding, const char *path,
                                   gjc_error **error);

/* Whether a valid binding leaves out its command, and so can have no receipt. */
bool gjc_binding_is_opaque(const json_t *binding);

#endif
