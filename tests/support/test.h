/* The test harness, on Check. Each test runs in a process and an empty working directory of its own. When it
 * ends, its process group is killed and the directory is removed.
 *
 * Usage: test_<folder> [FILE [TEST]], where FILE is the <name> of test_<name>.c.
 */
#ifndef GJC_TESTS_TEST_H
#define GJC_TESTS_TEST_H

#include "support/children.h"
#include "support/faults.h"
#include "support/files.h"
#include "support/namespaces.h"

#include <gjc/base.h>

#include <check.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* TEST_EACH runs its body `count` times, each a test of its own, with `each` counting from 0. */
#define TEST(name) TEST_EACH(name, 1)
#define TEST_EACH(name, count)                                       \
    static void name(int each);                                      \
    __attribute__((constructor)) static void register_##name(void)   \
    {                                                                \
        static const TTest test = {#name, name, __FILE__, __LINE__}; \
        test_register(&test, (int)(count));                          \
    }                                                                \
    static void name(__attribute__((unused)) int each)

/* Ends the test, in its own process, and says what it lacked. */
#define SKIP(reason) test_skip(reason)

/* These assertions also work in a child, which then exits with CHILD_FAILED. */
#define CHECK(condition) CHECK_MSG(condition, "%s", #condition)
#define CHECK_MSG(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_INT(actual, expected) \
    test_integers(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_STR(actual, expected) test_strings(__FILE__, __LINE__, #actual, actual, expected, false)
#define CHECK_HAS(actual, part) test_strings(__FILE__, __LINE__, #actual, actual, part, true)

/* Each of the words must come after the one before it, with anything in between. */
#define CHECK_ORDER(actual, words) test_order(__FILE__, __LINE__, actual, words)

/* Give the call &err. After FAILS, `err` stays for a look until the next OK, FAILS or clear_error(). */
extern gjc_error *err;
#define OK(call) FAILS(GJC_OK, call)
#define FAILS(status, call) (clear_error(), test_status(__FILE__, __LINE__, #call, (call), status))
void clear_error(void);

/* Formats a string that lasts until the test ends. */
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

/* Makes a block from malloc() last until the test ends. */
void *keep(void *block);

/* For a test that runs for long. */
const struct kept *kept_so_far(void);
void free_kept_since(const struct kept *mark);

/* Frees a string that the library gave away, and gives a copy that lasts until the test ends. */
char *taken(char *string);

/* One value of a JSON text, by a path such as "plugins.0.name": a string's content, anything else as compact
 * JSON, or NULL if there is none. */
char *json_at(const char *json, const char *path);

/* A seeded sequence, the same on every machine. */
uint32_t random_below(uint64_t *seed, uint32_t bound);

int64_t now_ms(void);
void sleep_ms(int64_t milliseconds);

/* Fails unless the condition comes true within 20 seconds. */
#define EVENTUALLY(condition)                                                 \
    for (const int64_t give_up = now_ms() + 20000; !(condition); sleep_ms(1)) \
    CHECK_MSG(now_ms() < give_up, "never came true: %s", #condition)

void test_register(const TTest *test, int count);
_Noreturn void test_skip(const char *reason);
__attribute__((format(printf, 3, 4))) _Noreturn void test_fail(const char *file, int line, const char *format,
                                                               ...);
void test_integers(const char *file, int line, const char *what, int64_t actual, int64_t expected);
void test_order(const char *file, int line, const char *actual, const char *words);
void test_strings(const char *file, int line, const char *what, const char *actual, const char *expected,
                  bool as_part);
void test_status(const char *file, int line, const char *what, gjc_status actual, gjc_status expected);

#endif
