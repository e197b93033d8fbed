/* What the rule sets' tests share. A set is named by its store's directory. */
#ifndef GJC_TESTS_SETS_H
#define GJC_TESTS_SETS_H

#include "support/test.h"

#include <gjc/rules.h>

#define DROP 0 /* as a change: drop all tombstones */

gjc_status try_change(const char *directory, int32_t kind, const char *words);

/* Each gives the set as JSON. */
char *change(const char *directory, int32_t kind, const char *words);
char *copy_of(const char *directory);

/* A set without its revision, which differs from copy to copy. */
const char *state_of(const char *copy);

#endif
