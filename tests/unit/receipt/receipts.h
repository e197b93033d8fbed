/* What the receipt tests share. The ledger is "ledger", the receipt "app", and what is installed lies in
 * "home". */
#ifndef GJC_TESTS_RECEIPTS_H
#define GJC_TESTS_RECEIPTS_H

#include "support/test.h"

#include <gjc/receipt.h>

#define RECORD "ledger/app.receipt"

gjc_receipt *open_receipt(void);
gjc_receipt *begin(void);

/* Begins, and adds and declares the paths, which have spaces between. */
gjc_receipt *declare(const char *paths);

void commit(gjc_receipt *receipt); /* and frees it */
void adopt(const char *paths);

/* Installs the tree home/share/app and the file home/bin/app, with their missing parents. */
void install_sample(void);

/* Frees a report, and gives it as "outcome path, outcome path" without the working directory. It leaves out
 * the outcome `skipped`, unless that is NULL. */
char *summary(gjc_report *report, const char *skipped);

char *verify(void);              /* what is not intact */
char *uninstall(uint32_t flags); /* what is not removed */
void uninstall_incompletely(uint32_t flags);
char *state(void);

/* All that is beneath a directory, sorted, with spaces between. */
char *all_in(const char *directory);

/* Keeps a sweep from waiting for the disk. */
void spare_the_disk(void);

/* Removes the ledger and empties "home". */
void start_afresh(void);

#endif
