/* The steps of an install that setting a block shares. */
#ifndef GJC_RECEIPT_INSTALL_H
#define GJC_RECEIPT_INSTALL_H

#include "receipt/handle.h"

/* Returns GJC_ERR_STATE unless the handle is installing. */
gjc_status gjc_receipt_check_installing(const gjc_receipt *receipt, gjc_error **error);

/* Spells a path as a record does. *existing gets the length of the part that exists above its last name. The
 * caller frees *resolved after a failure too. */
gjc_status gjc_receipt_resolve(const char *path, char **resolved, size_t *existing, gjc_error **error);

/* Sets *artifact to the one at that resolved path, or NULL. It is valid until the record changes. */
gjc_status gjc_receipt_find(gjc_receipt *receipt, const char *path, gjc_artifact **artifact,
                            gjc_error **error);

/* Takes an artifact off the record in memory. The others may move. */
void gjc_receipt_forget(gjc_receipt *receipt, gjc_artifact *artifact);

#endif
