/* Finds the registered tests and runs each in a scratch directory. */
#include "support/test.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>

#define MOST_TESTS 1024
#define SECONDS_PER_TEST 600

static struct {
    const TTest *test;
    int count;
} registered[MOST_TESTS];
static size_t registered_count;

static char scratch[PATH_MAX];
static pid_t test_process;

void test_register(const TTest *test, int count)
{
    if (registered_count == MOST_TESTS)
        abort();
    registered[registered_count].test = test;
    registered[registered_count++].count = count;
}

void test_skip(const char *reason)
{
    CHECK_MSG(getpid() == test_process, "only the test's own process can skip it: %s", reason);
    printf("SKIPPED %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    _exit(0);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    char message[3000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (getpid() == test_process && !in_child)
        _ck_assert_failed(file, line, message, NULL);
    fprintf(stderr, "%s:%d: in a child of %s: %s\n", file, line, tcase_name(), message);
    _exit(CHILD_FAILED);
}

static void make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/gjc-test-XXXXXX", parent && *parent ? parent : "/tmp");
    ck_assert_msg(mkdtemp(pattern) && realpath(pattern, scratch) && chmod(scratch, 0755) == 0,
                  "cannot create %s", pattern);
}

static void remove_scratch(void)
{
    remove_tree(scratch);
}

/* No test may read or change the real user's files. */
static void enter_test(void)
{
    test_process = getpid();
    umask(022);
    char *directory = text("%s/XXXXXX", scratch);
    CHECK(mkdtemp(directory) && chmod(directory, 0755) == 0 && chdir(directory) == 0);
    for (size_t i = 0; environ[i];) {
        const char *variable = environ[i];
        if (strncmp(variable, "GJC_", 4) == 0 || strncmp(variable, "PI_", 3) == 0 ||
            strncmp(variable, "XDG_", 4) == 0)
            unsetenv(text("%.*s", (int)strcspn(variable, "="), variable));
        else
            i++;
    }
    setenv("HOME", text("%s/home", directory), 1);
    /* The programs are found from our own place, so that a build can be copied. */
    setenv("PATH", text("%s/../bin:%s", dirname(keep(realpath("/proc/self/exe", NULL))), getenv("PATH")), 1);
    faults_install();
}

int main(int argc, char **argv)
{
    const char *file = argc > 1 ? text("/test_%s.c", argv[1]) : "";
    Suite *suite = suite_create(argc > 1 ? argv[1] : "all");
    for (size_t i = 0; i < registered_count; i++) {
        const TTest *test = registered[i].test;
        if (!strstr(test->file, file) || (argc > 2 && strcmp(test->name, argv[2]) != 0))
            continue;
        TCase *group = tcase_create(test->name);
        tcase_set_timeout(group, SECONDS_PER_TEST);
        tcase_add_unchecked_fixture(group, make_scratch, remove_scratch);
        tcase_add_checked_fixture(group, enter_test, clear_error);
        tcase_add_loop_test(group, test, 0, registered[i].count);
        suite_add_tcase(suite, group);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_FORK);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
