/* Exits and stops in an event loop. */
#include "groups.h"

static gjc_watch *watch_of(gjc_process *process)
{
    gjc_watch *watch;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_process_watch(process, watch, 7, &err));
    return watch;
}

static void await_tag(gjc_watch *watch)
{
    int64_t tag = 0;
    OK(gjc_watch_next(watch, 20000, &tag, &err));
    CHECK_INT(tag, 7);
}

TEST_EACH(an_exit_is_reported_also_after_the_handle_is_freed, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    const char *identity = identity_of(pid);
    gjc_process *process;
    OK(gjc_process_open(pid, &process, &err));
    gjc_watch *watch = watch_of(process);
    gjc_process_free(process);
    FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 20, &(int64_t){0}, &err));
    kill_child(pid);
    await_tag(watch);
    gjc_watch_free(watch);
    process = opened_identity(identity);
    watch = watch_of(process);
    gjc_process_free(process);
    await_tag(watch);
    process = opened_identity(with_field(identity, ID_PID_NAMESPACE, "1"));
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_watch(process, watch, 8, &err));
    gjc_process_free(process);
    gjc_watch_free(watch);
}

TEST_EACH(a_group_is_reported_when_its_last_member_exits, SYSTEMS)
{
    ISOLATED(each)
    {
        gjc_process *group = spawned_script(ESCAPE, GJC_SPAWN_CONTAINED);
        gjc_watch *watch = watch_of(group);
        const pid_t orphan = await_orphan();
        FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 50, &(int64_t){0}, &err));
        CHECK(kill(orphan, SIGKILL) == 0);
        await_tag(watch);
        OK(gjc_process_wait(group, 0, &err));
    }
}

TEST_EACH(a_stop_without_waiting_goes_on_to_the_kill, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        gjc_process *group = spawned_script(ESCAPE "exec sleep 1000", GJC_SPAWN_CONTAINED);
        const pid_t orphan = await_orphan();
        gjc_watch *watch = each % 2 ? watch_of(group) : NULL;
        gjc_report *report = NULL;
        gjc_status status = gjc_process_stop(&group, 1, GJC_STOP_NO_WAIT, 200, 20000, &report, NULL);
        watch = watch ? watch : watch_of(group);
        while (status == GJC_ERR_TIMEOUT) {
            await_tag(watch);
            status = gjc_process_stop(&group, 1, GJC_STOP_NO_WAIT, 200, 20000, &report, NULL);
        }
        CHECK_INT(status, GJC_OK);
        char *json;
        OK(gjc_report_to_json(report, &json, &err));
        CHECK_STR(json_at(json, "killed"), text("[\"%d\"]", orphan));
        CHECK_INT(others_running(), 0);
        int32_t signal_number = 0;
        OK(gjc_process_exit_status(group, &(int32_t){0}, &signal_number, &err));
        CHECK_INT(signal_number, SIGTERM);
    }
}

TEST(a_stop_without_waiting_can_be_cancelled_or_freed)
{
    const pid_t pid = start_stubborn();
    gjc_process *process;
    gjc_cancel *cancel;
    OK(gjc_process_open(pid, &process, &err));
    OK(gjc_cancel_new(&cancel, &err));
    gjc_process_set_cancel(process, cancel);
    const uint32_t flags = GJC_STOP_TREE | GJC_STOP_NO_WAIT;
    FAILS(GJC_ERR_TIMEOUT, gjc_process_stop(&process, 1, flags, -1, -1, NULL, &err));
    FAILS(GJC_ERR_STATE, gjc_process_stop(&process, 1, GJC_STOP_NO_WAIT, -1, -1, NULL, &err));
    gjc_watch *watch = watch_of(process);
    gjc_cancel_trigger(cancel);
    gjc_status status;
    while ((status = gjc_process_stop(&process, 1, flags, -1, -1, NULL, NULL)) == GJC_ERR_TIMEOUT)
        await_tag(watch);
    CHECK_INT(status, GJC_ERR_CANCELLED);
    gjc_process_set_cancel(process, NULL);
    FAILS(GJC_ERR_TIMEOUT, gjc_process_stop(&process, 1, flags, -1, -1, NULL, &err));
    gjc_process_free(process);
    CHECK(is_running(pid));
    EVENTUALLY(!is_suspended(pid));
    gjc_cancel_free(cancel);
    gjc_watch_free(watch);
}

TEST(a_failed_watch_leaks_nothing)
{
    const pid_t pid = start_sleeper();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_process *process;
        gjc_watch *watch;
        OK(gjc_process_open(pid, &process, &err));
        OK(gjc_watch_new(&watch, &err));
        FAULTED(&sweep, gjc_process_watch(process, watch, 7, &err));
        gjc_watch_free(watch);
        gjc_process_free(process);
    }
}
