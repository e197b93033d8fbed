#include "groups.h"

#include <glob.h>
#include <sys/mount.h>

#define ID_KEEPER 7

static void act_as_system(int system)
{
    if (system == NO_KEEPER_PROGRAM) {
        act_as_kernel(NO_PIDFDS);
        fault_deny("keeper_program", NULL, EPERM);
    }
}

pid_t start_isolated(int system)
{
    need_real_processor();
    const pid_t container = start_container(NULL);
    if (container > 0) {
        CHECK_INT(finish_child(container), 0);
        return container;
    }
    CHECK(mount("none", "/dev/shm", "tmpfs", 0, NULL) == 0);
    /* Where systemd is seen to run, a killed keeper also leaves a file in /tmp. */
    CHECK(mount("none", "/run", "tmpfs", 0, NULL) == 0);
    act_as_system(system);
    return 0;
}

pid_t await_orphan(void)
{
    EVENTUALLY(exists("orphan"));
    const pid_t pid = (pid_t)strtol(read_file("orphan"), NULL, 10);
    CHECK(unlink("orphan") == 0);
    return pid;
}

gjc_status spawn_script(const char *script, uint32_t flags, gjc_process **process)
{
    gjc_spawn_options *options = NULL;
    gjc_status status = gjc_spawn_options_new(&options, &err);
    if (status == GJC_OK)
        status = gjc_spawn_options_set_flags(options, flags, &err);
    if (status == GJC_OK)
        status = gjc_process_spawn((const char *const[]){"sh", "-c", script, NULL}, options, process, &err);
    gjc_spawn_options_free(options);
    return status;
}

gjc_process *spawned_script(const char *script, uint32_t flags)
{
    gjc_process *process = NULL;
    OK(spawn_script(script, flags, &process));
    return process;
}

pid_t keeper_of(const char *identity)
{
    return (pid_t)strtol(field_of(identity, ID_KEEPER), NULL, 10);
}

int group_files(void)
{
    glob_t found;
    if (glob("/dev/shm/gjc-group-*", 0, NULL, &found) != 0)
        return 0;
    const int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}
