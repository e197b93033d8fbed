/* One batch with every kind of change, in the directory "d". */
#ifndef GJC_TESTS_BATCHES_H
#define GJC_TESTS_BATCHES_H

#include "support/replaying.h"
#include "support/test.h"

#include "base/scope.h"

#include <gjc/batch.h>

GJC_DEFINE_AUTO(gjc_batch);

void prepare_example(void);
gjc_status add_example(gjc_batch *batch, gjc_error **error);
gjc_status commit_example(gjc_error **error);

/* Fails the test unless all of the changes are made or none, and nothing else is in the directory. */
bool is_example_made(void);

gjc_batch *begun(void);
gjc_status put_text(gjc_batch *batch, const char *name, const char *content);

/* Begins and frees a batch, and gives what was recovered as JSON, or NULL. */
char *recovery(void);

/* Leaves the example decided, with `renames` of its renames made. */
void interrupt_example(long renames);

unsigned mode_of(const char *path);

#endif
