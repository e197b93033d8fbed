#include "helpers.h"

#include "os/pid_lookup.h"

TEST_EACH(a_bare_pid_is_live_until_it_is_a_zombie, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_headless();
    CHECK_INT(gjc_os_pid_life(pid), GJC_OS_PID_LIVE);
    kill_to_zombie(pid);
    CHECK_INT(gjc_os_pid_life(pid), GJC_OS_PID_GONE);
    finish_child(pid);
    CHECK_INT(gjc_os_pid_life(pid), GJC_OS_PID_GONE);
    CHECK_INT(gjc_os_pid_life(start_thread()), GJC_OS_PID_LIVE);
    CHECK_INT(gjc_os_pid_life(0), GJC_OS_PID_UNKNOWN);
    CHECK_INT(gjc_os_pid_life(-1), GJC_OS_PID_UNKNOWN);
    CHECK_INT(gjc_os_pid_life(INT64_C(1) << 32), GJC_OS_PID_UNKNOWN);
    fault_deny(NULL, NULL, EIO);
    CHECK_INT(gjc_os_pid_life(pid), GJC_OS_PID_UNKNOWN);
}

TEST_EACH(a_nested_pid_is_found_from_outside, KERNELS)
{
    need_pid_steering();
    act_as_kernel(each);
    gate *done = gate_new();
    gate *go = gate_new();
    pid_t outer;
    IN_CONTAINER (outer, NULL) {
        CHECK_INT(gjc_os_pid_life_nested(777, NULL), GJC_OS_PID_GONE);
        pid_t inner;
        IN_CONTAINER (inner, NULL) {
            CHECK(steer_next_pid(777));
            const pid_t pid = start_sleeper();
            gate_open(done);
            gate_wait(go);
            kill_to_zombie(pid);
            gate_open(done);
            sleep_for_ever();
        }
        gate_wait(done);
        CHECK_INT(gjc_os_pid_life(777), GJC_OS_PID_GONE);
        int32_t ours = 0;
        CHECK_INT(gjc_os_pid_life_nested(777, &ours), GJC_OS_PID_LIVE);
        CHECK_HAS(read_file(text("/proc/%d/status", ours)), text("NSpid:\t%d\t777\n", ours));
        CHECK_INT(gjc_os_pid_life_nested(778, NULL), GJC_OS_PID_GONE);
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);)
            FAULTED(&sweep, gjc_os_pid_life_nested(777, NULL) == GJC_OS_PID_GONE);
        gate_open(go);
        gate_wait(done);
        CHECK_INT(gjc_os_pid_life_nested(777, NULL), GJC_OS_PID_GONE);
        cover_procfs();
        CHECK_INT(gjc_os_pid_life_nested(777, NULL), GJC_OS_PID_UNKNOWN);
    }
    CHECK_INT(finish_child(outer), 0);
}

TEST_EACH(hidden_pids_are_live_and_nested_ones_unknown, KERNELS)
{
    need_other_users();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        hide_others(2);
        CHECK_INT(gjc_os_pid_life(pid), GJC_OS_PID_LIVE);
        CHECK_INT(gjc_os_pid_life(777), GJC_OS_PID_GONE);
        CHECK_INT(gjc_os_pid_life_nested(777, NULL), GJC_OS_PID_UNKNOWN);
    }
    CHECK_INT(finish_child(container), 0);
}

static char *scope(void)
{
    char written[GJC_OS_PID_SCOPE_SIZE];
    CHECK_INT(gjc_os_pid_scope(written), 0);
    CHECK_INT(strspn(written, "0123456789abcdefghijklmnopqrstuvwxyz."), strlen(written));
    return text("%s", written);
}

TEST(each_pid_namespace_has_a_scope_of_its_own)
{
    struct stat space;
    CHECK(stat("/proc/self/ns/pid", &space) == 0);
    const char *outside = scope();
    CHECK_INT(*outside == '\0', space.st_ino == 0xEFFFFFFC);
    for (int round = 0; round < 2; round++) {
        pid_t container;
        IN_CONTAINER (container, NULL) {
            const char *inside = scope();
            CHECK(*inside && strcmp(inside, outside) != 0);
            pid_t pid;
            IN_CHILD (pid) {
                CHECK_STR(scope(), inside);
                fault_deny(NULL, NULL, EIO);
                CHECK_STR(scope(), inside);
            }
            CHECK_INT(finish_child(pid), 0);
            write_file(text("%d", round), inside);
        }
        CHECK_INT(finish_child(container), 0);
        sleep_ms(20);
    }
    CHECK(strcmp(read_file("0"), read_file("1")) != 0);
}

TEST(without_procfs_a_nested_scope_is_not_taken_for_the_initial_one)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        cover_procfs();
        char written[GJC_OS_PID_SCOPE_SIZE];
        CHECK(gjc_os_pid_scope(written) < 0);
    }
    CHECK_INT(finish_child(container), 0);
}
