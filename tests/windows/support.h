/* A small runner. There is no fork, so a test that needs another process starts this program again, in a
 * role. */
#ifndef TESTS_WINDOWS_SUPPORT_H
#define TESTS_WINDOWS_SUPPORT_H

#include "os/windows/call.h"

#include <gjc/gjc.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_MS 20000

/* Each test runs in an empty working directory. Each list ends with an entry of zeros. */
struct test {
    const char *name;
    void (*run)(void);
};

#define TEST(name)  \
    {               \
#name, name \
    }

/* A role gives the process's exit code. */
struct role {
    const char *name;
    int (*play)(char **arguments);
};

extern const struct test text_tests[], file_tests[], lock_tests[], process_tests[], watch_tests[],
    sweep_tests[];
extern const struct role lock_roles[], process_roles[], sweep_roles[];

/* Pass `&failure` to a call, and its message is shown if the check fails. */
extern gjc_error *failure;
extern char own_path[];

_Noreturn void fail(const char *file, int line, const char *format, ...);
void skip(const char *reason);
void check_number(const char *file, int line, const char *subject, int64_t found, int64_t wanted);
void check_text(const char *file, int line, const char *found, const char *wanted);

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_IS(found, wanted) check_number(__FILE__, __LINE__, #found, found, wanted)
#define CHECK_OK(call) CHECK_IS(call, 0)
#define CHECK_TEXT(found, wanted) check_text(__FILE__, __LINE__, found, wanted)

void write_text(const char *path, const char *text);

/* Gives "absent" for a missing file. The text lasts until the next call. */
const char *read_text(const char *path);

/* Counts what the system lists, with what the library's listing would hide. */
int count_entries(const char *directory);

/* Opens an existing file as another program would. */
HANDLE open_sharing(const char *path, DWORD access, DWORD sharing);

/* Closes the handle from another thread, soon. */
void close_soon(HANDLE handle);

/* Makes the next `count` calls of that name fail with the code. injections_left() tells how many have not. */
void inject(const char *call, int code, int count);
int injections_left(void);

#define ROLE(...) ((const char *const[]){own_path, "--role", __VA_ARGS__, NULL})
gjc_process *start(const char *const *arguments, uint32_t flags);

/* Waits for the process, frees it, and gives its exit code, or its signal negated. */
int finish(gjc_process *process);
void await_file(const char *path);
bool is_ready(int64_t handle, DWORD timeout_ms);

/* The mode is one of GJC_LOCK_MODE_. */
gjc_lock *lock_at(const char *path, uint32_t mode);

#endif
