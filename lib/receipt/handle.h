/* The handle, and storing a record under its lock. */
#ifndef GJC_RECEIPT_HANDLE_H
#define GJC_RECEIPT_HANDLE_H

#include "receipt/format.h"
#include "receipt/others.h"

#include <gjc/lock.h>
#include <gjc/receipt.h>

struct gjc_receipt {
    char *ledger;
    char *name;
    char *file;
    gjc_receipt_others others;
    gjc_cancel *cancel;
    gjc_lock *lock; /* held, or NULL */

    /* These are set while installing. */
    gjc_receipt_record record;
    char *real_ledger;
    gjc_os_stat ledger_status;
    gjc_map index; /* from a path to its place in the record; empty until it is needed */
    bool has_undeclared;
    bool has_unreadable_other;
    bool shares_lock;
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
