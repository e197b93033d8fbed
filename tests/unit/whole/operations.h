/* One operation of each kind that changes the disk, for the tests that treat all areas alike. Each works in a
 * directory that it is given by absolute path, and may run beside others in other threads. */
#ifndef GJC_TESTS_OPERATIONS_H
#define GJC_TESTS_OPERATIONS_H

#include "support/test.h"

#include <gjc/gjc.h>

#define PATIENT 60000
#define MUST(call) CHECK_STR(gjc_status_name(call), "ok")

enum progress {
    OLD,
    PARTLY, /* only for those that are not atomic, and finish when they are repeated */
    NEW,
};

struct operation {
    const char *name;
    void (*prepare)(const char *in);
    gjc_status (*run)(const char *in, gjc_error **error);
    enum progress (*look)(const char *in); /* fails the test if anything is torn or lost */
    bool is_durable;
};

#define OPERATION_COUNT 38
extern const struct operation operations[OPERATION_COUNT];

/* A new directory under `parent`, in which the operation is prepared. */
char *prepared(const struct operation *operation, const char *parent);

/* Checks that the disk agrees with the status, and that a failed operation can be repeated. */
void check_outcome(const struct operation *operation, const char *in, gjc_status status);
void finish(const struct operation *operation, const char *in);

void write_bundle(const char *directory, const char *name);
gjc_status change_registry(const char *in, const char *bundle, const char *removed, gjc_error **error);
bool is_registered(const char *in, const char *name);

/* Calls that only read, of every area. */
void prepare_reading(const char *in);
gjc_status read_everything(const char *in, gjc_error **error);

#endif
