/* The handle, and storing a record under its lock. */
#ifndef GJC_RECEIPT_HANDLE_H
#define GJC_RECEIPT_HANDLE_H

#include "receipt/aliases.h"
#include "receipt/format.h"

#include <gjc/lock.h>
#include <gjc/receipt.h>

/* What an install has read of the ledger's other receipts. All is NULL until it is needed. */
typedef struct gjc_receipt_others {
    json_t *directories; /* those that they would remove, as far as their trees have been read */
    json_t *owners; /* from an owned path to its receipt's file, or an array, until it has been looked into */
    json_t *read;   /* the files whose trees have been read */
    gjc_alias_index aliases; /* of the paths in the first two */
} gjc_receipt_others;

void gjc_receipt_others_clear(gjc_receipt_others *others);

struct gjc_receipt {
    char *ledger;
    char *name;
    char *file;
    gjc_cancel *cancel;
    gjc_lock *lock; /* held, or NULL */

    /* These are set while installing. */
    gjc_receipt_record record;
    char *real_ledger;
    gjc_os_stat ledger_status;
    json_t *index; /* from a path to its place in the record; NULL until it is needed */
    gjc_receipt_others others;
    bool has_undeclared;
};

/* Returns GJC_ERR_STATE if the handle is installing. */
gjc_status gjc_receipt_check_idle(const gjc_receipt *receipt, gjc_error **error);

gjc_status gjc_receipt_lock(gjc_receipt *receipt, int64_t timeout_ms, gjc_error **error);

/* Makes the handle idle. */
void gjc_receipt_unlock(gjc_receipt *receipt);

/* Fills an empty record. If there is no receipt it stays empty, without even a name. */
gjc_status gjc_receipt_load_if_any(const gjc_receipt *receipt, gjc_receipt_record *record, gjc_error **error);

/* The same, but that is GJC_ERR_NOT_FOUND. */
gjc_status gjc_receipt_load(const gjc_receipt *receipt, gjc_receipt_record *record, gjc_error **error);

gjc_status gjc_receipt_save(const gjc_receipt *receipt, const gjc_receipt_record *record, gjc_error **error);
gjc_status gjc_receipt_erase(const gjc_receipt *receipt, gjc_error **error);

#endif
