/* Printing records and listings, for gjc-store and gjc-claim. */
#ifndef GJC_EXAMPLES_RECORDS_H
#define GJC_EXAMPLES_RECORDS_H

#include <gjc/store.h>

void print_counts(const gjc_record *record);
void print_value(const char *value);
void print_record(const gjc_record *record);

/* Prints up to `limit` records, as --json and --salvage ask. */
void print_listing(const gjc_store_listing *listing, int64_t offset, int64_t limit);

/* Notes each item of a result's "damaged" on standard error, and frees the text. Gives CLI_DONE. */
int note_damaged_in(char *json);

/* Gives a text that changes whenever a record of the scope does. Free it with free(). */
char *summarize_scope(const gjc_store *store, const char *scope);

#endif
