/* The store's commit of several keys and its upgrade from format 1. */
#ifndef GJC_TESTS_STORE_OPERATIONS_H
#define GJC_TESTS_STORE_OPERATIONS_H

#include "operations.h"

void prepare_keys(const char *in);
gjc_status commit_keys(const char *in, gjc_error **error);
enum progress look_keys_committed(const char *in);

void prepare_first_format(const char *in);
gjc_status upgrade_scope(const char *in, gjc_error **error);
enum progress look_scope_upgraded(const char *in);

#endif
