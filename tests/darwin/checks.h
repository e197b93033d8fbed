/* Runs named checks, each in a process and an empty directory of its own under TMPDIR. */
#ifndef GJC_TESTS_DARWIN_CHECKS_H
#define GJC_TESTS_DARWIN_CHECKS_H

#include <stdbool.h>

struct check {
    const char *name;
    void (*run)(void);
};

#define NAMED(function)     \
    {                       \
#function, function \
    }

#define EXPECT(condition) ((condition) ? (void)0 : fail_check(#condition, __LINE__))
_Noreturn void fail_check(const char *text, int line);
_Noreturn void skip(const char *reason);

/* The list ends with an empty entry. Prints "pass", "skip" or "FAIL" and each name, and gives how many
 * failed. */
int run_checks(const struct check *checks);

#endif
