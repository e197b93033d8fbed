/* The batch area's rows for the table of operations. */
#ifndef GJC_TESTS_BATCH_OPERATIONS_H
#define GJC_TESTS_BATCH_OPERATIONS_H

#include "operations.h"

void prepare_batch(const char *in);
gjc_status commit_batch(const char *in, gjc_error **error);
gjc_status stream_file(const char *in, gjc_error **error);
gjc_status move_file_over(const char *in, gjc_error **error);
enum progress look_committed(const char *in);
enum progress look_first_file(const char *in);

#define BATCH_OPERATIONS                                                                 \
    {"commit a batch", prepare_batch, commit_batch, look_committed, true},               \
        {"stream a file", prepare_batch, stream_file, look_first_file, true},            \
    {                                                                                    \
        "move a file over another", prepare_batch, move_file_over, look_first_file, true \
    }

#endif
