/* Identities, spawning and containment. */
#include "support.h"

#include "os/fs.h"
#include "os/system.h"

#include <io.h>

#define AWKWARD                                                                             \
    "", "a b", "a\"b", "\\", "a b\\", "\\\\\"", "\"\"", "\t", "a\nb", "*", "%PATH%", "^&|", \
        "\xED\x95\x9C\xF0\x9F\x98\x80"

static int idle(char **arguments)
{
    (void)arguments;
    Sleep(3 * PATIENCE_MS);
    return 1;
}

/* CODE [ARGUMENT]... Writes each argument to the file "arguments", in brackets, and exits with the code. */
static int echo(char **arguments)
{
    char text[1000] = "";
    for (char **argument = arguments + 1; *argument; argument++)
        sprintf(text + strlen(text), "[%s]", *argument);
    write_text("arguments", text);
    return atoi(arguments[0]);
}

static int show_variables(char **arguments)
{
    (void)arguments;
    const char *value = gjc_os_environment("GJC_Test");
    return _write(5, value, (unsigned)strlen(value)) < 0 || !gjc_os_environment("SystemRoot") ||
           gjc_os_environment("GJC_OTHER") != NULL;
}

/* FLAGS STAYS FILE. Starts a child, and writes the child's identity to the file. */
static int spawn_idle(char **arguments)
{
    gjc_process *child = start(ROLE("idle"), (uint32_t)atoi(arguments[0]));
    write_text(arguments[2], gjc_process_identity(child));
    return atoi(arguments[1]) ? idle(NULL) : 0;
}

const struct role process_roles[] = {
    {"idle", idle}, {"echo", echo}, {"show_variables", show_variables}, {"spawn_idle", spawn_idle}, {0}};

static gjc_process *open_recorded(const char *path)
{
    gjc_process *process = NULL;
    await_file(path);
    CHECK_OK(gjc_process_open_identity(read_text(path), &process, &failure));
    return process;
}

static int32_t verdict_on(int64_t pid, const char *incarnation)
{
    int32_t verdict;
    CHECK_OK(gjc_process_check_pid(pid, incarnation, &verdict, NULL, &failure));
    return verdict;
}

static void incarnation(void)
{
    gjc_process *child = start(ROLE("idle"), 0);
    const int64_t pid = gjc_process_pid(child);
    int32_t handle = -1;
    FILETIME created, other;
    char wanted[64];
    CHECK_OK(gjc_process_fd(child, &handle, &failure));
    CHECK(GetProcessTimes(gjc_win_handle(handle), &created, &other, &other, &other));
    sprintf(wanted, "windows:%llu",
            (unsigned long long)gjc_win_join(created.dwHighDateTime, created.dwLowDateTime));
    CHECK_TEXT(gjc_process_incarnation(child), wanted);
    CHECK_IS(verdict_on(pid, wanted), GJC_PROCESS_ALIVE);
    CHECK_IS(verdict_on(pid + 1, wanted), GJC_PROCESS_EXITED);
    CHECK(verdict_on(pid, "windows:1") != GJC_PROCESS_ALIVE);
    CHECK_IS(verdict_on(pid, "linux:1"), GJC_PROCESS_UNCERTAIN);
    /* Another user's process cannot be opened, but it is listed. */
    inject("open_process", ERROR_ACCESS_DENIED, 1);
    CHECK_IS(verdict_on(pid, wanted), GJC_PROCESS_ALIVE);
    CHECK_IS(gjc_process_signal(child, 10, NULL, &failure), GJC_ERR_UNSUPPORTED);
    CHECK(!is_ready(handle, 0));
    CHECK_OK(gjc_process_signal(child, 15, NULL, &failure));
    CHECK(is_ready(handle, PATIENCE_MS));
    CHECK_IS(verdict_on(pid, wanted), GJC_PROCESS_EXITED);
    CHECK_IS(finish(child), -15);
}

static void arguments_arrive_unchanged(void)
{
    char wanted[1000] = "";
    for (const char *const *argument = (const char *const[]){AWKWARD, NULL}; *argument; argument++)
        sprintf(wanted + strlen(wanted), "[%s]", *argument);
    /* That code also stands for "still active". */
    CHECK_IS(finish(start(ROLE("echo", "259", AWKWARD), 0)), 259);
    CHECK_TEXT(read_text("arguments"), wanted);
}

static void inspection(void)
{
    const char *const *arguments = ROLE("spawn_idle", "16", "1", "ready", AWKWARD);
    gjc_process *child = start(arguments, 0);
    gjc_process_info *info = NULL;
    char here[GJC_OS_PATH_MAX];
    await_file("ready");
    CHECK_OK(gjc_process_inspect(child, &info, &failure));
    for (size_t i = 0; arguments[i]; i++)
        CHECK_TEXT(gjc_process_info_argument(info, i), arguments[i]);
    CHECK_TEXT(gjc_process_info_executable(info), own_path);
    CHECK(gjc_os_working_directory(here) > 0);
    CHECK_TEXT(gjc_process_info_directory(info), here);
    CHECK_IS(gjc_process_info_user(info), gjc_os_user());
    gjc_process_info_free(info);
    CHECK_OK(gjc_process_stop(&child, 1, GJC_STOP_TREE, 0, PATIENCE_MS, NULL, &failure));
    gjc_process_free(child);
}

static void scripts_and_the_search(void)
{
    char text[GJC_OS_PATH_MAX + 64];
    gjc_spawn_options *options = NULL;
    gjc_process *child = NULL;
    CHECK(CreateDirectoryA("a b", NULL));
    snprintf(text, sizeof text, "@\"%s\" --role echo 0 %%*\r\n", own_path);
    write_text("a b/tool.cmd", text);
    write_text("a b/tool", "#!/bin/sh");
    write_text("planted.cmd", text);
    CHECK_OK(gjc_spawn_options_new(&options, &failure));
    CHECK_OK(gjc_spawn_options_set_variable(options, "Path", ";\"a b\";", &failure));
    CHECK_IS(gjc_process_spawn((const char *[]){"planted", NULL}, options, &child, &failure),
             GJC_ERR_NOT_FOUND);
    CHECK_IS(gjc_process_spawn((const char *[]){"tool", "\"&exit", NULL}, options, &child, &failure),
             GJC_ERR_IO);
    CHECK_OK(gjc_process_spawn((const char *[]){"tool", "a&b", "c d", "", "e\\", NULL}, options, &child,
                               &failure));
    CHECK_OK(finish(child));
    CHECK_TEXT(read_text("arguments"), "[a&b][c d][][e\\]");
    gjc_spawn_options_free(options);
}

static void variables_and_handles(void)
{
    gjc_spawn_options *options = NULL;
    gjc_process *child = NULL;
    const gjc_os_handle output = gjc_os_open(GJC_OS_CWD, "output", GJC_OS_CREATE, 0600);
    CHECK(SetEnvironmentVariableW(L"GJC_TEST", L"\xD55C") && SetEnvironmentVariableW(L"GJC_OTHER", L"1"));
    CHECK_OK(gjc_spawn_options_new(&options, &failure));
    CHECK_OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_NAMED_VARIABLES_ONLY, &failure));
    CHECK_OK(gjc_spawn_options_keep_variable(options, "gjc_test", &failure));
    CHECK_OK(gjc_spawn_options_keep_variable(options, "PATH", &failure));
    CHECK_OK(gjc_spawn_options_set_fd(options, 0, -1, &failure));
    CHECK_OK(gjc_spawn_options_set_fd(options, 5, output, &failure));
    CHECK_OK(gjc_process_spawn(ROLE("show_variables"), options, &child, &failure));
    CHECK_OK(finish(child));
    gjc_os_close(output);
    CHECK_TEXT(read_text("output"), "\xED\x95\x9C");
    gjc_spawn_options_free(options);
}

static void held_child(void)
{
    for (uint32_t flags = 0; flags <= GJC_SPAWN_CONTAINED; flags += GJC_SPAWN_CONTAINED) {
        gjc_process_free(start(ROLE("echo", "0", "never"), flags | GJC_SPAWN_HELD));
        gjc_process *child = start(ROLE("echo", "3", "released"), flags | GJC_SPAWN_HELD);
        CHECK_IS(gjc_process_wait(child, 200, &failure), GJC_ERR_TIMEOUT);
        CHECK_TEXT(read_text("arguments"), "absent");
        CHECK_OK(gjc_process_release(child, &failure));
        CHECK_IS(finish(child), 3);
        CHECK_TEXT(read_text("arguments"), "[released]");
        CHECK(DeleteFileA("arguments"));
    }
}

static void orphans_stay_in_the_group(void)
{
    gjc_process *group = start(ROLE("spawn_idle", "2", "0", "orphan"), GJC_SPAWN_CONTAINED);
    gjc_process *orphan = open_recorded("orphan");
    gjc_process_table *members = NULL;
    int32_t code;
    for (int tries = 0; gjc_process_exit_status(group, &code, &(int32_t){0}, NULL) != GJC_OK; Sleep(10))
        CHECK(tries++ < PATIENCE_MS / 10);
    CHECK_IS(gjc_process_verdict(group, NULL), GJC_PROCESS_ALIVE);
    CHECK_OK(gjc_process_members(group, &members, &failure));
    bool is_listed = false;
    for (size_t i = 0; i < gjc_process_table_count(members); i++)
        is_listed = is_listed || gjc_process_table_pid(members, i) == gjc_process_pid(orphan);

    CHECK(is_listed);
    gjc_process_table_free(members);
    CHECK_OK(gjc_process_stop(&group, 1, 0, 0, PATIENCE_MS, NULL, &failure));
    CHECK_IS(gjc_process_verdict(orphan, NULL), GJC_PROCESS_EXITED);
    CHECK_OK(finish(group));
    gjc_process_free(orphan);
}

static void callers_death(void)
{
    static const struct {
        const char *flags;
        bool survives;
    } rows[] = {{"16", false}, {"32", false}, {"40", false}, {"8", true}};
    for (size_t i = 0; i < ARRAYSIZE(rows); i++) {
        gjc_process *caller = start(ROLE("spawn_idle", rows[i].flags, "1", rows[i].flags), 0);
        gjc_process *child = open_recorded(rows[i].flags);
        CHECK_IS(gjc_process_verdict(child, NULL), GJC_PROCESS_ALIVE);
        CHECK_OK(gjc_process_signal(caller, 9, NULL, &failure));
        CHECK_IS(finish(caller), -9);
        CHECK_IS(gjc_process_wait(child, rows[i].survives ? 300 : PATIENCE_MS, &failure),
                 rows[i].survives ? GJC_ERR_TIMEOUT : GJC_OK);
        CHECK_OK(gjc_process_stop(&child, 1, 0, 0, PATIENCE_MS, NULL, &failure));
        gjc_process_free(child);
    }
}

static void stopping_a_tree(void)
{
    gjc_process *parent = start(ROLE("spawn_idle", "0", "1", "child"), 0);
    gjc_process *child = open_recorded("child");
    CHECK_OK(gjc_process_stop(&parent, 1, GJC_STOP_TREE, 1000, PATIENCE_MS, NULL, &failure));
    CHECK_IS(gjc_process_verdict(child, NULL), GJC_PROCESS_EXITED);
    gjc_process_free(child);
    gjc_process_free(parent);
}

/* The system still names the parent, whose pid may go to any process. */
static void exited_parent_is_no_ancestor(void)
{
    gjc_process *parent = start(ROLE("spawn_idle", "0", "1", "child"), 0);
    gjc_process *child = open_recorded("child");
    gjc_process *found = NULL;
    const int64_t pid = gjc_process_pid(child);
    CHECK_OK(gjc_process_find_ancestor(pid, "test_windows", &found, &failure));
    CHECK_IS(gjc_process_pid(found), gjc_process_pid(parent));
    gjc_process_free(found);
    CHECK_OK(gjc_process_signal(parent, 9, NULL, &failure));
    CHECK_IS(finish(parent), -9);
    CHECK_IS(gjc_process_find_ancestor(pid, "test_windows", &found, &failure), GJC_ERR_NOT_FOUND);
    CHECK_OK(gjc_process_stop(&child, 1, 0, 0, PATIENCE_MS, NULL, &failure));
    gjc_process_free(child);
}

const struct test process_tests[] = {TEST(incarnation),
                                     TEST(arguments_arrive_unchanged),
                                     TEST(inspection),
                                     TEST(scripts_and_the_search),
                                     TEST(variables_and_handles),
                                     TEST(held_child),
                                     TEST(orphans_stay_in_the_group),
                                     TEST(callers_death),
                                     TEST(stopping_a_tree),
                                     TEST(exited_parent_is_no_ancestor),
                                     {0}};
