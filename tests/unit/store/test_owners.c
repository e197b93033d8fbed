/* Root at work in the directory of a service user, who must be able to go on. */
#include "stores.h"

#include <gjc/claim.h>

#define SERVICE 65534

static void make_service_directory(const char *path)
{
    if (!is_the_systems_root())
        SKIP("only root can give files away");
    make_directories(path);
    CHECK(chmod(".", 0755) == 0 && chown(path, SERVICE, SERVICE) == 0 && chmod(path, 0700) == 0);
}

static void check_all_are_the_services(const char *path)
{
    const struct outcome outcome = run("find %s ! -uid %d -o ! -gid %d", path, SERVICE, SERVICE);
    CHECK_INT(outcome.status, 0);
    CHECK_STR(outcome.out, "");
}

TEST(every_change_by_root_leaves_a_store_to_its_owner)
{
    make_service_directory("home");
    const char *const commands[] = {
        "echo 1 | gjc-store put home/new/db s k",
        "echo 2 | gjc-store put home/new/db s k",
        "echo 3 | gjc-store put home/new/db s l",
        "gjc-store move home/new/db s t",
        "echo '[{\"key\":\"k\",\"value\":1},{\"key\":\"m\",\"value\":1}]' | gjc-store commit home/new/db t",
        "echo rubbish > home/new/db/t/l.row && gjc-store repair home/new/db t",
        "gjc-store erase home/new/db t k",
        "gjc-store erase home/new/db t --all",
    };
    for (size_t i = 0; i < COUNT(commands); i++) {
        CHECK_INT(run("%s", commands[i]).status, 0);
        check_all_are_the_services("home");
    }
}

TEST(a_put_keeps_the_rows_mode)
{
    put("s", "k", "1");
    CHECK(chmod("db/s/k.row", 0640) == 0);
    put("s", "k", "2");
    CHECK_STR(run("stat -c %%a db/s/k.row").out, "640\n");
}

TEST(the_service_goes_on_wherever_roots_first_put_is_killed)
{
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remove_tree("db");
        make_service_directory("db");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            put("s", "k", "1");
        }
        pid_t service;
        IN_CHILD (service) {
            CHECK(drop_root());
            keys_of("s", 0);
            put("s", "k", "2");
            OK(gjc_store_move_scope(open_store(), "s", "t", 0, 20000, NULL, &err));
            CHECK_STR(keys_of("t", 0), "k|");
        }
        CHECK_INT(finish_child(service), 0);
    }
}

TEST(the_service_takes_over_the_claim_of_a_root_that_died)
{
    need_local_file_system();
    make_service_directory("c");
    for (int is_service = 0; is_service < 2; is_service++) {
        pid_t pid;
        IN_CHILD (pid) {
            CHECK(!is_service || drop_root());
            gjc_claims *claims = NULL;
            gjc_claim *claim = NULL;
            OK(gjc_claims_open("c", &claims, &err));
            OK(gjc_claims_take(claims, "n", NULL, NULL, 0, GJC_CLAIM_KERNEL_LOCK, 0, &claim, &err));
            CHECK_INT(gjc_claim_outcome(claim), is_service ? GJC_CLAIM_RECOVERED : GJC_CLAIM_NEW);
            gjc_claim_free(claim);
            gjc_claims_free(claims);
        }
        CHECK_INT(finish_child(pid), 0);
        check_all_are_the_services("c");
    }
}

TEST(the_locks_of_a_move_that_root_left_are_the_services)
{
    make_service_directory("db");
    put("s", "k", "1");
    put("t", "k", "1");
    IN_CHILD_KILLED_AT ("sync", 1) {
        OK(gjc_store_move_scope(open_store(), "s", "t", 0, 0, NULL, &err));
    }
    CHECK_STR(locks_of("db/s"), "./scope.busy./scope.owner");
    check_all_are_the_services("db");
}
