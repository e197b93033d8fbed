#include "helpers.h"

#include <pthread.h>
#include <sys/prctl.h>

TEST_EACH(a_process_is_present_until_it_is_a_zombie, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    gjc_observation *observation;
    OK(gjc_process_observe(pid, &observation, &err));
    CHECK_INT(gjc_observation_status(observation), GJC_OBSERVED_PRESENT);
    CHECK_STR(gjc_observation_incarnation(observation), text("linux:%s", stat_field(pid, 22)));
    CHECK_STR(gjc_observation_reason(observation), NULL);
    const char *identity = gjc_observation_identity(observation);
    CHECK_STR(checked(identity), "alive same_process");

    CHECK(kill(pid, SIGSTOP) == 0 && wait_for_stop(pid));
    CHECK_STR(checked(identity), "alive same_process");
    kill_to_zombie(pid);
    CHECK_STR(observed(pid), text("{\"pid\":%d,\"status\":\"absent\"}", pid));
    CHECK_STR(checked(identity), "exited ended");
    finish_child(pid);
    CHECK_STR(json_at(observed(pid), "status"), "absent");
    CHECK_STR(checked(identity), "exited no_such_process");
    gjc_observation_free(observation);
}

TEST_EACH(what_is_no_process_id_is_unknown, KERNELS)
{
    act_as_kernel(each);
    const int64_t numbers[] = {0, -1, -getpid(), INT64_C(1) << 31, (INT64_C(1) << 32) + getpid(), INT64_MIN};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        CHECK_HAS(observed(numbers[i]), "\"status\":\"unknown\",\"reasonCode\":\"invalid_pid\"");
        CHECK_STR(checked_pid(numbers[i], "linux:1"), "uncertain invalid_pid");
    }
    const pid_t thread = start_thread();
    CHECK_HAS(observed(thread),
              "\"unknown\",\"reasonCode\":\"identity_unavailable\",\"cause\":\"thread_id\"");
    CHECK_STR(checked_pid(thread, "linux:1"), "uncertain thread_id");
    CHECK_STR(json_at(observed(INT32_MAX), "status"), "absent");
}

TEST_EACH(no_name_shifts_the_fields, KERNELS)
{
    act_as_kernel(each);
    const char *incarnation = json_at(observed(getpid()), "incarnation");
    const char *const names[] = {"a) Z 1\n",     "", ") ) ) ) ) ) ) )", "((((", "\xff\xfe 1 2 3",
                                 "\nNSpid:\t1 2"};
    for (size_t i = 0; i < COUNT(names); i++) {
        CHECK(prctl(PR_SET_NAME, names[i]) == 0);
        CHECK_STR(json_at(observed(getpid()), "incarnation"), incarnation);
        pid_t pid;
        IN_CHILD (pid) {
            CHECK_STR(json_at(observed(getppid()), "incarnation"), incarnation);
        }
        CHECK_INT(finish_child(pid), 0);
    }
}

TEST_EACH(a_process_outlives_its_main_thread, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_headless();
    const char *identity = identity_of(pid);
    CHECK_STR(checked(identity), "alive same_process");
    kill_to_zombie(pid);
    CHECK_STR(checked(identity), "exited ended");
}

static void *become_sleep(void *go)
{
    gate_wait(go);
    execlp("sleep", "sleep", "1000", (char *)NULL);
    _exit(CHILD_FAILED);
}

TEST_EACH(exec_from_a_later_thread_is_no_exit, KERNELS)
{
    act_as_kernel(each);
    for (int round = 0; round < 20; round++) {
        gate *go = gate_new();
        pid_t pid;
        IN_CHILD (pid) {
            pthread_t thread;
            CHECK(pthread_create(&thread, NULL, become_sleep, go) == 0);
            sleep_for_ever();
        }
        const char *identity = identity_of(pid);
        gate_open(go);
        const char *name = text("/proc/%d/comm", pid);
        for (const char *now = NULL; !now || strcmp(now, "sleep\n") != 0; now = read_file(name))
            CHECK_STR(checked(identity), "alive same_process");
        CHECK_STR(checked(identity), "alive same_process");
        kill_child(pid);
    }
}

TEST_EACH(a_pid_and_incarnation_as_gjc_records_them, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    const char *incarnation = json_at(observed(pid), "incarnation");
    CHECK_STR(checked_pid(pid, incarnation), "alive same_process");
    CHECK_STR(checked_pid(pid, text("%s0", incarnation)), "exited pid_reused");
    CHECK_STR(checked_pid(pid, NULL), "uncertain no_incarnation");
    CHECK_STR(checked_pid(pid, "linux:"), "uncertain malformed_incarnation");
    CHECK_STR(checked_pid(pid, "linux:12abc"), "uncertain malformed_incarnation");
    kill_to_zombie(pid);
    CHECK_STR(checked_pid(pid, incarnation), "exited ended");
    finish_child(pid);
    CHECK_STR(checked_pid(pid, NULL), "exited no_such_process");
    CHECK_STR(checked_pid(pid, "darwin:1700000000:5"), "uncertain other_machine");
}

TEST_EACH(a_failed_call_is_never_taken_for_death, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    const char *identity = identity_of(pid);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_observation *observation = NULL;
        char *json = NULL;
        gjc_status status = FAULTED(&sweep, gjc_process_observe(pid, &observation, &err)
                                                ?: gjc_observation_to_json(observation, &json, &err));
        if (status == GJC_OK && gjc_observation_status(observation) == GJC_OBSERVED_PRESENT)
            CHECK_STR(gjc_observation_identity(observation), identity);
        else if (status == GJC_OK)
            CHECK_STR(gjc_observation_reason(observation), "query_failed");
        gjc_string_free(json);
        gjc_observation_free(observation);
    }
    const char *incarnation = json_at(observed(pid), "incarnation");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        int32_t first = GJC_PROCESS_EXITED;
        int32_t second = GJC_PROCESS_EXITED;
        FAULTED(&sweep, gjc_process_check(identity, &first, NULL, &err)
                            ?: gjc_process_check_pid(pid, incarnation, &second, NULL, &err));
        CHECK(first != GJC_PROCESS_EXITED && second != GJC_PROCESS_EXITED);
    }
}

TEST(null_handles_have_answers)
{
    CHECK_INT(gjc_observation_status(NULL), GJC_OBSERVED_UNKNOWN);
    CHECK(!gjc_observation_reason(NULL) && !gjc_observation_identity(NULL));
    CHECK(!gjc_observation_incarnation(NULL));
    gjc_observation_free(NULL);
    FAILS(GJC_ERR_INVALID, gjc_process_observe(1, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_check(NULL, &(int32_t){0}, NULL, &err));
}
