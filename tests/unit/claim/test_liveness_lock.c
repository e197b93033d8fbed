#include "owners.h"

#include "os/mount.h"
#include "support/replaying.h"

TEST(a_kernel_lock_proves_life_and_death_across_containers)
{
    need_local_file_system();
    gate *taken_both = gate_new();
    gate *leave = gate_new();
    pid_t container;
    IN_CONTAINER (container, "box") {
        gjc_claims *brief = NULL;
        gjc_claim *claim = NULL;
        OK(gjc_claims_open("c", &brief, &err));
        OK(gjc_claims_take(brief, "locked", NULL, NULL, 0, GJC_CLAIM_KERNEL_LOCK, -1, &claim, &err));
        gjc_claim_free(claim);
        gjc_claims_free(brief);
        take("plain", NULL, NULL, 0);
        gate_open(taken_both);
        gate_wait(leave);
    }
    gate_wait(taken_both);
    CHECK_STR(fields(claim_of("locked"), "pid verdict reason"), "1 alive kernel_lock_held");
    FAILS(GJC_ERR_CONFLICT, try_take("locked", NULL, 0));
    FAILS(GJC_ERR_CONFLICT, try_release("locked", 1, GJC_CLAIM_FORCED));
    OK(gjc_claims_sweep(open_claims(), 0, 0, NULL, &err));
    gate_open(leave);
    CHECK_INT(finish_child(container), 0);

    CHECK_STR(names_of(NULL, 0), "locked:exited plain:uncertain ");
    FAILS(GJC_ERR_UNCERTAIN, try_take("plain", NULL, 0));
    fault_deny("open", "locked.row", EIO);
    FAILS(GJC_ERR_IO, try_take("locked", NULL, GJC_CLAIM_KERNEL_LOCK));
    fault_clear();
    CHECK_STR(fields(take("locked", NULL, NULL, 0), "outcome generation previous.reason"),
              "recovered 2 kernel_lock_free");
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
}

static void check_from_container(const char *name, const char *expected)
{
    pid_t container;
    IN_CONTAINER (container, "box") {
        CHECK_STR(fields(claim_of(name), "verdict"), expected);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_child_does_not_keep_its_parents_lock)
{
    need_local_file_system();
    need_namespaces(CLONE_NEWPID);
    gate *forked = gate_new();
    pid_t owner;
    IN_CHILD (owner) {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
        pid_t child;
        IN_CHILD (child) {
            take("own", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
            gate_open(forked);
            sleep_for_ever();
        }
        sleep_for_ever();
    }
    gate_wait(forked);
    check_from_container("n", "alive");
    kill_child(owner);
    check_from_container("n", "exited");
    check_from_container("own", "alive");
    CHECK(unlink(LIVENESS_LOCKS "/n/1.lock") == 0);
    check_from_container("n", "uncertain");
}

TEST(a_renamed_directory_keeps_its_liveness_lock)
{
    need_local_file_system();
    need_namespaces(CLONE_NEWPID);
    take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    CHECK(rename("c", "moved") == 0);
    take("other", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    remove_tree("c");
    CHECK(rename("moved", "c") == 0);
    check_from_container("n", "alive");
}

TEST(a_namesake_in_the_directorys_old_place_does_not_end_a_liveness_lock)
{
    need_local_file_system();
    need_namespaces(CLONE_NEWPID);
    take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    CHECK(rename("c", "moved") == 0);
    take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    OK(try_release("n", 1, 0));
    remove_tree("c");
    CHECK(rename("moved", "c") == 0);
    check_from_container("n", "alive");
}

TEST(a_sweep_clears_the_liveness_lock_of_a_take_that_died)
{
    need_local_file_system();
    take("other", NULL, NULL, 0);
    IN_CHILD_KILLED_AT ("rename_no_replace", 1) {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    }
    CHECK_STR(list_directory(LIVENESS_LOCKS), "n");
    OK(gjc_claims_sweep(open_claims(), 0, 0, NULL, &err));
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
}

TEST(descriptors_last_only_as_long_as_the_claim)
{
    need_local_file_system();
    take("n", NULL, NULL, 0);
    const long before = open_descriptors();
    for (int i = 0; i < 3; i++)
        CHECK_STR(fields(take("n", NULL, NULL, i < 2 ? GJC_CLAIM_KERNEL_LOCK : 0), "generation kernelLock"),
                  "1 true");
    CHECK_INT(open_descriptors(), before + 2);
    OK(try_release("n", 1, 0));
    CHECK_INT(open_descriptors(), before);
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
    for (int generation = 2; generation < 6; generation++) {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
        CHECK_INT(run("gjc-claim release c n --generation %d", generation).status, 0);
    }
    CHECK_INT(open_descriptors(), before + 2);
}

TEST(each_of_many_liveness_locks_goes_with_its_own_claim)
{
    enum {
        MANY = 300
    };
    need_local_file_system();
    skip_syncs();
    take("n", NULL, NULL, 0);
    const long before = open_descriptors();
    for (int i = 0; i < MANY; i++)
        take(text("%d", i), NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    for (int i = 0; i < MANY; i++) {
        CHECK_INT(open_descriptors() - before, 2 * (MANY - i));
        OK(try_release(text("%d", i), 1, 0));
    }
    CHECK_INT(open_descriptors(), before);
}

TEST(taking_again_after_an_exec_disowns_the_dropped_lock)
{
    need_local_file_system();
    pid_t pid;
    IN_CHILD (pid) {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
        CHECK(execl("/bin/sh", "sh", "-c", "gjc-claim take c n --pid $$ --json > taken", NULL) == 0);
    }
    CHECK_INT(finish_child(pid), 0);
    CHECK_STR(fields(read_file("taken"), "outcome kernelLock"), "resumed false");
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
}

TEST(a_reused_pid_is_not_the_owner)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t first = start_sleeper();
        take("n", identity_of(first), NULL, 0);
        kill_child(first);
        sleep_ms(25);
        const bool steered = steer_next_pid(first);
        const pid_t second = start_sleeper();
        CHECK(!steered || second == first);
        CHECK_STR(names_of(identity_of(second), 0), "");
        CHECK_STR(fields(take("n", identity_of(second), NULL, 0), "outcome generation"), "recovered 2");
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_copy_of_a_kernel_lock_proves_no_death, 2)
{
    need_local_file_system();
    gate *has_taken = gate_new();
    gate *leave = gate_new();
    pid_t container;
    IN_CONTAINER (container, "box") {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
        gate_open(has_taken);
        gate_wait(leave);
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    }
    gate_wait(has_taken);
    CHECK_INT(run(each ? "mv c old && cp -a old c" : "tar cf backup c && rm -r c && tar xpf backup").status,
              0);
    CHECK_STR(fields(claim_of("n"), "verdict"), "uncertain");
    FAILS(GJC_ERR_UNCERTAIN, try_take("n", NULL, 0));
    gate_open(leave);
    CHECK_INT(finish_child(container), 0);
    CHECK_STR(fields(claim_of("n"), "verdict reason"), "exited kernel_lock_free");
}
