/* Usage: test_windows DIRECTORY GROUP [TEST], where the directory is empty. */
#include "support.h"

#include "os/common/seam.h"
#include "os/image.h"
#include "os/windows/text.h"

#include <wchar.h>

char own_path[GJC_OS_PATH_MAX];
static const char *skip_reason;

void skip(const char *reason)
{
    skip_reason = reason;
}

static int play(char **arguments)
{
    const struct role *const lists[] = {lock_roles, process_roles, sweep_roles};
    for (size_t i = 0; i < ARRAYSIZE(lists); i++)
        for (const struct role *role = lists[i]; role->name; role++)
            if (strcmp(role->name, arguments[0]) == 0)
                return role->play(arguments + 1);
    fail(__FILE__, __LINE__, "there is no role %s", arguments[0]);
}

static void run_test(const char *group, const struct test *test)
{
    char name[MAX_PATH];
    snprintf(name, sizeof name, "%s.%s", group, test->name);
    CHECK(CreateDirectoryA(name, NULL) && SetCurrentDirectoryA(name));
    skip_reason = NULL;
    test->run();
    gjc_os_seam.before = NULL;
    CHECK(SetCurrentDirectoryA(".."));
    printf("%s %s %s\n", skip_reason ? "skip" : "pass", name, skip_reason ? skip_reason : "");
}

static int run_group(const char *group, const char *only)
{
    static const struct {
        const char *name;
        const struct test *tests;
    } groups[] = {{"text", text_tests},         {"files", file_tests},     {"locks", lock_tests},
                  {"processes", process_tests}, {"watching", watch_tests}, {"sweeps", sweep_tests}};
    int count = 0;
    for (size_t i = 0; i < ARRAYSIZE(groups); i++)
        for (const struct test *test = groups[i].tests; test->name; test++)
            if (strcmp(groups[i].name, group) == 0 && (!only || strcmp(test->name, only) == 0) && ++count)
                run_test(group, test);
    CHECK(count > 0);
    return 0;
}

int wmain(int count, wchar_t **wide);

int wmain(int count, wchar_t **wide)
{
    static char *arguments[64];
    CHECK(count >= 3 && count < (int)ARRAYSIZE(arguments));
    for (int i = 0; i < count; i++)
        arguments[i] = gjc_win_narrow_copy(wide[i], wcslen(wide[i]));
    setvbuf(stdout, NULL, _IONBF, 0);
    gjc_os_close(gjc_os_open_own_image(own_path));
    if (strcmp(arguments[1], "--role") == 0)
        return play(arguments + 2);
    /* A test that fails leaves no process behind. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    CHECK(SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
          AssignProcessToJobObject(job, GetCurrentProcess()) && SetCurrentDirectoryW(wide[1]));
    return run_group(arguments[2], arguments[3]);
}
